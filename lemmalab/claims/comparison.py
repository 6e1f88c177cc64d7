"""The two sides of a claim."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NoReturn

from numpy.typing import ArrayLike

TOLERANCE = 1e-9

Axis = str | tuple[str, int]  # a name, or a name and the index of its first entry


@dataclass(frozen=True)
class Comparison:
    """Two sides, as numbers or as arrays that are compared entry by entry.

    axes names the arrays' axes, so that a violation can be located.
    trivial marks the entries that could not have failed. A case with no other entry is not evidence.
    given marks the entries that the claim is about.
    caveat is shown beside a violation.
    tolerance is how far apart floats may be, relative to the larger of 1 and their size. Only a side that comes from a
    solver or an ill-conditioned solve has reason to raise it.
    figures are other measurements of the case, such as a run's regret. The report gives their means.
    chain gives the successive bounds of a proof by name, from the quantity itself to the last. It is reported likewise.
    """

    lhs: ArrayLike
    rhs: ArrayLike
    _: KW_ONLY
    axes: Sequence[Axis] = ()
    trivial: ArrayLike = False
    given: ArrayLike = True
    caveat: str = ""
    tolerance: float = TOLERANCE
    figures: Mapping[str, float] | None = None
    chain: Mapping[str, float] | None = None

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
    underrated says that rhs is only a lower estimate. The case can then confirm the claim, and never refute it.
    informative_at is the horizon before which this case is bound to be trivial.
    """

    scale: ArrayLike | None = None
    floor: ArrayLike | None = None
    underrated: bool = False
    informative_at: int | None = None


class Truth(AtMost):
    """A hypothesis that gave a bool, as 0 ≤ 0 or 1 ≤ 0. It does not say how near it came."""
