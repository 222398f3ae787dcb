"""A sound's power in each sixth of an octave, a hundred times a second."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ganrecipe.audio.decoding import RATE, check_length
from ganrecipe.errors import Invalid
from ganrecipe.geometry import Floats

STEPS = 100  # a second
EDGES = 20 * 2 ** (np.arange(61) / 6)  # of the bands, in hertz

_HOP, _WINDOW = RATE // STEPS, 2048  # samples


class Spectrum(NamedTuple):
    power: Floats  # [steps, bands]; a sine at full scale adds up to 1
    seconds: float

    def amplitude(self, low: float, high: float) -> Floats:
        """Between two frequencies."""
        return np.sqrt(self.power @ _shares(EDGES, np.array([low, high]))[:, 0]).astype(float)


def spectrum_of(pieces: Iterable[Floats]) -> Spectrum:
    """Each step's window is centred on its time. The channels add in power, so none cancels."""
    from scipy import fft

    window = np.hanning(_WINDOW).astype(np.float32)
    bins = (np.arange(_WINDOW // 2 + 2) - 0.5) * RATE / _WINDOW
    to_bands = _shares(bins, EDGES) * np.float32(2 / _WINDOW / (window**2).sum())
    held = padding = np.zeros((2, _WINDOW // 2), np.float32)
    rows, count = [], -_WINDOW // 2
    for piece in itertools.chain(pieces, [padding]):
        count += piece.shape[1]
        check_length(count / RATE)
        held = np.concatenate([held, np.nan_to_num(piece).clip(-16, 16)], axis=1)
        if held.shape[1] >= _WINDOW:
            windows = np.lib.stride_tricks.sliding_window_view(held, _WINDOW, axis=1)[:, ::_HOP]
            waves = fft.rfft(windows * window)
            rows.append((waves.real**2 + waves.imag**2).sum(axis=0) @ to_bands)
            held = held[:, windows.shape[1] * _HOP :]
    if not count:
        raise Invalid("This file has no sound in it", "Save it again.")
    return Spectrum(np.concatenate(rows), count / RATE)


def _shares(old: Floats, new: Floats) -> Floats:
    """[old, new]: how much of each interval between some edges lies in each between others."""
    overlaps = np.minimum(old[1:, None], new[1:]) - np.maximum(old[:-1, None], new[:-1])
    return (overlaps.clip(min=0) / np.diff(old)[:, None]).astype(np.float32)
