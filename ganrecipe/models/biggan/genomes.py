"""Artbreeder's keys and genomes."""

import json
import re
from typing import Annotated, Any, NamedTuple

from pydantic import PlainValidator

from ganrecipe.errors import Invalid, quoted

# The model that each length of latent was bred on.
BRED_ON = {120: "biggan-128", 140: "biggan-256", 128: "biggan-512"}

_ADDRESS = re.compile(
    r"(https?://)?(([\w-]+\.)*(artbreeder\.com|ganbreeder\.app)|artbreeder\.b-cdn\.net"
    r"|s3[\w.-]*\.amazonaws\.com/\w*breederpublic[\w-]*|\w*breederpublic[\w.-]*\.amazonaws\.com)/"
    r"([\w/]+\?(\S*&)?(k|parent1)=|(\w+/)?(imgs|image)/)(?P<key>[0-9a-f]{8,40})([_./&?#]\S*)?"
)


class Genome(NamedTuple):
    latent: tuple[float, ...]
    classes: tuple[tuple[int, float], ...]
    truncation: float


def is_reference(text: str) -> bool:
    """Whether a cell written as this text is meant as an Artbreeder image, and not a class."""
    return bool(re.search(r"^[0-9a-f]{20,40}$|://|breeder\.|breederpublic", text.strip().lower()))


def key_in(value: object) -> str | None:
    """A key, or the key in an address. The address itself is never visited."""
    text = value.strip().lower() if isinstance(value, str) and len(value) < 2000 else ""
    if re.fullmatch(r"[0-9a-f]{8,40}", text):
        return text
    match = _ADDRESS.fullmatch(text)
    return match["key"] if match else None


def find_key(value: object) -> str:
    if key := key_in(value):
        return key
    raise Invalid(
        f"{quoted(value)} is not an Artbreeder key or address",
        "Copy the image's address, such as https://www.artbreeder.com/i?k=KEY. Put it in quotes.",
    )


def genome_file(key: str) -> str:
    return f"genomes/{key}.json"


def parse_genome(data: bytes) -> dict[str, Any]:
    """Only the genome's own fields, because a saved page may also say who asked for it."""
    try:
        return json.loads(json.dumps(read_genome(json.loads(data))._asdict()))
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        line = f" (line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
        what = "a web page" if b"<" in data[:16] else f"not valid JSON{line}"
        raise Invalid(f"The genome is {what}", "Save the raw JSON of its /info page.") from None


def read_genome(fields: Any) -> Genome:
    """Any era's fields. Nothing is normalised, clamped or scaled."""
    try:
        latent = tuple(map(_number, fields["latent" if "latent" in fields else "vector"]))
        pairs = fields["classes"] if "classes" in fields else _sparse(fields["label"])
        classes = {index: _number(weight) for index, weight in pairs}
        truncation = _number(fields.get("truncation", 0.5))  # the first server fixed it at this
        is_sound = len(classes) == len(pairs) > 0 and len(latent) in BRED_ON and 0 < truncation <= 1
        if is_sound and all(type(index) is int and 0 <= index < 1000 for index in classes):
            return Genome(latent, tuple(sorted(classes.items())), truncation)
    except (TypeError, LookupError, ValueError, AttributeError):
        pass
    raise Invalid(
        "The JSON is not a BigGAN genome",
        "One has `latent` or `vector` (120, 128 or 140 numbers), `classes` or `label`, and a"
        " `truncation` up to 1. Only images of Artbreeder's General category have such genomes.",
    )


def _sparse(label: list[Any]) -> list[tuple[int, Any]]:
    if len(label) != 1000:
        raise ValueError(label)
    return [(index, weight) for index, weight in enumerate(label) if weight != 0]


def _number(value: Any) -> float:
    if type(value) not in (int, float) or not abs(value) <= 1000:
        raise ValueError(value)
    return float(value)


def _path_or_genome(value: object) -> str | Genome:
    return value if isinstance(value, str) else read_genome(value)


Key = Annotated[str, PlainValidator(find_key, json_schema_input_type=str | float)]
WrittenGenome = Annotated[
    str | Genome, PlainValidator(_path_or_genome, json_schema_input_type=str | dict[str, Any])
]
