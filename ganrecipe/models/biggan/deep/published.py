"""Where pytorch-pretrained-biggan gets DeepMind's models, and where it keeps them."""

import os
from pathlib import Path

from ganrecipe.identity import hash_bytes
from ganrecipe.models.family import Published

# By size: the channels at each resolution, the megabytes, and the SHA-256 if it is known.
MODELS = {
    128: ([16, 16, 8, 4, 2, 1], 211, None),
    256: (
        [16, 16, 8, 8, 4, 2, 1],
        234,
        "5900ef4065047e3aa0d1b66197b7f2664dceb59b27080e414ad57e203c485bc5",
    ),
    512: ([16, 16, 8, 8, 4, 2, 1, 1], 236, None),
}


def address(name: str) -> str:
    from pytorch_pretrained_biggan.model import PRETRAINED_MODEL_ARCHIVE_MAP

    return str(PRETRAINED_MODEL_ARCHIVE_MAP[name])


def package_copies(model: Published) -> list[Path]:
    """Its files are named by the hash of their address, and have a .json beside them."""
    default = Path.home() / ".pytorch_pretrained_biggan"
    folder = Path(os.environ.get("PYTORCH_PRETRAINED_BIGGAN_CACHE") or default)
    if not folder.is_dir():
        return []
    name = hash_bytes(model.address().encode())
    return sorted(path for path in folder.glob(f"{name}*") if path.suffix != ".json")
