"""What a picture carries of how it was made: a record, as compressed JSON in its XMP."""

import base64
import hashlib
import json
import re
import zlib
from importlib.metadata import version
from pathlib import Path, PureWindowsPath
from typing import Any

from pydantic import BaseModel, ValidationError

from ganrecipe import limits
from ganrecipe.engine.drawing import Options
from ganrecipe.errors import UsageError
from ganrecipe.models.biggan import genomes
from ganrecipe.models.model import NAMES
from ganrecipe.plan.plan import Plan
from ganrecipe.recipe.document import PATH_KEYS
from ganrecipe.recipe.fields import VERSION
from ganrecipe.recipe.output import format_of
from ganrecipe.specs.assets import Assets

_PACKET = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:ganrecipe="urn:ganrecipe:1:">'
    "<ganrecipe:record>{}</ganrecipe:record></rdf:Description></rdf:RDF></x:xmpmeta>"
)
_RECORD = re.compile(rb"ganrecipe:record(?:>|=[\"'])([A-Za-z0-9+/=]+)")  # editors may rewrite it
_FOLDERS = re.compile(r"(?<![^\s\"'=\[(,{#])(~|[A-Za-z]:|file:/*)?[/\\](?!\s)([^\n\"',\]}]*[/\\])?")
_LARGEST = 64 * limits.FILE_BYTES


class Record(BaseModel):
    format: int = 1
    sources: list[str]  # the recipe's text, then those of the recipes that it extends
    recipe: dict[str, Any]  # with templates expanded and genomes written in
    weights: str  # SHA-256, as are the masks
    masks: dict[str, str]
    draft: bool
    versions: dict[str, str]

    def as_xmp(self) -> bytes:
        packed = zlib.compress(self.model_dump_json().encode(), 9)
        return _PACKET.format(base64.b64encode(packed).decode()).encode()


def record(plan: Plan, options: Options) -> Record:
    recipe, masks = self_contained(plan)
    if options.region:
        x, y, width, height = options.region
        left, top, *_ = plan.output.region or (0, 0)
        region = [left + x, top + y, width, height]
        recipe["output"] = (recipe.get("output") or {}) | {"region": region}
    return Record(
        sources=[_FOLDERS.sub("", text) for text in plan.origin.texts.values()],
        recipe=recipe,
        weights=plan.model.weights.file.sha256,
        masks=masks,
        draft=options.draft and not plan.model.architecture.keeps_float32,
        versions={name: version(name) for name in ("ganrecipe", "torch")},
    )


def self_contained(plan: Plan) -> tuple[dict[str, Any], dict[str, str]]:
    """The plan's recipe, needing no files but its model and masks; and those masks' hashes."""
    masks: dict[str, str] = {}
    values = plan.origin.values | {"model": plan.origin.model}
    return {"version": VERSION} | _inlined(values, "", plan.origin.assets, masks), masks


def _inlined(value: Any, key: str, assets: Assets, masks: dict[str, str]) -> Any:
    if isinstance(value, list):
        return [_inlined(item, key, assets, masks) for item in value]
    if isinstance(value, str) and key in ("grid", "through") and genomes.is_reference(value):
        value = {"artbreeder": value}
    if isinstance(value, dict):
        fields = dict(value)
        if reference := fields.pop("artbreeder", None):
            fields["genome"] = genomes.genome_file(genomes.find_key(reference))
        return {name: _inlined(item, name, assets, masks) for name, item in fields.items()}
    if not isinstance(value, str) or key not in PATH_KEYS or (key == "model" and value in NAMES):
        return value
    if key == "genome":
        return json.loads(json.dumps(genomes.parse_genome(assets.contents[value])._asdict()))
    path = PureWindowsPath(value)  # which knows both kinds of slash
    name = path.name if path.anchor or value.startswith("~") else value
    if value in assets.contents:
        masks[name] = hashlib.sha256(assets.contents[value]).hexdigest()
    return name


def read_record(path: Path) -> Record:
    import pyvips

    kind = format_of(path)
    try:
        image = getattr(pyvips.Image, f"{kind.name}load")(str(path), revalidate=True)
        found = _RECORD.search(image.get("xmp-data") if image.get_typeof("xmp-data") else b"")
    except pyvips.Error:
        raise UsageError(f"Cannot read {path} as a {kind.name} picture. Check the path.") from None
    if found is None:
        raise UsageError(
            f"{path} carries no recipe. Use the file as ganrecipe wrote it: editors and web sites"
            " often strip metadata, and --no-metadata leaves it out."
        )
    try:
        text = zlib.decompressobj().decompress(base64.b64decode(found[1]), _LARGEST)
        return Record.model_validate_json(text)
    except (ValueError, ValidationError, zlib.error):
        raise UsageError(
            f"The recipe in {path} is damaged, or is from a later ganrecipe. Try upgrading."
        ) from None
