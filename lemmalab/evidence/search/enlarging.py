"""Following the tightness to larger sizes, a step at a time, from the best smaller case."""

import itertools
import math
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lemmalab.errors import described
from lemmalab.evidence.case import Inputs
from lemmalab.evidence.search import starts
from lemmalab.evidence.search.climber import Climber
from lemmalab.evidence.search.peaks import Peak, entries_of
from lemmalab.evidence.search.resizing import COPYINGS, Copying, in_words, next_sizes, resized, sizes_of

MAX_GROWN = 40_000  # entries of one case, beyond those of the largest that was drawn
RISE = 1e-4  # of the reach, relative to it, that makes a step worth another
PATIENCE = 2  # steps in a row at which it may fall
FLAT_UNTIL = 10  # where it neither rises nor falls, a size grows to this many times what it was
SLOWEST = 0.005  # the share of the time budget that one evaluation may be expected to take
STEP_TIME = 0.1  # likewise, for one step
PROMISING = 0.5  # a copy needs no climb if the tightness rose at least like this power of the entries
NO_BUDGET = "the budget ran out; a larger `effort` goes further"


class _Way(NamedTuple):
    size: str  # the one that grows, or "" for all
    copying: Copying
    apart: bool


def _next_in_line(seconds: list[float]) -> float:
    """It takes two rises in a row to expect a steeper one, since a busy machine can cause one."""
    rise = min(later / (earlier or math.inf) for earlier, later in itertools.pairwise(seconds[-3:]))
    return seconds[-1] * min(max(rise, 1) ** 2, 30)


class Enlarging:
    def __init__(self, climber: Climber, keep: Callable[[Peak], object]) -> None:
        self._climber, self._keep, self._inputs = climber, keep, climber.problem.source.inputs
        self._meter, self._clock = climber.meter, climber.meter.clock
        self._obstacle, self._furthest = "", 0
        self._way: _Way | None = None  # that did best at the last step
        self.remark = ""  # where it stopped and why, if the tightness had not stopped rising

    def follow(self, start: Peak) -> None:
        first = sizes_of(self._inputs, start.values)
        peak, highest, falls, stalls = start, start.reach, 0, 0
        seconds = [0.0] * 3  # of one evaluation, at each size
        while next_sizes(self._inputs, peak.values) and falls < PATIENCE and not self._climber.is_refuted:
            if _next_in_line(seconds) > SLOWEST * self._clock.seconds:
                self._climber.is_slow_when_grown = True
                limit = f"a time budget of {self._clock.seconds:g} s"
                self._stop_at(peak, f"one evaluation took {seconds[-1]:.2g} s, too long to go on within {limit}")
                return
            self._obstacle = NO_BUDGET
            began, probes, bar = self._clock.elapsed, self._meter.probes, highest + RISE * (abs(highest) or 1)
            if self._meter.left <= 0 or (larger := self._step(peak, bar, insists=stalls < PATIENCE)) is None:
                if not stalls and (peak is not start or self._obstacle != NO_BUDGET):
                    self._stop_at(peak, "the time ran out" if self._clock.ran_out else self._obstacle)
                return
            seconds.append((self._clock.elapsed - began) / max(self._meter.probes - probes, 1))
            peak, sizes = larger, sizes_of(self._inputs, larger.values)
            is_far = any(n >= FLAT_UNTIL * max(first.get(name, n), 4) for name, n in sizes.items())
            is_flat = peak.reach > 2 * highest - bar and not is_far
            falls, stalls = (0, 0) if peak.reach > bar else (0 if is_flat else falls + 1, stalls + 1)
            highest = max(highest, peak.reach)

    def _stop_at(self, peak: Peak, obstacle: str) -> None:
        if (entries := entries_of(peak.values)) > self._furthest:
            self._furthest, sizes = entries, sizes_of(self._inputs, peak.values)
            self.remark = f"the sizes stopped growing at {in_words(sizes)}, since {obstacle}"

    def _ways(self, values: Inputs) -> list[_Way]:
        """All the sizes together and each alone, filled in each way. The last to do best comes first."""
        sizes = list(next_sizes(self._inputs, values))
        has_matrices = any(isinstance(value, np.ndarray) and value.ndim > 1 for value in values.values())
        choices = itertools.product(["", *sizes * (len(sizes) > 1)], COPYINGS, (False, True)[: 1 + has_matrices])
        return sorted(itertools.starmap(_Way, choices), key=lambda way: way != self._way)

    def _copy(self, values: Inputs, way: _Way) -> Inputs | None:
        wanted = {size: n for size, n in next_sizes(self._inputs, values).items() if way.size in (size, "")}
        try:
            larger = resized(self._inputs, values, wanted, way.copying, apart=way.apart)
        except Exception as error:
            self._obstacle = f"at {in_words(wanted)} its inputs cannot be made: {described(error)}"
            return None
        if entries_of(larger) > self._climber.drawn_entries + MAX_GROWN:
            self._obstacle = f"a case grows by {MAX_GROWN:,} entries at most"
            return None
        return larger

    def _step(self, peak: Peak, bar: float, *, insists: bool) -> Peak | None:
        """The best case that is found at the next size. If it insists, it tries harder while that is below the bar."""
        climber, meter, found = self._climber, self._meter, list[Peak]()
        broken, ends, is_met = len(climber.broken), len(climber.ends), False
        climber.to_beat = -math.inf

        def best() -> Peak:
            return max(found, key=lambda own: round(own.reach, 9))

        def is_promising(own: Peak) -> bool:
            factor = (entries_of(own.values) / entries_of(peak.values)) ** PROMISING
            return own.reach > bar and own.reach >= 0.999 * factor * peak.reach > 0

        with self._clock.for_another(STEP_TIME), suppress(MemoryError):
            for way in self._ways(peak.values):
                if meter.left > 0 and (values := self._copy(peak.values, way)) is not None:
                    count = len(found)
                    with climber.climbing(meter.left / 8, found.append):
                        starts.into_the_hypotheses(climber, values)
                    if len(found) > count and best() is found[-1]:
                        is_again, self._way = way == self._way, way
                        is_large = entries_of(values) > 10 * climber.drawn_entries
                        if climber.is_refuted or (
                            is_again and (is_promising(best()) or (is_large and best().reach > bar))
                        ):
                            break
                    elif not found and climber.broken[broken:]:
                        self._obstacle = "at the next size it fails to give two finite sides"
                    elif not found and meter.left > 0:
                        is_met = is_met or all(own.state(values) for own in climber.problem.hypotheses)
                        self._obstacle = NO_BUDGET if is_met else "at the next size no case met the hypotheses"
            if found and not is_promising(best()) and not climber.is_refuted:
                with climber.climbing(meter.left / 8, found.append):
                    starts.glance(climber, best().values)
                if insists or best().reach > bar:
                    self._climb(best, found.append, bar if insists else -math.inf)
        del climber.broken[broken:]  # the user may never have meant it to be so large
        climber.ends[ends:] = [end for end in climber.ends[ends:] if end.case or (found and end.peak is best())]
        if not found:
            return None
        self._keep(best())
        return best()

    def _climb(self, best: Callable[[], Peak], keep: Callable[[Peak], object], bar: float) -> None:
        """Briefly from the best case, and then at greater length for as long as that stays below the bar."""
        climber, meter = self._climber, self._meter
        price, gradient = climber.price(best().values), entries_of(best().values) + 6
        share = min(meter.left / 10, 40 * gradient * price) if gradient < 150 else meter.left / 16
        for start in (starts.from_there, starts.from_beside, starts.within_a_pattern, starts.from_anywhere):
            if share > 8 * price and not climber.is_refuted:
                with climber.climbing(share, keep):
                    start(climber, best().values)
            if best().reach > bar:
                return
            share = meter.left / 10
