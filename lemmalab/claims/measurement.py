"""Comparing two sides entry by entry, and the one tolerance rule for floats."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lemmalab.claims.comparison import TOLERANCE, AtMost, Axis, Comparison
from lemmalab.claims.result import Outcome, Precision, Status
from lemmalab.maths import Array

SMALLEST_DENOMINATOR = 1e-6  # below this, a ratio of floats may measure rounding

Mask = NDArray[np.bool_]


class Entries:
    """The entries that a claim is about, as flat arrays in whatever arithmetic it computed them."""

    def __init__(self, sides: Comparison) -> None:
        self.sides = sides
        self.is_bound = isinstance(sides, AtMost)
        lhs, rhs = np.asarray(sides.lhs), np.asarray(sides.rhs)
        self.given: Mask = np.full(np.broadcast(lhs, rhs).shape, sides.given, dtype=bool)
        self.lhs, self.rhs = self._of(lhs), self._of(rhs)
        self.trivial: Mask = self._of(sides.trivial).astype(bool)
        if self.is_bound and lhs.dtype == bool and sides.rhs is True:  # no truth value exceeds it
            self.trivial[:] = True
        self.scale, self.floor = (
            None if (values := getattr(sides, name, None)) is None else self._of(values) for name in ("scale", "floor")
        )
        self.underrated: bool = getattr(sides, "underrated", False)
        self.is_estimate = self.floor is not None or self.underrated

    def _of(self, values: ArrayLike) -> NDArray[Any]:
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError("the sides of a claim must be real numbers")
        return np.asarray(
            (array if array.shape == self.given.shape else np.broadcast_to(array, self.given.shape))[self.given]
        )


@dataclass(frozen=True)
class Measurement:
    """Each entry's verdict, with its figures as floats."""

    entries: Entries
    lhs: Array
    rhs: Array
    excess: Array  # lhs - rhs, and for an identity its size
    violated: Mask
    informative: Mask
    ratios: Array  # the tightness, or NaN where an entry has none
    precision: Precision = "float"
    undecided: str = ""  # why some entry could be neither passed nor failed
    agrees: bool = False  # some entry passed only because no precision told its sides apart
    tolerant: bool = False  # the tolerance applied although the arithmetic was rigorous

    @property
    def size(self) -> Array:
        return np.maximum(np.abs(self.lhs), np.abs(self.rhs))

    @property
    def doubtful(self) -> bool:
        """Whether more precision could tell more: the sides are tiny, or cross by less than the tolerance."""
        open_entries = ~self.entries.trivial
        crossed = self.excess > TOLERANCE * self.size
        return bool(crossed.any() or 0 < self.size[open_entries].max(initial=0) < SMALLEST_DENOMINATOR)

    @cached_property
    def outcome(self) -> Outcome:
        """The sides reported are those of the entry where lhs exceeds rhs the most."""
        sides, floor = self.entries.sides, self.entries.floor
        if not self.lhs.size:
            return Outcome(status="unmet", unmet=["the claim is about no entry of this case"])
        finite = np.isfinite(self.lhs) & np.isfinite(self.rhs)
        if not (finite | (self.excess == -np.inf)).all():
            return Outcome(status="undecided", reason=NOT_FINITE)
        if not finite.any():
            return Outcome(status="trivial", reason="the bound is infinite")
        status: Status = "holds" if self.informative.any() else "trivial"
        shown, reason = self.excess, ""
        if self.violated.any():
            status, shown, reason = "violated", np.where(self.violated, self.excess, -np.inf), _caveat(sides)
        elif self.undecided:
            status, reason = "undecided", self.undecided
        entry = int(shown.argmax())
        ratios = self.ratios[(self.informative | self.violated) & np.isfinite(self.ratios)]
        return Outcome(
            status=status,
            lhs=float(self.lhs[entry]),
            relation="<=" if self.entries.is_bound else "=",
            rhs=float(self.rhs[entry]),
            floor=None if floor is None else float(floor[entry]),
            underrated=self.entries.underrated,
            where=_located(sides.axes, np.argwhere(self.entries.given)[entry]),
            tightness=float(ratios.max()) if ratios.size else None,
            informative_at=getattr(sides, "informative_at", None),
            precision=self.precision,
            reason=reason,
        )


NOT_FINITE = "a side is NaN or infinite"


def _caveat(sides: Comparison) -> str:
    shape = np.shape(sides.lhs)
    are_square = len(shape) == 2 and shape[0] == shape[1] > 1 and shape == np.shape(sides.rhs)
    if isinstance(sides, AtMost) and are_square and not (sides.axes or sides.caveat):
        return "matrices are compared entry by entry; for A ⪯ B, return AtMost(maths.eigenvalues(A - B), 0)"
    return sides.caveat


def compare(sides: Comparison) -> Outcome:
    """Judge one case in floats."""
    return measure(sides).outcome


@np.errstate(all="ignore")  # NaN and infinity are judged, so NumPy need not warn of them
def measure(sides: Comparison) -> Measurement:
    entries = Entries(sides)
    lhs, rhs = entries.lhs.astype(float), entries.rhs.astype(float)
    size = np.maximum(np.abs(lhs), np.abs(rhs))
    exact = _is_exact(entries.lhs) and _is_exact(entries.rhs)
    tolerance = (0 if exact else sides.tolerance) * np.maximum(size, 1)
    difference = (entries.lhs.astype(object) - entries.rhs.astype(object)).astype(float) if exact else lhs - rhs
    excess = difference if entries.is_bound else np.abs(difference)

    violated, undecided = excess > tolerance, ""
    if entries.floor is not None:
        if not np.isfinite(floor := entries.floor.astype(float)).all():
            lhs = lhs + floor
        if violated.any():
            undecided = "the bound lies between the lower and the upper estimate of the left side"
        violated = floor - rhs > tolerance
    if entries.underrated and violated.any():
        violated, undecided = np.zeros_like(violated), "the left side exceeds a lower estimate of the right side"
    too_small = (size <= tolerance) & (((lhs != 0) & (rhs != 0)) | ((excess > 0) & entries.is_bound))
    informative = ~(entries.trivial | too_small) & np.isfinite(excess)

    unit = rhs if entries.scale is None else entries.scale.astype(float)
    rated = entries.is_bound & (unit >= SMALLEST_DENOMINATOR)
    ratios = np.where(rated, (lhs if entries.scale is None else unit + excess) / unit, np.nan)
    return Measurement(entries, lhs, rhs, excess, violated, informative, ratios, undecided=undecided)


def _is_exact(side: NDArray[Any]) -> bool:
    """Integers and fractions carry no rounding, so they get no tolerance."""
    return side.dtype.kind in "biu" or (side.dtype == object and all(isinstance(v, Rational) for v in side))


def _located(axes: Sequence[Axis], index: Sequence[int]) -> dict[str, int]:
    named = [(axis, 0) if isinstance(axis, str) else axis for axis in axes]
    named = named or [(f"axis {i}", 0) for i in range(len(index))]
    if len(named) != len(index):
        raise ValueError(f"axes={axes!r} must name all {len(index)} axes of the sides")
    return {name: first + int(i) for (name, first), i in zip(named, index, strict=True)}
