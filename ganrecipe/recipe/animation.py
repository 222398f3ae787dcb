"""A recipe's `animation`, and the keyframes that may stand for any number in it."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, PlainValidator, model_validator

from ganrecipe import limits
from ganrecipe.errors import Invalid
from ganrecipe.specs.easing import Ease, between, evenly
from ganrecipe.specs.settings import Flag, Number, Settings, whole


class Animation(Settings):
    """Makes the recipe a film, in which `t` runs from 0 to 1."""

    duration: Annotated[Number, Field(gt=0, le=10**6)] | None = Field(None, description="Seconds.")
    frames: Annotated[int, *whole(1, limits.FRAMES)] | None = Field(
        None, description="How many, instead of a duration."
    )
    rate: Number = Field(25, ge=0.1, le=240, description="Frames a second.")
    loop: Flag = Field(False, description="Whether the last frame leads on to the first.")
    format: Literal["mp4", "gif", "webp", "png"] = Field(
        "mp4", description="The kind of file, unless its name says otherwise."
    )

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if (self.duration is None) == (self.frames is None):
            raise Invalid(
                "An animation needs one length", "Give `duration` in seconds, or `frames`."
            )
        if self.length > limits.FRAMES:
            raise Invalid(f"This makes more than {limits.FRAMES:,} frames", "Make it shorter.")
        return self

    @property
    def length(self) -> int:
        return self.frames or max(1, round((self.duration or 0) * self.rate))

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
