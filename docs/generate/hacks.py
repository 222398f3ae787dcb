"""The reference of hacks, from their declarations."""

import yaml
from PIL import Image, ImageDraw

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
    "clamp": (ONE, 4, "0.6"),
    "condition": (ONE, 0, "{class: volcano, mask: {gradient: [0.3, 0, 0.7, 0]}}"),
    "crop": (ONE, 4, "[0.25, 0, 0.75, 0.75]"),
    "dilate": (ONE, 10, "0.02"),
    "dropout": (ONE, 4, "0.3"),
    "edges": (ONE, 13, "{radius: 0.005, strength: 0.4}"),
    "erode": (ONE, 10, "0.02"),
    "flip": (ONE, 4, "y"),
    "fuse": (TWO, 2, "1"),
    "invert": (ONE, 14, "{mask: {ellipse: [0.2, 0.2, 0.6, 0.6], feather: 0}}"),
    "mirror": (ONE, 2, "[2, 1]"),
    "multiply": (ONE, 2, "2"),
    "noise": (ONE, 6, "0.4"),
    "pack": (TWO, 2, "0.5"),
    "pack_mixed": (TWO, 2, "0"),
    "pad": (ONE, 2, "[0.5, 0]"),
    "quantize": (ONE, 6, "2"),
    "rotate": (ONE, 4, "25"),
    "shuffle": (ONE, 4, "{channels: 0.25}"),
    "threshold": (ONE, 13, "0"),
    "tile": (ONE, 2, "[2, 1]"),
    "tile_upscale": (ONE, 2, "[2, 1]"),
    "translate": (ONE, 2, "[0.25, 0.1]"),
    "upscale": (ONE, 2, "[2, 1]"),
    "warp": (ONE, 5, "0.1"),
    "zoom": (ONE, 4, "1.8"),
}

INTRODUCTION = """\
A hack changes the generator's features between two of its layers. These three lines all add noise:

```yaml
- noise: 0.25                      # the hack's name, and its main value
- noise: {amount: 0.25, seed: 3}   # its name, and any of its parameters
- noise: {amount: 0.25, cells: 0}  # the same, in the first cell only
```

A hack that needs no value is written as its name alone, as in `- fuse`. `ganrecipe hacks NAME`
prints a hack's entry. The examples on this page are drawn by `pocket`, from these two pictures:

![A lake, and a volcano](images/hacks/unbent.webp)

What each entry says about early, middle and late layers was seen on the trained
[vista-128](#on-a-trained-gan). Other models may need other amounts.

- **Distances are measured in cells.** `translate: [0.5, 0]` slides the picture by half the width of
  one unbent picture, at any layer. A larger `output.size` makes the cell larger with it, but
  `upscale` does not.
- **Angles are in degrees.**
- **Amounts are measured against the features themselves.** `noise: 1` adds noise that is as strong
  as the features at that position, which means their standard deviation over the channels. So one
  amount suits every layer.
- **Steps are slightly soft.** `threshold` and `quantize` rise over a short ramp. A true step would
  turn one machine's rounding into a blot that another machine does not draw.
- **Classes move with the map.** When you rotate a fused grid, each cell's class turns with it.
  When you rotate only a part of it, the classes stay where they were."""

SHARED = """\
## On a trained GAN

This is every example from this page on `vista-128`, at its layers 1, 5 and 7.

![Each hack at an early, a middle and a late layer](images/hacks/vista.webp)

## Confining a hack

`- invert: {{cells: 0, channels: 0.25}}` inverts a quarter of the channels, in the first cell only.
Every hack that keeps the map's shape takes the parameters below. `condition` takes `strength`,
`cells` and `mask`.

{options}

A larger fraction of `channels` includes the channels of a smaller one. To mean all of them, write
`1.0`. A range includes both of its ends. After the cells are joined, `cells` means the places where
those cells have come to lie.

### Channels that mean something

```sh
ganrecipe channels recipes/vista.yaml --layer 6
```

![Where each group of channels fires, and the picture without it](images/gallery/channels.webp)

That sorts the layer's channels into eight groups, by where they fire in this picture. For each
group, the sheet shows that place in yellow, and then the picture without the group. The command
also prints each group's `channels:` value, which you can paste into a hack at that layer. It is
a plain list, so it means the same channels on any machine. `--groups` sets their number.

### Masks

`mask: {{ellipse: [0, 0, 1, 1]}}` confines a hack to a circle that fills the first cell. Distances
start from the map's top left. Until the cells are joined, each is a map of its own, and gets the
whole mask. `mask: FILE` is short for `mask: {{image: FILE}}`.

{masks}

**A painted mask is laid over black, and acts as much as it is light.** White acts fully, and black
and clear parts do not act. So white paint at 40% opacity acts at 40%. If you paint in one single
shade on a clear layer, such as with a black brush, that shade counts as white.

The file may be a PNG, JPEG, WebP, TIFF, BMP or GIF of up to 179 megapixels. It may be in grey, RGB,
CMYK or Lab, with 8 or 16 bits or with floating-point values from 0 to 1. It is turned upright as
its EXIF says, and reduced to at most 4096 pixels a side. Its edges are as you painted them, unless
you give a `feather`.

By default the image is stretched over the map, which `output.size` may crop afterwards. For a
logo, write `mask: {{image: logo.png, over: paper, fit: contain}}`. It then lands whole and
undistorted on the finished picture, unless a later hack moves the map. For black on white, add
`levels: [1, 0]`."""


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
    save(on_vista(), "hacks/vista", 2400)


def on_vista(layers=(1, 5, 7), columns=3):
    """Each hack's example at an early, a middle and a late layer of the trained model."""
    names, (width, height) = list(built_in()), (132 * len(layers) + 16, 150)
    sheet = Image.new("RGB", (columns * width, -(-len(names) // columns) * height), "white")
    for index, name in enumerate(names):
        left, top = index % columns * width, index // columns * height
        grid, _, value = EXAMPLES[name]
        ImageDraw.Draw(sheet).text((left, top + 2), name, "black", font_size=14)
        for step, layer in enumerate(layers):
            text = f"seed: 5\ngrid: {grid}\nhacks: {{{layer}: [{name}: {value}]}}"
            picture = ganrecipe.render(yaml.safe_load(text.replace("lakeside", "alp")), "vista-128")
            picture.thumbnail((128, 128))
            sheet.paste(picture, (left + 132 * step, top + 20))
    return sheet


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
