"""Progress on standard error: a bar in a terminal, and a line every half minute in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    ProgressColumn,
    SpinnerColumn,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from lemmalab.report import wording

LOG_EVERY = 30  # seconds


@contextmanager
def _display(*columns: ProgressColumn) -> Iterator[Progress]:
    """It leaves no trace, and what a learner prints meanwhile stays on standard output."""
    console, words = Console(stderr=True), TextColumn("{task.description}", markup=False)
    display = Progress(
        *columns,
        words,
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    )
    with nullcontext() if display.disable else display:
        yield display


@contextmanager
def progress(total: int, unit: str, *, before: str = "") -> Iterator[Callable[[int], object]]:
    """before says what happens until the first of them is done."""
    logged, done = time.monotonic(), 0

    def advance(more: int) -> None:
        nonlocal logged, done
        done += more
        bar.update(task, completed=done, description=(count := f"{done:,} of {total:,} {unit}"))
        if bar.disable and time.monotonic() > logged + LOG_EVERY:
            logged = time.monotonic()
            print(count, file=sys.stderr, flush=True)

    with _display(BarColumn(), TaskProgressColumn(), TimeRemainingColumn()) as bar:
        task = bar.add_task(before or f"0 of {total:,} {unit}", total=total)
        yield advance


@contextmanager
def waiting(words: str) -> Iterator[None]:
    """For work of unknown length."""
    with _display(SpinnerColumn(), TimeElapsedColumn()) as spinner:
        spinner.add_task(wording.text(words), total=None)
        yield
