"""One climb after another on one claim: what each may spend, and what is kept of it."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from lemmalab.evidence.case import Case, Inputs, try_case
from lemmalab.evidence.search import moves
from lemmalab.evidence.search.budget import price_of
from lemmalab.evidence.search.climb import MAX_FENCED, admitted, ascend, step_along_axes, wander
from lemmalab.evidence.search.coordinates import Coordinates
from lemmalab.evidence.search.landscape import Landscape, Objective, Problem
from lemmalab.evidence.search.peaks import LEVEL, Peak, entries_of
from lemmalab.maths import Array

OBJECTIVES: list[Objective] = ["damped ratio", "ratio", "damped ratio", "gap", "ratio"]
FEWEST_GRADIENTS = 6  # where the budget does not allow so many, a climb moves groups of entries
MAX_COORDINATES, MAX_GROUPS = 2000, 24
GROWN_ENTRIES = 200  # that add one to the price of a grown case. Its arrays may cost more than in proportion
GOLDEN = 0.618034  # its multiples spread evenly over [0, 1)
PRICE_OF_A_START, PRICE_OF_A_RECHECK = 5, 100


@dataclass(frozen=True, eq=False)
class End:
    """A point to be judged. Its case is made at once only if it seems to violate the claim."""

    peak: Peak
    case: Case | None = None


class Climber:
    """confirm rechecks a case. Without it, the search goes on after a violation."""

    def __init__(self, problem: Problem, origin: str, seed: int, confirm: Callable[[Case], Case] | None) -> None:
        self.problem, self.meter, self._origin, self._confirm = problem, problem.meter, origin, confirm
        self.rng = np.random.default_rng(seed)
        self.ends: list[End] = []
        self.broken: list[Inputs] = []
        self.is_refuted = False
        self.to_beat = -math.inf  # a climb that has no hope of this reach gives up
        self.drawn_entries = math.inf  # a case with more has grown, and pays in full for the lines that it runs
        self.is_slow_when_grown = False  # so slow that the rest of the budget is better spent on the drawn sizes
        self.climbs = 0
        self._prices: dict[object, float] = {}
        self._lands: list[Landscape] = []

    def case_at(self, values: Inputs) -> Case:
        return try_case(self.problem.claim, self.problem.source, values, origin=self._origin)

    def price(self, values: Inputs) -> float:
        """It is measured once for each shape, on inputs that meet the hypotheses."""
        key = tuple(value.shape for value in values.values() if isinstance(value, np.ndarray))
        if key not in self._prices:
            claim, entries = self.problem.claim, entries_of(values)
            has_grown = entries > self.drawn_entries
            if claim.run or self.problem.source.derive:  # their work may be cached, so lines say nothing
                return (entries / self.drawn_entries) ** 2 if has_grown else 1.0
            if any(not hypothesis.state(values) for hypothesis in self.problem.hypotheses):
                return price_of(lambda: None, entries, most=1)
            self.meter.clock.tick()
            price = price_of(lambda: claim.sides(values), entries, most=self.meter.total if has_grown else 1)
            self._prices[key] = price + max(entries - self.drawn_entries, 0) / GROWN_ENTRIES
        return self._prices[key]

    def landscape(self, coordinates: Coordinates) -> Landscape:
        objective = OBJECTIVES[self.climbs % len(OBJECTIVES)]
        self._lands.append(land := Landscape(self.problem, coordinates, objective, self.price(coordinates.start)))
        if self.to_beat > 1 - LEVEL and self.climbs % 3 == 0:  # an entry that is always tight would hide the others
            land.focus = self.climbs * GOLDEN % 1
        return land

    def coordinates(self, values: Inputs, *, zoom: bool = False) -> Coordinates:
        return Coordinates(self.problem.source.inputs, values, zoom=zoom)

    @contextmanager
    def climbing(self, amount: float, keep: Callable[[Peak], object]) -> Iterator[None]:
        """The block is one climb, which may spend this much. Its best point is kept, even if the time runs out."""
        self._lands = []
        self.meter.add(PRICE_OF_A_START)
        try:
            with self.meter.spending(amount):
                yield
        finally:
            self.climbs += 1
            self._keep(keep)

    def _keep(self, keep: Callable[[Peak], object]) -> None:
        lands = [land for land in self._lands if land.best is not None]
        self.broken += [land.coordinates(land.broken) for land in self._lands if land.broken is not None]
        if not lands:
            return
        land = max(lands, key=lambda land: land.reach)
        assert land.best is not None
        self.ends.append(end := End(Peak(land.coordinates(land.best), land.reach)))  # should the time end the recheck
        if land.reach > 1 + 1e-10 and self._confirm and not self.is_refuted:
            points = (point for point in (land.widest, land.best) if point is not None)
            for values in {point.tobytes(): land.coordinates(point) for point in points}.values():
                self.meter.add(PRICE_OF_A_RECHECK)
                self.ends.append(End(Peak(values, land.reach), case := self._confirm(self.case_at(values))))
                if case.status == "violated":
                    self.is_refuted = True
                    break
            else:
                self.ends.remove(end)  # it is rounding, which must not lead the search
                return
        keep(end.peak)

    def most_coordinates(self, price: float) -> int:
        most = MAX_FENCED if self.problem.hypotheses else MAX_COORDINATES
        return int(max(min(self.meter.left / price / FEWEST_GRADIENTS, most), 3))

    def ascend(self, land: Landscape, point: Array) -> None:
        if (start := admitted(land, point)) is None:
            return
        if self.problem.hypotheses:  # its price is known only once it meets them
            land.price = self.price(land.coordinates(start))
        if (grains := land.coordinates.grains).all():
            land.heights(start[None])
        else:
            is_affordable = self.meter.left > 60 * len(start) * land.price
            soft = bool(self.climbs % 3 and is_affordable and not self.problem.claim.run and land.has_kinks(start))
            # Now and then a climb is let run however far behind it is, since some rise slowly at first.
            to_beat = -math.inf if not soft and self.rng.integers(3) == 0 else self.to_beat
            ascend(land, start, to_beat=to_beat, soft=soft)
        if grains.any():
            step_along_axes(land, only_whole=True)
        if grains.all() and len(grains) > 3 and not self.is_refuted:
            wander(land, self.rng, steps=5 * len(grains))

    def climb(self, coordinates: Coordinates, point: Array) -> None:
        """In all the coordinates if that can be afforded, and otherwise in a few groups of them after another."""
        most = self.most_coordinates(self.price(coordinates.start))
        if len(coordinates) <= most:
            self.ascend(self.landscape(coordinates), point)
            return
        reach, most = -math.inf, min(most, MAX_GROUPS)
        for turn in range(6):
            by_value = moves.grouping_by_value(coordinates, point, most=most)
            labels = moves.grouping(coordinates, self.rng, most=most) if turn % 2 else by_value
            fewer = coordinates.grouped(point, labels)
            self.ascend(land := self.landscape(fewer), fewer.origin)
            if land.best is None or (turn > 1 and land.reach <= reach + 1e-6 * abs(reach)):
                return
            coordinates, reach = self.coordinates(fewer(land.best)), land.reach
            point = coordinates.origin

    def best_of(self, coordinates: Coordinates, points: Array) -> Array:
        land = self.landscape(coordinates)
        land.heights(points)
        return points[0] if land.best is None else land.best
