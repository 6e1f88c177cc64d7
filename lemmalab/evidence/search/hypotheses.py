"""A claim's hypotheses as constraints: whether a point meets them, by what margins, and the nearest point that does."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize

from lemmalab.arithmetic.containers import copied
from lemmalab.claims.claim import Claim
from lemmalab.claims.comparison import AtMost, Between, Comparison
from lemmalab.claims.measurement import Entries, Mask, measure
from lemmalab.evidence.case import Inputs
from lemmalab.evidence.watching import EQUAL, NEARLY_EQUAL, Margin, Watcher, margin
from lemmalab.maths import Array

STEP = 1e-7  # of a finite difference
NEWTON_STEPS = 25
MISSED, NEARLY, MET = range(3)  # NEARLY is within the floats' tolerance, from which a climb must not gain


class Hypothesis:
    """One that returns a bool has margins too, for as long as it is true exactly when all of its comparisons are."""

    def __init__(self, claim: Claim, function: Callable[..., Any]) -> None:
        self._names = list(inspect.signature(function).parameters)
        self._given, self._function = claim.given({}), function
        self._watcher = Watcher(function, reads_equations=True)
        self.has_equations = False  # it compares floats with ==
        self.is_opaque = False  # it only says yes or no
        self.is_watched = True  # until its two sides are seen to tell all, since watching is slow
        self._longest: list[Margin] = []

    def _arguments(self, inputs: Inputs) -> Inputs:
        return {name: copied(inputs[name] if name in inputs else self._given[name]) for name in self._names}

    def state(self, inputs: Inputs) -> int:
        if not self.has_equations or self.is_opaque:
            return self._state_as_written(inputs)
        try:
            if not self._watcher(self._arguments(inputs)):
                return MISSED
        except Exception:
            return MISSED
        return MET if all((miss <= EQUAL).all() for miss in self._watcher.misses) else NEARLY

    def _state_as_written(self, inputs: Inputs) -> int:
        try:
            answer = self._function(**self._arguments(inputs))
            if not isinstance(answer, Comparison):
                return MET if answer else MISSED
            if is_plain(answer):
                lhs, rhs = float(answer.lhs), float(answer.rhs)  # type: ignore[arg-type]
                excess, size = lhs - rhs, max(abs(lhs), abs(rhs))
                if isinstance(answer, AtMost):
                    return MET if excess <= 0 or excess <= 1e-13 * size < np.inf else MISSED
                return MET if abs(excess) <= EQUAL * max(size, 1) else int(abs(excess) <= NEARLY_EQUAL * max(size, 1))
            sides = measure(answer)
        except Exception:
            return MISSED
        if sides.entries.is_bound:
            return MET if (sides.excess <= 1e-13 * sides.size).all() else MISSED
        worst = (sides.excess / np.maximum(sides.size, 1)).max(initial=0)
        return MET if worst <= EQUAL else int(worst <= NEARLY_EQUAL)

    def _watched_answer(self, inputs: Inputs) -> Any:
        try:
            return self._watcher(self._arguments(inputs))
        except Exception:
            self._watcher.margins, self._watcher.misses = [], []
            return self._function(**self._arguments(inputs))

    def margins(self, inputs: Inputs) -> list[Margin]:
        """It raises where the hypothesis is undefined."""
        if self.is_opaque:
            return []
        answer = self._watched_answer(inputs) if self.is_watched else self._function(**self._arguments(inputs))
        if isinstance(answer, Comparison):
            self._watcher.reads_equations = False
            lhs, rhs = answer.lhs, answer.rhs
            has_terms = any(
                getattr(side, kind, None) is not None for side in (lhs, rhs) for kind in ("terms", "signed")
            )
            self.is_watched &= isinstance(answer, AtMost) and (has_terms or self._watcher.kinks > 0)
            if answer.given is not True or isinstance(lhs, Between) or isinstance(rhs, Between):
                entries = Entries(answer)
                lhs, rhs = entries.lhs, entries.rhs
            if isinstance(answer, AtMost):
                return [margin(lhs, rhs)]
            return [(np.ravel(np.asarray(rhs, dtype=float) - np.asarray(lhs, dtype=float)), True)]
        found = self._watcher.margins
        self.has_equations |= bool(self._watcher.misses)
        if answer:
            self.is_opaque = any((abs(values) > 0.1 if is_level else values < 0).any() for values, is_level in found)
        else:
            self.is_opaque = all(not values.any() if is_level else (values > 0).all() for values, is_level in found)
        if self.is_opaque:
            return []
        if not answer and found and found[-1][1] and abs(found[-1][0]).max(initial=0) > NEARLY_EQUAL:
            found = self._past_equations(inputs) or found
        # After an inequality that fails, `and` skips the rest. They keep their last values.
        is_cut = not answer and all(a.shape == b.shape for (a, _), (b, _) in zip(found, self._longest, strict=False))
        self._longest = found + self._longest[len(found) :] if is_cut else found
        return self._longest

    def _past_equations(self, inputs: Inputs) -> list[Margin]:
        """The margins that `and` skipped after an equation that failed, too. Any small step makes one fail."""
        self._watcher.grants_equations = True
        try:
            self._watched_answer(inputs)
        finally:
            self._watcher.grants_equations = False
        return self._watcher.margins


def is_plain(sides: Comparison) -> bool:
    """Two numbers, and nothing that qualifies them."""
    lhs, rhs = sides.lhs, sides.rhs
    return (
        (isinstance(lhs, (float, int)) or getattr(lhs, "shape", None) == ())
        and (isinstance(rhs, (float, int)) or getattr(rhs, "shape", None) == ())
        and sides.given is True
    )


def is_a_plain_bound(sides: Comparison) -> bool:
    """One number is at most another, so their tightness needs no `measure`."""
    return type(sides) is AtMost and sides.trivial is False and sides.scale is None and is_plain(sides)


class Fences:
    """The margins of the hypotheses over the unit cube. `inputs_at` gives the inputs at each row of an array."""

    def __init__(self, hypotheses: list[Hypothesis], inputs_at: Callable[[Array], Any]) -> None:
        self._hypotheses, self._inputs_at = hypotheses, inputs_at
        self.is_level: Mask = np.zeros(0, dtype=bool)  # which of the margins last seen are equations

    def _of(self, inputs: Inputs | None) -> list[Margin] | None:
        found: list[Margin] = []
        try:
            for hypothesis in self._hypotheses:
                found += hypothesis.margins(inputs or {})
        except Exception:  # one that fails guards those after it, which may then be undefined
            return found or None
        return found

    def margins(self, point: Array) -> Array:
        found = self._of(next(self._inputs_at(point[None])))
        if found is None:
            raise FloatingPointError("a hypothesis is undefined here")
        self.is_level = np.repeat([is_level for _, is_level in found], [len(own) for own, _ in found]).astype(bool)
        return np.concatenate([np.empty(0), *(values for values, _ in found)]).clip(-1e300, 1e300)

    def slopes(self, point: Array, here: Array) -> Array:
        """Of each margin along each coordinate."""
        steps, slopes = np.where(point + STEP <= 1, STEP, -STEP), np.zeros((len(here), len(point)))
        for i, inputs in enumerate(self._inputs_at(point + np.diag(steps)) if len(here) else ()):
            near = np.concatenate([np.empty(0), *(values for values, _ in self._of(inputs) or [])])
            if near.shape == here.shape:
                slopes[:, i] = (near - here) / steps[i]
        return np.where(np.isfinite(slopes), slopes, 0)

    def nearest(self, point: Array, *, room: float = 1e-13, slopes: Array | None = None) -> Array | None:
        """By Newton's method: a point nearby on every equation, and inside each inequality by the room.

        Slopes from nearby serve for as long as they make good progress.
        """
        here, before, stalls = self.margins(point), np.inf, 0
        is_fresh = False
        for _ in range(NEWTON_STEPS):
            if np.isnan(here).any():
                return None
            if slopes is None or len(slopes) != len(here):
                slopes, is_fresh = self.slopes(point, here), True
            lengths = np.linalg.norm(slopes, axis=1)
            moving = lengths > 1e-7 * np.where(self.is_level, 1, abs(here))  # the others hold by construction, or never
            distances, is_level = here[moving] / lengths[moving], self.is_level[moving]
            miss = np.where(is_level, abs(distances), room / 2 - distances).max(initial=0)
            edge = room if room > STEP and is_level.any() else 0  # a step along an equation moves every coordinate
            if miss <= 4e-16 * is_level.any() and min(point.min(), 1 - point.max()) >= edge / 2:
                return point
            if miss > before / 4:
                if miss < 1e-13:
                    return point
                stalls += miss > 0.9 * before
                if stalls > 3:
                    return None
                if not is_fresh:
                    slopes, before = None, np.inf
                    continue
            step = _shortest_step(slopes[moving] / lengths[moving, None], distances, is_level, point, room, edge)
            point, before, is_fresh = (point + step).clip(0, 1), miss, False
            here = self.margins(point)
        return None


def _shortest_step(normals: Array, distances: Array, is_level: Mask, point: Array, room: float, edge: float) -> Array:
    """That meets the linearised constraints within the cube, or failing that comes near to it."""
    needed = np.where(is_level, 0, room) - distances
    binding = is_level | (needed > 0)
    step = np.asarray(np.linalg.lstsq(normals[binding], needed[binding], rcond=1e-7)[0], dtype=float)
    is_inside = edge <= (point + step).min() and (point + step).max() <= 1 - edge
    if is_inside and (normals[~binding] @ step >= needed[~binding]).all():
        return step
    # Lawson and Hanson's reduction of the least distance to non-negative least squares.
    eye, unit = np.eye(len(point)), max(float(abs(step).max()), edge, 1e-300)
    rows = np.vstack([normals, -normals[is_level], eye, -eye])
    give = 1e-6 * is_level  # equations that repeat each other then have a common solution
    least = np.concatenate([needed, -needed[is_level], edge - point, point - 1 + edge]) / unit
    least[: len(needed) + is_level.sum()] -= np.concatenate([give, give[is_level]])
    system = np.vstack([rows[least > -1e3].T, least[least > -1e3]])
    target = np.eye(1, len(system), len(point))[0]
    residual = system @ optimize.nnls(system, target, maxiter=20 * system.shape[1])[0] - target
    return -residual[:-1] / residual[-1] * unit if residual[-1] < -1e-9 else step
