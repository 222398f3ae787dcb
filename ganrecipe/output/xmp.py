"""The XMP of a picture: its title and credits in standard properties, and its record."""

import re
from html import escape

LONGEST = 59_500  # bytes; a JPEG has no room for more

_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "prism": "http://prismstandard.org/namespaces/basic/2.0/",
    "ganrecipe": "urn:ganrecipe:1:",
}
_IN_ANY_LANGUAGE = '<rdf:Alt><rdf:li xml:lang="x-default">{}</rdf:li></rdf:Alt>'
_PROPERTIES = {
    "record": ("ganrecipe:record", "{}"),
    "title": ("dc:title", _IN_ANY_LANGUAGE),
    "artist": ("dc:creator", "<rdf:Seq><rdf:li>{}</rdf:li></rdf:Seq>"),
    "copyright": ("dc:rights", _IN_ANY_LANGUAGE),
    "edition": ("prism:edition", "{}"),
}
_RECORD = re.compile(rb"ganrecipe:record(?:>|=[\"'])([A-Za-z0-9+/=]+)")  # editors may rewrite it


def packet(fields: dict[str, str]) -> bytes:
    if not fields:
        return b""
    spaces = " ".join(f'xmlns:{name}="{address}"' for name, address in _NAMESPACES.items())
    properties = "".join(
        f"<{name}>{form.format(escape(fields[key]))}</{name}>"
        for key, (name, form) in _PROPERTIES.items()
        if key in fields
    )
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {spaces}>'
        f'<rdf:Description rdf:about="">{properties}</rdf:Description></rdf:RDF></x:xmpmeta>'
    ).encode()


def record_text(xmp: bytes) -> bytes | None:
    found = _RECORD.search(xmp)
    return found[1] if found else None
