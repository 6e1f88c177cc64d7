"""Progress on standard error: a bar in a terminal, and a line every half minute in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

LOG_EVERY = 30  # seconds


@contextmanager
def progress(total: int, unit: str) -> Iterator[Callable[[int], object]]:
    count = TextColumn(f"{{task.completed:,.0f}} of {total:,} {unit}")
    columns, console = (BarColumn(), TaskProgressColumn(), count, TimeRemainingColumn()), Console(stderr=True)
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=4)
    task, logged = bar.add_task("", total=total), time.monotonic()

    def log(done: int) -> None:
        nonlocal logged
        bar.advance(task, done)
        if time.monotonic() > logged + LOG_EVERY:
            logged = time.monotonic()
            print(f"{bar.tasks[0].completed:,.0f} of {total:,} {unit}", file=sys.stderr, flush=True)

    if console.is_terminal:
        with bar:
            yield lambda done: bar.advance(task, done)
    else:
        yield log
