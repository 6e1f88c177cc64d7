"""The numerical part of the search: which size and which way of starting gets the next share of the budget.

The order is fixed by the seed, and puts first what most often succeeds, so a time budget may end it anywhere.
"""

import itertools
import math
import warnings
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from lemmalab.claims.cases import FEWEST_CASES, Drawn, Search
from lemmalab.claims.claim import Claim
from lemmalab.evidence.case import Case, Inputs, evaluate
from lemmalab.evidence.certify.noise import neighbours
from lemmalab.evidence.clock import Clock
from lemmalab.evidence.search import starts
from lemmalab.evidence.search.budget import Meter
from lemmalab.evidence.search.climber import Climber
from lemmalab.evidence.search.enlarging import Enlarging
from lemmalab.evidence.search.landscape import Problem
from lemmalab.evidence.search.peaks import KEPT, LEVEL, VANISHED, Niche, Peak, entries_of, sizes_key
from lemmalab.evidence.search.resizing import COPYINGS, resized, sizes_of

ENOUGH = 2000  # of the default budget, for each coordinate; a claim with few has no use for more
SOLVING, SMALLEST, FINISHING = 0.1, 0.15, 0.08  # shares of the budget
ROUNDS = [(0.2, 0.35), (0.1, 0.2)]  # where sizes may grow, the shares for climbing and then for growing
RUGGED, MAX_ADAPTED = 0.6, 150  # the further share for a claim with many peaks, in up to so many coordinates
SHORTEST = 100  # a small budget goes to a few climbs of up to this much, since shorter ones get nowhere
AFTER_A_VIOLATION = 3  # further climbs, to see how large it gets
JUDGED = 12  # of the best ends, beside the best at each size
MAX_SOLVED = 60

OPENING = [starts.from_there, starts.from_anywhere, starts.from_a_corner, starts.from_a_pattern]
FRESH = [
    starts.within_a_pattern,
    starts.from_anywhere,
    starts.from_there,
    starts.by_evolution,
    starts.from_a_pattern,
    starts.within_a_pattern,
    starts.from_anywhere,
    starts.from_a_pattern,
]


@dataclass(frozen=True)
class Polished:
    cases: list[Case]  # at which the climbs ended
    probes: int  # evaluations of the sides
    remarks: list[str]


def polished(source: Drawn) -> str:
    return f"{source.name}, optimised"


def polish(
    claim: Claim,
    source: Drawn,
    drawn: Sequence[Case],
    *,
    probes: int,
    seed: int,
    clock: Clock | None = None,
    confirm: Callable[[Case], Case] | None = None,
    grows: bool = True,
) -> Polished:
    """With confirm, which rechecks a case, it ends soon after a violation. With grows, open sizes may grow."""
    climber = Climber(Problem(claim, source, Meter(probes, clock or Clock())), polished(source), seed, confirm)
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return _Schedule(climber, drawn).run(grows=grows, stops=confirm is not None)


class _Schedule:
    def __init__(self, climber: Climber, drawn: Sequence[Case]) -> None:
        self._climber, self._meter, self._drawn = climber, climber.meter, drawn
        self._inputs = climber.problem.source.inputs
        self._key = sizes_key(self._inputs)
        self._niches: dict[Hashable, Niche] = {}
        self._turn, self._last_turn = 0, math.inf
        self._solved: list[Peak] = []
        self._followed: list[Peak] = []  # to larger sizes
        self._is_identity = any(case.outcome.relation == "=" for case in drawn)
        for case in drawn:
            if case.drawn and (reach := self._reach_of(case)) is not None:
                self._niche(case.drawn).drawn.append(Peak(case.drawn, reach))
        self._niches = {key: own for key, own in self._niches.items() if len(climber.coordinates(own.best.values))}
        for niche in self._niches.values():
            niche.drawn.sort(key=lambda peak: -peak.reach)

    def _reach_of(self, case: Case) -> float | None:
        if case.status == "unmet":
            return -math.inf
        if self._is_identity:
            return 1.0 if case.status in ("holds", "trivial") else None
        is_rounding = case.reach is not None and case.reach > 1 + 1e-10 and case.status != "violated"
        lhs, rhs = case.outcome.lhs or 0, case.outcome.rhs or 0
        has_vanished = case.reach is not None and case.status != "violated" and max(abs(lhs), abs(rhs)) < VANISHED
        return 0.0 if is_rounding or has_vanished else case.reach

    def _niche(self, values: Inputs) -> Niche:
        return self._niches.setdefault(self._key(values), Niche(entries_of(values)))

    def _keep(self, peak: Peak) -> None:
        self._niche(peak.values).add(peak)

    @property
    def _is_ending(self) -> bool:
        """A known erratum gets its whole search, since its row is to show how far the claim fails."""
        return self._climber.is_refuted and not self._climber.problem.claim.is_false

    def _affordable(self) -> list[Niche]:
        return [niche for niche in self._niches.values() if niche.drawn or not self._climber.is_slow_when_grown]

    def _leader(self) -> Niche:
        """Among those that are level, the one that has had least."""
        niches = self._affordable()
        top = max(niche.best.reach for niche in niches)
        level = (niche for niche in niches if niche.best.reach >= top - 1e3 * LEVEL)
        return min(level, key=lambda niche: niche.spent / niche.entries)

    def run(self, *, grows: bool, stops: bool) -> Polished:
        climber, meter, clock = self._climber, self._meter, self._meter.clock
        if not self._niches:
            return Polished([], 0, [])
        climber.is_refuted = stops and any(case.status == "violated" for case in self._drawn)
        largest = max(self._niches.values(), key=lambda niche: niche.entries)
        grows = grows and bool(sizes_of(self._inputs, largest.best.values))
        if not grows:
            enough = ENOUGH * len(climber.coordinates(largest.best.values))
            meter.total = min(meter.total, enough * max(1, meter.total / Search.evaluations))
        total, climber.drawn_entries = meter.total, max(entries_of(case.drawn or {}) for case in self._drawn)
        with clock.until(0.5), meter.spending(SOLVING * total):
            with climber.climbing(meter.left / 2, self._keep):
                starts.glance(climber, max(largest.drawn, key=lambda peak: entries_of(peak.values)).values, patterns=0)
            self._solve()
        if grows:
            with clock.until(0.5), meter.spending(min(SMALLEST * total, ENOUGH / 4)):
                self._try_the_smallest_sizes()
        enlarging = Enlarging(climber, self._keep)
        for i, (climbing, growing) in enumerate(ROUNDS if grows else ()):
            with clock.until(0.5 + 0.3 * i), meter.spending(climbing * total):
                self._climb(total / 20)
            with clock.until(0.7 + 0.2 * i), meter.spending(growing * total):
                self._grow(enlarging)
        with clock.until():
            with meter.spending(meter.left - FINISHING * total):
                self._climb(total / (10 if grows else 4))
            self._finish()
            if total >= Search.evaluations / 2 and self._is_rugged():
                meter.extend(RUGGED * total)
                self._adapt()
        if climber.is_refuted and grows:
            meter.extend(total / 20)
            with clock.for_another(0.1), meter.spending(total):
                self._try_smaller()
        return Polished(self._cases(), meter.probes, [enlarging.remark] if enlarging.remark else [])

    def _solve(self) -> None:
        """Take drawn cases that miss a hypothesis to the nearest that meet it, where their size has few that do."""
        climber, wanting = self._climber, []
        for niche in sorted(self._niches.values(), key=lambda niche: niche.entries):
            unmet = [peak for peak in niche.drawn if peak.reach == -math.inf]
            wanted = max(FEWEST_CASES, MAX_SOLVED // len(self._niches)) - (len(niche.drawn) - len(unmet))
            wanting.append([unmet[i] for i in climber.rng.permutation(len(unmet))[: max(wanted, 0)]])
        for peak in filter(None, itertools.chain(*itertools.zip_longest(*wanting))):
            if self._meter.left <= 0 or climber.is_refuted or len(self._solved) >= MAX_SOLVED:
                return
            with climber.climbing(self._meter.left / 2, self._solved.append):
                starts.into_the_hypotheses(climber, peak.values)
            if self._solved:
                self._keep(self._solved[-1])

    def _try_the_smallest_sizes(self) -> None:
        """Many a constant is sharp on one term in one dimension, and the draws seldom have both at once."""
        climber, values = self._climber, self._leader().best.values
        with suppress(Exception):  # its spaces have no such values
            smallest = resized(self._inputs, values, dict.fromkeys(sizes_of(self._inputs, values), 1), COPYINGS[0])
            for start in (starts.from_a_corner, starts.from_there) if not self._is_identity else ():
                with climber.climbing(self._meter.left * 0.7, self._keep):
                    start(climber, smallest)

    def _climb(self, most: float) -> None:
        """In turn for the size that leads, and for the size that has had the fewest climbs."""
        climber, meter = self._climber, self._meter
        most = max(most, min(meter.total / 4, SHORTEST))
        while meter.left > 0 and self._turn < self._last_turn and not self._is_identity:
            if self._is_ending and self._last_turn == math.inf:
                self._last_turn = self._turn + AFTER_A_VIOLATION
                meter.total = min(meter.total, meter.spent + most / 4)
            neediest = min(self._niches.values(), key=lambda niche: (not niche.drawn, niche.climbs, -niche.entries))
            niche = neediest if self._turn % 2 and not self._is_ending else self._leader()
            start, values = self._next_start(niche)
            climber.to_beat = min(self._leader().best.reach, 1) if self._turn else -math.inf
            before = meter.spent
            # A slow function gets several short climbs rather than one long one.
            with climber.climbing(most, self._keep), meter.clock.for_another(0.08 if self._is_ending else 0.25):
                start(climber, values)
            meter.clock.stop_if_late()
            self._turn, niche.climbs, niche.spent = self._turn + 1, niche.climbs + 1, niche.spent + meter.spent - before

    def _next_start(self, niche: Niche) -> tuple[Callable[[Climber, Inputs], None], Inputs]:
        rng, turn = self._climber.rng, niche.climbs - len(OPENING)
        if turn < 0:
            return OPENING[niche.climbs], niche.best.values
        if turn % 2 and niche.peaks:
            peak = niche.peaks[0 if rng.integers(3) else rng.integers(len(niche.peaks))]
            start = {1: starts.along_the_axes, 7: starts.from_there}.get(turn % 24, starts.from_a_step_away)
            is_on_a_plateau = abs(peak.reach - 1) < 1e-5 and turn % 6 == 3
            return starts.off_the_plateau if is_on_a_plateau else start, peak.values
        start = FRESH[turn // 2 % len(FRESH)]
        if start is starts.from_there and niche.drawn:
            return start, niche.drawn[(turn // (2 * len(FRESH)) + 1) % len(niche.drawn)].values
        # What no climb moves, such as a length or the value of a bare strategy, comes from any case of about this size.
        if niche.drawn and rng.integers(2):
            return start, niche.drawn[rng.integers(len(niche.drawn))].values
        return start, niche.best.values

    def _grow(self, enlarging: Enlarging) -> None:
        """From the best case of all, and from the best of the largest that were drawn, unless that has been done."""
        peaks = [niche.best for niche in self._niches.values() if niche.best.reach > -math.inf]
        drawn = [peak for peak in peaks if entries_of(peak.values) <= self._climber.drawn_entries]
        if not drawn or self._climber.is_refuted or self._climber.is_slow_when_grown:
            return
        most = max(entries_of(peak.values) for peak in drawn)
        large = [peak for peak in drawn if entries_of(peak.values) > 0.7 * most]
        firsts = [max(own, key=lambda peak: (round(peak.reach, 6), entries_of(peak.values))) for own in (peaks, large)]
        firsts = [peak for peak in dict.fromkeys(firsts) if entries_of(peak.values) >= most / 2]
        firsts = [peak for peak in firsts if peak not in self._followed]
        self._followed += firsts
        for i, peak in enumerate(firsts):
            with self._meter.spending(self._meter.left * (1 if i == len(firsts) - 1 else 0.75)):
                enlarging.follow(peak)

    def _finish(self) -> None:
        climber = self._climber
        climber.to_beat = -math.inf
        for start in (starts.along_the_axes, starts.from_there):
            best = max((niche.best for niche in self._affordable()), key=lambda peak: peak.reach)
            if best.reach > -math.inf and not (self._is_identity or self._is_ending):
                with climber.climbing(self._meter.left / 2, self._keep):
                    start(climber, best.values)

    def _is_rugged(self) -> bool:
        """Whether the best climbs have all ended at different heights, so that a higher peak is likely."""
        leader = self._leader()
        reaches = [peak.reach for peak in leader.peaks]
        is_sized = 3 <= len(self._climber.coordinates(leader.best.values)) <= MAX_ADAPTED
        return is_sized and len(reaches) == KEPT and min(1 - reaches[0], reaches[0] - reaches[-1]) > 1e-3

    def _adapt(self) -> None:
        climber, doublings = self._climber, itertools.count()
        while self._meter.left > 0 and not climber.is_refuted:
            with climber.climbing(self._meter.left, self._keep):
                starts.by_adaptation(climber, self._leader().best.values, doublings=next(doublings))

    def _try_smaller(self) -> None:
        """A counterexample is easier to read at the least size that has one."""
        climber = self._climber
        climber.to_beat = 1
        for niche in sorted(self._niches.values(), key=lambda niche: niche.entries):
            for start in (starts.from_there, starts.from_anywhere, starts.from_a_pattern):
                if niche.best.reach > 1 + 1e-6 or self._meter.left <= 0:
                    return
                with climber.climbing(self._meter.left / 4, self._keep):
                    start(climber, niche.best.values)

    def _cases(self) -> list[Case]:
        """Those that were rechecked on the way, the best ends, and the best at each size."""
        climber, claim = self._climber, self._climber.problem.claim
        ranked = sorted((end.peak for end in climber.ends if not end.case), key=lambda peak: -round(peak.reach, 12))
        best_of_each = {self._key(peak.values): peak for peak in reversed(ranked)}
        large = sorted(ranked, key=lambda peak: -entries_of(peak.values))[:1]
        peaks = dict.fromkeys([*ranked[:1], *large, *best_of_each.values(), *ranked[:JUDGED], *self._solved])
        cases = [end.case for end in climber.ends if end.case]
        for i, peak in enumerate(peaks):
            if i > 1 and self._meter.clock.cuts_short():
                break
            cases.append(climber.case_at(peak.values))
        cases.sort(key=lambda case: len(case.text))
        broken = (climber.case_at(values) for values in climber.broken[:JUDGED])
        cases += itertools.islice((case for case in broken if _broken_all_around(claim, case)), 2)
        return list({case.text: case for case in sorted(cases, key=lambda case: case.in_floats is not None)}.values())


def _broken_all_around(claim: Claim, case: Case) -> bool:
    """An optimiser is drawn to the edge where rounding takes a root of -1e-17. That NaN is not the claim's fault."""
    if case.status != "undecided":
        return case.status == "violated"  # by an infinite side
    return all(evaluate(claim, inputs).status in ("undecided", "unmet") for inputs in neighbours(case.inputs, 1e-6))
