"""A recipe's `animation`, and the keyframes that may stand for any number in it."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, PlainValidator, model_validator

from ganrecipe import limits
from ganrecipe.audio.sound import Sound
from ganrecipe.audio.track import read_track
from ganrecipe.errors import Invalid, Invalids
from ganrecipe.inputs import Inputs
from ganrecipe.specs.easing import Ease, between, evenly
from ganrecipe.specs.settings import Flag, Number, Settings, whole

Seconds = Annotated[Number, Field(ge=0, le=10**6)]


class Animation(Settings):
    """Makes the recipe a film, in which `t` runs from 0 to 1."""

    duration: Annotated[Number, Field(gt=0, le=10**6)] | None = Field(None, description="Seconds.")
    frames: Annotated[int, *whole(1, limits.FRAMES)] | None = Field(
        None, description="How many, instead of a duration."
    )
    rate: Number = Field(25, ge=0.1, le=240, description="Frames a second.")
    loop: Flag = Field(False, description="Whether the last frame leads on to the first.")
    format: Literal["mp4", "mov", "mkv", "gif", "webp", "png"] = Field(
        "mp4", description="The kind of file, unless its name says otherwise."
    )
    master: Literal["mov", "mkv"] | None = Field(
        None, description="A second file for an editor. mov is ProRes, and mkv is lossless FFV1."
    )
    audio: str | None = Field(None, description="A sound file, which also gives the length.")
    start: Seconds = Field(0, description="Where in the sound the film begins, in seconds.")
    attack: Seconds = Field(0, description="The seconds in which the sound's curves rise.")
    release: Seconds = Field(0.15, description="The seconds in which they fall.")

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if (self.duration and self.frames) or not (self.duration or self.frames or self.audio):
            remedy = "Give `duration` in seconds, or `frames`, or take it from `audio`."
            raise Invalid("An animation needs one length", remedy)
        for key in sorted(self.model_fields_set & {"start", "attack", "release"}):
            if not self.audio:
                raise Invalid(f"'{key}' means nothing without 'audio'", "Remove it.", (key,), True)
        if self.length > limits.FRAMES:
            raise Invalid(f"This makes more than {limits.FRAMES:,} frames", "Make it shorter.")
        return self

    @property
    def length(self) -> int:
        return self.frames or max(1, round((self.duration or 0) * self.rate))

    def sound(self, inputs: Inputs) -> Sound | None:
        if self.audio is None:
            return None
        try:
            path, sha256 = inputs.dependency("audio", self.audio, limits.AUDIO_BYTES)
            track = inputs.once(("audio", sha256), lambda: read_track(path, sha256))
        except Invalids as error:
            raise Invalids(error.under("audio")) from None
        left = track.seconds - self.start
        frames = self.length if self.duration or self.frames else max(1, round(left * self.rate))
        if left <= 0 or frames > left * self.rate + 1:
            remedy = "Start earlier, or give a shorter length. Without one, the film ends with it."
            raise Invalid(f"The sound ends at {track.seconds:.2f} s, before the film does", remedy)
        if frames > limits.FRAMES:
            raise Invalid(f"This makes more than {limits.FRAMES:,} frames", "Give a `duration`.")
        timing = self.start, frames, self.rate, self.loop, self.attack, self.release
        return inputs.once(("sound", self), lambda: Sound(self.audio or "", path, track, *timing))

    def time(self, frame: int) -> float:
        """A loop stops one step short of 1, which would be its first frame again."""
        return frame / max(1, self.length if self.loop else self.length - 1)


def _keys(written: object) -> object:
    try:
        values = list(written.values()) if isinstance(written, dict) else written
        numbers = np.array(values)
        times = [float(time) for time in written] if isinstance(written, dict) else []
        is_sound = numbers.dtype.kind in "if" and numbers.ndim in (1, 2) and numbers.size > 0
        if is_sound and len(set(times)) == len(times) and all(0 <= time <= 1 for time in times):
            return written
    except ValueError:
        pass
    raise Invalid(
        "These are not keyframes",
        "Write numbers to space evenly, as [1, 2, 1], or times from 0 to 1, as {0: 1, 0.2: 2}.",
    )


Value = float | list[float]


class Keyframes(Settings):
    """A number, or a list of numbers, that moves."""

    values: Annotated[
        list[Value] | dict[str, Value],
        PlainValidator(_keys, json_schema_input_type=list[Value | str] | dict[str, Value | str]),
    ] = Field(alias="keys", description="Values to space evenly, or a mapping of time to value.")
    ease: Ease = "smooth"

    def at(self, t: float, loops: bool) -> Value:
        if isinstance(self.values, dict):
            keys = {float(time): value for time, value in self.values.items()}
            times, values = sorted(keys), [keys[time] for time in sorted(keys)]
        else:
            values = self.values
            times = evenly(len(values), loops and values[0] != values[-1])
        before, after, fraction = between(times, t, loops, self.ease)
        start, stop = np.array(values[before], float), np.array(values[after], float)
        return (start + fraction * (stop - start)).tolist()
