"""All that the page can ask for. Each method is an address, and its arguments are the body."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from ganrecipe.errors import UsageError
from ganrecipe.inputs import Inputs
from ganrecipe.plan.plan import Plan
from ganrecipe.specs.settings import Fraction, Index, Number
from ganrecipe.watch.controls import chains, sliders
from ganrecipe.watch.controls.cells import WrittenGrid
from ganrecipe.watch.controls.children import children_of
from ganrecipe.watch.controls.written import WrittenRecipe
from ganrecipe.watch.saver import Saver
from ganrecipe.watch.state import Brood, PageState
from ganrecipe.watch.version import Version

Corners = Annotated[list[Fraction], Field(min_length=4, max_length=4)]


class Actions:
    """They raise a `UsageError` for the page to show."""

    def __init__(self, page: PageState, saver: Saver) -> None:
        self._page, self._saver = page, saver
        self._draft, self._file = page.draft, page.draft.file

    def view(self, frame: Index, compared: int | None, window: Corners) -> None:
        left, top, right, bottom = window
        self._look(frame=frame, compared=compared, window=(left, top, right, bottom))

    def slide(self, name: str, value: bool | int | Number | str, gesture: str) -> None:
        self._edit(lambda recipe: sliders.slid(recipe, name, value), gesture)

    def move(self, chain: str, layer: Annotated[int, Field(ge=-1, lt=1000)], gesture: str) -> None:
        self._edit(lambda recipe: chains.moved(recipe, chain, layer), gesture)

    def switch(self, chain: str, on: bool) -> None:
        self._edit(lambda recipe: chains.switched(recipe, chain, on))

    def reroll(self, cell: Index) -> None:
        self._edit(lambda recipe: self._grid(recipe).rerolled(cell))

    def reroll_all(self, locked: list[Index]) -> None:
        self._edit(lambda recipe: self._grid(recipe).all_rerolled(locked))

    def lock(self, cell: Index) -> None:
        self._edit(lambda recipe: self._grid(recipe).pinned(cell))

    def reclass(self, cell: Index, name: str, gesture: str) -> None:
        self._edit(lambda recipe: self._grid(recipe).reclassed(cell, name), gesture)

    def keep(self) -> None:
        self._draft.keep(self._plan)

    def discard(self) -> None:
        self._draft.change(lambda _: self._draft.saved)

    def undo(self) -> None:
        self._draft.undo()

    def redo(self) -> None:
        self._draft.redo()

    def breed(self, locked: list[Index]) -> None:
        saved, recipe = self._draft.saved, WrittenRecipe(self._file, self._draft.text)
        self._look(brood=Brood(saved, children_of(recipe, self._plan, locked)))

    def adopt(self, child: Index) -> None:
        brood = self._page.view.brood
        if not brood or child >= len(brood.children) or brood.saved != self._draft.saved:
            raise UsageError("The recipe has been saved since these were bred. Breed again.")
        self._draft.change(lambda _: brood.children[child].text)

    def dismiss(self) -> None:
        self._look(brood=None)

    def save(self) -> None:
        self._saver.start()

    def stop_saving(self) -> None:
        self._saver.stop()

    def pin(self, version: int, on: bool) -> None:
        self._version(version).is_pinned = on

    def restore(self, version: int) -> None:
        self._draft.change(lambda _: self._version(version).text)

    def _look(self, **wishes: Any) -> None:
        with self._page.changing():
            self._page.view = self._page.view._replace(**wishes)

    def _edit(self, edit: Callable[[WrittenRecipe], str], gesture: str = "") -> None:
        def edited(text: str) -> str:
            new = edit(recipe := WrittenRecipe(self._file, text))
            is_overridden = self._file.changes or "series" in recipe.values
            if is_overridden and new != text and self._values(new) == self._values(text):
                raise UsageError("--set or the recipe's series decides that, so change it there.")
            return new

        self._draft.change(edited, gesture)

    def _values(self, text: str) -> object:
        """The variables and a few frames, with `--set` applied."""
        document = self._file.work(text, Inputs(may_fetch=False)).document
        frames = document.animation.length if document.animation else 1
        trees = (document.at(frames * step // 8)[0] for step in range(8 if frames > 1 else 1))
        return [tree.plain() for tree in (*trees, *document.variables.values())]

    def _plan(self, text: str) -> Plan:
        return self._file.work(text, Inputs(may_fetch=False)).plan()

    def _grid(self, recipe: WrittenRecipe) -> WrittenGrid:
        return WrittenGrid(recipe, self._plan(recipe.text))

    def _version(self, number: int) -> Version:
        if version := self._page.history.find(number):
            return version
        raise UsageError(f"Version {number} is no longer kept.")
