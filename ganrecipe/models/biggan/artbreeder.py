"""Fetches a genome from Artbreeder, once, and saves it beside the recipe."""

import json
import os
import re
from itertools import islice
from pathlib import Path
from urllib.parse import urljoin

from ganrecipe import files, limits
from ganrecipe.errors import GanrecipeError, Invalid
from ganrecipe.models.biggan.genomes import parse_genome

SITES = ["https://www.artbreeder.com", "https://artbreeder.com"]
COOKIE = "ARTBREEDER_COOKIE"
TIMEOUT = 15  # seconds

_LOG_IN = f"Log in, and put the value of the cookie connect.sid in the variable {COOKIE}."
_STATUSES = {
    401: f"it wants a login (401). {_LOG_IN}",
    403: f"it refused (403). {_LOG_IN}",
    404: "it has no such image, or no longer gives out genomes (404).",
    429: "it has had too many requests (429). Wait a while.",
}


class _Refusal(Exception):
    """Its message completes "Could not get the genome from Artbreeder: ..."."""


def fetch_genome(key: str, path: Path) -> None:
    addresses = [f"{site}/info?k={key}" for site in SITES]
    try:
        body = _get(addresses[0], addresses[1:])
        if body.lstrip().startswith(b"<"):
            raise _Refusal(f"it sent a web page, probably its login page. {_LOG_IN}")
        genome = parse_genome(body)
    except (_Refusal, Invalid) as error:
        reason = (
            error if isinstance(error, _Refusal) else f"its answer is of an unknown kind. {error}"
        )
        raise GanrecipeError(
            f"Could not get the genome {key} from Artbreeder: {reason}\nTo save it by hand, open"
            f" {addresses[0]} in a browser that is logged in, and save the JSON as {path}"
        ) from None
    files.write_text(path, json.dumps(genome) + "\n")


def _get(address: str, alternatives: list[str]) -> bytes:
    """A redirect is followed only to one of `alternatives`."""
    import requests

    try:
        with requests.get(
            address, headers=_headers(address), timeout=TIMEOUT, allow_redirects=False, stream=True
        ) as response:
            if response.is_redirect:
                target = urljoin(address, response.headers["location"])
                if target in alternatives:
                    return _get(target, [])
                raise _Refusal(f"it redirected elsewhere, probably to its login page. {_LOG_IN}")
            if (status := response.status_code) != 200:
                raise _Refusal(_STATUSES.get(status, f"it answered {status}."))
            return b"".join(islice(response.iter_content(1024), limits.FILE_BYTES // 1024))
    except requests.RequestException as error:  # whose own words could quote the cookie
        is_late = isinstance(error, requests.Timeout) or "timed out" in str(error)
        raise _Refusal("it timed out." if is_late else "the connection failed.") from None


def _headers(address: str) -> dict[str, str]:
    cookie = os.environ.get(COOKIE, "").strip().removeprefix("connect.sid=")
    if not re.fullmatch(r"[!-~]*", cookie):
        raise _Refusal(f"{COOKIE} holds more than one cookie's value. {_LOG_IN}")
    return {"Cookie": f"connect.sid={cookie}"} if cookie and address.startswith("https:") else {}
