"""The reference of hacks, from their declarations."""

import yaml

import ganrecipe
from docs.generate import NOTICE, save
from ganrecipe.hacks.describe import parameters, summary
from ganrecipe.hacks.registry import all_hacks
from ganrecipe.hacks.selective import Local, Selective
from ganrecipe.plugins import is_built_in
from ganrecipe.specs.masks import MaskSpec

ONE, TWO = "[[lakeside]]", "[[lakeside, volcano]]"

# Each hack's grid, layer and value.
EXAMPLES = {
    "ablate": (ONE, 4, "{channels: 0.25}"),
    "add": (ONE, 4, "0.5"),
    "blend": (TWO, 12, "{cell: 1, cells: 0}"),
    "blur": (ONE, 9, "0.03"),
    "clamp": (ONE, 4, "1"),
    "condition": (ONE, 0, "{class: volcano, mask: {gradient: [0.3, 0, 0.7, 0]}}"),
    "crop": (ONE, 4, "[0.25, 0, 0.75, 0.75]"),
    "dilate": (ONE, 10, "0.02"),
    "dropout": (ONE, 4, "0.15"),
    "edges": (ONE, 13, "0.005"),
    "erode": (ONE, 10, "0.02"),
    "flip": (ONE, 4, "y"),
    "fuse": (TWO, 2, "1"),
    "invert": (ONE, 14, "{mask: {ellipse: [0.2, 0.2, 0.6, 0.6], feather: 0}}"),
    "mirror": (ONE, 2, "[2, 1]"),
    "multiply": (ONE, 2, "1.6"),
    "noise": (ONE, 6, "0.25"),
    "pack": (TWO, 2, "0.5"),
    "pack_mixed": (TWO, 2, "0"),
    "pad": (ONE, 2, "[0.5, 0]"),
    "quantize": (ONE, 6, "1"),
    "rotate": (ONE, 4, "25"),
    "shuffle": (ONE, 4, "{channels: 0.25}"),
    "threshold": (ONE, 13, "{level: 0.5, strength: 0.5}"),
    "tile": (ONE, 2, "[2, 1]"),
    "tile_upscale": (ONE, 2, "[2, 1]"),
    "translate": (ONE, 2, "[0.25, 0.1]"),
    "upscale": (ONE, 2, "[2, 1]"),
    "warp": (ONE, 5, "0.1"),
    "zoom": (ONE, 4, "1.8"),
}

INTRODUCTION = """\
A hack is written `- name`, `- name: main value` or `- name: {parameters}`. `ganrecipe hacks NAME`
prints what is below. The pictures are `pocket`'s, and unbent they are:

![A lake, and a volcano](images/hacks/unbent.webp)

- **Distances are in cells:** 1 is the width of one unbent picture, at any layer. Growing it
  with `output.size` grows the cell with it; `upscale` does not.
- **Angles are in degrees.**
- **Amounts are in spreads:** the sample standard deviation over the channels, at that position.
- `threshold` and `quantize` rise over a short ramp, because a true step would turn one machine's
  rounding into a blot that another does not draw.
- A hack that moves the whole map moves the cells' classes with it. A confined one does not."""

SHARED = """\
## Confining a hack

Hacks that keep the map's shape take these too. `condition` takes `strength`, `cells` and `mask`.

{options}

A larger fraction of `channels` keeps a smaller one's. Write all of them as `1.0`. Ranges include
both ends. After a pack, `cells` means where those cells lie by now.

### Masks

`mask: FILE` is short for `mask: {{image: FILE}}`. Distances start from the map's top left. Until
the grid is packed, each cell is a map, and gets the whole mask.

{masks}

An image may be a PNG, JPEG, WebP, TIFF, BMP or GIF of up to 170 megapixels, in 8 or 16 bits. It
is turned as its EXIF says, reduced to at most 4096 a side, and has no feather unless you give one.
White acts and black does not. On a transparent background, whatever is painted acts, unless it has
both black and a light colour in it. Paint it in the map's proportions and not the paper's, because
`output.size` crops afterwards."""


def built_in():
    return {name: hack for name, hack in all_hacks().items() if is_built_in(hack)}


def example(name):
    grid, layer, value = EXAMPLES[name]
    return f"model: pocket\ngrid: {grid}\nhacks:\n  {layer}:\n    - {name}: {value}\n"


def draw():
    save(ganrecipe.render(yaml.safe_load(f"grid: {TWO}"), "pocket"), "hacks/unbent", 560)
    for name in built_in():
        picture = ganrecipe.render(yaml.safe_load(example(name)))
        save(picture, f"hacks/{name}", 280 * max(1, picture.width // picture.height))


def table(rows):
    lines = [("Parameter", "Default", "Meaning"), ("---",) * 3]
    lines += [(f"`{row.name}`", row.default, row.meaning) for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def section(name, hack):
    shared = parameters(Selective if issubclass(hack, Selective) else Local)
    own = [row for row in parameters(hack) if not (issubclass(hack, Local) and row in shared)]
    notes = [f"Its main value is `{hack.main}`."] if hack.main else []
    notes += ["It can be [confined](#confining-a-hack)."] if issubclass(hack, Local) else []
    parts = [f"## {name}", hack.help(), f"![{name}](images/hacks/{name}.webp)"]
    return [*parts, f"```yaml\n{example(name)}```", " ".join(notes), table(own) if own else ""]


def page():
    index = ["| Hack | Does |", "|---|---|"]
    index += [f"| [{name}](#{name}) | {summary(hack)} |" for name, hack in built_in().items()]
    shared = SHARED.format(options=table(parameters(Selective)), masks=table(parameters(MaskSpec)))
    parts = [NOTICE, "# Hacks", INTRODUCTION, "\n".join(index), shared]
    parts += [part for name, hack in built_in().items() for part in section(name, hack)]
    return "\n\n".join(filter(None, parts)) + "\n"
