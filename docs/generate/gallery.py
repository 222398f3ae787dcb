"""Each shipped recipe beside its picture."""

import tempfile

from PIL import Image

import ganrecipe
from docs.generate import DOCS, NOTICE, RECIPES, save
from ganrecipe.engine.options import Options
from ganrecipe.loading.work import Work
from ganrecipe.render.renderer import Renderer
from ganrecipe.workflows.batch import find_recipes
from ganrecipe.workflows.saving import Saving
from ganrecipe.workflows.sweep import read_axis, sweep

FIRST = ["hello", "vista", "panorama", "poster", "loop", "mural", "wallpaper", "painted"]

INTRODUCTION = """\
Two of these pictures are by `vista-128`, a small trained GAN. The others are by `pocket`, which
draws cut-paper scenes. Both are built in. A recipe that names no model uses BigGAN's weights, which
download on first use. To draw such a recipe as it is here, name `pocket`:

```sh
make render RECIPE=recipes/tile.yaml MODEL=pocket
```"""

SHEETS = """\
## The same hack at every layer

Fused early, the cells become one landscape. Fused late, they show through each other.

![hello.yaml, fused at each layer from -1 to 14](images/gallery/layers.webp)

```sh
ganrecipe sweep recipes/hello.yaml
```

## pocket's scenes

![The 24 scenes, each labelled with its class](images/gallery/scenes.webp)"""


def shipped():
    order = {name: place for place, name in enumerate(FIRST)}
    return sorted(find_recipes([RECIPES]), key=lambda path: order.get(path.stem, len(order)))


def model_of(path):
    """The built-in model that a shipped recipe is drawn on here."""
    return "vista-128" if path.stem.startswith("vista") else "pocket"


def draw():
    for path in shipped():
        if Work.open(path).document.animation:
            small = ["output.size=384", "output.quality=75"]
            ganrecipe.save(path, DOCS / f"images/gallery/{path.stem}.webp", set=small, force=True)
            continue
        picture = ganrecipe.render(path, model_of(path))
        save(picture, f"gallery/{path.stem}", 1600 if picture.width > 1.9 * picture.height else 800)
        if path.stem == "poster":
            save(picture.crop((1400, 2500, 2200, 3300)), "gallery/poster-detail", 800)
    hello = Work.open(RECIPES / "hello.yaml")
    save(contact_sheet(hello, read_axis("layer", hello), 384), "gallery/layers", 1800)
    scene = Work.open({"model": "pocket", "seed": 7, "vars": {"of": 0}, "grid": [["${{ of }}"]]})
    pocket = hello.plan().model.architecture
    names = [f"of={pocket.known_classes.name(number)}" for number in pocket.subjects]
    save(contact_sheet(scene, names, 300), "gallery/scenes", 1800)


def contact_sheet(work, axis, size):
    with tempfile.TemporaryDirectory() as folder:
        sweep(work, [axis], size, Renderer(Options()), Saving(f"{folder}/sheet.png"), "")
        return Image.open(f"{folder}/sheet.png").copy()


def page():
    parts = [NOTICE, "# Gallery", INTRODUCTION]
    for path in shipped():
        _, text = path.read_text(encoding="utf-8").split("\n", 1)  # without the schema's line
        parts += [f"## [{path.name}](../recipes/{path.name})"]
        parts += [f"![{path.stem}](images/gallery/{path.stem}.webp)", f"```yaml\n{text}```"]
        if path.stem == "poster":
            parts += ["Its 4961×7016 pixels at full size:"]
            parts += ["![A detail of the poster](images/gallery/poster-detail.webp)"]
    return "\n\n".join([*parts, SHEETS]) + "\n"
