"""A small picture with the composition of a large one, for a small share of its work.

The early layers run at their true size, with their true noise. Their maps are then shrunk, and the
model's own later layers turn those into colours. So every class and every later hack has its
effect. A linear read-out that was fitted to the early maps lost the painters' colours.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from ganrecipe.maps.stage import MOVING, Stage
from ganrecipe.plan.chain import Chain, Growth
from ganrecipe.plan.compile import finished, growth_for
from ganrecipe.plan.plan import Plan
from ganrecipe.plan.sizing import sized
from ganrecipe.recipe.output import CREDITS, Output

_SHARE = 0.04  # of the picture's work
_LEAST_WORK = 1e10  # operations, which take a fraction of a second
_LEAST_DETAIL = 4  # positions along a cell


def overview(plan: Plan, longest: int) -> Plan:
    """It has at most `longest` pixels a side, in plain sRGB and in one piece."""
    kept = {key: getattr(plan.output, key) for key in (*CREDITS, "palette", "quality")}
    output, loaded = Output.model_construct(**kept), replace(plan.loaded, profile=None)
    whole = _work(plan.picture)
    allowed = max(_LEAST_WORK, _SHARE * whole)
    if whole <= allowed:
        return replace(plan.reduced(longest), loaded=loaded, output=output)
    chain = Chain(loaded)
    sizing = sized(chain.build()[-1].stage.shape, plan.output)
    chain.paper, growth = sizing.paper, growth_for(loaded, plan.output, sizing.scale)
    factors = growth.by if growth and not growth.scatters else {}  # scattering adds only texture
    factor = min(1, longest / max(sizing.kept.size))
    for limited in _coarser(chain, factors):
        steps = chain.build(limited)
        is_needless = steps[-1].stage.shape.x.size > 2 * factor * sizing.cover[0]
        if _work(steps[-1].stage) <= allowed and not is_needless:
            break
    small = finished(loaded, chain, steps, sizing.reduced(factor), output)
    return replace(small, notices=plan.notices, longest=longest, is_overview=True)


def _coarser(chain: Chain, factors: dict[int, float]) -> Iterator[Growth]:
    """Ever cheaper ways to draw. A stretched map is at first shrunk only to its natural size."""
    stretch = max(factors.values(), default=1)
    if stretch > 1:
        yield from (_limited(chain, factors, d, least=1) for d in _details(chain.side * stretch))
    yield from (_limited(chain, {}, detail, least=0) for detail in _details(chain.side))


def _details(most: float) -> list[float]:
    """Positions along a cell, each with half of the area of the one before."""
    steps = max(0, math.floor(2 * math.log2(most / _LEAST_DETAIL)))
    return [most / 2 ** (step / 2) for step in range(steps + 1)]


def _limited(chain: Chain, factors: dict[int, float], detail: float, least: float) -> Growth:
    """The growth by `factors`, held back so that no layer has over `detail` positions to a cell."""
    limited, wanted, present = {}, 1.0, 1.0
    for layer in chain.layers:
        wanted = factors.get(layer, wanted)
        following = chain.layers.get(layer + 1, chain.layers[layer])
        if (factor := max(least, min(wanted, detail / following.side))) != present:
            limited[layer] = present = factor
    return Growth(limited, scatters=False)


def _work(picture: Stage) -> float:
    return sum(s.shape.box.area * (s.flops + MOVING * s.shape.channels) for s in picture.lineage())
