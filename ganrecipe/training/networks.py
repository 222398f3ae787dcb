"""The two frozen networks through which pictures are seen: ResNet-18 and DINOv2."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ganrecipe.fitting import perceptual

RESNET = "microsoft/resnet-18"
_LARGEST = 224  # pixels a side, at which DINOv2 was trained


def load_networks() -> tuple[Any, Any]:
    return perceptual.pretrained(RESNET, 47, "train"), perceptual.load_network("train")


class Networks(nn.Module):
    """Pictures are [N, 3, side, side], from -1 to 1."""

    def __init__(self, side: int, dino_layers: Sequence[int] = ()) -> None:
        super().__init__()
        self.resnet, self.dino = (network.eval() for network in load_networks())
        self.dino_layers, patch = dino_layers, self.dino.config.patch_size
        self.patches = max(2, min(side, _LARGEST) // patch)
        self.view = self.patches * patch
        for layer in [each for each in self.resnet.modules() if hasattr(each, "normalization")]:
            layer.convolution = nn.utils.fuse_conv_bn_eval(layer.convolution, layer.normalization)
            layer.normalization = nn.Identity()
        # Fixed random mixing across channels and scales keeps a critic from ignoring any of them.
        widths = list(self.resnet.config.hidden_sizes)
        self.across = nn.ModuleList(nn.Conv2d(width, width, 1) for width in widths)
        finer = zip(widths, [widths[0], *widths], strict=False)
        self.down = nn.ModuleList(nn.Conv2d(width, out, 1) for width, out in finer)
        self.mean = nn.Buffer(2 * torch.tensor(perceptual.MEAN).view(3, 1, 1) - 1)
        self.deviation = nn.Buffer(2 * torch.tensor(perceptual.DEVIATION).view(3, 1, 1))
        self.requires_grad_(False).to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, pictures: Tensor) -> list[Tensor]:
        """The maps that critics judge: ResNet's four from coarse to fine, and any of DINOv2's."""
        maps = self._mixed(pictures)
        if self.dino_layers:
            tokens = self.dino.embeddings(self._viewed(pictures))
            for number, layer in enumerate(self.dino.encoder.layer[: max(self.dino_layers)], 1):
                tokens = layer(tokens)
                if number in self.dino_layers:
                    patches = F.layer_norm(tokens[:, 1:] + tokens[:, :1], tokens.shape[-1:])
                    maps.append(patches.mT.unflatten(2, (self.patches, -1)).to(maps[0].dtype))
        return maps

    def describe(self, pictures: Tensor, trims: Tensor | None = None) -> Tensor:
        """DINOv2's summary of each picture, [N, features].

        `trims`, [N, 4], are the shares to cut off at the left, right, top and bottom.
        """
        tokens = self.dino.embeddings(self._viewed(pictures, trims))
        for layer in self.dino.encoder.layer:
            tokens = layer(tokens)
        return self.dino.layernorm(tokens[:, 0]).float()

    def _viewed(self, pictures: Tensor, trims: Tensor | None = None) -> Tensor:
        if pictures.shape[-1] >= 2 * self.view:
            pictures = F.avg_pool2d(pictures, pictures.shape[-1] // self.view)
        if trims is None:
            view = F.interpolate(pictures, self.view, mode="bilinear")
        else:
            at = (torch.arange(self.view, device=trims.device) + 0.5) / self.view
            low, high = trims[:, 0::2, None], 1 - trims[:, 1::2, None]
            x, y = (2 * low.lerp(high, at) - 1).unbind(1)
            grid = torch.stack(torch.broadcast_tensors(x[:, None], y[:, :, None]), dim=-1)
            view = F.grid_sample(pictures, grid, padding_mode="border", align_corners=False)
        return (view - self.mean) / self.deviation

    def _mixed(self, pictures: Tensor) -> list[Tensor]:
        features = [self.resnet.embedder((pictures - self.mean) / self.deviation)]
        for stage in self.resnet.encoder.stages:
            features.append(stage(features[-1]))
        maps: list[Tensor] = []
        for index in reversed(range(len(self.down))):
            own = features[index + 1]
            own = self.across[index](own * (own.square().mean(1, keepdim=True) + 0.01).rsqrt())
            coarser = F.interpolate(maps[-1], own.shape[2:]) if maps else 0
            maps.append(self.down[index](own + coarser))
        return maps
