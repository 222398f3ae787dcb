"""The controls as the page shows them, in JSON values."""

import math
from collections.abc import Callable

from ganrecipe.errors import KeyPath
from ganrecipe.watch.controls.chains import chains_of, parts_of
from ganrecipe.watch.controls.sliders import Slider, chain_sliders, variable_sliders
from ganrecipe.watch.controls.written import Values, WrittenRecipe, is_computed

_REACH = {"angle": 180, "seed": 100}  # how far a parameter's slider goes, at least
_NARROW = 2  # a parameter's own bounds are the slider's, if they are no further apart
_STEPS = 200  # along a slider, at least


def panel(
    recipe: WrittenRecipe, cells: int, must_be_whole: Callable[[KeyPath, int], bool]
) -> Values:
    """`must_be_whole` is asked about the variables that are written as whole numbers."""

    def variable(name: str, slider: Slider) -> Values:
        is_whole = type(slider.value) is int and must_be_whole(
            (*slider.home, *slider.inner), slider.value
        )
        schema = {"type": "integer", "minimum": min(0, 2 * slider.value)} if is_whole else {}
        return _control(name, slider._replace(schema=schema))

    def parameter(name: str, slider: Slider) -> Values:
        bound = {"maximum": cells - 1} if slider.schema["title"] == "cell" else {}
        return _control(name, slider._replace(schema=slider.schema | bound))

    chains = [
        {
            "name": name,
            "hacks": [parts_of(step)[0] for step in chain.steps],
            "key": chain.key,
            "layers": chain.layers and [chain.layers[0], chain.layers[-1]],
            "isOn": chain.is_on,
            "controls": [parameter(*each) for each in chain_sliders(name, chain).items()],
        }
        for name, chain in chains_of(recipe).items()
    ]
    variables = [variable(*each) for each in variable_sliders(recipe).items()]
    return {"variables": variables, "chains": chains}


def _control(name: str, slider: Slider) -> Values:
    value, schema = slider.value, slider.schema
    control = {"name": name, "label": slider.label, "value": value}
    if is_computed(value):
        return control | {"kind": "computed"}
    if isinstance(value, bool) or "enum" in schema:
        return control | {"kind": "choice", "choices": schema.get("enum", [False, True])}
    if isinstance(value, str) or not abs(value) < 1e15:  # which JavaScript would round
        return control | {"kind": "text", "value": str(value)}
    return control | {"kind": "number"} | _scale(value, schema)


def _scale(value: float, schema: Values) -> Values:
    """Round ends that leave room on both sides of `value`."""
    is_whole = schema.get("type") == "integer"
    least = max(schema.get(key, -math.inf) for key in ("minimum", "exclusiveMinimum"))
    most = min(schema.get(key, math.inf) for key in ("maximum", "exclusiveMaximum"))
    if most - least > _NARROW:
        usual = 10 if is_whole else min(1, _round_up(4 * abs(value) or 1))
        usual = _REACH.get(schema.get("title", ""), usual)
        reach = _round_up(2 * abs(value)) if abs(value) > 0.8 * usual else usual
        least, most = max(least, -reach), min(most, reach)
    step = 10.0 ** math.floor(math.log10((max(most - least, 0) or 1) / _STEPS))
    step = max(step, 1) if is_whole else step
    return {"least": round(math.ceil(least / step) * step, 12), "most": most, "step": step}


def _round_up(number: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10 ** math.floor(math.log10(number))
    return next(each * power for each in (1, 2, 5, 10) if each * power >= number)
