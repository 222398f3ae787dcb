"""Sounds whose contents are known, and the tracks of videos."""

import av
import numpy as np

CODECS = {"wav": "pcm_s16le", "flac": "flac", "mp3": "libmp3lame", "m4a": "aac", "ogg": "libopus"}


def tone(hertz, start, stop, seconds, rate=48_000):
    times = np.arange(round(seconds * rate)) / rate
    fade = (np.minimum(times - start, stop - times) * 200).clip(0, 1)
    return 0.4 * np.sin(2 * np.pi * hertz * times) * fade


def drums(times, seconds, rate=48_000):
    since = np.arange(round(seconds * rate)) / rate
    hiss = np.random.default_rng(0).uniform(-0.5, 0.5, len(since))
    return hiss * sum(np.exp(-40 * np.abs(since - time)) * (since >= time) for time in times)


def save_sound(path, samples, rate=48_000):
    """`samples` is mono, or [channels, samples]."""
    samples = np.ascontiguousarray(np.atleast_2d(samples), np.float32)
    layout = {1: "mono", 2: "stereo"}[len(samples)]
    with av.open(str(path), "w") as file:
        stream = file.add_stream(CODECS[str(path).rpartition(".")[2]], rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
        frame.sample_rate, frame.pts = rate, 0
        file.mux(stream.encode(frame) + stream.encode())
    return path


def track_of(path):
    """The times and the values of a video's samples, as a player would place them."""
    with av.open(str(path)) as file:
        mono = av.AudioResampler("flt", "mono")
        frames = [each for frame in file.decode(audio=0) for each in mono.resample(frame)]
    values = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    return frames[0].time + np.arange(len(values)) / frames[0].sample_rate, values


def frames_of(path):
    with av.open(str(path)) as file:
        return np.array([frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)])
