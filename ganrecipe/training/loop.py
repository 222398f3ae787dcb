"""Takes steps until the time is up, and reports and saves on the way."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic

from torch import Tensor
from tqdm import tqdm

from ganrecipe import files
from ganrecipe.errors import GanrecipeError
from ganrecipe.kernels.backend import Backend
from ganrecipe.progress import progress_bar
from ganrecipe.training import samples
from ganrecipe.training.acceleration import quick_step
from ganrecipe.training.folder import ModelFolder
from ganrecipe.training.history import Report, TrainingHistory
from ganrecipe.training.measures import Measures
from ganrecipe.training.preparing import Prepared, describe_samples
from ganrecipe.training.settings import DeviceSettings
from ganrecipe.training.start import Snapshot
from ganrecipe.training.trainer import Trainer

_SKETCHES, _SKETCH_SHARE = 500, 0.1  # steps of regression from scratch, and of the time, at most
_COOLING, _COOLEST = 0.3, 0.15  # the last share of the time, in which the rate falls to this share
_MEMORY_SHARE, _MEMORY_MOST = 0.04, 20_000  # the average's half-life, in the pictures seen
_TIMED = 4  # rounds of steps after which the speed is told
_ROWS = 16  # on the sheet, at most


def _tell(message: str) -> None:
    """Above the progress bar."""
    tqdm.write(message, sys.stderr)


class Chore:
    """Something to do at intervals, which stretch so that it takes little of the time."""

    def __init__(self, interval: float, cost: float = 0) -> None:
        self.interval, self.cost = interval, cost
        self.due = monotonic() + self._wait() / 3  # the first time comes sooner

    def _wait(self) -> float:
        return max(self.interval, 20 * self.cost)

    @property
    def is_due(self) -> bool:
        return monotonic() > self.due

    @contextmanager
    def doing(self) -> Iterator[None]:
        began = monotonic()
        yield
        self.cost = monotonic() - began
        self.due = monotonic() + self._wait()


@dataclass
class Loop:
    trainer: Trainer
    prepared: Prepared
    history: TrainingHistory
    rows: list[Tensor]  # of the sheet, for the first report and the latest ones
    folder: ModelFolder
    settings: DeviceSettings
    backend: Backend
    origin: float  # when training would have begun, had it never stopped
    seconds: float  # that it may take in all

    @property
    def left(self) -> float:
        return self.seconds - (monotonic() - self.origin)

    def run(self) -> None:
        if not self.history.start and not self.history.steps:
            self._sketch()
        step = quick_step(self.trainer, self.left)
        saving, reporting = Chore(60), Chore(self.seconds / 10, self.history.report_seconds)
        with progress_bar("Training", self.seconds, self.seconds - self.left) as progress:
            for took in self._rounds(step, reporting):
                progress(took)
                if reporting.is_due and self.left > 5 * reporting.cost:
                    with reporting.doing():
                        self._report()
                    self.history.report_seconds = reporting.cost
                    progress(reporting.cost)
                if saving.is_due:
                    with saving.doing():
                        self.save()
        self._report()
        self.history.finished_minutes = self.seconds / 60
        self.save()

    def _sketch(self) -> None:
        self.trainer.rate.fill_(2 * self.settings.rate)
        self.trainer.forgetting.fill_(1)
        enough = self.left * (1 - _SKETCH_SHARE)
        with progress_bar("Sketching", _SKETCHES) as progress:
            for _ in range(_SKETCHES):
                if self.left > enough:
                    self.trainer.sketch().item()  # which keeps the clock in step with the device
                    progress(1)

    def _rounds(self, step: Callable[[], Tensor], reporting: Chore) -> Iterator[float]:
        """The seconds that each round of steps takes. Time is left for the last report."""
        history, settings, rounds, took = self.history, self.settings, 0, 0.0
        while not rounds or self.left > took + 1.5 * reporting.cost:
            began = monotonic()
            self._set_rates(rounds * settings.round)
            losses = [step() for _ in range(settings.round)]
            self._check(math.isfinite(losses[-1].item()))  # which waits for the device
            history.steps += settings.round
            history.seen += settings.round * settings.batch
            rounds, took = rounds + 1, monotonic() - began
            if rounds == _TIMED:
                speed = settings.round * settings.batch / took
                total = int(float(f"{history.seen + 0.9 * speed * self.left:.2g}"))
                _tell(f"It takes {speed:,.1f} pictures a second, and so will see about {total:,}.")
            yield took

    def _set_rates(self, steps: int) -> None:
        """`steps` have been taken since it began or resumed."""
        warming = (steps + 1) / self.settings.warm_up
        cooling = _COOLEST + max(0, self.left) / (_COOLING * self.seconds)
        self.trainer.rate.fill_(self.settings.rate * min(1, warming, cooling))
        half_life = min(_MEMORY_MOST, max(1, _MEMORY_SHARE * self.history.seen))
        self.trainer.forgetting.fill_(1 - 0.5 ** (self.settings.batch / half_life))

    def _report(self) -> None:
        """Measures the averaged generator, and keeps it unless it has become worse."""
        history, trainer, count = self.history, self.trainer, self.settings.samples
        trainer.settle(count)
        labels = trainer.examples.labels[[n % len(trainer.examples.labels) for n in range(count)]]
        drawn = describe_samples(trainer.average, labels, trainer.networks)
        measures = Measures.of(drawn.features, self.prepared.features, history.held)
        self._check(math.isfinite(measures.distance))
        history.seconds = self.seconds - self.left
        report = Report(steps=history.steps, seconds=history.seconds, measures=measures)
        history.reports.append(report)
        snapshot = Snapshot(trainer.average.architecture, trainer.average.tensors())
        if history.kept is report:
            self.folder.write_model(snapshot)
        name = self.folder.path.resolve().name
        files.write_text(self.folder.card, history.card(name, snapshot.side))
        self.rows.append(samples.draw_row(snapshot, self.backend))
        del self.rows[1 : 1 - _ROWS]
        self.show()

    def show(self) -> None:
        """Saves, and then shows the latest report."""
        self.save()
        reports = self.history.reports
        shown = [reports[0], *reports[len(reports) - len(self.rows) + 1 :]]
        samples.write_sheet(self.folder.sheet, self.rows, list(map(str, shown)))
        _tell(f"{reports[-1]}.")

    def save(self) -> None:
        self._check(self.trainer.is_finite())
        self.history.seconds = self.seconds - self.left
        state = {"history": self.history.model_dump(mode="json"), "rows": self.rows}
        self.folder.write_state(
            state | {"prepared": self.prepared.stored(), "trainer": self.trainer.state()}
        )

    def _check(self, is_finite: bool) -> None:
        if not is_finite:
            raise GanrecipeError(
                f"Training overflowed. What was last saved in {self.folder.path} is unharmed.\n"
                "Run this again to resume from there, perhaps with a larger --batch."
            )
