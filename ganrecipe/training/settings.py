"""What is done differently on an NVIDIA card and on anything slower."""

from typing import NamedTuple

import torch

from ganrecipe.kernels.backend import Backend
from ganrecipe.models.biggan.deep.architecture import BigGANDeep


class DeviceSettings(NamedTuple):
    starts: tuple[str, ...]  # the first of these that is built in is the default
    blank: BigGANDeep  # the structure of a model that is trained from scratch
    batch: int
    round: int  # steps between two waits for the device
    rate: float
    warm_up: int  # steps in which the rate rises
    width: int  # of the critics
    dino_layers: tuple[int, ...]  # whose features have a critic each
    samples: int  # that a measurement draws

    @property
    def is_full(self) -> bool:
        return self.blank is FULL.blank

    @staticmethod
    def suiting(backend: Backend) -> "DeviceSettings":
        if backend.device.type != "cuda":
            return SMALL
        gigabytes = (backend.memory or 0) // 10**9
        return FULL._replace(batch=min(FULL.batch, max(8, gigabytes // 8 * 16)))


def structure(width: int, channels: list[int], doubles: str, attention: int) -> BigGANDeep:
    blocks = zip((mark == "2" for mark in doubles), channels, channels[1:], strict=False)
    return BigGANDeep(
        layers=tuple(blocks), channel_width=width, attention_layer_position=attention, z_dim=64
    )


SMALL = DeviceSettings(
    starts=("vista-128",),
    blank=structure(24, [16, 16, 8, 8, 8, 8, 4, 4, 2, 1], "121212122", attention=9),
    batch=8,
    round=1,
    rate=8e-4,
    warm_up=10,
    width=128,
    dino_layers=(),
    samples=128,
)
FULL = DeviceSettings(
    starts=("vista-256", "vista-128"),
    blank=structure(64, [16, 16, 8, 8, 8, 8, 8, 8, 4, 4, 2, 2, 1], "12" * 6, attention=8),
    batch=48,
    round=10,
    rate=4e-4,
    warm_up=100,
    width=256,
    dino_layers=(3, 6, 9),
    samples=1024,
)


def lower_precision(device: torch.device) -> torch.autocast:
    """bfloat16, on the cards that have it. A CUDA graph cannot use autocast's cache."""
    is_native = device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8
    kind = "cuda" if is_native else "cpu"
    return torch.autocast(kind, torch.bfloat16, enabled=is_native, cache_enabled=False)
