"""Comparing two sides entry by entry, and the one tolerance rule for floats."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lemmalab.claims.comparison import TOLERANCE, AtMost, Axis, Between, Comparison
from lemmalab.claims.result import Outcome, Precision, Status
from lemmalab.maths import Array

SMALLEST_DENOMINATOR = 1e-6  # below this, a ratio of floats may measure rounding
SMALLEST, LARGEST = sys.float_info.min, sys.float_info.max

Mask = NDArray[np.bool_]


class Entries:
    """The entries that a claim is about, as flat arrays in whatever arithmetic it computed them."""

    def __init__(self, sides: Comparison) -> None:
        self.sides = sides
        self.is_bound = isinstance(sides, AtMost)
        floor = sides.lhs.lower if isinstance(sides.lhs, Between) else None
        lhs = np.asarray(sides.lhs.upper if isinstance(sides.lhs, Between) else sides.lhs)
        rhs = np.asarray(sides.rhs.lower if isinstance(sides.rhs, Between) else sides.rhs)
        if sides.lhs is None or sides.rhs is None:
            raise TypeError("a side of the claim is None; the function that computes it must return a number")
        try:
            shape = np.broadcast(lhs, rhs).shape
        except ValueError:
            raise ValueError(f"lhs has shape {lhs.shape} and rhs {rhs.shape}, which do not broadcast") from None
        self.given: Mask = np.full(shape, sides.given, dtype=bool)
        self.lhs, self.rhs = self._of(lhs), self._of(rhs)
        self.trivial: Mask = self._of(sides.trivial).astype(bool)
        if self.is_bound and lhs.dtype == bool and sides.rhs is True:  # no truth value exceeds it
            self.trivial[:] = True
        scale = sides.scale if isinstance(sides, AtMost) else None
        self.scale, self.floor = (None if values is None else self._of(values) for values in (scale, floor))
        self.ceiling = self._of(sides.rhs.upper) if isinstance(sides.rhs, Between) else None
        self.when = None if sides.when is None else self._of(sides.when)
        self.underrated = self.ceiling is not None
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
    noisy: bool = False  # it is undecided because rounding or overflow may explain a violation
    overflowed: bool = False  # NumPy saw an overflow on the way
    texts: Mapping[int, tuple[str, str]] = field(default_factory=dict)  # the sides of entries beyond the floats' range

    @cached_property
    def size(self) -> Array:
        return _size(self.lhs, self.rhs)

    @property
    def crossed(self) -> Mask:
        """The entries that are violated, or would be if the tolerance shrank with the sides."""
        if self.entries.is_estimate:
            return self.violated
        return self.violated | (self.excess > self.entries.sides.tolerance * self.size)

    @property
    def beyond_floats(self) -> Mask:
        """The entries that are violated, grossly for their size, outside the range of floats."""
        return self.violated & np.isin(np.arange(len(self.lhs)), list(self.texts)) & ~(self.ratios < 1.00001)

    @property
    def doubtful(self) -> bool:
        """Whether more precision could tell more: the sides are tiny, or cross by less than the tolerance."""
        open_entries = ~self.entries.trivial
        crossed = self.excess > TOLERANCE * self.size
        return bool(crossed.any() or 0 < self.size[open_entries].max(initial=0) < SMALLEST_DENOMINATOR)

    @cached_property
    def outcome(self) -> Outcome:
        """The sides reported are those of the entry where lhs exceeds rhs the most, at the first time that it does."""
        sides, floor = self.entries.sides, self.entries.floor
        if not self.lhs.size:
            return Outcome(status="unmet", unmet=["the claim is about no entry of this case"])
        finite = np.isfinite(self.lhs) & np.isfinite(self.rhs)
        if np.isnan(self.excess).any():
            return Outcome(status="undecided", reason=NOT_A_NUMBER)
        if not (finite.any() or (self.excess > 0).any()):
            return Outcome(status="trivial", reason="the bound is infinite")
        status: Status = "holds" if self.informative.any() else "trivial"
        shown, reason, when = self.excess, "", None
        if (first := self.violated).any():
            if (times := self.entries.when) is not None:
                first = first & (times == (when := float(times[first].min())))
            status, shown, reason = "violated", np.where(first, self.excess, -np.inf), _caveat(sides)
        elif self.undecided:
            status, reason = "undecided", self.undecided
        entry = int(shown.argmax())
        lhs, rhs = float(self.lhs[entry]), float(self.rhs[entry])
        ratios = self.ratios[(self.informative | self.violated) & np.isfinite(self.ratios)]
        return Outcome(
            status=status,
            lhs=min(max(lhs, -LARGEST), LARGEST),
            relation="<=" if self.entries.is_bound else "=",
            rhs=min(max(rhs, -LARGEST), LARGEST),
            beyond_floats=self.texts.get(entry) if finite[entry] else (f"{lhs:.6g}", f"{rhs:.6g}"),
            floor=None if floor is None else float(floor[entry]),
            underrated=self.entries.underrated,
            where=_located(sides.axes, np.argwhere(self.entries.given)[entry]),
            when=when,
            remark=sides.remark,
            tightness=float(ratios.max()) if ratios.size else None,
            informative_at=getattr(sides, "informative_at", None),
            precision=self.precision,
            reason=reason,
            noisy=self.noisy and status == "undecided",
        )


NOT_A_NUMBER = "a side is NaN, or both are infinite"


def _size(lhs: Array, rhs: Array) -> Array:
    """The larger of the sides that are finite."""
    size = np.maximum(np.abs(lhs), np.abs(rhs))
    return (
        size
        if np.isfinite(size).all()
        else np.maximum(*(np.abs(np.nan_to_num(x, posinf=0, neginf=0)) for x in (lhs, rhs)))
    )


def _caveat(sides: Comparison) -> str:
    shape, other = (getattr(side, "shape", ()) for side in (sides.lhs, sides.rhs))
    are_square = len(shape) == 2 and min(shape) == max(shape) > 1 and shape == other
    if isinstance(sides, AtMost) and are_square and not (sides.axes or sides.caveat):
        return "matrices are compared entry by entry; for A ⪯ B, return AtMost(maths.eigenvalues(A - B), 0)"
    return sides.caveat


def compare(sides: Comparison) -> Outcome:
    """Judge one case in floats."""
    return measure(sides).outcome


@np.errstate(all="ignore")  # NaN and infinity are judged, so NumPy need not warn of them
def measure(sides: Comparison) -> Measurement:
    entries = Entries(sides)
    exact = _is_exact(entries.lhs) and _is_exact(entries.rhs)
    lhs, rhs = (_within_floats(side) if exact else side.astype(float) for side in (entries.lhs, entries.rhs))
    size = _size(lhs, rhs)
    tolerance = (0 if exact else sides.tolerance) * np.maximum(size, 1)
    difference = _within_floats(entries.lhs.astype(object) - entries.rhs.astype(object)) if exact else lhs - rhs
    excess = difference if entries.is_bound else np.abs(difference)

    violated, undecided = excess > tolerance, ""
    if entries.floor is not None:
        if not np.isfinite(floor := entries.floor.astype(float)).all():
            lhs, excess = lhs + floor, excess * np.nan
        if violated.any():
            undecided = "the bound lies between the lower and the upper estimate of the left side"
        violated = floor - rhs > tolerance
    if entries.ceiling is not None and violated.any():
        least = lhs if entries.floor is None else entries.floor.astype(float)
        violated = least - entries.ceiling.astype(float) > tolerance
        undecided = "the left side exceeds a lower estimate of the right side"
    too_small = (size <= tolerance) & (((lhs != 0) & (rhs != 0)) | ((excess > 0) & entries.is_bound))
    informative = ~(entries.trivial | too_small) & np.isfinite(excess)

    unit = rhs if entries.scale is None else entries.scale.astype(float)
    rated = entries.is_bound & (unit >= SMALLEST_DENOMINATOR)
    ratios = np.where(rated, (lhs if entries.scale is None else unit + excess) / unit, np.nan)
    beyond = np.flatnonzero(np.isin(np.abs([lhs, rhs]), [SMALLEST, LARGEST]).any(axis=0)).tolist() if exact else []
    texts = {i: (_as_decimal(entries.lhs[i]), _as_decimal(entries.rhs[i])) for i in beyond}
    return Measurement(entries, lhs, rhs, excess, violated, informative, ratios, undecided=undecided, texts=texts)


def _within_floats(exact: NDArray[Any]) -> Array:
    """An integer or a fraction that is too large or too small for a float becomes the nearest that is not 0."""
    if exact.dtype != object:
        return exact.astype(float)
    return np.array([float(min(max(abs(x), SMALLEST), LARGEST)) * int(np.sign(x)) for x in exact])


def _as_decimal(x: Any) -> str:
    return f"{Decimal(int(x.numerator)) / Decimal(int(x.denominator)):.6g}"


def _is_exact(side: NDArray[Any]) -> bool:
    """Integers and fractions carry no rounding, so they get no tolerance."""
    return side.dtype.kind in "biu" or (side.dtype == object and all(isinstance(v, Rational) for v in side))


def _located(axes: Sequence[Axis], index: Sequence[int]) -> dict[str, int | str]:
    named = [(axis, 0) if isinstance(axis, str) else axis for axis in axes]
    named = named or [(f"axis {i}", 0) for i in range(len(index))]
    if len(named) != len(index):
        raise ValueError(f"axes={axes!r} must name all {len(index)} axes of the sides")
    labels = (own[i] if isinstance(own, Sequence) else own + i for (_, own), i in zip(named, index, strict=True))
    return {name: own if isinstance(own, str) else int(own) for (name, _), own in zip(named, labels, strict=True)}
