"""Messages and progress, on standard error. The bar appears only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[float], object]  # told how many more pixels' worth of work is done


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def show_seconds(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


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
