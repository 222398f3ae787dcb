"""Encodes frames as MP4, GIF or animated WebP, one at a time."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

from ganrecipe.engine.drawing import Pixels
from ganrecipe.errors import GanrecipeError
from ganrecipe.extras import require
from ganrecipe.recipe.animation import Animation

Frames = Callable[[], Iterator[Pixels]]  # a GIF goes through them twice

_BT709, _SRGB = 1, 13  # ITU-T H.273's numbers for a matrix or primaries, and for a transfer curve


def encode_video(frames: Frames, animation: Animation, quality: int, path: Path) -> None:
    av = require("av", "video")
    rate = Fraction(animation.rate).limit_denominator(1001)
    kind = animation.format
    settings = {
        "mp4": {"movflags": "+faststart"},
        "gif": {"loop": "0" if animation.loop else "-1"},
        "webp": {"loop": "0" if animation.loop else "1"},
    }
    try:
        with av.open(str(path), "w", format=kind, options=settings[kind]) as file:
            stream = file.add_stream(
                {"mp4": "libx264", "gif": "gif", "webp": "libwebp"}[kind], rate
            )
            stream.height, stream.width, _ = next(frames()).shape
            prepare = {"mp4": _for_h264, "gif": _for_gif, "webp": _for_webp}[kind]
            for frame in prepare(stream, lambda: _timed(frames, rate), quality):
                file.mux(stream.encode(frame))
            file.mux(stream.encode())
    except av.FFmpegError as error:
        raise GanrecipeError(
            f"Could not write the {kind} file ({error.strerror}).\nMake sure that the disk has"
            " room, then run this again: the frames that were drawn are kept."
        ) from None


def _timed(frames: Frames, rate: Fraction) -> Iterator[Any]:
    from av import VideoFrame

    for number, pixels in enumerate(frames()):
        frame = VideoFrame.from_ndarray(pixels, format="rgb24")
        frame.pts, frame.time_base = number, 1 / rate
        yield frame


def _for_h264(stream: Any, frames: Callable[[], Iterator[Any]], quality: int) -> Iterator[Any]:
    """Colour at half resolution plays everywhere, but needs even sides."""
    stream.pix_fmt = "yuv444p" if stream.width % 2 or stream.height % 2 else "yuv420p"
    stream.options = {"crf": str(round(14 + (100 - quality) * 0.37)), "preset": "fast"}
    codec = stream.codec_context
    codec.colorspace, codec.color_primaries, codec.color_trc = _BT709, _BT709, _SRGB
    for frame in frames():
        yield frame.reformat(format=stream.pix_fmt, dst_colorspace="ITU709", dst_color_range="MPEG")


def _for_webp(stream: Any, frames: Callable[[], Iterator[Any]], quality: int) -> Iterator[Any]:
    stream.pix_fmt, stream.options = "bgra", {"quality": str(quality)}
    return frames()


def _for_gif(stream: Any, frames: Callable[[], Iterator[Any]], quality: int) -> Iterator[Any]:
    """One palette for all frames and an ordered dither, so what holds still does not flicker."""
    stream.pix_fmt = "pal8"
    graph, [source] = _filter("palettegen", "", [next(frames())])
    for frame in frames():
        source.push(frame)
    source.push(None)
    palette = graph.pull()
    graph, [source, colours] = _filter("paletteuse", "dither=bayer:bayer_scale=4", [frame, palette])
    colours.push(palette)
    colours.push(None)
    for frame in frames():
        source.push(frame)
        yield graph.pull()


def _filter(name: str, settings: str, examples: list[Any]) -> tuple[Any, list[Any]]:
    """An FFmpeg filter, and an input for frames like each example."""
    from av.filter import Graph

    graph = Graph()
    node = graph.add(name, settings)
    inputs = [
        graph.add_buffer(width=f.width, height=f.height, format=f.format, time_base=f.time_base)
        for f in examples
    ]
    for index, source in enumerate(inputs):
        source.link_to(node, 0, index)
    node.link_to(graph.add("buffersink"))
    graph.configure()
    return graph, inputs
