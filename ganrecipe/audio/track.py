"""A whole sound file's curves. Pictures depend on every number in this package."""

from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from ganrecipe.audio import rhythm
from ganrecipe.audio.decoding import samples
from ganrecipe.audio.spectrum import spectrum_of
from ganrecipe.geometry import Floats

BANDS = {"level": (20, 20_480), "bass": (20, 250), "mid": (250, 4000), "treble": (4000, 20_480)}

_SILENCE = 3e-4  # of full scale, which is 70 dB down and above any dither
_FAINT = 0.03  # of the whole level; a band that stays below this is not scaled all the way up


class Track:
    """Curves are scaled by the whole file, so that an excerpt moves as it will in the film."""

    def __init__(self, path: Path) -> None:
        self.spectrum = spectrum_of(samples(path))
        self.seconds = self.spectrum.seconds
        level = self.spectrum.amplitude(*BANDS["level"])
        self._is_heard, self._loudest = level > _SILENCE, _peak(level)

    def band(self, low: float, high: float) -> Floats:
        return self._scaled(self.spectrum.amplitude(low, high), _FAINT * self._loudest)

    @cached_property
    def onset(self) -> Floats:
        return self._scaled(rhythm.flux(self.spectrum), 0.3 * self._loudest**0.5)

    @cached_property
    def beat(self) -> Floats:
        return rhythm.beats(self.onset)

    def _scaled(self, curve: Floats, least: float) -> Floats:
        return (curve / max(_peak(curve), least, _SILENCE)).clip(max=1) * self._is_heard


def _peak(curve: Floats) -> float:
    """Neither one loud crack nor a long silence should decide it."""
    return max(float(np.quantile(curve, 0.99)), float(curve.max()) / 2)


@lru_cache(maxsize=2)
def read_track(path: Path, sha256: str) -> Track:
    """The live preview asks again at every save."""
    return Track(path)
