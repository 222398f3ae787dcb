"""Trains the sharpening that doubles the printed picture from 256 to 512 pixels."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from tools.build_pocket.printing import DETAILS, Sharpening

STEPS = 12_000
BATCH = 32
SIDE = 24  # of an example, in output pixels
MARGIN = 4  # left out of the loss, because it sees the padding
LEARNING_RATE = 0.01
SAVE_EVERY = 1000


def zero_sum(kernels: Tensor) -> Tensor:
    return kernels - kernels.mean((2, 3), keepdim=True)


class Sharpener(nn.Module):
    """Has no biases and ignores flat colour, so it treats edges of every contrast alike."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(1, 4, 3, padding=1, bias=False)
        self.second = nn.Conv2d(5, 4, 3, padding=1, bias=False)
        self.third = nn.Conv2d(4, len(DETAILS), 1, bias=False)
        self.fourth = nn.Conv2d(len(DETAILS), 1, 3, padding=1, bias=False)
        for layer in (self.first, self.second, self.third):
            nn.init.kaiming_normal_(layer.weight)
        nn.init.zeros_(self.fourth.weight)

    def kernels(self) -> tuple[Tensor, Tensor]:
        """The first two, made to sum to zero wherever they read the luma itself."""
        features, luma = self.second.weight[:, :-1], self.second.weight[:, -1:]
        return zero_sum(self.first.weight), torch.cat([features, zero_sum(luma)], 1)

    def forward(self, coarse: Tensor) -> Tensor:
        first, second = self.kernels()
        luma = functional.interpolate(coarse, scale_factor=2)
        x = torch.cat([functional.conv2d(luma, first, padding=1).relu(), luma], 1)
        x = functional.conv2d(x.contiguous(memory_format=torch.channels_last), second, padding=1)
        detail: Tensor = self.fourth(self.third(x.relu()).relu())
        return functional.interpolate(coarse, scale_factor=2, mode="bilinear") + detail

    def weights(self) -> Sharpening:
        kernels = *self.kernels(), self.third.weight, self.fourth.weight
        return Sharpening(*(kernel.detach().double().numpy() for kernel in kernels))


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(*shape, BATCH, 1, 1, 1)


def examples() -> tuple[Tensor, Tensor]:
    """Two curved cutouts over a gradient: as layer 13 prints them, and crisp at twice the size."""
    angles, offsets = uniform(0, 2 * torch.pi, 2), uniform(-7, 7, 2)
    bends, greys = uniform(-1, 1, 2) ** 3 * 0.08, uniform(-1, 1, 3)
    slopes = uniform(-1, 1, 2) ** 3 * 0.03
    widths = uniform(0.55, 1.55, 2).exp()  # pixels: cuts and zoom steps scatter around `EDGE`

    def paint(step: int, edges: Tensor) -> Tensor:
        x = torch.arange(0.0, SIDE, step) + (step - SIDE) / 2
        y = x[:, None]
        along, across = x * angles.sin() - y * angles.cos(), x * angles.cos() + y * angles.sin()
        distances = (across + offsets + bends * along**2) / (1 + (2 * bends * along) ** 2).sqrt()
        covers = (distances / edges + 0.5).clamp(0, 1)
        picture = greys[2].lerp(greys[0], covers[0]).lerp(greys[1], covers[1])
        return picture + slopes[0] * x + slopes[1] * y

    return paint(2, widths), paint(1, torch.tensor(1.4))


def loss_on_examples(model: Sharpener) -> Tensor:
    coarse, crisp = examples()
    error: Tensor = (model(coarse) - crisp)[..., MARGIN:-MARGIN, MARGIN:-MARGIN]
    return error.square().mean().sqrt() + error.abs().mean()


def train(checkpoint: Path, steps: int = STEPS) -> Sharpening:
    """Trains, or carries on from the checkpoint. Either way the result is the same."""
    torch.manual_seed(0)
    model = Sharpener()
    optimiser = torch.optim.Adam(model.parameters(), betas=(0.9, 0.99))
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]
    for step in tqdm(range(done, steps), "sharpening", total=steps, initial=done, disable=None):
        torch.manual_seed(step + 1)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min((step + 1) / 200, 1 - step / steps)
        optimiser.zero_grad()
        torch.autograd.backward(loss_on_examples(model))
        optimiser.step()
        if (step + 1) % SAVE_EVERY == 0:
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict()}
            save(state | {"step": step + 1}, checkpoint)
    return model.weights()


def save(state: object, checkpoint: Path) -> None:
    """Replaces the checkpoint in one move, so that an interruption leaves a whole one."""
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    partial = checkpoint.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(checkpoint)
