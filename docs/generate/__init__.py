"""Writes docs/gallery.md and docs/hacks.md, and draws their pictures. `make gallery` runs it."""

from pathlib import Path

DOCS = Path(__file__).parent.parent
RECIPES = DOCS.parent / "recipes"
NOTICE = "<!-- `make gallery` writes this page. -->"


def save(image, name, longest):
    image = image.copy()
    image.thumbnail((longest, longest), reducing_gap=3)
    path = DOCS / "images" / f"{name}.webp"
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, quality=86, method=6)
