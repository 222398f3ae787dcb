"""How different two pictures look, judged by the early features of DINOv2."""

from collections.abc import Callable
from typing import Any

from ganrecipe.deferred import F, Tensor
from ganrecipe.errors import GanrecipeError
from ganrecipe.extras import require
from ganrecipe.kernels.backend import Backend

_MODEL = "facebook/dinov2-small"
_LAYERS = 4  # of its 12. Later ones say what a thing is, and not how it looks.
_SIDE = 140  # pixels
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of the colours that it knows


def pretrained(name: str, megabytes: int, extra: str) -> Any:
    """A network from Hugging Face, without its classifier. It is downloaded once."""
    transformers = require("transformers", extra)
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()  # or it lists the weights that were left out
    try:
        return transformers.AutoModel.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False
        )
    except OSError:
        raise GanrecipeError(
            f"This needs {name} ({megabytes} MB), which could not be fetched from Hugging Face.\n"
            "Check the connection, and run this again."
        ) from None


def load_network(extra: str = "fit") -> Any:
    return pretrained(_MODEL, 88, extra)


class Perceptual:
    def __init__(self, backend: Backend) -> None:
        self.network = load_network().eval().requires_grad_(False).to(backend.device)
        del self.network.encoder.layer[_LAYERS:]
        self.mean, self.deviation = (backend.constant(x).view(3, 1, 1) for x in (MEAN, DEVIATION))

    def distance_from(self, target: Tensor) -> Callable[[Tensor], Tensor]:
        """A function that is 0 for the same picture, and about 1 for an unrelated one."""
        wanted = self._features(target)
        return lambda picture: (self._features(picture) - wanted).square().sum(-1).mean()

    def _features(self, picture: Tensor) -> Tensor:
        small = F.interpolate(picture, _SIDE, mode="bilinear", antialias=True)
        output = self.network(((small + 1) / 2 - self.mean) / self.deviation)
        return F.normalize(output.last_hidden_state, dim=-1)
