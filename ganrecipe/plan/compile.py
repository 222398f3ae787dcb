"""Compiles a loaded recipe into a plan."""

from ganrecipe.errors import Invalids
from ganrecipe.plan.chain import Chain, Growth
from ganrecipe.plan.fitting import fit
from ganrecipe.plan.plan import LoadedRecipe, Plan
from ganrecipe.recipe.output import FORMATS

_BLOCK = 512  # pixels of canvas along the side of a block


def compile_recipe(loaded: LoadedRecipe, is_whole: bool = True) -> Plan:
    """Raises `Invalids`. If bad parts of the recipe were set aside, its size is not judged."""
    chain, output = Chain(loaded), loaded.recipe.output
    steps = chain.build()
    if not is_whole or chain.faults:
        output = output.model_copy(update={"fit": "resize"})
    try:
        fitted = fit(steps[-1].stage.shape, output)
        if output.fit == "grow" and fitted.scale > 1:
            steps = chain.build(Growth(_grow_at(loaded), fitted.scale))
        FORMATS[output.format].check(*fitted.kept[2:], output.bits)
    except Invalids as error:
        chain.faults += error.under("output", *(() if error.faults[0].at else ("size",)))
    if chain.faults:
        raise Invalids(chain.faults)
    steps += fitted.steps(steps[-1].stage)
    block = max(8, round(_BLOCK * fitted.scale)) if fitted.scale < 1 else _BLOCK
    return Plan(loaded, tuple(steps), output, block, loaded.notices + fitted.notices(output))


def _grow_at(loaded: LoadedRecipe) -> int:
    layers, chosen = loaded.model.architecture.layers(), loaded.recipe.output.grow_at
    early = [number for number, layer in layers.items() if layer.side <= 8]
    return max(early, default=-1) if chosen is None else chosen
