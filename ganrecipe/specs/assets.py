"""The files that a recipe refers to: masks and genomes."""

from pathlib import Path

from ganrecipe import files
from ganrecipe.errors import Invalid, quoted


class Assets:
    """Reads them from the recipe's folder, or from `carried` on a machine that lacks it."""

    def __init__(self, folder: Path, carried: dict[str, bytes] | None = None) -> None:
        self.folder = folder
        self.contents = dict(carried or {})  # by the names that the recipe uses
        self.paths: set[Path] = set()  # every file that was looked for
        self.unfetched: set[str] = set()  # Artbreeder keys that have no file yet

    def path(self, name: str) -> Path:
        path = files.resolve(name, self.folder)
        self.paths.add(path)
        return path

    def exists(self, name: str) -> bool:
        return name in self.contents or self.path(name).is_file()

    def read(self, name: str, limit: int) -> bytes:
        if not self.exists(name):
            remedy = f"Paths start from the recipe's folder, so it belongs at {self.folder / name}."
            raise Invalid(f"There is no file {quoted(name)}", remedy)
        if name not in self.contents:
            path = self.path(name)
            if path.stat().st_size > limit:
                raise Invalid(f"{quoted(name)} is over {limit:,} bytes", "Is it the right file?")
            try:
                self.contents[name] = path.read_bytes()
            except OSError as error:
                raise Invalid(f"Cannot read {quoted(name)}", f"{error.strerror}.") from None
        return self.contents[name]
