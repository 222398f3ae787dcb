"""Reads a sound file as stereo at one rate, a piece at a time."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ganrecipe import limits
from ganrecipe.errors import Invalid
from ganrecipe.extras import require
from ganrecipe.geometry import Floats

RATE = 48_000  # samples a second, as in video

# FFmpeg would also take a playlist, by which a stranger's file could have others read.
_FORMATS = "mp3,wav,w64,aiff,flac,ogg,mov,aac"
_REMEDY = "Save it as an MP3, WAV, FLAC, OGG or M4A."


def samples(path: Path) -> Iterator[Floats]:
    """Pieces of [2, samples]. The analysis and the video's track both come from these."""
    av = require("av", "video")
    if not path.stat().st_size:
        raise Invalid("This file is empty", "Save it again.")
    try:
        with (
            path.open("rb") as file,
            av.open(
                file, options={"format_whitelist": _FORMATS}, metadata_errors="ignore"
            ) as sound,
        ):
            if not sound.streams.audio:
                raise Invalid("This file has no sound", _REMEDY)
            check_length((sound.duration or 0) / av.time_base)
            resampler = av.AudioResampler("fltp", "stereo", RATE, frame_size=RATE)
            for frame in _frames(sound, av):
                yield from (piece.to_ndarray() for piece in resampler.resample(frame))
    except Invalid:
        raise
    except (av.FFmpegError, ValueError, OSError):
        raise Invalid("This file is damaged, or is not a sound of a usual kind", _REMEDY) from None


def _frames(sound: Any, av: Any) -> Iterator[Any]:
    """The last is None, which empties a resampler."""
    for packet in sound.demux(sound.streams.audio[0]):
        with suppress(av.InvalidDataError):  # as players do, since MP3s often end in a stray tag
            for frame in packet.decode():
                frame.pts = None
                yield frame
    yield None


def check_length(seconds: float) -> None:
    if seconds > limits.AUDIO_SECONDS:
        hours = limits.AUDIO_SECONDS // 3600
        raise Invalid(f"This sound is longer than {hours} hours", "Cut out the part that you need.")
