"""What a long run keeps."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lemmalab.errors import InputError
from lemmalab.maths import Array, Indices

MAX_HORIZON = 10**12
PER_DECADE = 10
LANES = 8  # seeds that a compiled engine is given at once
TIE = 1e-10  # values of Q this close are equal
KEPT_VALUES = 10**7  # of Q, over the checkpoints of one run

Progress = Callable[[int], object]  # is told of each further stretch of episodes or steps, summed over the seeds


def silent(_: int) -> None:
    """The Progress of a run that nobody watches."""


@dataclass(frozen=True, eq=False)
class LongRun:
    """One seed. docs/reference/runs.md names the curves."""

    seed: int
    times: Indices  # the checkpoints, in episodes or steps; the last is the horizon
    curves: dict[str, Array]  # a total or a maximum up to each checkpoint
    plans: dict[str, Array]  # what the learner planned, at the checkpoints or in each of its episodes
    seconds: float  # of CPU time, less compilation
    peaks: dict[str, float] = field(default_factory=dict)  # measures of the whole run, which have no curve
    kept: Any = None  # the Checkpoints of an episodic run, if they were asked for

    @property
    def horizon(self) -> int:
        return int(self.times[-1])

    @property
    def totals(self) -> dict[str, float]:
        return {name: float(curve[-1]) for name, curve in self.curves.items()}


def checkpoints(horizon: int) -> Indices:
    if not 1 <= horizon <= MAX_HORIZON:
        raise InputError(f"a horizon of {horizon:,} must lie between 1 and {MAX_HORIZON:,}")
    spaced = (round(10 ** (i / PER_DECADE)) for i in itertools.count())
    return np.unique([*itertools.takewhile(lambda time: time < horizon, spaced), horizon])


def greedy(Q: Array) -> Indices:
    """The first of the best actions, which are along the last axis."""
    return np.asarray((Q.max(axis=-1, keepdims=True) - TIE <= Q).argmax(axis=-1))


def tables_kept(entries: int) -> int:
    """At how many checkpoints, from the first, a run keeps a table of Q with this many entries."""
    return max(KEPT_VALUES // entries, 2)


def stretches(start: int, end: int, longest: int) -> Iterator[tuple[int, int]]:
    """The start and the length of each."""
    return ((first, min(longest, end - first)) for first in range(start, end, longest))


def by_name(rows: list[dict[str, Any]]) -> dict[str, Array]:
    """A column for each name that every row has."""
    names = [name for name in (rows[0] if rows else ()) if all(name in row for row in rows)]
    return {name: np.array([row[name] for row in rows]) for name in names}
