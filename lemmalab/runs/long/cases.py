"""What the claims of both papers need of a long run."""

import json
from collections.abc import Callable
from typing import Annotated, Literal

from lemmalab.arithmetic.number import Unsupported, current
from lemmalab.claims.fields import AnyCase, plain
from lemmalab.runs.long.record import MAX_HORIZON, LongRun

Engine = Annotated[Literal["plain", "compiled"], AnyCase]

STAND_IN = "a compiled engine stood in for the learner, with which it agreed on the first thousandth of a run or more"
RUNS_KEPT = 2000  # of a few kilobytes each


class Kept:
    """Compiled runs by their inputs, so that several claims can read each. No learner under test has a part in them."""

    def __init__(self) -> None:
        self._runs: dict[str, LongRun] = {}

    def __call__(
        self, setting: object, seeds: list[int], compute: Callable[[list[int]], list[LongRun]]
    ) -> list[LongRun]:
        keys = {seed: json.dumps([plain(setting), seed]) for seed in seeds}
        if len(self._runs) > RUNS_KEPT:
            self._runs.clear()
        if missing := [seed for seed in keys if keys[seed] not in self._runs]:
            self._runs |= {keys[run.seed]: run for run in compute(missing)}
        return [self._runs[keys[seed]] for seed in seeds]


def only_in_floats() -> None:
    if current():
        raise Unsupported("a long run keeps only totals, in floats")


def compared_length(horizon: int) -> int:
    """How far the learner under test runs beside the compiled engine, at the run's own setting."""
    return min(horizon, max(4000, horizon // 1000))


def first_horizon(says_something: Callable[[int], bool]) -> int | None:
    """The least horizon at which a bound beats the trivial one, which it then does for good."""
    low, high = 0, MAX_HORIZON**2
    if not says_something(high):
        return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if says_something(middle) else (middle, high)
    return high
