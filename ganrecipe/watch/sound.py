"""A film's sound as the page plays it: the samples that its video would have, in a WAV file."""

import io
import wave

import numpy as np

from ganrecipe.audio.decoding import RATE
from ganrecipe.audio.sound import Sound
from ganrecipe.output.soundtrack import from_frame

_LONGEST = 20 * 60  # seconds, which take 230 MB


def as_wav(sound: Sound) -> bytes:
    file, left = io.BytesIO(), round(RATE * min(sound.frames / sound.rate, _LONGEST))
    with wave.open(file, "wb") as wav:
        wav.setparams((2, 2, RATE, 0, "NONE", ""))
        for piece in from_frame(sound, 0):
            levels = np.nan_to_num(piece[:, :left]).clip(-1, 1) * 32767
            wav.writeframes(levels.T.round().astype(np.int16).tobytes())
            if (left := left - piece.shape[1]) <= 0:
                break
    return file.getvalue()
