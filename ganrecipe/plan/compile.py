"""Compiles a loaded recipe into a plan."""

from ganrecipe.errors import Invalids
from ganrecipe.hacks.selective import Local
from ganrecipe.plan.chain import Chain, Growth
from ganrecipe.plan.plan import LoadedRecipe, Plan
from ganrecipe.plan.sizing import sized
from ganrecipe.recipe.output import FORMATS

_BLOCK = 512  # pixels of canvas along the side of a block


def compile_recipe(loaded: LoadedRecipe, is_whole: bool = True) -> Plan:
    """Raises `Invalids`. If bad parts of the recipe were set aside, its size is not judged."""
    chain, output = Chain(loaded), loaded.recipe.output
    steps = chain.build()
    if not is_whole or chain.faults:
        output = output.model_copy(update={"fit": "resize"})
    try:
        sizing = sized(steps[-1].stage.shape, output)
        chain.paper = sizing.paper(output)
        if output.fit in ("grow", "stretch") and sizing.scale > 1:
            steps = chain.build(_growth(loaded, sizing.scale))
        elif _has_mask_on_paper(loaded) and not chain.faults:
            steps = chain.build()
        FORMATS[output.format].check(*sizing.kept[2:], output.bits)
    except Invalids as error:
        chain.faults += error.under("output", *(() if error.faults[0].at else ("size",)))
    if chain.faults:
        raise Invalids(chain.faults)
    steps += sizing.steps(steps[-1].stage)
    block = max(8, round(_BLOCK * sizing.scale)) if sizing.scale < 1 else _BLOCK
    return Plan(loaded, tuple(steps), output, block, loaded.notices + sizing.notices(output))


def _has_mask_on_paper(loaded: LoadedRecipe) -> bool:
    hacks = (hack for chain in loaded.hacks.values() for hack, _ in chain)
    return any(isinstance(h, Local) and h.mask and h.mask.over == "paper" for h in hacks)


def _growth(loaded: LoadedRecipe, scale: float) -> Growth:
    architecture, output = loaded.model.architecture, loaded.recipe.output
    layers = architecture.layers()

    def last_within(side: int) -> int:
        return max((number for number, layer in layers.items() if layer.side <= side), default=-1)

    if output.grow_at is not None:
        return Growth({output.grow_at: scale}, scatters=False)
    if output.fit == "stretch" or architecture.stretches_well:
        return Growth({last_within(8): scale}, scatters=False)
    # In two steps, so that the second scatters the texture that the first one has led to.
    side = layers[max(layers)].side
    return Growth(
        {last_within(side // 4): scale**0.5, last_within(side // 2): scale}, scatters=True
    )
