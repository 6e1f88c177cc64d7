"""Sequences of varying length, as arrays with one more axis than their elements."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Annotated, Any

import numpy as np
from hypothesis import strategies as st
from pydantic import AfterValidator

from lemmalab.errors import InputError
from lemmalab.fields import read_integer
from lemmalab.maths import Array
from lemmalab.spaces.base import DRAWN_ONE_BY_ONE, Chart, Rounding, Size, Space, check_sizes, drawn_size
from lemmalab.spaces.numbers import Integers
from lemmalab.spaces.vectors import Ball

DRAWN_LENGTH = 40  # of a sequence with no max_length, before the search lets it grow


def sequences(of: Space, *, min_length: int = 1, max_length: int | None = None) -> "Sequences":
    """Arrays whose first axis runs over values of another space. An element often repeats an earlier one.

    Without a max_length, the search makes them longer for as long as that makes the claim tighter.
    """
    if not isinstance(of, Space) or isinstance(of, Sequences):
        raise InputError(f"of={of!r} must be a space other than a sequence, as in sequences(spaces.reals(0, 1))")
    if isinstance(of, Integers) and max(-of.low, of.high) > 2**53:
        raise InputError(f"the integers from {of.low} to {of.high} must lie within ±2**53 to form an array")
    check_sizes(min_length=(min_length,))
    is_open = max_length is None
    if max_length is None:
        max_length = max(DRAWN_LENGTH, 2 * min_length) if isinstance(min_length, int) else DRAWN_LENGTH
    check_sizes(max_length=(max_length, *filter(None, of.sizes)))
    if not (isinstance(min_length, int) and isinstance(max_length, int) and min_length <= max_length):
        raise InputError(f"min_length={min_length!r} and max_length={max_length!r} must be integers, in that order")
    return Sequences(of, min_length, max_length, is_open)


def vector_sequences(*, dimension: Size, max_norm: float = 1.0, max_length: int | None = None) -> "Sequences":
    """Arrays of shape (n, dimension), 1 ≤ n ≤ max_length, whose rows have norm at most max_norm."""
    if not 0 < max_norm < math.inf:
        raise InputError(f"max_norm={max_norm} must be positive and finite")
    check_sizes(dimension=(dimension,))
    return sequences(Ball(dimension, float(max_norm)), max_length=max_length)


@dataclass(frozen=True)
class Sequences(Space):
    element: Space
    min_length: int
    max_length: int  # that is drawn
    is_open: bool = False  # it may be longer still

    @property
    def sizes(self) -> tuple[Size | None, ...]:
        return (None, *self.element.sizes)

    @property
    def field(self) -> Any:
        if isinstance(self.element, Integers):
            return Annotated[super().field, AfterValidator(lambda xs: np.array([*map(read_integer, xs.tolist())]))]
        return super().field

    @cached_property
    def strategy(self) -> st.SearchStrategy[Array]:
        by_pattern = lru_cache(maxsize=8)(self.by_pattern)

        @st.composite
        def stacks(draw: st.DrawFn) -> Array:
            length = draw(st.integers(self.min_length, self.max_length))
            shape = (length, *(draw(drawn_size(size)) for size in self.element.sizes if size))
            if math.prod(shape) > 2 * DRAWN_ONE_BY_ONE:
                return draw(by_pattern(shape))
            rows: list[Any] = []
            for _ in range(length):
                repeat = rows and draw(st.integers(0, 3)) == 3
                rows.append(rows[draw(st.integers(0, len(rows) - 1))] if repeat else draw(self.element.strategy))
            return np.array(rows)

        return stacks()

    def in_words(self) -> str:
        return f"with elements {self.element.in_words()}"

    def chart(self, start: Array, *, zoom: bool) -> Chart:
        return self.element.chart(start, zoom=zoom)

    def blank(self, shape: tuple[int, ...]) -> Array:
        return self.element.blank(shape)

    def rounded(self, value: Array, rounding: Rounding) -> Any | None:
        return self.element.rounded(value, rounding)

    def contains(self, value: Array) -> bool:
        return self.element.contains(value)

    def resized(self, sizes: Mapping[str | None, int]) -> "Sequences":
        lengths = sizes.get(None, self.min_length), sizes.get(None, self.max_length)
        return Sequences(self.element.resized(sizes), *lengths, self.is_open and None not in sizes)

    def beyond(self, value: Array, step: float) -> Iterator[tuple[str, Array]]:
        return self.element.beyond(value, step)

    def shorter(self, value: Array) -> Iterator[Array]:
        """Without a half, then without a quarter, and so on."""
        size = len(value) - self.min_length
        while size:
            yield from (np.delete(value, np.s_[i : i + size], axis=0) for i in range(0, len(value), size))
            size //= 2
