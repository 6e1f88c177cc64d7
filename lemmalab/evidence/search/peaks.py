"""The best points that a search has reached, kept apart by their sizes so that each size gets its share."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field

import numpy as np

from lemmalab.claims.cases import Input
from lemmalab.evidence.case import Inputs
from lemmalab.evidence.search.coordinates import needs
from lemmalab.spaces.base import MAX_DRAWN_SIZE

LEVEL = 1e-9  # reaches this close are on one plateau
KEPT = 5
VANISHED = 1e-150  # its square underflows


@dataclass(frozen=True, eq=False)
class Peak:
    values: Inputs
    reach: float  # -inf if it misses a hypothesis


@dataclass(eq=False)
class Niche:
    """The cases of about one size."""

    entries: int
    drawn: list[Peak] = field(default_factory=list)  # the tightest first
    peaks: list[Peak] = field(default_factory=list)  # likewise
    climbs: int = 0
    spent: float = 0

    @property
    def best(self) -> Peak:
        return max(self.peaks[:1] + self.drawn[:1], key=lambda peak: peak.reach)

    def add(self, peak: Peak) -> None:
        """It takes the place of one that is level with it, so that the search drifts along a plateau."""
        others = [own for own in self.peaks if not -LEVEL < own.reach - peak.reach < LEVEL]
        self.peaks = sorted([peak, *others], key=lambda own: -own.reach)[:KEPT]


def reach_of(lhs: float, rhs: float) -> float:
    """Above 1 where the sides cross. Sides that have both vanished, or underflowed, are no sign of a tight bound."""
    reach = 1 + (lhs - rhs) / (abs(rhs) or 1)
    return 0.0 if max(abs(lhs), abs(rhs)) < VANISHED and reach <= 1 else reach


def entries_of(values: Inputs) -> int:
    return sum(value.size if isinstance(value, np.ndarray) else 1 for value in values.values())


def sizes_key(inputs: Mapping[str, Input]) -> Callable[[Inputs], Hashable]:
    """Tells cases of different sizes apart. Sizes above those of a name count as one if within a factor of two."""
    needed = sorted(set[str]().union(*map(needs, inputs.values())))

    def coarse(n: int) -> float:
        return n if n <= MAX_DRAWN_SIZE else -math.ceil(math.log2(n))

    def key(values: Inputs) -> Hashable:
        shapes = tuple(tuple(map(coarse, value.shape)) for value in values.values() if isinstance(value, np.ndarray))
        return shapes, tuple(coarse(values[name]) for name in needed if type(values[name]) is int)

    return key
