"""The inputs of one case as a point of the unit cube, so that an optimiser cannot leave their spaces."""

import inspect
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy

from lemmalab.arithmetic.containers import copied
from lemmalab.claims.cases import Input
from lemmalab.evidence.case import Inputs
from lemmalab.evidence.search.drawing import space_of
from lemmalab.maths import Array, Indices
from lemmalab.spaces.base import Chart, Space
from lemmalab.spaces.numbers import Integers
from lemmalab.spaces.patterns import Part

AT_ONCE = 10**6  # coordinates that are turned into values together


def needs(given: Input) -> set[str]:
    """The earlier inputs on which a space depends."""
    return set() if isinstance(given, Space | SearchStrategy) else set(inspect.signature(given).parameters)


def movable(inputs: Mapping[str, Input], values: Inputs) -> dict[str, Space]:
    """The inputs that may change, with their spaces.

    A value of a bare strategy stays as drawn, since nothing says what else is valid. So does whatever it depends on,
    and any integer that a space depends on, which is likely to be a size.
    """
    needed = set[str]().union(*map(needs, inputs.values()))
    fixed: set[str] = set()
    spaces = {}
    for name, given in reversed(list(inputs.items())):
        space = space_of(given, values)
        if isinstance(space, Space) and name not in fixed and not (isinstance(space, Integers) and name in needed):
            spaces[name] = space
        else:
            fixed |= needs(given)
    return dict(reversed(spaces.items()))


class Coordinates:
    """It turns many points into inputs at once, since for a cheap claim that is most of the work."""

    def __init__(self, inputs: Mapping[str, Input], start: Inputs, *, zoom: bool) -> None:
        self._inputs, self._zoom = inputs, zoom
        self.start, self.spaces = start, movable(inputs, start)
        self._charts = {name: space.chart(start[name], zoom=zoom) for name, space in self.spaces.items()}
        self._needs = {name: needs(inputs[name]) & set(self.spaces) for name in self.spaces}
        self._fixed = {name: value for name, value in start.items() if name not in self.spaces}
        self.origin: Array = np.concatenate([np.empty(0), *(chart.origin for chart in self._charts.values())])
        ends = np.cumsum([0, *(len(chart.origin) for chart in self._charts.values())]).tolist()
        self.places = {name: slice(*ends[i : i + 2]) for i, name in enumerate(self._charts)}
        self.parts = [part for chart in self._charts.values() for part in chart.parts if part.size]
        self.entries = len(self.origin)  # how many there are before any are grouped
        self._grouping: tuple[Array, Indices] | None = None

    def __len__(self) -> int:
        return len(self.origin)

    @property
    def zero(self) -> Array:
        return np.repeat([part.zero for part in self.parts], [part.size for part in self.parts])

    @property
    def grains(self) -> Array:
        return np.repeat([part.grain for part in self.parts], [part.size for part in self.parts])

    def grouped(self, point: Array, labels: Indices) -> "Coordinates":
        """Fewer coordinates, each of which moves the entries with one label together. Their origin is the point."""
        labels = np.unique(labels, return_inverse=True)[1]
        counts, fewer = np.bincount(labels), copy(self)
        fewer.origin = np.bincount(labels, point) / counts
        zeros = np.bincount(labels, self.zero) / counts
        grains = np.bincount(labels, self.grains) / counts
        fewer.parts = [Part((), zero, grain) for zero, grain in zip(zeros.tolist(), grains.tolist(), strict=True)]
        fewer._grouping = point - fewer.origin[labels], labels
        return fewer

    def __call__(self, point: Array) -> Inputs:
        values = next(self.each(point[None]))
        if values is None:
            raise ValueError("the space of one input is empty, or of another shape, at the values of the others")
        return values

    def each(self, points: Array) -> Iterator[Inputs | None]:
        """The inputs at each row. No two share an array."""
        rows = max(AT_ONCE // max(self.entries, 1), 1)
        for first in range(0, len(points), rows):
            yield from self._at(points[first : first + rows])

    def _at(self, points: Array) -> list[Inputs | None]:
        if self._grouping:
            offsets, labels = self._grouping
            points = (points[:, labels] + offsets).clip(0, 1)
        cases: list[Any] = [self.start | copied(self._fixed) if self._fixed else {} for _ in points]
        for name, chart in self._charts.items():
            if self._needs[name]:
                self._fill_dependent(name, points, cases)
            else:
                for case, value in zip(cases, chart.values(points[:, self.places[name]]), strict=True):
                    if case is not None:
                        case[name] = value
        return cases

    def _fill_dependent(self, name: str, points: Array, cases: list[Any]) -> None:
        """Its chart is made anew wherever the earlier inputs differ."""
        place, alike = self.places[name], dict[bytes, list[int]]()
        for row, case in enumerate(cases):
            if case is not None:
                alike.setdefault(points[row, : place.start].tobytes(), []).append(row)
        for rows in alike.values():
            try:
                values = self._moved_chart(name, cases[rows[0]]).values(points[rows, place])
            except Exception:
                values = [None] * len(rows)
            for row, value in zip(rows, values, strict=True):
                cases[row] = None if value is None else cases[row] | {name: value}

    def _moved_chart(self, name: str, earlier: Inputs) -> Chart:
        space = space_of(self._inputs[name], earlier)
        if not (isinstance(space, Space) and space.sizes == self.spaces[name].sizes):
            raise ValueError(f"the shape of {name} has changed")
        return space.chart(self.start[name], zoom=self._zoom)
