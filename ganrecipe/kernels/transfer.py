"""Brings tensors to the host without making it wait for the device."""

from typing import Any, NamedTuple

from ganrecipe.deferred import Tensor, torch


class Transfer(NamedTuple):
    tensors: list[Tensor]  # which may be read only once it is done
    event: Any  # None if it was done at once

    @staticmethod
    def of(*tensors: Tensor) -> "Transfer":
        device = tensors[0].device
        if device.type in ("cpu", "mps"):
            return Transfer([tensor.cpu() for tensor in tensors], None)
        copies = [tensor.to("cpu", non_blocking=True) for tensor in tensors]
        return Transfer(copies, torch.cuda.current_stream(device).record_event())

    def is_done(self) -> bool:
        return self.event is None or self.event.query()

    def wait(self) -> None:
        """Until this one is done, and with it all that were started before it."""
        if not self.is_done():
            self.event.synchronize()
