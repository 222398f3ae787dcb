"""What the panel shows and plays, which is too long to go with every report of progress."""

from functools import partial

from ganrecipe.errors import GanrecipeError, KeyPath
from ganrecipe.inputs import Inputs
from ganrecipe.watch.comparison import comparison
from ganrecipe.watch.controls.cells import class_list
from ganrecipe.watch.controls.panel import panel
from ganrecipe.watch.controls.written import WrittenRecipe
from ganrecipe.watch.facts import Json
from ganrecipe.watch.sound import as_wav
from ganrecipe.watch.state import PageState
from ganrecipe.watch.version import Version


class Details:
    def __init__(self, page: PageState) -> None:
        self.page, self.draft = page, page.draft
        self._whole: dict[KeyPath, bool] = {}  # what has been learnt of variables,
        self._saved = ""  # since the file came to say this

    def as_json(self) -> Json | None:
        """A draft is compared with the latest version, unless another is beside it."""
        latest, earlier = self._shown("latest"), self._shown("earlier")
        if latest is None:
            return None
        saved = self.page.history.versions[-1:] if latest.number is None else []
        subject, before = earlier or latest, earlier or next(iter(saved), None)
        return {
            "latest": latest.facts,
            "subject": subject.facts | {"version": subject.number},
            "controls": self._controls(latest),
            "since": before and before.number,
        } | comparison(before or latest, latest)

    def classes(self) -> list[tuple[str, str]]:
        latest = self._shown("latest")
        return class_list(latest.first.model.architecture) if latest and latest.first else []

    def sound(self) -> bytes | None:
        latest = self._shown("latest")
        return as_wav(latest.sound) if latest and latest.sound else None

    def _shown(self, side: str) -> Version | None:
        pane = self.page.panes.get(side)
        return pane.version if pane else None

    def _controls(self, latest: Version) -> Json | None:
        """For the draft, which may be too broken to have any."""
        if self._saved != self.draft.saved:
            self._saved, self._whole = self.draft.saved, {}
        try:
            recipe = WrittenRecipe(self.draft.file, self.draft.text)
            return panel(recipe, len(latest.facts["cells"]), partial(self._must_be_whole, recipe))
        except (GanrecipeError, OSError):
            return None

    def _must_be_whole(self, recipe: WrittenRecipe, path: KeyPath, number: int) -> bool:
        """Whether the recipe breaks with a fraction there, as it does for a seed or a count."""
        known = self._whole
        if path not in known:
            try:
                work = recipe.file.work(recipe.text, Inputs(may_fetch=False))
                work.changed({".".join(map(str, path)): number + 0.001}).plan()
                known[path] = False
            except GanrecipeError:
                known[path] = True
        return known[path]
