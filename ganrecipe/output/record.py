"""What a file carries of how it was made: a record, as compressed JSON in base64."""

import base64
import json
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from ganrecipe import limits
from ganrecipe.errors import UsageError
from ganrecipe.identity import Dependency
from ganrecipe.output import trailer, xmp
from ganrecipe.recipe.output import PICTURES

FORMAT = 2


class PackedRecord(NamedTuple):
    """A record, ready for one of the two places in a file where it can go."""

    xmp: bytes = b""
    attachment: bytes = b""


class Record(BaseModel):
    format: int = FORMAT
    recipe: dict[str, Any]  # with its bases merged in
    dependencies: list[Dependency]  # the files and code that are not carried
    documents: dict[str, Any] = {}  # the genomes, latents and directions that it names
    draft: bool
    versions: dict[str, str]
    sources: list[str] = []  # if asked for: the recipe's text, then those of its bases

    # A video or a contact sheet keeps its recipe's templates, and may need these as well.
    changes: list[tuple[str, Any]] = []  # settings that apply once the templates are expanded
    frames: tuple[int, int] | None = None
    axes: list[list[str]] = []
    size: int | None = Field(None, ge=16, le=1024)  # of each picture on a contact sheet

    def packed(self, credits: dict[str, str], is_still: bool = True) -> PackedRecord:
        """XMP is used where it can be, because editors often keep that."""
        fields = self.model_dump(mode="json", exclude_defaults=True) | {"format": self.format}
        text = base64.b64encode(zlib.compress(json.dumps(fields).encode()))
        packet = xmp.packet(credits | {"record": text.decode()})
        if is_still and len(packet) <= xmp.LONGEST:
            return PackedRecord(packet)
        return PackedRecord(xmp.packet(credits), text)


def read_record(path: Path) -> Record:
    text = _in_xmp(path) or trailer.read_attachment(path)
    if not text:
        raise UsageError(
            f"{path} carries no recipe. Use the file as ganrecipe wrote it: editors and web sites"
            " often strip metadata, and --no-metadata leaves it out. Overviews, and the sheets of"
            " breed, fit and channels, have none."
        )
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), limits.RECORD_BYTES)
        record = Record.model_validate(_migrated(json.loads(data)))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, zlib.error):
        record = None
    if record is None or record.format != FORMAT:
        raise UsageError(
            f"The recipe in {path} is damaged, or is from a later ganrecipe. Try upgrading."
        )
    return record


def _migrated(fields: dict[str, Any]) -> dict[str, Any]:
    if fields["format"] != 1:
        return fields
    dependencies = [Dependency("mask", name, sha256) for name, sha256 in fields["masks"].items()]
    dependencies.append(Dependency("weights", fields["recipe"]["model"], fields["weights"]))
    output = fields["recipe"].get("output") or {}
    if output.get("size") and output.get("fit", "grow") == "grow":  # which then always stretched
        output["fit"] = "stretch"
    return fields | {"format": 2, "dependencies": dependencies}


def _in_xmp(path: Path) -> bytes | None:
    import pyvips

    if path.suffix.lower() not in trailer.CONTAINERS:
        endings = ", ".join(trailer.CONTAINERS)
        raise UsageError(f"{path} is not a picture or a video, whose names end in {endings}.")
    kind = PICTURES.get(path.suffix.lower())
    if kind is None:
        return None
    try:
        image = getattr(pyvips.Image, f"{kind.name}load")(str(path), revalidate=True)
        return xmp.record_text(image.get("xmp-data") if image.get_typeof("xmp-data") else b"")
    except pyvips.Error:
        raise UsageError(f"Cannot read {path} as a {kind.name} picture. Check the path.") from None
