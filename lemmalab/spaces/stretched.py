"""Arrays too large to draw entry by entry. A small value of the same kind is drawn, and spread over the large shape."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from hypothesis import strategies as st

from lemmalab.maths import Array, Indices
from lemmalab.spaces.base import Chart, Rounding, Size, Space
from lemmalab.spaces.matrices import Spectra
from lemmalab.spaces.sequences import Sequences
from lemmalab.spaces.vectors import Ball, Simplex

# Blocks that grow geometrically give a spike, a constant or a power law. Turns give what alternates or goes round.
Pattern = Literal["blocks", "turns"]


@dataclass(frozen=True, eq=False)
class Stretched(Space):
    """The values of `space` at these sizes that have at most `parts` different entries along each of their axes."""

    space: Space
    wanted: Mapping[str | None, int]
    parts: int
    pattern: Pattern

    @cached_property
    def _full(self) -> Space:
        return self.space.resized(self.wanted)

    @cached_property
    def _small(self) -> Space:
        return self.space.resized({name: min(n, self.parts) for name, n in self.wanted.items()})

    @cached_property
    def _owners(self) -> dict[int, Indices]:
        """For each axis that is stretched, the entry of the small value that each entry copies."""
        lengths = {
            axis: self.wanted.get(size, 0) for axis, size in enumerate(self.space.sizes) if not isinstance(size, int)
        }
        return {axis: self._shared_out(n) for axis, n in lengths.items() if n > self.parts}

    def _shared_out(self, n: int) -> Indices:
        if self.pattern == "turns":
            return np.arange(n) % self.parts
        ends = np.maximum(np.geomspace(1, n, self.parts).round(), np.arange(1, self.parts + 1))
        return np.searchsorted(ends, np.arange(n), side="right")

    @property
    def _element(self) -> Space:
        return self.space.element if isinstance(self.space, Sequences) else self.space

    def _spread(self, small: Array) -> Array:
        value, element, last = small, self._element, small.ndim - 1
        if last in self._owners and isinstance(element, Ball | Simplex | Spectra):
            owners = self._owners[last]
            counts = np.bincount(owners)
            if isinstance(element, Spectra):  # the directions that are left over share its least or largest eigenvalue
                basis = np.eye(self.parts)[owners] / np.sqrt(counts)
                rest = np.linalg.eigvalsh(small)[..., 0 if self.pattern == "blocks" else -1, None, None]
                value = basis @ small @ basis.T + rest * (np.eye(len(owners)) - basis @ basis.T)
                value = (value + value.swapaxes(-1, -2)) / 2
            elif isinstance(element, Ball):
                value = (small / np.sqrt(counts))[..., owners]
            else:
                value = (
                    element.min_entry + ((small - element.min_entry) * self._free_mass(owners) / counts)[..., owners]
                )
        for axis, owners in self._owners.items():
            value = value if value.shape[axis] == len(owners) else value.take(owners, axis=axis)
        return value

    def _gathered(self, value: Array) -> Array:
        """The small value that spreads to this one."""
        element, last = self._element, value.ndim - 1
        if last in self._owners and isinstance(element, Ball | Simplex | Spectra):
            members = np.eye(self.parts)[owners := self._owners[last]]
            basis = members / np.sqrt(members.sum(axis=0))
            if isinstance(element, Simplex):
                value = element.min_entry + (value - element.min_entry) @ members / self._free_mass(owners)
            else:
                value = value @ basis if isinstance(element, Ball) else basis.T @ value @ basis
        for axis, owners in self._owners.items():
            if value.shape[axis] > self.parts:
                value = value.take(np.unique(owners, return_index=True)[1], axis=axis)
        return value

    def _free_mass(self, owners: Indices) -> float:
        """What a large probability vector has above its least entries, over what a small one has."""
        assert isinstance(self._element, Simplex)
        return (1 - len(owners) * self._element.min_entry) / (1 - self.parts * self._element.min_entry)

    @property
    def sizes(self) -> tuple[Size | None, ...]:
        return self._full.sizes

    @property
    def field(self) -> Any:
        return self._full.field

    @cached_property
    def strategy(self) -> st.SearchStrategy[Array]:
        return self._small.strategy.map(self._spread)

    def in_words(self) -> str:
        return self._full.in_words()

    def chart(self, start: Array, *, zoom: bool) -> Chart:
        small = self._small.chart(self._gathered(start), zoom=zoom)
        return Chart(small.origin, lambda points: list(map(self._spread, small.values(points))), small.parts)

    def blank(self, shape: tuple[int, ...]) -> Array:
        return self._full.blank(shape)

    def rounded(self, value: Array, rounding: Rounding) -> Array | None:
        return self._full.rounded(value, rounding)

    def contains(self, value: Array) -> bool:
        return self._full.contains(value)

    def beyond(self, value: Array, step: float) -> Iterator[tuple[str, Array]]:
        return self._full.beyond(value, step)
