"""Whether tuning looked far enough: a best value at an end of its candidates may have a better one beyond it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Real

from lemmalab.sweeps.points import Point

FLAT = 0.05  # the share of the regret by which the last step may lower it, if that step at least doubles or halves


@dataclass(frozen=True)
class Edge:
    """An option whose tuned value is its least or greatest candidate, with the regret still falling towards it."""

    option: str
    value: float
    regret: float  # the mean on the tuning seeds
    neighbour: float  # the next candidate
    neighbours_regret: float

    @property
    def is_lowest(self) -> bool:
        return self.value < self.neighbour

    @property
    def is_flat(self) -> bool:
        """Candidates that lie close together would look flat on any slope, so a short step is allowed less."""
        doublings = abs(math.log2(self.value / self.neighbour)) if self.value * self.neighbour > 0 else 1
        return self.neighbours_regret - self.regret <= FLAT * min(doublings, 1) * abs(self.neighbours_regret)


def open_edges(best: Point, scores: Mapping[Point, float]) -> Iterator[Edge]:
    """Each numeric option is varied alone. scores has every candidate's mean regret, which is infinite if it failed."""
    for option, value in best.options.items():
        line = _along(option, best, scores)
        others = [other for other, score in line.items() if other != value and math.isfinite(score)]
        if value not in line or not others or min(line) < value < max(line):
            continue
        neighbour = max(others) if value == max(line) else min(others)
        edge = Edge(option, value, line[value], neighbour, line[neighbour])
        if not edge.is_flat and best.player.accepts(option, _just_beyond(edge)):
            yield edge


def _along(option: str, best: Point, scores: Mapping[Point, float]) -> dict[float, float]:
    """The scores by this option's value, of the candidates that agree with the best in all else."""
    return {
        point.options[option]: score
        for point, score in scores.items()
        if _is_number(point.options.get(option)) and point.options == best.options | {option: point.options[option]}
    }


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _just_beyond(edge: Edge) -> float:
    outwards = -1 if edge.is_lowest else 1
    return edge.value + outwards if isinstance(edge.value, int) else math.nextafter(edge.value, outwards * math.inf)
