"""StyleGAN3's maps reach beyond the picture. Hacks see them without those margins."""

from dataclasses import replace

from ganrecipe.maps.canvas import Canvas
from ganrecipe.maps.growth import Sum
from ganrecipe.maps.layout import Window
from ganrecipe.maps.sampling import Reframing, Sampled
from ganrecipe.maps.stage import Stage
from ganrecipe.models.stylegan.v3.synthesis import Margins, Waves


def trimmed(source: Stage, margins: Margins) -> Window:
    _, y, x, _ = source.shape
    return Window(source, y.size - 2 * margins[0], x.size - 2 * margins[1], *margins)


def with_margins(canvas: Canvas, margins: Margins) -> Stage:
    """The features with margins, of which as much as possible is the model's own."""
    features, unmoved = canvas.features, canvas.unmoved
    if isinstance(unmoved, Window) and features is unmoved:
        return unmoved.source
    if isinstance(unmoved, Window):  # they keep what they were, plus the change near the edge
        return Sum(unmoved.source, _reflected(Sum(features, unmoved, -1), margins), 1)
    return _moved_waves(features) or _reflected(features, margins)


def _reflected(stage: Stage, margins: Margins) -> Stage:
    (_, (height, _), (width, _), _), (down, across) = stage.shape, margins
    frame = -down / height, -across / width, 1 + 2 * down / height, 1 + 2 * across / width
    motion = Reframing("reflect", (False, False), *frame)
    return Sampled(stage, height + 2 * down, width + 2 * across, motion)


def _moved_waves(features: Stage) -> Stage | None:
    """If the first layer has only been slid, turned or bent, its waves can be computed anew."""
    motions = []
    while isinstance(features, Sampled) and not isinstance(features.motion, Reframing):
        motions.append(features.motion)
        features = features.source
    waves = features.source if isinstance(features, Window) else None
    if isinstance(waves, Waves) and not any(waves.wraps):
        return replace(waves, motions=tuple(motions))
    return None
