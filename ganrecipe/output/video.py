"""Encodes frames as MP4, ProRes, FFV1, GIF or animated WebP, one at a time."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from ganrecipe.engine.drawing import Pixels
from ganrecipe.errors import GanrecipeError
from ganrecipe.extras import require
from ganrecipe.geometry import Box, Floats
from ganrecipe.output.soundtrack import CODECS, Soundtrack
from ganrecipe.recipe.animation import Animation
from ganrecipe.recipe.output import Output

Convert = Callable[[Any], Any]  # from an RGB frame to one that the codec takes

_TAGS = {"edition": "comment"}  # video files have no tag for an edition
_H264_BYTES, _FRAME_BYTES = 180, 40  # for each pixel of a frame, as measured
_BT709, _SRGB = 1, 13  # ITU-T H.273's numbers for a matrix or primaries, and for a transfer curve


def encode_video(
    frames: Iterable[Pixels],
    box: Box,
    animation: Animation,
    output: Output,
    path: Path,
    sound: Iterable[Floats] | None = None,
) -> None:
    """`sound` starts with the first frame, and may go on past the last."""
    av = require("av", "video")
    rate = Fraction(animation.rate).limit_denominator(1001)
    kind = animation.format
    container, codec, prepare, settings = {
        "mp4": ("mp4", "libx264", _for_h264, {"movflags": "+faststart"}),
        "mov": ("mov", "prores_ks", _for_prores, {}),
        "mkv": ("matroska", "ffv1", _for_ffv1, {}),
        "gif": ("gif", "gif", _for_gif, {"loop": "0" if animation.loop else "-1"}),
        "webp": ("webp", "libwebp", _for_webp, {"loop": "0" if animation.loop else "1"}),
    }[kind]
    try:
        with av.open(str(path), "w", format=container, options=settings) as file:
            file.metadata.update({_TAGS.get(key, key): x for key, x in output.credits.items()})
            stream = file.add_stream(codec, rate)
            stream.width, stream.height = video_size(box, kind)
            padding = (0, stream.height - box.y.length), (0, stream.width - box.x.length), (0, 0)
            convert = prepare(stream, rate, output.quality)
            track = Soundtrack(file, kind, sound) if sound and kind in CODECS else None
            for number, pixels in enumerate(frames):
                frame = av.VideoFrame.from_ndarray(np.pad(pixels, padding, "edge"), format="rgb24")
                frame.pts, frame.time_base = number, 1 / rate
                file.mux(stream.encode(convert(frame)))
                if track:
                    track.write_until((number + 1) / rate)
            for each in file.streams:
                file.mux(each.encode())
    except av.FFmpegError as error:
        raise GanrecipeError(
            f"Could not write the {kind} file ({error.strerror}).\nMake sure that the disk has"
            " room, then run this again: the frames that were drawn are kept."
        ) from None


def video_size(box: Box, kind: str) -> tuple[int, int]:
    """Phones play an MP4 only with colour at half resolution, and that needs even sides."""
    width, height = box.x.length, box.y.length
    return (width + width % 2, height + height % 2) if kind == "mp4" else (width, height)


def encoder_memory(box: Box, kind: str) -> int:
    """In bytes. H.264's encoder looks ahead by some dozens of frames."""
    return box.area * (_H264_BYTES if kind == "mp4" else _FRAME_BYTES)


def _for_h264(stream: Any, rate: Fraction, quality: int) -> Convert:
    stream.pix_fmt = "yuv420p"
    stream.options = {"crf": str(round(14 + (100 - quality) * 0.37)), "preset": "fast"}
    return _in_bt709(stream)


def _for_prores(stream: Any, rate: Fraction, quality: int) -> Convert:
    stream.pix_fmt, stream.options = "yuv444p10le", {"profile": "4444xq", "vendor": "apl0"}
    return _in_bt709(stream)


def _for_ffv1(stream: Any, rate: Fraction, quality: int) -> Convert:
    """Every frame is a keyframe, so that an editor can cut anywhere."""
    stream.pix_fmt, stream.options = "bgr0", {"level": "3", "g": "1"}
    return lambda frame: frame


def _in_bt709(stream: Any) -> Convert:
    codec = stream.codec_context
    codec.colorspace, codec.color_primaries, codec.color_trc = _BT709, _BT709, _SRGB
    return lambda frame: frame.reformat(
        format=stream.pix_fmt, dst_colorspace="ITU709", dst_color_range="MPEG"
    )


def _for_webp(stream: Any, rate: Fraction, quality: int) -> Convert:
    stream.pix_fmt, stream.options = "bgra", {"quality": str(quality)}
    return lambda frame: frame


def _for_gif(stream: Any, rate: Fraction, quality: int) -> Convert:
    """A palette for each frame, or skies would band; an ordered dither, or they would crawl."""
    from av.filter import Graph

    stream.pix_fmt, graph = "pal8", Graph()
    source = graph.add_buffer(
        width=stream.width, height=stream.height, format="rgb24", time_base=1 / rate
    )
    fork, choose = graph.add("split"), graph.add("palettegen", "stats_mode=single")
    paint = graph.add("paletteuse", "new=1:dither=bayer:bayer_scale=3")
    graph.link_nodes(source, fork, paint, graph.add("buffersink"))
    fork.link_to(choose, 1)
    choose.link_to(paint, 0, 1)
    graph.configure()

    def convert(frame: Any) -> Any:
        graph.push(frame)
        return graph.pull()

    return convert
