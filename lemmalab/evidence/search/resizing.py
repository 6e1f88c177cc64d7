"""Making a case of other sizes from a given one, by copying its entries."""

import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from lemmalab.claims.cases import Input
from lemmalab.evidence.case import Inputs
from lemmalab.evidence.search.coordinates import needs
from lemmalab.evidence.search.drawing import space_of
from lemmalab.maths import Array, Indices
from lemmalab.spaces.base import Space
from lemmalab.spaces.sequences import Sequences

Sizes = dict[str, int]

# For n entries made from m: which old entry each new one copies, and which copy of it that is. -1 is a blank.
Copying = Callable[[Indices, int], tuple[Indices, Indices]]
COPYINGS: list[Copying] = [
    lambda new, m: (new % m, new // m),  # in turns
    lambda new, m: (own := new * m // len(new), new - np.searchsorted(own, own)),  # stretched
    lambda new, m: (np.minimum(new, m - 1), np.maximum(new - m + 1, 0)),  # the last repeats
    lambda new, m: (np.maximum(new - len(new) + m, 0), np.maximum(len(new) - m - new, 0)),  # the first repeats
    lambda new, m: (np.where(new < m, new, -1), 0 * new),
]


def _axes(name: str, space: object) -> Iterator[tuple[int, str, float]]:
    """Those whose size may vary, each with the name of that size and the most that it may be."""
    for axis, size in enumerate(space.sizes if isinstance(space, Space) else ()):
        if isinstance(size, str):
            yield axis, size, math.inf
        elif size is None and isinstance(space, Sequences) and (space.is_open or space.min_length < space.max_length):
            yield axis, f"the length of {name}", math.inf if space.is_open else space.max_length


def _varying(inputs: Mapping[str, Input], values: Inputs) -> Iterator[tuple[str, int, float]]:
    for name, given in inputs.items():
        for axis, size, most in _axes(name, space_of(given, values)):
            yield size, values[name].shape[axis], most


def sizes_of(inputs: Mapping[str, Input], values: Inputs) -> Sizes:
    return {size: n for size, n, _ in _varying(inputs, values)}


def next_sizes(inputs: Mapping[str, Input], values: Inputs) -> Sizes:
    """Of those that can grow. The steps are small at first, since the claim's cost may be exponential in a size."""

    def after(n: int) -> int:
        return n + max(1, n // 5) if n < 32 else n * 3 // 2 if n < 200 else 2 * n

    return {size: int(min(after(n), most)) for size, n, most in _varying(inputs, values) if n < most}


def in_words(sizes: Sizes) -> str:
    return " and ".join(f"{name} = {size:,}" for name, size in sizes.items())


def resized(
    inputs: Mapping[str, Input], values: Inputs, sizes: Sizes, copying: Copying, *, apart: bool = False
) -> Inputs:
    """The case with these sizes changed. With apart, the copies of a matrix lie along the diagonal."""
    new: Inputs = {}
    for name, given in inputs.items():
        space, value = space_of(given, new), values[name]
        is_moved = any(new[other] is not values[other] for other in needs(given))
        if not isinstance(space, Space):
            if is_moved:
                raise ValueError(f"{name} comes from a strategy, which cannot be resized")
            new[name] = value
            continue
        shape = [size if isinstance(size, int) else n for size, n in zip(space.sizes, np.shape(value), strict=True)]
        for axis, size, _ in _axes(name, space):
            shape[axis] = sizes.get(size, shape[axis])
        if isinstance(space, Sequences):
            shape[0] = max(shape[0] if space.is_open else min(shape[0], space.max_length), space.min_length)
        if is_changed := tuple(shape) != np.shape(value):
            before = space_of(given, values)
            assert isinstance(before, Space)
            value = space.blank(tuple(shape)) + _copied(value - before.blank(value.shape), shape, copying, apart=apart)
        if is_changed or is_moved:
            chart = space.chart(value, zoom=False)  # it takes the value back into its space
            value = chart.value(chart.origin)
        new[name] = value
    return new


def _copied(value: Array, shape: list[int], copying: Copying, *, apart: bool) -> Array:
    owners, copies = zip(*(copying(np.arange(n), m) for n, m in zip(shape, value.shape, strict=True)), strict=True)
    larger: Array = np.pad(value, [(0, 1)] * value.ndim)[np.ix_(*owners)]
    return larger * (copies[-2][:, None] == copies[-1]) if apart and value.ndim > 1 else larger
