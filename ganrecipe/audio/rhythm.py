"""Finds the onsets and the beats in a spectrum. All curves have a value for each of its steps."""

import numpy as np

from ganrecipe.audio.spectrum import STEPS, Spectrum
from ganrecipe.geometry import Floats, Ints

_USUAL, _FASTEST, _SLOWEST = 120, 240, 40  # beats a minute
_SPREAD = 0.8  # octaves by which tempos differ from the usual one
_STEADINESS = 100  # what it costs to stray from the tempo, against the gain of meeting an onset
_LONGEST_REST = 2 * STEPS  # without an onset, across which beats go on


def flux(spectrum: Spectrum) -> Floats:
    """By how much the bands grow louder, beyond what is usual just then."""
    from scipy.ndimage import median_filter

    loudness = spectrum.power**0.25  # so that a hi-hat counts beside a bass drum
    rises = np.diff(loudness, axis=0, prepend=np.float32(0)).clip(min=0).sum(axis=1, dtype=float)
    rises = np.concatenate([[0], rises[:-1]])  # a window meets a note a step before its centre does
    return (rises - 1.5 * median_filter(rises, STEPS // 2)).clip(min=0)


def beats(onsets: Floats) -> Floats:
    """1 at each beat. They are the best chain of onsets near one tempo, as in Ellis (2007)."""
    pulses, notes = np.zeros(len(onsets)), np.flatnonzero(onsets > 0.15)
    if len(notes) < 2:
        return pulses
    period = _period(onsets)
    gaps = np.arange(2 * period, period // 2 - 1, -1)
    costs = _STEADINESS * np.log(gaps / period) ** 2
    scores = np.concatenate([np.zeros(gaps[0]), onsets / onsets.std()])  # with a lead-in
    before = np.zeros(len(onsets), int)
    for step in range(len(onsets)):
        gains = scores[step : step + len(gaps)] - costs
        best = gains.argmax()
        scores[step + gaps[0]] += gains[best]
        before[step] = step - gaps[best]
    step = len(onsets) - period + int(scores[-period:].argmax())
    while step >= 0:
        pulses[step], step = 1, before[step]
    return pulses * _among(notes, len(onsets))


def _period(onsets: Floats) -> int:
    """The steps from beat to beat: where the onsets repeat best, near a usual tempo."""
    from scipy.ndimage import maximum_filter1d

    lags = np.arange(60 * STEPS // _FASTEST, 60 * STEPS // _SLOWEST + 1)
    smooth = np.convolve(onsets**0.5, [1, 2, 3, 2, 1])  # a period is seldom a whole number of steps
    smooth -= smooth.mean()
    likeness = np.array([smooth[lag:] @ smooth[:-lag] for lag in range(1, 4 * lags[-1] + 3)])
    # The half bar and the bar have to repeat too, which tells a beat from a syncopation.
    bars = (maximum_filter1d(likeness, 2 * (n // 2) + 1)[n * lags - 1] for n in (1, 2, 4))
    octaves = np.log2(lags * _USUAL / 60 / STEPS)
    return int(lags[(sum(bars) * np.exp(-((octaves / _SPREAD) ** 2) / 2)).argmax()])


def _among(notes: Ints, steps: int) -> Floats:
    """1 where music is playing, which is near a note or in a short rest."""
    playing = np.zeros(steps)
    for note, following in zip(notes, [*notes[1:], notes[-1]], strict=True):
        end = following if following - note <= _LONGEST_REST else note
        playing[max(0, note - 5) : end + 6] = 1
    return playing
