"""What has happened in a training so far, and the card that tells it."""

import re
from importlib.metadata import version

from pydantic import BaseModel

from ganrecipe.progress import show_seconds
from ganrecipe.training.measures import Measures

_LEEWAY = 0.1  # the share by which a distance may rise by chance


class Report(BaseModel):
    steps: int
    seconds: float
    measures: Measures

    def __str__(self) -> str:
        when = (
            f"Step {self.steps:,}, {show_seconds(self.seconds)}" if self.steps else "At the start"
        )
        return f"{when}: {self.measures}"


class TrainingHistory(BaseModel):
    start: str | None  # the name of the model that it began as
    fingerprint: str  # of the pictures
    counts: dict[str, int]  # of the pictures in each class
    held: int
    skipped: int
    is_full: bool  # whether it began with the settings for an NVIDIA card
    report_seconds: float  # that the latest report took
    steps: int = 0
    seen: int = 0  # pictures, over all the steps
    seconds: float = 0
    finished_minutes: float = 0  # the most that it has been given and has used up
    reports: list[Report] = []

    @property
    def kept(self) -> Report:
        """That of the last good model, whose distance is little more than the lowest yet."""
        lowest = min(report.measures.distance for report in self.reports[1:])
        limit = lowest + _LEEWAY * abs(lowest)
        return [report for report in self.reports[1:] if report.measures.distance <= limit][-1]

    def warnings(self) -> list[str]:
        first, kept = self.reports[0].measures, self.kept.measures
        signs = {
            "It is no nearer to your pictures than it began.": kept.distance >= first.distance,
            "Its samples are much alike, so it is young or has collapsed.": kept.variety < 0.6,
            "Its samples are close to copies of your pictures.": kept.novelty < 0.6,
        }
        return [warning for warning, is_shown in signs.items() if is_shown]

    def card(self, name: str, side: int) -> str:
        origin = f"from {_plain(self.start)}" if self.start else "from scratch"
        terms = " The terms of that model and of its data may apply to this one too." * bool(
            self.start
        )
        return _CARD.format(
            name=_plain(name),
            side=side,
            origin=origin,
            terms=terms,
            version=version("ganrecipe"),
            history=self,
            judges="a frozen ResNet-18" + " and DINOv2" * self.is_full,
            total=sum(self.counts.values()),
            time=show_seconds(self.seconds),
            classes="\n".join(f"| {_plain(name)} | {n:,} |" for name, n in self.counts.items()),
            reports="\n".join(map(_row, self.reports)),
            warnings="".join(f" **{warning}**" for warning in self.warnings()),
        )


def _row(report: Report) -> str:
    numbers = " | ".join(f"{number:.2f}" for number in report.measures)
    return f"| {report.steps:,} | {show_seconds(report.seconds)} | {numbers} |"


def _plain(name: str) -> str:
    """So that Markdown shows it as it is."""
    return re.sub(r"([^\w\s.,'-]|_)", lambda mark: "\\" * mark[0].isascii() + mark[0], name)


_CARD = """\
# {name}

This is a BigGAN-deep that draws cells of {side}×{side} pixels. ganrecipe {version} trained it
{origin}.{terms}

## Pictures

There were {total:,} pictures, of which {history.held:,} were held out to judge the model by.
Files that were skipped: {history.skipped:,}.

| Class | Pictures |
|---|---|
{classes}

## Training

It took {history.steps:,} steps in {time}, and saw {history.seen:,} pictures in all.
These weights are those of step {history.kept.steps:,}.{warnings}

| Step | Time | Distance | Variety | Novelty |
|---|---|---|---|---|
{reports}

Distance is KID on DINOv2's features, and lower is better. It flatters the model, because training
lowers that same distance to the other pictures. Variety is 1 if the samples differ from each other
as much as the pictures do. Novelty is 1 if they are as far from the nearest training picture as
the held-out ones are, and 0 if they are copies.

## Method

Small critics judged the pixels and the features of {judges}, as in Projected GAN.
The gradient of KID drew the samples towards the pictures. Each latent was the code of a real
picture, whose layout and content the generator was held to. The weights are a moving average of
those that were trained.
"""
