"""Compiles a loaded recipe into a plan."""

from ganrecipe.errors import Invalids
from ganrecipe.hacks.selective import Local
from ganrecipe.maps.palette import Recoloured
from ganrecipe.plan.chain import Chain, Growth
from ganrecipe.plan.panels import panels
from ganrecipe.plan.plan import LoadedRecipe, Plan, Step
from ganrecipe.plan.sizing import Sizing, sized
from ganrecipe.recipe.output import FORMATS, Output

_BLOCK = 512  # pixels of canvas along the side of a block


def compile_recipe(loaded: LoadedRecipe, is_whole: bool = True) -> Plan:
    """Raises `Invalids`. If bad parts of the recipe were set aside, its size is not judged."""
    chain, output = Chain(loaded), _settled(loaded)
    steps = chain.build()
    if not is_whole or chain.faults:
        output = output.model_copy(update={"fit": "resize"})
    try:
        sizing = sized(steps[-1].stage.shape, output)
        chain.paper = sizing.paper
        if growth := growth_for(loaded, output, sizing.scale):
            steps = chain.build(growth)
        elif _has_mask_on_paper(loaded) and not chain.faults:
            steps = chain.build()
        for panel in panels(sizing.kept, output):
            FORMATS[output.format].check(
                panel.x.length, panel.y.length, output.bits, loaded.profile
            )
    except Invalids as error:
        chain.faults += error.under("output", *(() if error.faults[0].at else ("size",)))
    if chain.faults:
        raise Invalids(chain.faults)
    return finished(loaded, chain, steps, sizing, output)


def finished(
    loaded: LoadedRecipe, chain: Chain, steps: list[Step], sizing: Sizing, output: Output
) -> Plan:
    """The plan, from the steps that `chain` has just built."""
    scale = sizing.cover[0] / steps[-1].stage.shape.x.size
    steps = steps + sizing.steps(steps[-1].stage, chain)
    if output.palette and output.palette.strength:
        recoloured = Recoloured(steps[-1].stage, loaded.palette, output.palette.strength)
        steps.append(Step(None, "palette", recoloured))
    block = max(8, round(_BLOCK * scale)) if scale < 1 and sizing.scale < 1 else _BLOCK
    return Plan(loaded, tuple(steps), output, block, loaded.notices + sizing.notices(output))


def _settled(loaded: LoadedRecipe) -> Output:
    """A PNG cannot hold CMYK, so that is a TIFF unless the recipe says otherwise."""
    output, is_cmyk = loaded.recipe.output, loaded.profile and loaded.profile.space == "CMYK"
    is_open = "format" not in output.model_fields_set
    return output.model_copy(update={"format": "tiff"}) if is_cmyk and is_open else output


def _has_mask_on_paper(loaded: LoadedRecipe) -> bool:
    hacks = (hack for chain in loaded.hacks.values() for hack, _ in chain)
    return any(isinstance(h, Local) and h.mask and h.mask.over == "paper" for h in hacks)


def growth_for(loaded: LoadedRecipe, output: Output, scale: float) -> Growth | None:
    if output.fit not in ("grow", "stretch") or scale <= 1:
        return None
    architecture = loaded.model.architecture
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
