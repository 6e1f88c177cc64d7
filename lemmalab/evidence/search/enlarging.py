"""Sizes that the user left open: following the tightness upwards, a step at a time, from the best smaller case."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

import numpy as np

from lemmalab.claims.cases import Input
from lemmalab.errors import described
from lemmalab.evidence.case import Inputs
from lemmalab.evidence.search.climber import Climber
from lemmalab.evidence.search.coordinates import needs
from lemmalab.evidence.search.drawing import space_of
from lemmalab.evidence.search.peaks import Peak, entries_of
from lemmalab.maths import Array, Indices
from lemmalab.spaces.base import Space
from lemmalab.spaces.sequences import Sequences

MAX_GROWN = 20_000  # entries of one case
RISE = 1e-4  # of the reach, relative to it, that makes a step worth another
PATIENCE = 2  # steps in a row at which it may fall
FLAT_UNTIL = 5  # where it neither rises nor falls, a size grows to this many times what it was
SLOWEST = 0.01  # the share of the time budget that one evaluation may be expected to take
STEP_TIME = 0.15  # likewise, of one step

Sizes = dict[str, int]

# For n entries made from m: which old entry each new one copies, and which copy of it that is. -1 is a blank.
_Copying = Callable[[Indices, int], tuple[Indices, Indices]]
_COPYINGS: list[_Copying] = [
    lambda new, m: (new % m, new // m),  # in turns
    lambda new, m: (own := new * m // len(new), new - np.searchsorted(own, own)),  # stretched
    lambda new, m: (np.minimum(new, m - 1), np.maximum(new - m + 1, 0)),  # the last repeats
    lambda new, m: (np.maximum(new - len(new) + m, 0), np.maximum(len(new) - m - new, 0)),  # the first repeats
    lambda new, m: (np.where(new < m, new, -1), 0 * new),
]


def _names(name: str, space: object) -> list[str | None]:
    """For each axis, the name of its size if that is open."""
    if not isinstance(space, Space):
        return []
    is_open = isinstance(space, Sequences) and space.is_open
    return [
        size if isinstance(size, str) else f"the length of {name}" if is_open and not size else None
        for size in space.sizes
    ]


def open_sizes(inputs: Mapping[str, Input], values: Inputs) -> Sizes:
    named = ((_names(name, space_of(given, values)), values[name]) for name, given in inputs.items())
    return {size: value.shape[axis] for names, value in named for axis, size in enumerate(names) if size}


def _enlarged(inputs: Mapping[str, Input], values: Inputs, sizes: Sizes, copying: _Copying, *, apart: bool) -> Inputs:
    """The case at these sizes. With apart, the copies of a matrix lie along the diagonal, and not side by side."""
    new: Inputs = {}
    for name, given in inputs.items():
        space, old = space_of(given, new), values[name]
        if not isinstance(space, Space):
            if any(new[other] is not values[other] for other in needs(given)):
                raise ValueError(f"{name} comes from a strategy, which cannot be made larger")
            new[name] = old
            continue
        shape = tuple(
            sizes[size] if size else own if isinstance(own, int) else n
            for size, own, n in zip(_names(name, space), space.sizes, np.shape(old), strict=True)
        )
        if isinstance(space, Sequences) and not space.is_open:
            shape = (min(max(shape[0], space.min_length), space.max_length), *shape[1:])
        if shape == np.shape(old) and not needs(given):
            new[name] = old
            continue
        if shape != np.shape(old):
            before = space_of(given, values)
            assert isinstance(before, Space)
            old = space.blank(shape) + _copied(old - before.blank(old.shape), shape, copying, apart=apart)
        chart = space.chart(old, zoom=False)  # it takes the value back into its space
        new[name] = chart.value(chart.origin)
    return new


def _copied(value: Array, shape: tuple[int, ...], copying: _Copying, *, apart: bool) -> Array:
    owners, copies = zip(*(copying(np.arange(n), m) for n, m in zip(shape, value.shape, strict=True)), strict=True)
    larger = np.pad(value, [(0, 1)] * value.ndim)[np.ix_(*owners)]
    return larger * (copies[-2][:, None] == copies[-1]) if apart and value.ndim > 1 else larger


def _next(size: int) -> int:
    """By small steps at first, since the claim's cost may be exponential in it."""
    return size + max(1, size // 5) if size < 32 else size * 3 // 2 if size < 200 else 2 * size


def _in_words(sizes: Sizes) -> str:
    return " and ".join(f"{name} = {size:,}" for name, size in sizes.items())


class Enlarging:
    def __init__(self, climber: Climber, keep: Callable[[Peak], object]) -> None:
        self._climber, self._keep, self._inputs = climber, keep, climber.problem.source.inputs
        self._meter, self._clock = climber.meter, climber.meter.clock
        self._obstacle, self._furthest = "", 0
        self.remark = ""  # where it stopped and why, if the tightness had not stopped rising

    def follow(self, start: Peak) -> None:
        first = sizes = open_sizes(self._inputs, start.values)
        peak, highest, falls, stalls = start, start.reach, 0, 0
        seconds = [0.0, 0.0]  # of one evaluation, at the last two sizes
        while sizes and falls < PATIENCE and not self._climber.is_refuted:
            self._obstacle = "the budget ran out; a larger `effort` goes further"
            if seconds[-1] * min(seconds[-1] / (seconds[-2] or math.inf), 30) > SLOWEST * self._clock.seconds:
                self._clock.ran_out = True
                self._obstacle = f"one evaluation took {seconds[-1]:.2g} s"
                self._stop_at(sizes)
                return
            began, probes, bar = self._clock.elapsed, self._meter.probes, highest + RISE * (abs(highest) or 1)
            if self._meter.left <= 0 or (larger := self._step(peak, sizes, bar if stalls < PATIENCE else None)) is None:
                if not stalls and peak.reach >= highest:
                    self._stop_at(sizes)
                return
            seconds.append((self._clock.elapsed - began) / max(self._meter.probes - probes, 1))
            peak, sizes = larger, open_sizes(self._inputs, larger.values)
            is_far = any(sizes[name] >= FLAT_UNTIL * max(first[name], 4) for name in sizes)
            is_flat = peak.reach > 2 * highest - bar and not is_far
            falls, stalls = (0, 0) if peak.reach > bar else (0 if is_flat else falls + 1, stalls + 1)
            highest = max(highest, peak.reach)

    def _stop_at(self, sizes: Sizes) -> None:
        if sum(sizes.values()) >= self._furthest:
            self._furthest = sum(sizes.values())
            self.remark = f"the sizes stopped growing at {_in_words(sizes)}, since {self._obstacle}"

    def _candidates(self, peak: Peak, sizes: Sizes) -> Iterator[Inputs]:
        """Each size alone and all together, filled in each way."""
        choices = [{name: _next(size) for name, size in sizes.items()}]
        choices += [sizes | {name: _next(size)} for name, size in sizes.items() if len(sizes) > 1]
        has_matrices = any(np.ndim(value) > 1 for value in peak.values.values() if isinstance(value, np.ndarray))
        for wanted in choices:
            for copying, apart in (
                (copying, apart) for copying in _COPYINGS for apart in (False, True)[: 1 + has_matrices]
            ):
                try:
                    values = _enlarged(self._inputs, peak.values, wanted, copying, apart=apart)
                except Exception as error:
                    self._obstacle = f"at {_in_words(wanted)} its inputs cannot be made: {described(error)}"
                    break
                if entries_of(values) > MAX_GROWN:
                    self._obstacle = f"a case grows to {MAX_GROWN:,} entries at most"
                    break
                yield values

    def _step(self, peak: Peak, sizes: Sizes, bar: float | None) -> Peak | None:
        """The best case that is found at the next size. It tries harder while that stays below the bar."""
        climber, found = self._climber, list[Peak]()
        broken, ends = len(climber.broken), len(climber.ends)
        climber.to_beat = -math.inf

        def best() -> Peak:
            return max(found, key=lambda own: round(own.reach, 9))

        with self._clock.for_another(STEP_TIME), suppress(MemoryError):
            tried = []
            for values in self._candidates(peak, sizes):
                tried.append(values)
                with climber.climbing(self._meter.left / 8, found.append):
                    climber.into_the_hypotheses(values)
                if self._meter.left <= 0 or climber.is_refuted:
                    break
            if tried and not found and self._meter.left > 0:
                what = "it fails to give two finite sides" if climber.broken[broken:] else "no case met the hypotheses"
                self._obstacle = f"at the next size {what}"
            harder = [climber.from_beside, climber.within_a_pattern, climber.from_anywhere] * (bar is not None)
            for start in [climber.from_there, *harder] if found else ():
                if climber.is_refuted or (start in harder and best().reach > (bar or 0)):
                    break
                price, gradient = climber.price(best().values), min(entries_of(best().values), 200) + 6
                share = self._meter.left / 8 if start in harder else min(self._meter.left / 12, 15 * gradient * price)
                if share > 8 * price:
                    with climber.climbing(share, found.append):
                        start(best().values)
        del climber.broken[broken:]  # the user may never have meant it to be so large
        climber.ends[ends:] = [end for end in climber.ends[ends:] if end.case or (found and end.peak is best())]
        if not found:
            return None
        self._keep(best())
        return best()
