"""A source of cases, with some of its sizes and scalar inputs held at given values."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any, get_origin

from hypothesis import strategies as st

from lemmalab.claims.cases import Drawn, Input, Search
from lemmalab.claims.claim import Claim, inputs_of
from lemmalab.errors import InputError
from lemmalab.evidence.search.drawing import drawn, space_of
from lemmalab.fields import read_arguments, taking
from lemmalab.spaces.base import MAX_DRAWN_SIZE, MAX_ENTRIES, Space, amount
from lemmalab.spaces.numbers import Integers, Reals
from lemmalab.spaces.sequences import Sequences
from lemmalab.spaces.stretched import Pattern, Stretched

Sizes = Mapping[str, float]

LENGTH = "T"  # of the sequences, unless the claim has another use for the letter
FEW_ENTRIES = 48  # above this many, the search also tries values that are stretched from small ones
MAX_FREE_ENTRIES = 500  # above this many, it tries only those
PARTS = {1: 16, 2: 8}  # of each axis of a stretched value, by the number of its axes
# These bound the draws and the evaluations at one size. A claim is likely to loop over the steps of a sequence.
ENTRIES_DRAWN, ENTRIES_PROBED, STEPS_PROBED, FEWEST_PROBES = 2000, 4_000_000, 200_000, 400
PATTERNS: list[Pattern] = ["blocks", "turns"]


class Resizable:
    """What can be held fixed in one source: its scalar inputs, its named sizes, and the lengths of its sequences."""

    def __init__(self, claim: Claim, source: Drawn) -> None:
        self.source, self._receiver = source, source.derive or claim.receiver
        self._values = next(iter(drawn(source, cases=1, seed=0)), {})

    @cached_property
    def _spaces(self) -> dict[str, Space]:
        inputs = self.source.inputs
        given = {name: space_of(inputs[name], self._values) if self._values else inputs[name] for name in inputs}
        return {name: space for name, space in given.items() if isinstance(space, Space)}

    @cached_property
    def scalars(self) -> dict[str, Any]:
        """With a value of each. A parameter that is never drawn counts if its default is a number."""
        defaults = {name: parameter.default for name, parameter in inputs_of(self._receiver).items()}
        values = (defaults | self._values).items()
        return {name: x for name, x in values if isinstance(x, Real) and not isinstance(x, bool) and name != "seed"}

    @cached_property
    def shapes(self) -> dict[str, int]:
        """Each named size, and each sequence by its own name, with the largest value that is drawn."""
        named = (size for space in self._spaces.values() for size in space.sizes if isinstance(size, str))
        return dict.fromkeys(named, MAX_DRAWN_SIZE) | self._lengths

    @cached_property
    def _lengths(self) -> dict[str, int]:
        return {name: space.max_length for name, space in self._spaces.items() if isinstance(space, Sequences)}

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.shapes, *[LENGTH] * bool(self._lengths), *self.scalars]))

    def in_words(self, shape: str) -> str:
        return f"the length of {shape}" if shape in self._lengths else shape

    def size_in(self, values: Mapping[str, Any], shape: str) -> int:
        if shape in self._lengths:
            return len(values[shape])
        name, space = next((name, space) for name, space in self._spaces.items() if shape in space.sizes)
        return int(values[name].shape[space.sizes.index(shape)])

    def outside(self, sizes: Sizes) -> list[str]:
        """The scalars that are held beyond the range from which the claim draws them."""
        spaces = {name: self.source.inputs.get(name) for name in sizes if name in self.scalars}
        ranges = {name: space for name, space in spaces.items() if isinstance(space, Reals | Integers)}
        return [name for name, space in ranges.items() if not space.low <= sizes[name] <= space.high]

    def at(self, sizes: Sizes) -> list[Drawn]:
        """One source, or for large arrays one for each way of filling them."""
        held = {name: st.just(self._read(name, value)) for name, value in sizes.items() if name in self.scalars}
        shapes = {name: _whole(name, value) for name, value in sizes.items() if name in self.shapes or name not in held}
        wanted = {name: self._wanted(name, shapes) for name in self._spaces}
        entries = {name: _entries(space.resized(wanted[name])) for name, space in self._spaces.items()}
        largest = max(
            (entries[name] for name, space in self._spaces.items() if set(space.sizes) & set(wanted[name])), default=0
        )
        if largest > MAX_ENTRIES:
            asked = ", ".join(f"{name}={amount(n)}" for name, n in shapes.items())
            raise InputError(f"{asked} gives an array of {largest:,} entries, and the limit is {MAX_ENTRIES:,}")
        parts = PARTS[min(max([1, *(len(space.sizes) for space in self._spaces.values())]), 2)]

        def source(change: Callable[[Space, dict[str | None, int]], Space], *, drawn_entries: int, note: str) -> Drawn:
            inputs = {name: _changed(given, wanted.get(name, {}), change) for name, given in self.source.inputs.items()}
            resized = replace(self.source, inputs=inputs | held, name=self.source.name + note)
            return _within_budget(
                resized,
                drawn_entries=drawn_entries,
                entries=largest,
                steps=max(own.get(None, 1) for own in [{}, *wanted.values()]),
            )

        def stretched(pattern: Pattern) -> Drawn:
            def change(space: Space, own: dict[str | None, int]) -> Space:
                return Stretched(space, own, parts, pattern)

            return source(change, drawn_entries=FEW_ENTRIES * 2, note=f", in {pattern}")

        is_long = largest > FEW_ENTRIES and max(shapes.values(), default=0) > parts
        free = [source(lambda space, own: space.resized(own), drawn_entries=largest, note="")]
        return (free if largest <= MAX_FREE_ENTRIES or not is_long else []) + list(
            map(stretched, PATTERNS if is_long else [])
        )

    def _wanted(self, name: str, shapes: Mapping[str, int]) -> dict[str | None, int]:
        """The sizes of one input."""
        is_free = LENGTH not in self.shapes and LENGTH not in self.scalars
        length = shapes.get(name, shapes.get(LENGTH) if is_free else None) if name in self._lengths else None
        own: dict[str | None, int] = {size: n for size, n in shapes.items() if size in self._spaces[name].sizes}
        return own | ({None: length} if length else {})

    def _read(self, name: str, value: float) -> Any:
        """As an instance file would be read, so that a value beyond the parameter's own limits is refused."""
        parameter = inputs_of(self._receiver)[name]
        if get_origin(parameter.annotation) is not None:
            value = read_arguments(taking([parameter], lambda **_: None), {name: value})[name]
        if not isinstance(self.scalars[name], int) or name not in self._values:
            return value if name not in self._values else float(value)
        if value % 1:
            raise InputError(f"{name}={value} must be a whole number")
        return int(value)


def _whole(name: str, value: float) -> int:
    if value % 1 or value < 1:
        raise InputError(f"{name}={value} is a size, so it must be a whole number from 1")
    return int(value)


def _entries(space: Space) -> int:
    length = space.max_length if isinstance(space, Sequences) else 1
    return length * math.prod(MAX_DRAWN_SIZE if isinstance(size, str) else size or 1 for size in space.sizes)


def _changed(
    given: Input, sizes: dict[str | None, int], change: Callable[[Space, dict[str | None, int]], Space]
) -> Input:
    if not sizes or isinstance(given, st.SearchStrategy):
        return given
    if isinstance(given, Space):
        return change(given, sizes)

    def dependent(**earlier: Any) -> Any:
        return change(space, sizes) if isinstance(space := space_of(given, earlier), Space) else space

    return taking(inspect.signature(given).parameters.values(), dependent)


def _within_budget(source: Drawn, *, drawn_entries: int, entries: int, steps: int) -> Drawn:
    """Large arrays are slow to draw and to evaluate, so they get fewer of both."""
    if not isinstance(source, Search) or source.failure_rate is not None or isinstance(source.n, Mapping):
        return source
    n = min(source.n, ENTRIES_DRAWN / max(drawn_entries, 20))
    probes = max(min(ENTRIES_PROBED / max(entries, 400), STEPS_PROBED / steps), FEWEST_PROBES)
    return replace(source, n=n, evaluations=min(source.evaluations, probes))
