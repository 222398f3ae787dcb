"""The part of a track that a film has, and its curves frame by frame."""

import itertools
import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ganrecipe import limits
from ganrecipe.audio.spectrum import STEPS
from ganrecipe.audio.track import BANDS, Track
from ganrecipe.errors import Invalid, did_you_mean, quoted
from ganrecipe.geometry import Floats

CURVES = *BANDS, "onset", "beat", "travel"

_DIGITS = 3  # processors round a decoder's arithmetic differently, far below these


@dataclass(frozen=True, eq=False)
class Sound:
    name: str  # as the recipe has it
    path: Path
    track: Track
    start: float  # seconds into the file
    frames: int
    rate: float
    loops: bool
    attack: float  # seconds
    release: float
    _curves: dict[tuple[object, ...], list[float]] = field(default_factory=dict)

    def curve(
        self, name: str, *hertz: float, attack: float | None = None, release: float | None = None
    ) -> list[float]:
        """A value for each frame."""
        times = (
            self.attack if attack is None else attack,
            self.release if release is None else release,
        )
        key = name, hertz, times
        if key not in self._curves:
            _check(name, hertz, times, len(self._curves))
            if name == "travel":
                values = self._travel(*times)
            else:
                values = self._by_frame(self._steps(name, hertz), *times).round(_DIGITS)
            self._curves[key] = values.tolist()
        return self._curves[key]

    def extremes(self) -> set[int]:
        """The frames at which the curves that have been read so far are lowest and highest."""
        return {each.index(end(each)) for each in self._curves.values() for end in (min, max)}

    def _steps(self, name: str, hertz: tuple[float, ...]) -> Floats:
        if name in ("onset", "beat"):
            return self.track.onset if name == "onset" else self.track.beat
        return self.track.band(*BANDS.get(name, hertz))

    def _by_frame(self, steps: Floats, attack: float, release: float) -> Floats:
        """The most that it reaches within half a frame, so that no short note is missed."""
        times = STEPS * (self.start + (np.arange(self.frames + 1) - 0.5) / self.rate)
        edges = np.ceil(times - 1e-6).astype(int).clip(0, len(steps) - 1)
        followed = _followed(steps[: edges[-1] + 1], attack, release)
        return np.maximum.reduceat(followed, edges)[:-1]

    def _travel(self, attack: float, release: float) -> Floats:
        busy = (self.track.band(*BANDS["level"]) + self.track.onset) / 2
        gone = np.concatenate([[0], self._by_frame(busy, attack, release).cumsum()])
        whole = gone[-1 if self.loops else -2]  # a loop stops one step short, as t does
        return (gone[:-1] / whole).round(2 * _DIGITS) if whole else 0 * gone[:-1]


def _followed(steps: Floats, attack: float, release: float) -> Floats:
    """In either time, it goes about two thirds of the way to a new value."""
    up, down = (-math.expm1(-1 / (STEPS * time)) if time else 1 for time in (attack, release))

    def follow(now: float, value: float) -> float:
        return now + (up if value > now else down) * (value - now)

    return np.array(list(itertools.accumulate(steps.tolist(), follow, initial=0.0))[1:])


def _check(name: str, hertz: tuple[float, ...], times: tuple[float, float], known: int) -> None:
    if name not in (*CURVES, "band"):
        raise Invalid(f"audio has no {quoted(name)}", did_you_mean(name, [*CURVES, "band"]))
    if name == "band" and not (
        len(hertz) == 2 and 0 <= hertz[0] < hertz[1] and hertz[1] > 20 and hertz[0] < 20_000
    ):
        remedy = "Give the lower one first, as in audio.band(60, 120). They can be 20 to 20,000."
        raise Invalid("A band needs two frequencies, in hertz", remedy)
    if (hertz and name != "band") or min(times) < 0:
        remedy = f"Write audio.{name}(attack=0.1, release=0.5), with seconds from 0 on."
        raise Invalid("These are not an attack and a release", remedy)
    if known >= limits.AUDIO_CURVES:
        message = f"The recipe reads more than {limits.AUDIO_CURVES} different curves of the sound"
        raise Invalid(message, "Keep a band's frequencies and times the same in every frame.")


@dataclass(frozen=True)
class Heard:
    """What expressions know as `audio`."""

    sound: Sound
    frame: int

    def value(self, name: str, /, *hertz: float, **times: float) -> float:
        if unknown := times.keys() - {"attack", "release"}:
            word = min(unknown)
            raise Invalid(
                f"A curve has no {quoted(word)}", did_you_mean(word, ["attack", "release"])
            )
        return self.sound.curve(name, *hertz, **times)[self.frame]

    __getitem__ = value
