"""One step of training. It neither waits for the device nor copies to it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ganrecipe.kernels.backend import Backend
from ganrecipe.kernels.tiles import channels_first
from ganrecipe.training import augment
from ganrecipe.training.critics import Critics
from ganrecipe.training.generator import Generator
from ganrecipe.training.measures import likeness
from ganrecipe.training.networks import Networks
from ganrecipe.training.settings import DeviceSettings, lower_precision
from ganrecipe.training.start import Snapshot

_CONTENT = 20  # the weight, against KID, of drawing what the code's picture shows
# The length of the layout's gradient against the critics'. At 0.3 pictures stay blurred, and at 0
# their colours drift.
_LAYOUT = 0.1
_THUMBNAIL = 16  # pixels a side, at which the layout is compared
_FLAT, _GLARE = 2.5, 0.1  # where tanh is too flat for any gradient, and the penalty for going there
_TYPICAL, _LATELY = (
    2048,
    8,
)  # real pictures, and batches of drawn ones, that a picture is compared with
_TRIM = 0.05  # the most that is cut from each side, so that no one grid of patches can be fooled
_DECK = 1 << 18


def as_pictures(pixels: Tensor) -> Tensor:
    """From bytes, [N, H, W, 3], to [N, 3, H, W] from -1 to 1."""
    return channels_first(pixels) / 127.5 - 1


class Examples(NamedTuple):
    """The pictures that are trained on. They stay on the device."""

    pixels: Tensor
    labels: Tensor  # [N, classes]
    features: Tensor  # from `Networks.describe`
    codes: Tensor  # these two are from `latent_codes`
    noise: Tensor

    def deck(self) -> Tensor:
        """Numbers of pictures to draw from, in which a small class has more than its share."""
        sizes = (self.labels.cpu() @ self.labels.sum(0).cpu()).clamp(min=20)
        return torch.multinomial(sizes**-0.4, _DECK, replacement=True).to(self.pixels.device)


class _Batch(NamedTuple):
    real: Tensor
    labels: Tensor
    features: Tensor
    latents: Tensor


class Trainer:
    """`rate` and `forgetting` are set from outside, between steps."""

    def __init__(
        self,
        start: Snapshot,
        examples: Examples,
        networks: Networks,
        settings: DeviceSettings,
        backend: Backend,
    ) -> None:
        self.examples, self.deck, self.size = examples, examples.deck(), settings.batch
        self.device = backend.device
        self.generator = Generator(*start, backend)
        self.average = Generator(*start, backend).requires_grad_(False)
        channels = [each.shape[1] for each in networks(as_pictures(examples.pixels[:1]))]
        self.critics = Critics(channels, settings.width, examples.labels.shape[1])
        self.critics.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.rate, self.forgetting = (torch.zeros((), device=self.device) for _ in range(2))
        self.optimisers = self._adam(self.generator), self._adam(self.critics)
        self.draw: Callable[..., Tensor] = self.generator
        self.networks, self.look, self.describe = networks, self._look, networks.describe
        self.typical = examples.features[self.deck[:_TYPICAL]]
        self.lately = self.typical.new_zeros(_LATELY * self.size, self.typical.shape[1])

    def _adam(self, module: nn.Module) -> torch.optim.Adam:
        is_cuda, weights = self.device.type == "cuda", module.parameters()
        return torch.optim.Adam(weights, self.rate, (0.0, 0.99), fused=is_cuda, capturable=is_cuda)

    def compile(self) -> None:
        self.draw = torch.compile(self.generator, dynamic=False)
        self.look = torch.compile(self._look, dynamic=False)
        self.describe = torch.compile(self.networks.describe, dynamic=False)

    def sketch(self) -> Tensor:
        """A step of plain regression, which shows a new model where the sky is. Gives the loss."""
        batch = self._batch()
        with lower_precision(self.device):
            loss = F.l1_loss(self.generator(batch.latents, batch.labels).tanh(), batch.real)
        self._improve_generator(loss)
        return loss.detach()

    def step(self) -> Tensor:
        """Improves the critics and then the generator. Gives the loss that no critic enters."""
        batch = self._batch()
        with lower_precision(self.device):
            raw = self.draw(batch.latents, batch.labels)
        shown = raw.detach().tanh().requires_grad_()
        unlike, astray = self._compare(shown, batch)
        misplaced = F.adaptive_avg_pool2d(shown - batch.real, _THUMBNAIL).abs().mean()
        # These gradients differ in length by factors that drift, so only their directions count.
        advice = _direction(unlike + _CONTENT * astray, shown)
        advice = advice + _direction(self._criticise(shown, batch), shown)
        advice = advice + _LAYOUT * _direction(misplaced, shown)
        # Without a penalty, the generator steers its batch norms with bright blobs.
        glare = (raw.abs() - _FLAT).relu().square().sum() / raw.numel() ** 0.5
        self._improve_generator((raw.tanh() * advice).sum() + _GLARE * glare)
        return (astray + misplaced).detach()

    def _batch(self) -> _Batch:
        """Half of its pictures are mirrored."""
        pixels, labels, features, codes, noise = self.examples
        picks = self.deck[torch.randint(len(self.deck), (self.size,), device=self.device)]
        mirrors = torch.randint(2, (self.size,), device=self.device)
        real = torch.where(mirrors.bool().view(-1, 1, 1, 1), pixels[picks].flip(2), pixels[picks])
        chance = torch.randn(self.size, len(noise), device=self.device) @ noise
        latents = codes[mirrors, picks] + chance
        return _Batch(as_pictures(real), labels[picks], features[picks], latents)

    def _compare(self, shown: Tensor, batch: _Batch) -> tuple[Tensor, Tensor]:
        """By DINOv2's summaries, how unlike all the real pictures these are, and unlike their own.

        The first has the gradient of KID. It draws a picture towards the real ones, and away from
        those that were drawn lately. Unlike a critic, it is right from the first step.
        """
        trims = _TRIM * torch.rand(self.size, 4, device=self.device)
        with lower_precision(self.device):
            features = self.describe(shown, trims)
        lately = self.lately.clone()
        self.lately.copy_(torch.cat([features.detach(), lately[: -self.size]]))
        unlike = likeness(features, lately).mean() - likeness(features, self.typical).mean()
        return unlike, 1 - F.cosine_similarity(features, batch.features).mean()

    def _criticise(self, shown: Tensor, batch: _Batch) -> Tensor:
        """Improves the critics, and then gives their disbelief in these pictures."""
        draws = torch.rand(augment.DRAWS, self.size, device=self.device)
        with lower_precision(self.device):
            drawn, true = self.look(shown, draws), self.look(batch.real, draws)
            loss = self.critics.hinge_loss(true, batch.labels, 1)
            loss = loss + self.critics.hinge_loss([m.detach() for m in drawn], batch.labels, -1)
        _descend(self.optimisers[1], loss)
        with lower_precision(self.device):
            return self.critics.disbelief(drawn, batch.labels)

    def _look(self, pictures: Tensor, draws: Tensor) -> list[Tensor]:
        """What each critic sees. A picture and its redrawing are given the same draws."""
        changed = augment.augmented(pictures, draws)
        return [*self.networks(changed), changed]

    def _improve_generator(self, loss: Tensor) -> None:
        _descend(self.optimisers[0], loss)
        for mean, latest in zip(
            self.average.parameters(), self.generator.parameters(), strict=True
        ):
            mean.lerp_(latest.detach(), self.forgetting)

    @torch.no_grad()
    def settle(self, count: int) -> None:
        """Gives the averaged generator the statistics of about `count` pictures, to draw with."""
        batches = [self._batch().labels for _ in range(max(1, count // self.size))]
        for norm in self.average.modules():
            if isinstance(norm, nn.BatchNorm2d):
                norm.reset_running_stats()
                norm.momentum = None  # which makes a plain mean
        self.average.train()
        for labels in batches:
            self.average(
                torch.randn(self.size, len(self.examples.noise), device=self.device), labels
            )
        self.average.eval()

    def is_finite(self) -> bool:
        return all(weight.isfinite().all() for weight in self._modules().parameters())

    def state(self) -> dict[str, Any]:
        moments = [optimiser.state_dict()["state"] for optimiser in self.optimisers]
        return {"weights": self._modules().state_dict(), "moments": moments}

    def restore(self, state: dict[str, Any]) -> None:
        self._modules().load_state_dict(state["weights"])
        for optimiser, moments in zip(self.optimisers, state["moments"], strict=True):
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
            optimiser.param_groups[0]["lr"] = self.rate  # in place of a copy

    def _modules(self) -> nn.Module:
        mixing = self.networks.across, self.networks.down
        return nn.ModuleList([self.generator, self.average, self.critics, *mixing])


def _direction(loss: Tensor, pictures: Tensor) -> Tensor:
    [gradient] = torch.autograd.grad(loss, pictures)
    return gradient / (gradient.norm() + 1e-12)


def _descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    optimiser.step()
