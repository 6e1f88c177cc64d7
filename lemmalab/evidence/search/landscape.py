"""How tight a claim is at each point of the unit cube. The sides are never evaluated outside the hypotheses."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

from lemmalab.claims.cases import Drawn
from lemmalab.claims.claim import Claim
from lemmalab.claims.measurement import Entries
from lemmalab.evidence.case import Inputs
from lemmalab.evidence.search.budget import OVERHEAD, Meter
from lemmalab.evidence.search.coordinates import Coordinates
from lemmalab.evidence.search.hypotheses import MET, MISSED, Fences, Hypothesis, is_a_plain_bound
from lemmalab.evidence.search.peaks import reach_of
from lemmalab.evidence.watching import Watcher
from lemmalab.maths import Array

DAMPING = 1e-7  # of a ratio, as a share of the first denominator: 0/0, where floats lie, then attracts nothing
BISECTIONS = 36  # to find the edge of a hypothesis that only says yes or no
HYPOTHESIS_PRICE, WATCHED_PRICE = 0.12, 0.5  # of one call
KINK_PRICE, MAX_KINKS = 0.06, 20  # of softening one maximum, and how many are worth it in one call

# lhs/rhs finds a violation at any magnitude, and lhs - rhs one that is large enough to show in floats.
Objective = Literal["damped ratio", "ratio", "gap"]


@dataclass(frozen=True)
class Problem:
    """What all the climbs of one search share."""

    claim: Claim
    source: Drawn
    meter: Meter

    @cached_property
    def hypotheses(self) -> list[Hypothesis]:
        return [Hypothesis(self.claim, function) for function in self.claim.hypotheses.values()]

    @cached_property
    def function(self) -> Callable[..., Any]:
        """With nothing around it that a climb does not need."""
        claim = self.claim
        return claim if claim.run else partial(claim.function, **claim.constants) if claim.constants else claim.function

    @cached_property
    def watcher(self) -> Watcher:
        return Watcher(self.function)


class Landscape:
    """It remembers the points that are worth judging."""

    def __init__(self, problem: Problem, coordinates: Coordinates, objective: Objective, price: float) -> None:
        self.problem, self.coordinates, self.price = problem, coordinates, price
        self._by_gap, self._damping = objective == "gap", DAMPING if objective == "damped ratio" else 1e-200
        self._unit = self._first = math.nan  # the scales of the first case that could be measured
        self.fences = Fences(problem.hypotheses, self._inputs_for_hypotheses)
        self.softness = 0.0  # above 0 the heights are those of the softened function, and are not remembered
        self.focus: float | None = None  # if the sides are arrays, only the entry this far along them counts
        self.anchor: Array | None = None  # the first point that met the hypotheses
        self.is_fenced = False  # some point has missed a hypothesis that has margins

        self.best: Array | None = None
        self.height = -math.inf
        self.reach = -math.inf  # of the best point, comparable between landscapes
        self.widest: Array | None = None  # the largest lhs - rhs, which is the easiest to certify
        self._width = 0.0
        self.broken: Array | None = None  # within the hypotheses, but NaN or an exception

    def _inputs(self, points: Array) -> Iterator[Inputs | None]:
        claim, source = self.problem.claim, self.problem.source
        for drawn in self.coordinates.each(points):
            try:
                yield claim.derived(source, drawn) if source.derive and drawn is not None else drawn
            except Exception:
                yield None

    def _inputs_for_hypotheses(self, points: Array) -> Iterator[Inputs | None]:
        hypotheses = self.problem.hypotheses
        price = sum(WATCHED_PRICE if own.is_watched and not own.is_opaque else HYPOTHESIS_PRICE for own in hypotheses)
        price += self.price if self.problem.source.derive else self.price / 10
        self.problem.meter.charge(OVERHEAD + price * len(points))
        return self._inputs(points)

    def meets(self, points: Array) -> list[bool]:
        return [self._state(inputs)[0] == MET for inputs in self._inputs_for_hypotheses(points)]

    def _state(self, inputs: Inputs | None) -> tuple[int, Hypothesis | None]:
        """The worst among the hypotheses, and the first that is missed."""
        if inputs is None:
            return MISSED, None
        worst = MET
        for hypothesis in self.problem.hypotheses:
            if (state := hypothesis.state(inputs)) == MISSED:
                return MISSED, hypothesis
            worst = min(worst, state)
        return worst, None

    def heights(self, points: Array, *, slide: bool = False) -> Array:
        """One for each row, and -inf where there is none.

        With slide, a point beyond a hypothesis that only says yes or no stands for the point on its edge.
        """
        problem, meter = self.problem, self.problem.meter
        meter.charge(OVERHEAD)
        if not len(points):
            return np.empty(0)
        lhs, rhs = [math.nan] * len(points), [math.nan] * len(points)
        unsure, beyond = [], []
        for row, inputs in enumerate(self._inputs(points)):
            state, missed = self._state(inputs) if problem.hypotheses or inputs is None else (MET, None)
            if inputs is None or state == MISSED:
                meter.add(HYPOTHESIS_PRICE)
                self.is_fenced |= bool(missed and not missed.is_opaque)
                beyond += [row] * bool(missed and missed.is_opaque)
                continue
            if self.anchor is None:
                self.anchor = points[row].copy()
            if state != MET:
                unsure.append(row)
            meter.clock.tick()
            meter.spent, meter.probes = meter.spent + self.price, meter.probes + 1
            try:
                lhs[row], rhs[row] = self._tightest_entry(inputs)
            except Exception as error:
                if (
                    self.broken is None
                    and state == MET
                    and not (self.softness or isinstance(error, UnsatisfiedAssumption))
                ):
                    self.broken = points[row].copy()
            if meter.left < -meter.total / 10:  # a batch may overrun, but not by much
                break
        heights = self._remembered(points, np.array(lhs), np.array(rhs), unsure)
        if slide and beyond and self.anchor is not None:
            heights[beyond] = self.heights(self.on_the_edge(self.anchor, points[beyond]))
        return heights

    def on_the_edge(self, inner: Array, points: Array, *, bisections: int = BISECTIONS) -> Array:
        """For each row, the last point on the way to it from the inner one that meets the hypotheses."""
        inside = np.broadcast_to(inner, points.shape)
        for _ in range(bisections):
            middle = (inside + points) / 2
            met = np.array(self.meets(middle))[:, None]
            inside, points = np.where(met, middle, inside), np.where(met, points, middle)
        return inside

    def _tightest_entry(self, inputs: Inputs) -> tuple[float, float]:
        """Its two sides, or NaN if no entry could fail."""
        if self.softness:
            self.problem.watcher.softness = self.softness
            sides = self.problem.watcher(inputs)
            self.problem.meter.spent += self.price / 4 + KINK_PRICE * self.problem.watcher.kinks
        else:
            sides = self.problem.function(**inputs)
        if is_a_plain_bound(sides):
            left, right = float(sides.lhs), float(sides.rhs)
            if math.isfinite(left - right):
                return left, right
        entries = Entries(sides)
        lhs, rhs = entries.lhs.astype(float), entries.rhs.astype(float)
        excess = lhs - rhs if entries.is_bound else np.abs(lhs - rhs)
        if not (excess < math.inf).all():
            raise FloatingPointError
        if entries.scale is not None or not entries.is_bound:
            rhs = np.maximum(np.abs(rhs), 1) if entries.scale is None else entries.scale.astype(float)
            lhs = rhs + excess
        if not (rated := ~entries.trivial & (excess > -math.inf)).any():
            return math.nan, math.nan
        lhs, rhs = lhs[rated], rhs[rated]
        entry = self._levels(lhs, rhs).argmax() if self.focus is None else int(self.focus * len(lhs))
        return lhs[entry], rhs[entry]

    def _levels(self, lhs: Array, rhs: Array) -> Array:
        excess = lhs - rhs
        if math.isnan(self._unit):
            self._by_gap |= bool(rhs.max() <= 0)
            self._unit = float(np.abs(excess).min() or np.abs(rhs).max() or 1) if self._by_gap else float(rhs.max())
        if self._by_gap:
            return excess / self._unit
        damping = self._damping * self._unit or 1e-300
        return np.where(rhs > 0, lhs / (rhs + damping), excess / damping)

    def _remembered(self, points: Array, lhs: Array, rhs: Array, unsure: list[int]) -> Array:
        if math.isnan(self._first):
            if not (measured := ~np.isnan(lhs)).any():
                return np.full(len(points), -math.inf)
            level = self._levels(lhs[measured], rhs[measured]).max()
            self._first = 1.0 if self._by_gap else min(abs(level), 1) or 1e-3
        heights = np.arcsinh(self._levels(lhs, rhs) / self._first)  # a ratio may begin at 1e-20, with no slope
        heights = np.where(np.isfinite(heights), heights, -math.inf)
        if self.softness:
            return heights
        sure = heights.copy() if unsure else heights
        sure[unsure] = -math.inf
        if sure[top := sure.argmax()] > self.height:
            self.best, self.height = points[top].copy(), float(sure[top])
            self.reach = reach_of(float(lhs[top]), float(rhs[top]))
        if self.reach > 1:
            excess = np.where(sure > -math.inf, lhs - rhs, 0)
            if excess[top := excess.argmax()] > self._width:
                self.widest, self._width = points[top].copy(), float(excess[top])
        return heights

    def has_kinks(self, point: Array) -> bool:
        """Whether the function takes a maximum that we can soften, and still works when we do."""
        self.problem.watcher.kinks, self.softness = 0, 1e-9
        try:
            return bool(self.heights(point[None])[0] > -math.inf and 0 < self.problem.watcher.kinks <= MAX_KINKS)
        finally:
            self.softness = 0
