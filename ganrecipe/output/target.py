"""A file that is about to be written, and the rule for replacing what is there.

Every output ends with a seal: a checksum of the whole file. So the file itself shows whether
ganrecipe wrote it and nobody has changed it, wherever it has been moved to since.
"""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ganrecipe import files
from ganrecipe.errors import UsageError
from ganrecipe.output import trailer

_SEAL = re.compile(rb"seal:([a-z ]+):([0-9a-f]*):[0-9a-f]{64};")
_TAIL = 256  # bytes at the end of a file, among which its seal is


class Seal(NamedTuple):
    kind: str  # such as picture, frame, video or contact sheet
    work: str = ""  # the identity of all that the file holds

    def closing(self, container: trailer.Container, checksum: str) -> bytes:
        """The file's last bytes."""
        text = f"seal:{self.kind}:{self.work}:{checksum};"
        return container.wrap(text.encode()) + container.ending


def read_seal(path: Path) -> Seal | None:
    """The seal of a file that ganrecipe wrote, unless the file has changed since."""
    container = trailer.CONTAINERS.get(path.suffix.lower())
    if container is None or not path.is_file():
        return None
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(max(0, size - _TAIL))
        tail = file.read()
    found = _SEAL.search(tail)
    if found is None:
        return None
    seal = Seal(found[1].decode(), found[2].decode())
    checksum = _checksum(path, size - len(seal.closing(container, "0" * 64)))
    return seal if tail.endswith(seal.closing(container, checksum)) else None


def _checksum(path: Path, length: int) -> str:
    checksum = hashlib.sha256()
    with path.open("rb") as file:
        for start in range(0, length, 1 << 20):
            checksum.update(file.read(min(1 << 20, length - start)))
    return checksum.hexdigest()


@dataclass(frozen=True)
class Target:
    path: Path
    seal: Seal
    force: bool = False

    def is_current(self) -> bool:
        return not self.force and read_seal(self.path) == self.seal

    def check(self) -> None:
        """Refuse to go on if writing the file would lose something."""
        if self.path.exists() and not self.path.is_file():
            raise UsageError(f"{self.path} is not an ordinary file. Name another with -o.")
        if self.force or not files.Stamp.of(self.path).size:
            return
        found = read_seal(self.path)
        if found is None:
            raise refusal(self.path)
        if found.kind != self.seal.kind:
            raise refusal(self.path, f"is a finished {found.kind}, and this is a {self.seal.kind}")

    def replace_with(self, draft: Path, attachment: bytes = b"") -> None:
        """Seal a finished file, and put it in place in one step."""
        container = trailer.CONTAINERS[self.path.suffix.lower()]
        trailer.open_end(draft, container, attachment, len(self.seal.closing(container, "0" * 64)))
        checksum = _checksum(draft, draft.stat().st_size)
        with draft.open("ab") as file:
            file.write(self.seal.closing(container, checksum))
        self.check()  # again, because it may have been retouched during a long render
        files.promote(draft, self.path)


def refusal(
    path: Path, reason: str = "was not written by ganrecipe, or has been changed since"
) -> UsageError:
    return UsageError(
        f"{path} {reason}.\nTo keep it, move it or name another file with -o. To replace it, add"
        " --force (in Python, force=True)."
    )
