"""The progress bar, which appears on standard error when that is a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from ganrecipe.engine.drawing import Progress


@contextmanager
def progress_bar(label: str, total: float, done: float = 0) -> Iterator[Progress]:
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}, {remaining} left"
    with tqdm(
        desc=label,
        total=total,
        initial=done,
        bar_format=layout,
        disable=None,
        leave=False,
        smoothing=0,
    ) as bar:
        yield lambda more: bar.update(min(more, total - bar.n))
