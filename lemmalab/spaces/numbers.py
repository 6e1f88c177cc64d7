"""Reals, arrays of them, and integers."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmalab.arithmetic.containers import holds_numbers
from lemmalab.arithmetic.rationals import short
from lemmalab.errors import InputError
from lemmalab.fields import Integer
from lemmalab.maths import Array
from lemmalab.spaces.base import (
    DRAWN_ONE_BY_ONE,
    NEAR,
    Chart,
    Interval,
    Rounding,
    Size,
    Space,
    amount,
    check_sizes,
    fixed_size,
)
from lemmalab.spaces.draws import SCALES, arrays_of, magnitudes, numbers
from lemmalab.spaces.patterns import Part

REACH = 1e30  # how far the search goes into an unbounded range, in units of its finite end if that is above 1
WHOLE_REACH = 1e18  # the same for integers, which NumPy takes only up to 2⁶³


def reals(low: float, high: float, *, shape: Size | tuple[Size, ...] = (), log: bool = False) -> "Reals":
    """Numbers in [low, high], or arrays of them. With log=True they spread over the orders of magnitude.

    An end may be infinite.
    """
    sizes = shape if isinstance(shape, tuple) else (shape,)
    if holds_numbers(low) or holds_numbers(high):  # a proof is asking how the ends depend on earlier inputs
        return Reals(low, high, sizes, log)
    _check_ends(low, high)
    if not (low <= high and low < math.inf and high > -math.inf):
        raise InputError(f"low={low} and high={high} must have low <= high, with a finite number between them")
    if math.isfinite(low) and math.isfinite(high) and not math.isfinite(high - low):
        raise InputError(f"low={low} and high={high} are too far apart for floats; use math.inf for no limit")
    if log and low <= 0:
        raise InputError(f"low={low} must be positive when log=True")
    check_sizes(shape=sizes)
    return Reals(float(low), float(high), sizes, log)


def integers(low: int | float, high: int | float, *, log: bool = False) -> "Integers":
    """Whole numbers from low to high, both included. With log=True they spread over the orders of magnitude.

    An end may be infinite.
    """
    _check_ends(low, high)
    low, high = (int(end) if abs(end) < 2**63 and end == int(end) else end for end in (low, high))  # such as 1e6
    if not ((isinstance(low, int) or low == -math.inf) and (isinstance(high, int) or high == math.inf) and low <= high):
        raise InputError(f"low={low!r} and high={high!r} must be integers, with low <= high; an end may be infinite")
    if math.inf in (-low, high) and any(10**300 < abs(end) < math.inf for end in (low, high)):
        raise InputError(f"low={low} and high={high}: beside an infinite end, the other must lie within ±1e300")
    if log and not (1 <= low <= 10**300 and (high <= 10**300 or high == math.inf)):
        raise InputError(f"low={low} and high={high} must lie in [1, 1e300] when log=True")
    return Integers(low, high, log)


def _check_ends(low: object, high: object) -> None:
    for name, end in (("low", low), ("high", high)):
        if isinstance(end, str) or end is None or np.size(end) != 1:  # type: ignore[arg-type]
            raise InputError(
                f"{name}={end!r} must be one number, or math.inf for no limit. "
                "To let it depend on an earlier input, write a function such as lambda d: spaces.reals(0, d)"
            )


@dataclass(frozen=True)
class Reals(Space):
    low: float
    high: float
    shape: tuple[Size, ...]
    log: bool
    reach: float = REACH

    @property
    def sizes(self) -> tuple[Size, ...]:
        return self.shape

    @property
    def is_unbounded(self) -> bool:
        return math.inf in (-self.low, self.high)

    @cached_property
    def searched(self) -> tuple[float, float]:
        """The part of the range that the search looks at."""
        unit = max([1.0, *(abs(end) for end in (self.low, self.high) if math.isfinite(end))])
        far = max(min(self.reach * unit, 1e305), unit)
        return self.low if self.low > -math.inf else -far, self.high if self.high < math.inf else far

    @property
    def _entries(self) -> st.SearchStrategy[float]:
        low, high = self.searched
        if not self.is_unbounded:
            return magnitudes(low, high) if self.log else numbers(low, high)
        anchor = min(max(0.0, low), high)
        offsets = st.one_of(numbers(0, 10), magnitudes(1e-3, 1e6), magnitudes(1, max(-low, high)))
        signs = st.sampled_from([sign for sign, end in ((1, high), (-1, low)) if end != anchor] or [1])
        spread = st.builds(lambda sign, offset: min(max(anchor + sign * offset, low), high), signs, offsets)
        return st.one_of(spread, magnitudes(low, max(low, 1.0))) if self.log and low < 1 else spread

    @cached_property
    def strategy(self) -> st.SearchStrategy[Any]:
        entries = self._entries
        values = self.of_any_shape(partial(arrays_of, entries)) if self.shape else entries
        return st.builds(lambda x, scale: x * scale, values, SCALES) if self.low <= 0 <= self.high else values

    def in_words(self) -> str:
        shape = f"of shape {' × '.join(map(str, self.shape))} " if self.shape else ""
        opening, closing = "(" if self.low == -math.inf else "[", ")" if self.high == math.inf else "]"
        return f"{shape}in {opening}{amount(self.low)}, {amount(self.high)}{closing}"

    def contains(self, value: Any) -> bool:
        """An end such as math.e is the rounding of the one that was meant, and may lie just outside it."""
        rounded_ends = (end for end in (self.low, self.high) if math.isfinite(end) and short(end) is None)
        return not any((np.abs(value - end) <= 1e-15 * abs(end)).any() for end in rounded_ends)

    def chart(self, start: Any, *, zoom: bool) -> Chart:
        bounds = self.searched
        if self.log:
            interval = Interval.logarithmic(*bounds)
        elif self.is_unbounded:  # laid out evenly, it would show nothing but its far end
            size = float(np.abs(np.subtract(start, min(max(0.0, self.low), self.high))).max())
            interval = Interval(*bounds, max(size, 1e-15) if zoom and size else 1.0)
        else:
            interval = Interval.about(start, *bounds, zoom=zoom)
        shape = np.shape(start)

        def values(points: Array) -> Any:
            stacked = interval.at(points).reshape(len(points), *shape)
            return stacked if shape else stacked.tolist()

        return Chart(interval.share(start), values, [Part(shape, interval.zero)])

    def blank(self, shape: tuple[int, ...]) -> Array:
        return np.full(shape, min(max(0.0, self.low), self.high))

    def shorter(self, value: Any) -> Iterator[Array]:
        """With a half of its entries blank, then a quarter, and so on."""
        blank = self.blank(np.shape(value))
        filled = np.flatnonzero(value != blank)
        size = len(filled) // 2 if np.size(value) > DRAWN_ONE_BY_ONE else 0  # Hypothesis shrinks the others
        while size:
            for first in range(0, len(filled), size):
                cleared = value.copy()
                cleared.flat[filled[first : first + size]] = blank.flat[0]
                yield cleared
            size //= 2

    def rounded(self, value: Any, rounding: Rounding) -> Any:
        return _unwrapped(np.clip(rounding(value), self.low, self.high))

    def resized(self, sizes: Mapping[str | None, int]) -> "Reals":
        return replace(self, shape=tuple(fixed_size(size, sizes) for size in self.shape))

    def beyond(self, value: Any, step: float) -> Iterator[tuple[str, Any]]:
        """An end at 0 is a condition on the sign, and no choice of range."""
        low, high = self.searched
        for end, outwards, words in self.ends_in_words():
            if end and (on_it := np.abs(value - end) <= NEAR * min(abs(end), high - low)).any():
                past = end * (1 + step) ** (outwards if end > 0 else -outwards)
                yield words, _unwrapped(np.where(on_it, past, value))

    def ends_in_words(self) -> Iterator[tuple[float, int, str]]:
        """Each end of what is searched, with the direction that leads out of it."""
        for end, own, outwards, word in zip(
            self.searched, (self.low, self.high), (-1, 1), ("lower", "upper"), strict=True
        ):
            where = f"the {word} end of its range" if end == own else "as far as the search goes"
            yield end, outwards, f"at {amount(end)}, {where}"


@dataclass(frozen=True)
class Integers(Space):
    low: Any  # an int, or infinite
    high: Any
    log: bool

    @property
    def is_unbounded(self) -> bool:
        return math.inf in (-self.low, self.high)

    @property
    def _reals(self) -> Reals:
        return Reals(float(self.low), float(self.high), (), self.log, WHOLE_REACH)

    @property
    def sizes(self) -> tuple[()]:
        return ()

    @property
    def field(self) -> Any:
        return Integer

    @cached_property
    def strategy(self) -> st.SearchStrategy[int]:
        if self.is_unbounded:
            return self._reals.strategy.map(self._nearest)
        return magnitudes(self.low, self.high).map(self._nearest) if self.log else st.integers(self.low, self.high)

    def in_words(self) -> str:
        first, last = ([amount(end)] if abs(end) < math.inf else [] for end in (self.low, self.high))
        return f"in {{{', '.join([*first, '…', *last])}}}"

    def _nearest(self, x: float) -> int:
        return int(min(max(round(x), self.low), self.high))

    def _all_nearest(self, values: Any) -> Any:
        """The integers of an array lie within ±2**53."""
        if np.ndim(values):
            return np.rint(values).clip(self.low, self.high).astype(np.int64)
        return self._nearest(float(values))

    def chart(self, start: Any, *, zoom: bool) -> Chart:
        if 10**300 < max(-self.low, self.high) < math.inf:  # floats cannot hold it, so it stays where it was drawn
            return Chart(np.empty(0), lambda points: [start] * len(points), [])
        real = self._reals.chart(np.asarray(start, dtype=float), zoom=zoom and self.high - self.low > 10**4)

        def values(points: Array) -> Any:
            reals = real.values(points)
            return self._all_nearest(reals) if np.ndim(start) else list(map(self._nearest, reals))

        grain = 1e-4 if self.log or self.is_unbounded else max(1 / max(self.high - self.low, 1), 1e-4)
        return Chart(real.origin, values, [part._replace(grain=grain) for part in real.parts])

    def blank(self, shape: tuple[int, ...]) -> Array:
        return self._reals.blank(shape)

    def rounded(self, value: Any, rounding: Rounding) -> Any:
        return self._all_nearest(rounding(np.asarray(value, dtype=float))) if np.all(abs(value) < 2**53) else value

    def beyond(self, value: Any, step: float) -> Iterator[tuple[str, Any]]:
        """A count starts at 0 or 1 by its nature, so those are no ends to look past."""
        if 10**300 < max(-self.low, self.high) < math.inf:
            return
        for end, outwards, words in self._reals.ends_in_words():
            on_it = abs(value - end) <= NEAR * abs(end)
            if np.any(on_it) and not (outwards < 0 and end in (0, 1)):
                share = step if outwards * end > 0 else step / (1 + step)
                past = int(end) + outwards * math.ceil(max(abs(end), 1) * share)
                past = max(past, 1) if end > 0 else past
                yield words, np.where(on_it, past, value) if np.ndim(value) else past

    def shorter(self, value: int) -> Iterator[int]:
        """Nearer to 0, by ever smaller steps. This cuts a run short after its first violation."""
        step = value - min(max(0, self.low), self.high)
        for _ in range(5):
            if step:
                yield value - step
            step = int(step / 2) if abs(step) < 2**53 else step // 2


def _unwrapped(array: Any) -> Any:
    return array if np.ndim(array) else float(array)
