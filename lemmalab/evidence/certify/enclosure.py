"""Both sides in rigorous arithmetic, at a precision that rises until they are told apart."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from lemmalab.arithmetic.balls import Balls, as_decimal, known_sign, nearest_float
from lemmalab.arithmetic.containers import holds_numbers, mapped
from lemmalab.arithmetic.interposers import Rigorous
from lemmalab.arithmetic.libraries import interposing, is_interposing
from lemmalab.arithmetic.number import Unsettled, Unsupported
from lemmalab.arithmetic.rationals import short
from lemmalab.claims.claim import Check
from lemmalab.claims.comparison import TOLERANCE
from lemmalab.claims.measurement import SMALLEST_DENOMINATOR, Entries, Measurement
from lemmalab.claims.result import Precision
from lemmalab.evidence.case import Inputs
from lemmalab.evidence.certify.guard import guarded
from lemmalab.evidence.clock import Clock

PRECISIONS = (128, 512, 4096)  # in bits; the last resolves the cube of the smallest float
AGREEMENT = fmpq(1, 10**100)  # sides that agree this far are an equality case, which no precision will settle
NOTHING = fmpq(1, 10**1000)  # the same, for sides that are both 0
SLOWEST = 0.25  # once an evaluation takes this share of the time budget, floats decide
CLEAR = 1e-6  # a relative margin that no suspect float accounts for


class Enclosures:
    """Evaluates checks rigorously, and counts the work. With lift_integers, n/3 and np.log(n) are rigorous too."""

    def __init__(self, *, lift_integers: bool, clock: Clock | None = None) -> None:
        self._lift_integers, self._clock = lift_integers, clock or Clock()
        self._is_too_slow = False
        self.operations = 0
        self.difference = ""  # the first that the guard found

    def __call__(self, check: Check, inputs: Inputs, *, tolerant: bool = False) -> Measurement | None:
        """None if the function cannot be evaluated this way. With tolerant, the floats' tolerance applies."""
        if not self._is_too_slow:
            with self._clock.at_most(SLOWEST):
                return self._guarded(check, inputs, tolerant=tolerant)
        self._is_too_slow = True
        return None

    def _guarded(self, check: Check, inputs: Inputs, *, tolerant: bool) -> Measurement | None:
        sides = self.unguarded(check, inputs, tolerant=tolerant)
        if sides is None or not self._lift_integers:  # a run may take another path at each of its many ties
            return sides

        def evaluate_in(balls: Balls) -> Entries:
            try:
                with interposing(Rigorous()), _evaluating(balls):
                    return _entries(check, inputs, balls, lift_integers=True)
            finally:
                self.operations += balls.operations

        sides, difference = guarded(sides, check, inputs, evaluate_in)
        self.difference = self.difference or difference
        return sides

    def unguarded(self, check: Check, inputs: Inputs, *, tolerant: bool = False) -> Measurement | None:
        """For the neighbours of a case that has passed the guard."""
        with interposing(Rigorous()) if self._lift_integers and not is_interposing() else nullcontext():
            return self._trusting_or_wary(check, inputs, tolerant=tolerant)

    def _trusting_or_wary(self, check: Check, inputs: Inputs, *, tolerant: bool) -> Measurement | None:
        sides, suspect = self._refined(check, inputs, tolerant=tolerant, wary=False)
        if sides is None or not (suspect and self._lift_integers):
            return sides
        wary, _ = self._refined(check, inputs, tolerant=tolerant, wary=True)
        return wary and _confirmed(sides, wary)

    def _refined(self, check: Check, inputs: Inputs, *, tolerant: bool, wary: bool) -> tuple[Measurement | None, bool]:
        """The sides, and whether they rest on a suspect float."""
        for bits in PRECISIONS:
            balls = Balls(bits, wary=wary)
            balls.recorded = tolerant
            try:
                with _evaluating(balls):
                    sides = _measured(_entries(check, inputs, balls, lift_integers=self._lift_integers), balls)
                return sides, balls.suspect
            except Exception:
                if not isinstance(balls.fault, Unsettled):
                    break
            finally:
                self.operations += balls.operations
        return None, False


def _confirmed(trusting: Measurement, wary: Measurement) -> Measurement:
    """The first, if it stands even when the suspect floats are off in their last digits, and otherwise the second."""
    if trusting.excess.shape != wary.excess.shape:
        return wary
    if (violated := trusting.violated & wary.violated).any():
        return replace(trusting, violated=violated)
    is_clear = not (wary.agrees or wary.undecided) and (wary.excess < -CLEAR * wary.size).all()
    return trusting if is_clear and not trusting.violated.any() else wary


def _is_integer(value: object) -> bool:
    return type(value) is int or (isinstance(value, np.ndarray | np.integer) and value.dtype.kind in "iu")


@contextmanager
def _evaluating(balls: Balls) -> Iterator[None]:
    with balls.active(), warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def _entries(check: Check, inputs: Inputs, balls: Balls, *, lift_integers: bool) -> Entries:
    def other(value: Any) -> Any:
        if _is_integer(value) or isinstance(value, Fraction):
            return balls.lift(value) if lift_integers else value
        if not (value is None or isinstance(value, str | bool) or getattr(value, "dtype", None) == np.bool_):
            balls.rounded += 1  # an object of unknown kind, which may hold floats
        return value

    entries = Entries(check(mapped(inputs, balls.inputs, other)))
    if entries.is_estimate or not _followed(entries.lhs, entries.rhs):
        balls.fail(Unsupported("its sides were computed in floats"))
    return entries


def _followed(*sides: NDArray[Any]) -> bool:
    """Whether they hold a rigorous number, or are a count against a plain constant."""
    if any(map(holds_numbers, sides)):
        return True
    counts = any(all(isinstance(x, Rational) for x in side) for side in sides)
    return counts and all(isinstance(x, Rational) or short(float(x)) is not None for side in sides for x in side)


class _Entry(NamedTuple):
    lhs: float
    rhs: float
    excess: float
    ratio: float
    state: str  # violated, holds, agrees, blurred or open
    texts: tuple[str, str] | None  # the sides, where floats cannot hold them


def _measured(entries: Entries, balls: Balls) -> Measurement:
    scales = entries.rhs if entries.scale is None else entries.scale
    raw = zip(*(map(balls.raw, values) for values in (entries.lhs, entries.rhs, scales)), strict=True)
    judged = [_judged(lhs, rhs, unit, entries, balls) for lhs, rhs, unit in raw]
    lhs, rhs, excess, ratios = np.array([entry[:4] for entry in judged]).reshape(-1, 4).T
    states = np.array([entry.state for entry in judged], dtype=str)
    violated = states == "violated"
    if balls.bits != PRECISIONS[-1] and np.isin(states, ["blurred", "open"]).any():
        balls.fail(Unsettled("its sides are not known well enough"))
    if not np.isfinite([lhs, rhs]).all():
        balls.fail(Unsupported("a side is undefined"))
    precision: Precision = "float" if balls.rounded else "exact" if balls.exact else "interval"
    undecided = f"{balls.bits} bits of precision did not tell the sides apart" if "open" in states else ""
    informative = ~entries.trivial & (states != "blurred")
    agrees = bool(np.isin(states, ["agrees", "blurred"]).any())
    texts = {i: entry.texts for i, entry in enumerate(judged) if entry.texts}
    return Measurement(
        entries,
        lhs,
        rhs,
        excess,
        violated,
        informative,
        ratios,
        precision,
        undecided,
        agrees,
        balls.recorded,
        texts=texts,
    )


def _judged(lhs: Any, rhs: Any, unit: Any, entries: Entries, balls: Balls) -> _Entry:
    excess = lhs - rhs if entries.is_bound else abs(lhs - rhs)
    size = arb(lhs).abs_upper().max(arb(rhs).abs_upper())
    allowed = size.max(1) * entries.sides.tolerance if balls.recorded else 0
    if balls.rounded:  # such a constant may be a difference like 1 - 0.99999, and worse than it looks
        allowed += size * TOLERANCE
    sign, blur = known_sign(excess - allowed), arb(excess).rad()

    # A float that the function brought in leaves a blur that no precision removes.
    sharp = blur <= size * (TOLERANCE if balls.rounded else 2.0**-60) or (balls.recorded and blur < TOLERANCE)
    if sign is not None and (sharp or balls.bits == PRECISIONS[-1]):
        state = "violated" if sign > 0 else "holds"
    elif (sharp and balls.rounded) or blur <= size * AGREEMENT or blur < NOTHING:
        state = "agrees"
    else:
        state = "blurred" if balls.rounded else "open"
    is_beyond = size > 2.0**1023 or 0 < arb(lhs).abs_lower() < 1e-307 or 0 < arb(rhs).abs_lower() < 1e-307
    if state == "violated" and nearest_float(excess) == 0 and not (lhs * rhs > 0 and excess > size * 1e-5):
        state = "blurred"  # by less than the smallest float, so nothing could be checked against rounding

    rated = entries.is_bound and sharp and unit > (arb(SMALLEST_DENOMINATOR) if balls.recorded else 0)
    ratio = nearest_float((lhs if entries.scale is None else unit + excess) / unit) if rated else math.nan
    texts = (as_decimal(lhs), as_decimal(rhs)) if is_beyond else None
    return _Entry(nearest_float(lhs), nearest_float(rhs), nearest_float(excess), ratio, state, texts)
