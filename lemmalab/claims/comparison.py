"""The two sides of a claim, and the one tolerance rule that compares them."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Rational
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from lemmalab.claims.result import Outcome, Status
from lemmalab.maths import Array

TOLERANCE = 1e-9  # sides differ when they are this far apart, relative to the larger of 1 and their size
SMALLEST_DENOMINATOR = 1e-6  # below this, a ratio of floats measures rounding

Axis = str | tuple[str, int]  # a name, or a name and the index of its first entry


@dataclass(frozen=True)
class Comparison:
    """Two sides, as numbers or as arrays that are compared entry by entry.

    axes names the arrays' axes, so that a violation can be located.
    trivial marks the entries that could not have failed. A case with no other entry is not evidence.
    given marks the entries that the claim is about.
    caveat is shown beside a violation.
    """

    lhs: ArrayLike
    rhs: ArrayLike
    _: KW_ONLY
    axes: Sequence[Axis] = ()
    trivial: ArrayLike = False
    given: ArrayLike = True
    caveat: str = ""

    def __bool__(self) -> NoReturn:
        raise TypeError(f"return {type(self).__name__}(lhs, rhs) from the claim; it has no truth value to assert")


@dataclass(frozen=True)
class Equal(Comparison):
    """lhs = rhs."""


@dataclass(frozen=True, kw_only=True)
class AtMost(Comparison):
    """lhs ≤ rhs.

    scale is the natural size of rhs - lhs, for a claim whose rhs is 0. Tightness is then 1 - (rhs - lhs)/scale.
    floor says that lhs is only an upper estimate, of a quantity that is at least floor. Only the floor can refute.
    informative_at is the horizon before which this case is bound to be trivial.
    """

    scale: ArrayLike | None = None
    floor: ArrayLike | None = None
    informative_at: int | None = None


def compare(sides: Comparison) -> Outcome:
    """Judge one case. The sides reported are those of the entry where lhs exceeds rhs the most."""
    shape = np.broadcast_shapes(np.shape(sides.lhs), np.shape(sides.rhs))
    given = np.broadcast_to(np.asarray(sides.given, dtype=bool), shape)
    if not given.any():
        return Outcome(status="unmet", unmet=["the claim is about no entry of this case"])

    def entries(values: ArrayLike) -> Array:
        if np.iscomplexobj(values):
            raise TypeError("the sides of a claim must be real numbers")
        return np.asarray(np.broadcast_to(values, shape)[given], dtype=float)

    bound = sides if isinstance(sides, AtMost) else None
    lhs, rhs = entries(sides.lhs), entries(sides.rhs)
    floor = entries(bound.floor) if bound is not None and bound.floor is not None else None
    if not np.isfinite([lhs, rhs, lhs if floor is None else floor]).all():
        return Outcome(status="undecided", reason="a side is NaN or infinite")

    size = np.maximum(np.abs(lhs), np.abs(rhs))
    exact = _is_exact(sides.lhs) and _is_exact(sides.rhs)
    tolerance = (0 if exact else TOLERANCE) * np.maximum(size, 1)
    difference = (
        entries(np.asarray(sides.lhs).astype(object) - np.asarray(sides.rhs).astype(object)) if exact else lhs - rhs
    )
    excess = np.abs(difference) if bound is None else difference
    beyond = excess > tolerance
    violated = beyond if floor is None else floor - rhs > tolerance
    too_small = (size <= tolerance) & (((lhs != 0) & (rhs != 0)) | ((excess > 0) & (bound is not None)))
    informative = ~(entries(sides.trivial).astype(bool) | too_small)

    status: Status = "holds" if informative.any() else "trivial"
    shown, reason = excess, ""
    if violated.any():
        status, shown, reason = "violated", np.where(violated, excess, -np.inf), sides.caveat
    elif beyond.any():
        status, reason = "undecided", "the bound lies between the lower and the upper estimate of the left side"
    entry = int(shown.argmax())

    extra: dict[str, Any] = {"relation": "="}
    if bound is not None:
        unit = rhs if bound.scale is None else entries(bound.scale)
        rated = (informative | violated) & (unit >= SMALLEST_DENOMINATOR)
        ratios = (lhs if bound.scale is None else unit + excess)[rated] / unit[rated]
        extra = {
            "tightness": float(ratios.max()) if ratios.size else None,
            "floor": None if floor is None else float(floor[entry]),
            "informative_at": bound.informative_at,
        }
    where = _located(sides.axes, np.argwhere(given)[entry])
    return Outcome(status=status, lhs=float(lhs[entry]), rhs=float(rhs[entry]), where=where, reason=reason, **extra)


def _is_exact(side: ArrayLike) -> bool:
    """Integers and fractions carry no rounding, so they get no tolerance."""
    values = np.asarray(side)
    return values.dtype.kind in "biu" or (values.dtype == object and all(isinstance(v, Rational) for v in values.flat))


def _located(axes: Sequence[Axis], index: Sequence[int]) -> dict[str, int]:
    named = [(axis, 0) if isinstance(axis, str) else axis for axis in axes]
    named = named or [(f"axis {i}", 0) for i in range(len(index))]
    if len(named) != len(index):
        raise ValueError(f"axes={axes!r} must name all {len(index)} axes of the sides")
    return {name: first + int(i) for (name, first), i in zip(named, index, strict=True)}
