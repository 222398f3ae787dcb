"""Writes a video's sound, in step with its frames."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from ganrecipe.audio.decoding import RATE, samples
from ganrecipe.audio.sound import Sound
from ganrecipe.extras import require
from ganrecipe.geometry import Floats

CODECS = {"mp4": "aac", "mov": "pcm_s24le", "mkv": "flac"}  # the other formats have no sound

_AAC_BITS = 256_000  # a second


def from_frame(sound: Sound, frame: int) -> Iterator[Floats]:
    """The samples from this frame of the film on."""
    skipped = round((sound.start + frame / sound.rate) * RATE)
    for piece in samples(sound.path):
        yield piece[:, skipped:]
        skipped = max(0, skipped - piece.shape[1])


class Soundtrack:
    def __init__(self, file: Any, kind: str, pieces: Iterable[Floats]) -> None:
        self.file, self.stream = file, file.add_stream(CODECS[kind], RATE, layout="stereo")
        if kind == "mp4":
            self.stream.bit_rate = _AAC_BITS
        else:
            self.stream.format = "s32"
        self.pieces, self.held = iter(pieces), np.zeros((2, 0), np.float32)
        self.written = 0  # samples

    def write_until(self, seconds: Fraction) -> None:
        """With silence, if the sound has ended."""
        count = round(seconds * RATE) - self.written
        while self.held.shape[1] < count:
            more = next(self.pieces, np.zeros((2, count), np.float32))
            self.held = np.concatenate([self.held, np.nan_to_num(more)], axis=1)
        now, self.held = np.ascontiguousarray(self.held[:, :count]), self.held[:, count:]
        frame = require("av", "video").AudioFrame.from_ndarray(now, "fltp", "stereo")
        frame.sample_rate, frame.pts, frame.time_base = RATE, self.written, Fraction(1, RATE)
        self.file.mux(self.stream.encode(frame))
        self.written += count
