"""What the polish may spend. It is a count rather than a time, so that every machine does the same work."""

import gc
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

from lemmalab.arithmetic.libraries import is_of_a_project
from lemmalab.evidence.clock import Clock

# An evaluation counts as one if it runs this many lines of the user's code, or has this many entries.
LINES, ENTRIES = 50, 2500
LEAST_PRICE = 0.2
OVERHEAD = 1.0  # the optimiser's own work for each batch of points
SMALL = 1000  # a budget below this pays less for such work, so that it still goes to evaluations


class OutOfProbes(BaseException):
    """It passes through an `except Exception`."""


class Meter:
    def __init__(self, total: float, clock: Clock) -> None:
        self.total = self._limit = total
        self.clock, self.spent, self.probes = clock, 0.0, 0
        self._discount = min(1, total / SMALL)

    @property
    def left(self) -> float:
        return min(self._limit, self.total) - self.spent

    def extend(self, amount: float) -> None:
        """Leave exactly this much to spend."""
        self.total = self._limit = self.spent + amount

    def add(self, amount: float) -> None:
        """For work other than evaluating the sides."""
        self.spent += amount * self._discount

    def charge(self, amount: float) -> None:
        """The same, for work that is not to begin once the budget is spent."""
        if self.left <= 0:
            raise OutOfProbes
        self.add(amount)

    @contextmanager
    def spending(self, amount: float) -> Iterator[None]:
        """Leave the block once it has spent this much, or all that was left."""
        outer, self._limit = self._limit, min(self._limit, self.spent + amount)
        try:
            with suppress(OutOfProbes):
                yield
        finally:
            self._limit = outer


def price_of(evaluate: Callable[[], object], entries: int, *, most: float) -> float:
    """What one evaluation counts as. The lines that it runs stand for its time, up to `most`."""
    lines, enough = 0, most * LINES

    def count(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal lines
        lines += event == "line"
        if lines >= enough:
            sys.settrace(None)
        return count if is_of_a_project(frame.f_code.co_filename) else None

    tracer, was_collecting = sys.gettrace(), gc.isenabled()
    gc.disable()  # a finaliser would add lines of its own
    sys.settrace(count)
    try:
        with suppress(Exception):
            evaluate()
    finally:
        sys.settrace(tracer)
        if was_collecting:
            gc.enable()
    return max(LEAST_PRICE, math.ceil(min(lines, enough)) / LINES) + entries / ENTRIES
