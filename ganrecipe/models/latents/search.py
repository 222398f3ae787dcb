"""What a family provides so that a picture can be fitted to its models."""

from dataclasses import dataclass
from typing import Any

from ganrecipe.deferred import Tensor


@dataclass(frozen=True, eq=False)
class FreeCell:
    """A cell that is being fitted. It holds what its family's layers read, with its gradient."""

    condition: Tensor  # [rows, 1, width]
    truncation: float = 1


class LatentSearch:
    """A cell as one vector of numbers, of which a step of 1 in any one is a large change."""

    def guesses(self, count: int) -> Tensor:
        """[count, numbers] to start from, on the processor. They are the same every time."""
        raise NotImplementedError

    def cell(self, numbers: Tensor) -> FreeCell:
        raise NotImplementedError

    def oddness(self, numbers: Tensor) -> Tensor:
        """About 1 for a cell that the model might have drawn at random, and more for others."""
        raise NotImplementedError

    def written(self, numbers: Tensor) -> dict[str, Any]:
        """The cell as a recipe would write it."""
        raise NotImplementedError
