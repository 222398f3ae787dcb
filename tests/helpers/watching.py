"""Recipes for the live preview, and ways to save and look at them."""

from pathlib import Path

import numpy as np
import pytest

import ganrecipe
from ganrecipe.engine.options import Options
from ganrecipe.watch.actions import Actions
from ganrecipe.watch.details import Details
from ganrecipe.watch.previewer import Previewer
from ganrecipe.watch.recipe_file import RecipeFile
from ganrecipe.watch.state import PageState

RECIPE = "grid: [[alp, valley]]\nhacks:\n  1: [pack]\n  5:\n    - multiply: 1.5\n"
FILM = "animation: {frames: 6, loop: true}\n" + RECIPE.replace("1.5", "${{ 1 + t }}")
TWO_FRAMES = "animation: {frames: 2}\ngrid: [[alp]]\nhacks:\n  7:\n    - add: ${{ t }}\n"
MURAL = RECIPE + "output: {size: 12000x6000, fit: resize}\n"


def save(text, name="art.yaml"):
    """By renaming, which shows even where the file system's clock is coarse."""
    Path("draft").write_bytes(text if isinstance(text, bytes) else text.encode())
    Path("draft").replace(name)


def saved():
    return Path("art.yaml").read_text()


def pixels(preview):
    return np.asarray(preview.image(), int)


class Watch:
    """A previewer that takes a turn only when the test says so."""

    def __init__(self, text, model, changes=()):
        save(text)
        self.model, self.state = model, PageState(RecipeFile(Path("art.yaml"), model, changes))
        self.previewer = Previewer(self.state, Options())
        self.actions = Actions(self.state, self.previewer.saver)
        self.previewer.refresh()

    def catch_up(self):
        assert self.previewer.is_outdated()
        self.previewer.refresh()
        assert not self.previewer.is_outdated()

    def save(self, text, name="art.yaml"):
        save(text, name)
        self.catch_up()

    def do(self, action, *arguments):
        """It gives the draft's text."""
        getattr(self.actions, action)(*arguments)
        self.previewer.refresh()
        return self.state.draft.text

    def look(self, frame=0, compared=None, window=(0, 0, 1, 1)):
        self.do("view", frame, compared, window)

    @property
    def latest(self):
        return self.state.panes["latest"]

    @property
    def details(self):
        return Details(self.state).as_json()

    @property
    def versions(self):
        return [version.number for version in self.state.history.versions]

    def is_faithful(self, side="latest", recipe="art.yaml", **options):
        expected = np.asarray(ganrecipe.render(recipe, self.model, **options))
        shown = pixels(self.state.panes[side].preview)
        return not self.state.problems and abs(shown - expected).max() <= 1


@pytest.fixture
def watch(here, deep):
    standin = str(deep()[0])

    def start(text=RECIPE, model=standin, **rest):
        return Watch(text, model, **rest)

    start.model = standin
    return start
