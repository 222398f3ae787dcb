"""`ganrecipe train`, from the request to the last message."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ganrecipe.errors import GanrecipeError, UsageError, ran_out_of_memory
from ganrecipe.extras import require
from ganrecipe.kernels.backend import Backend
from ganrecipe.models.registry import named_model
from ganrecipe.progress import show_seconds, tell
from ganrecipe.training import samples, start
from ganrecipe.training.folder import ModelFolder
from ganrecipe.training.history import Report, TrainingHistory
from ganrecipe.training.loop import Loop
from ganrecipe.training.networks import Networks
from ganrecipe.training.pictures import Pictures, list_files, read_pictures
from ganrecipe.training.preparing import Prepared, prepare
from ganrecipe.training.settings import FULL, SMALL, DeviceSettings
from ganrecipe.training.start import Snapshot
from ganrecipe.training.trainer import Examples, Trainer

# By whether the device is an NVIDIA card, and whether there is a model to start from.
_OUTLOOK = {
    (False, True): "On this device, expect your pictures' colours and textures in half an hour."
    " Their subjects, such as faces, need an NVIDIA card.",
    (False, False): "On this device, expect blurs at first, and rough pictures after half a day."
    " Without --scratch it is far quicker.",
    (True, True): "Expect your pictures' look after about 10,000 pictures have been seen.",
    (True, False): "Expect rough pictures after about 100,000 have been seen. Give it 600,000.",
}


class TrainingRequest(NamedTuple):
    pictures: Path
    output: Path
    minutes: float
    start: str | None = None
    scratch: bool = False
    batch: int | None = None
    device: str | None = None


def train(request: TrainingRequest, began: float) -> None:
    """The minutes count from `began`, a reading of `time.monotonic`."""
    training = _Training(request, began)
    device = training.backend.device
    on_device = torch.cuda.device(device) if device.type == "cuda" else nullcontext()
    try:
        with training.folder.locked(), on_device, torch.enable_grad():
            training.run()
    except (RuntimeError, MemoryError) as error:
        if isinstance(error, RuntimeError) and not ran_out_of_memory(error):
            raise
        raise GanrecipeError("The memory ran out. Run this again with a smaller --batch.") from None


class _Training:
    """Making one refuses a wrong request, and writes nothing."""

    def __init__(self, request: TrainingRequest, began: float) -> None:
        self.request, self.began, self.folder = request, began, ModelFolder(request.output)
        self.folder.check()
        self.paths = list_files(request.pictures, request.output)
        for module in ("transformers", "pi_heif"):
            require(module, "train")
        self.backend = Backend.choose(request.device)
        settings = DeviceSettings.suiting(self.backend)
        self.settings = settings._replace(batch=request.batch or settings.batch)
        torch.manual_seed(0)
        self.name, self.snapshot = self._start()

    def run(self) -> None:
        state = self.folder.read_state()
        if loop := self._resume(state) if state else self._begin(self.name, self.snapshot):
            loop.run()
            self._conclude(loop.history)

    def _begin(self, name: str | None, snapshot: Snapshot) -> Loop:
        origin = f"from {name}" if name else "from scratch"
        tell(
            f"Training {origin} on {self.backend.device}, at {snapshot.side} pixels, for"
            f" {self.request.minutes:g} min.\n{_OUTLOOK[self.settings.is_full, bool(name)]}"
        )
        pictures = read_pictures(self.request.pictures, self.paths, snapshot.side)
        tell(f"{pictures}. {self.folder.sheet} will show how it goes.")
        networks, count = self._networks(snapshot), self.settings.samples
        prepared, measures, seconds = prepare(snapshot, pictures, networks, count, self.backend)
        if not name:
            prepared = prepared._replace(snapshot=start.with_random_classes(prepared.snapshot))
        history = TrainingHistory(
            start=name,
            fingerprint=pictures.fingerprint,
            counts=pictures.counts,
            held=pictures.held,
            skipped=pictures.skipped,
            is_full=self.settings.is_full,
            report_seconds=seconds,
            reports=[Report(steps=0, seconds=0, measures=measures)],
        )
        rows = [samples.draw_row(snapshot, self.backend)]
        loop = self._loop(prepared, pictures, networks, history, rows)
        loop.show()
        return loop

    def _start(self) -> tuple[str | None, Snapshot]:
        if self.request.scratch:
            return None, start.from_scratch(self.settings.blank)
        default = next(filter(named_model, self.settings.starts))
        return start.from_model(self.request.start or default)

    def _resume(self, state: dict[str, Any]) -> Loop | None:
        history, prepared = (
            TrainingHistory(**state["history"]),
            Prepared.restored(state["prepared"]),
        )
        request, path = self.request, self.folder.path
        if (request.start or request.scratch) and self.name != history.start:
            began = history.start or "scratch"
            raise UsageError(f"{path} was trained from {began}. Name a new folder with -o.")
        pictures = read_pictures(request.pictures, self.paths, prepared.snapshot.side)
        if pictures.fingerprint != history.fingerprint:
            raise UsageError(f"{path} was trained on other pictures.\n{self.folder.afresh}")
        spent = show_seconds(history.seconds)
        if history.finished_minutes >= request.minutes - 1e-9:
            tell(f"{path} is finished, after {spent}. To train it further, raise --minutes.")
            return None
        tell(f"Resuming {path} at step {history.steps:,}, after {spent}.")
        first = FULL if history.is_full else SMALL  # whose critics it has, on whatever device
        self.settings = self.settings._replace(width=first.width, dino_layers=first.dino_layers)
        torch.manual_seed(history.steps)
        networks = self._networks(prepared.snapshot)
        loop = self._loop(prepared, pictures, networks, history, state["rows"])
        loop.trainer.restore(state["trainer"])
        return loop

    def _networks(self, snapshot: Snapshot) -> Networks:
        return Networks(snapshot.side, self.settings.dino_layers).to(self.backend.device)

    def _loop(
        self,
        prepared: Prepared,
        pictures: Pictures,
        networks: Networks,
        history: TrainingHistory,
        rows: list[Tensor],
    ) -> Loop:
        trained = slice(pictures.held, None)
        parts: tuple[Tensor, ...] = pictures.pixels[trained], pictures.class_weights[trained]
        parts += prepared.features[trained], prepared.codes, prepared.noise
        examples = Examples(*(part.to(self.backend.device) for part in parts))
        trainer = Trainer(prepared.snapshot, examples, networks, self.settings, self.backend)
        times = self.began - history.seconds, 60 * self.request.minutes
        return Loop(
            trainer, prepared, history, rows, self.folder, self.settings, self.backend, *times
        )

    def _conclude(self, history: TrainingHistory) -> None:
        first, kept, path = history.reports[0], history.kept, self.folder.path
        tell(
            f"{path} has the model of step {kept.steps:,}. Its distance went from"
            f" {first.measures.distance:.2f} to {kept.measures.distance:.2f}."
        )
        for warning in history.warnings():
            tell(warning)
        cell = next(iter(history.counts))
        tell(f"In a recipe, write `model: {path}`, and a class such as '{cell}'.")
