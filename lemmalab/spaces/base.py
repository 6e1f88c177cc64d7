"""What the harness asks of a space: to draw a value, to read one, to move it about, and to round it."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Annotated, Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import ArrayLike

from lemmalab.arithmetic.balls import Balls
from lemmalab.arithmetic.number import Unsupported
from lemmalab.errors import InputError
from lemmalab.fields import Real, shaped
from lemmalab.maths import Array, Value
from lemmalab.spaces.patterns import Part, patterned

MAX_ENTRIES = 10**6  # of one input
MAX_DRAWN_SIZE = 6  # of a size given by name, before the search lets it grow
DRAWN_ONE_BY_ONE = 12  # Hypothesis is slow on each entry, so for a larger value it draws only the seed of a pattern
NEAR = 0.01  # a value this close to an end of its space, relative to the end, lies on it

Size = int | str


@dataclass(frozen=True)
class Chart:
    """Coordinates for the values of one shape: every point of the unit cube stands for a value inside the space."""

    origin: Array  # the point of the value that the chart was made for
    values: Callable[[Array], Any]  # one for each row of an array of points
    parts: Sequence[Part]  # the arrays that a point is made of, in order

    def value(self, point: Array) -> Any:
        return self.values(point[None])[0]


@dataclass(frozen=True)
class Rounding:
    """To a number of significant digits: each entry's own, or those of the largest entry, which clears small ones."""

    digits: int
    each_its_own: bool

    def __call__(self, values: ArrayLike, *, towards_zero: bool = False) -> Array:
        top = float(np.abs(values).max())

        def rounded(x: float) -> float:
            exponent = int(f"{x if self.each_its_own else top:e}".partition("e")[2])
            places = self.digits - 1 - exponent
            nearest = round(x, places)
            if towards_zero and abs(nearest) > abs(x):
                nearest = round(nearest - math.copysign(10.0**-places, x), places)
            return nearest + 0.0

        return np.array([rounded(x) for x in np.ravel(values).tolist()]).reshape(np.shape(values))


class Space(ABC):
    """Where a space is the element of a sequence, `chart` and `rounded` get all the elements at once, stacked."""

    @property
    @abstractmethod
    def sizes(self) -> tuple[Size | None, ...]:
        """The shape of a value. None is a length that varies."""

    @property
    @abstractmethod
    def strategy(self) -> st.SearchStrategy[Any]: ...

    @property
    def field(self) -> Any:
        """The type that reads a value from an instance file."""
        return Annotated[Array, shaped(*self.sizes)] if self.sizes else Real

    @abstractmethod
    def in_words(self) -> str:
        """What follows an input's name, as in "in [0, 1]"."""

    @abstractmethod
    def chart(self, start: Any, *, zoom: bool) -> Chart:
        """With zoom, the coordinates are as fine as the start is small."""

    @abstractmethod
    def blank(self, shape: tuple[int, ...]) -> Array:
        """An array of this shape that is as near 0 as the space allows. New entries of a value that grows start so."""

    def by_pattern(self, shape: tuple[int, ...]) -> st.SearchStrategy[Array]:
        """Values of this shape, each made from one drawn seed."""
        chart = self.chart(self.blank(shape), zoom=False)

        def value(seed: int) -> Array:
            rng = np.random.default_rng(seed)
            return np.asarray(chart.value(np.concatenate([patterned(part, rng) for part in chart.parts])))

        return _SEEDS.map(value)

    def of_any_shape(self, small: Callable[..., st.SearchStrategy[Array]]) -> st.SearchStrategy[Array]:
        """Draws the sizes, and then the value. `small` takes the sizes, and draws entry by entry."""

        @lru_cache(maxsize=16)
        def values(shape: tuple[int, ...]) -> st.SearchStrategy[Array]:
            return small(*shape) if math.prod(shape) <= DRAWN_ONE_BY_ONE else self.by_pattern(shape)

        return st.tuples(*(drawn_size(size) for size in self.sizes if size)).flatmap(values)

    @abstractmethod
    def rounded(self, value: Any, rounding: Rounding) -> Any | None:
        """A short value nearby that lies in the space exactly, if one is found."""

    def contains(self, value: Any) -> bool:
        """Exactly. A value that was computed in floats may miss by its last digit."""
        return True

    def shorter(self, value: Any) -> Iterator[Any]:
        """Values with fewer entries."""
        return iter(())

    def resized(self, sizes: Mapping[str | None, int]) -> "Space":
        """With these values for the sizes that it names. Under None is the length of a sequence."""
        return self

    def beyond(self, value: Any, step: float) -> Iterator[tuple[str, Any]]:
        """For each end of the space that the value lies on: that end in words, and the value moved past it.

        The step is relative to the end's own size.
        """
        return iter(())


@dataclass(frozen=True)
class Interval:
    """[low, high] laid over [0, 1]: evenly within `unit` of its point nearest 0, and logarithmically beyond that."""

    low: float
    high: float
    unit: float

    @classmethod
    def about(cls, start: ArrayLike, low: float, high: float, *, zoom: bool) -> "Interval":
        width = high - low or 1.0
        size = float(np.abs(np.subtract(start, min(max(0.0, low), high))).max())
        return cls(low, high, max(size, 1e-15 * width) if zoom and size else width)

    @classmethod
    def logarithmic(cls, low: float, high: float) -> "Interval":
        return cls(low, high, max(low, 1e-300 * high))

    @cached_property
    def _layout(self) -> tuple[float, float, float]:
        """The point nearest 0, and where the two ends lie once stretched."""
        anchor = min(max(0.0, self.low), self.high)
        return anchor, math.asinh((self.low - anchor) / self.unit), math.asinh((self.high - anchor) / self.unit)

    @cached_property
    def _is_even(self) -> bool:
        return self.unit >= self.high - self.low

    def share(self, x: ArrayLike) -> Array:
        if self._is_even:
            return np.asarray(((np.ravel(x) - self.low) / (self.high - self.low or 1)).clip(0, 1))
        anchor, first, last = self._layout
        stretched = np.arcsinh((np.ravel(x) - anchor) / self.unit)
        return np.asarray(((stretched - first) / (last - first or 1)).clip(0, 1))

    @cached_property
    def zero(self) -> float:
        """The share of the point nearest 0."""
        anchor, first, last = self._layout
        if self._is_even:
            return (anchor - self.low) / (self.high - self.low or 1)
        return -first / (last - first or 1)

    def at(self, share: Array) -> Array:
        anchor, first, last = self._layout
        if self._is_even:
            x: Array = anchor + (share - self.zero) * (self.high - self.low)
        else:
            x = anchor + self.unit * np.sinh((share - self.zero) * (last - first))
        x[(share <= 0) | (x < self.low)] = self.low
        x[(share >= 1) | (x > self.high)] = self.high
        return x


def holds_exactly(condition: Callable[..., Value], *values: ArrayLike) -> bool:
    """Whether a condition is certain to hold of the rationals that the values spell."""
    balls = Balls(256)
    try:
        with balls.active():
            return bool(np.all(condition(*map(balls.inputs, values))))
    except Unsupported:
        return False


def amount(x: float) -> str:
    """An end of a range. 1 - 1e-9 must not look like 1, and an integer may be too large for a float."""
    if abs(x) == math.inf:
        return "∞" if x > 0 else "-∞"
    if abs(x) > 1e300:
        return f"{Decimal(x).normalize():.6g}"
    digits = 15 if f"{x:.6g}" == f"{x:.4g}" and float(f"{x:.4g}") != x else 6
    return re.sub(r"e\+?(-?)0?", r"e\1", f"{x:.{digits}g}")


def fixed_size(size: Size, sizes: Mapping[str | None, int]) -> Size:
    return sizes.get(size, size) if isinstance(size, str) else size


def drawn_size(size: Size) -> st.SearchStrategy[int]:
    return st.just(size) if isinstance(size, int) else st.shared(_NAMED_SIZES, key=("lemmalab size", size))


_NAMED_SIZES = st.integers(1, MAX_DRAWN_SIZE)
_SEEDS = st.binary(min_size=6, max_size=6).map(int.from_bytes)  # its integers would often be the same few


def check_sizes(**shapes: tuple[Size, ...]) -> None:
    for name, sizes in shapes.items():
        for size in sizes:
            if not (isinstance(size, str) or (isinstance(size, int) and size >= 1)):
                raise InputError(f"{name} has the size {size!r}; use a positive integer, or a name such as 'd'")
        entries = math.prod(MAX_DRAWN_SIZE if isinstance(size, str) else size for size in sizes)
        if entries > MAX_ENTRIES:
            raise InputError(f"{name} gives arrays of shape {sizes}; an input may have at most {MAX_ENTRIES:,} entries")
