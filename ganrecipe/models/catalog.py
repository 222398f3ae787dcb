"""The models that have names."""

from collections.abc import Callable
from typing import NamedTuple

from ganrecipe.models.biggan.deep.architecture import BigGANDeep
from ganrecipe.models.biggan.original.architecture import BigGAN
from ganrecipe.models.family import Architecture

DEFAULT = "biggan-deep-512"
POCKET = "pocket"

_IVCLAB = "https://github.com/ivclab/BigGAN-Generator-Pretrained-Pytorch/releases/download/v0.0.0"


class Published(NamedTuple):
    name: str
    architecture: Architecture
    file: str  # its name at its address, and in the cache
    address: Callable[[], str]
    megabytes: int
    sha256: str | None = None  # where one has been published


def _deep(size: int, widths: list[int], megabytes: int, sha256: str | None = None) -> Published:
    name = f"biggan-deep-{size}"

    def address() -> str:
        from pytorch_pretrained_biggan.model import PRETRAINED_MODEL_ARCHIVE_MAP

        return str(PRETRAINED_MODEL_ARCHIVE_MAP[name])

    file = f"{name}-pytorch_model.bin"
    return Published(name, BigGANDeep.of_widths(widths), file, address, megabytes, sha256)


def _original(size: int, widths: list[int], chunk: int, megabytes: int) -> Published:
    """ivclab's conversion, the only one with statistics for every truncation."""
    architecture = BigGAN.published(tuple(96 * width for width in widths), chunk)
    file = f"biggan{size}-release.pt"
    return Published(f"biggan-{size}", architecture, file, lambda: f"{_IVCLAB}/{file}", megabytes)


PUBLISHED = {
    model.name: model
    for model in (
        _deep(128, [16, 16, 8, 4, 2, 1], 211),
        _deep(
            256,
            [16, 16, 8, 8, 4, 2, 1],
            234,
            "5900ef4065047e3aa0d1b66197b7f2664dceb59b27080e414ad57e203c485bc5",
        ),
        _deep(512, [16, 16, 8, 8, 4, 2, 1, 1], 236),
        _original(128, [16, 16, 8, 4, 2, 1], 20, 285),
        _original(256, [16, 16, 8, 8, 4, 2, 1], 20, 333),
        _original(512, [16, 16, 8, 8, 4, 2, 1, 1], 16, 334),
    )
}
