"""Claims that hold with a probability: independent runs, and an exact binomial test of their failures."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice
from numbers import Real
from typing import Any

import numpy as np
from scipy import special

from lemmalab.claims.cases import Drawn
from lemmalab.claims.claim import Claim, by_name
from lemmalab.claims.result import Outcome, RateTest
from lemmalab.errors import CannotJudge, InputError
from lemmalab.evidence.case import Case, Inputs, try_case, unmet_hypotheses
from lemmalab.evidence.certify.recheck import Recheck
from lemmalab.evidence.clock import Clock
from lemmalab.evidence.search.drawing import drawn, tied_to
from lemmalab.evidence.search.hypotheses import is_a_plain_bound
from lemmalab.evidence.search.peaks import reach_of
from lemmalab.fields import plain

FALSE_ALARM = 5e-7  # of one test. It is fixed, so that a verdict does not depend on which other claims were selected
CONFIDENCE = 0.95
ENOUGH = 20  # runs in a row


class Runs:
    """Runs of one source. No seed serves twice, so no run that chose an instance is used to judge it.

    Hypothesis repeats and steers its own draws, so seeds that came from it would not be independent.
    """

    def __init__(self, claim: Claim, source: Drawn, *, seed: int, clock: Clock | None = None) -> None:
        self.claim, self.source, self._seed = claim, source, seed
        self._rng = np.random.default_rng(seed)
        self._recheck, self._tiny_failures = Recheck(claim), 0
        self.spent, self._has_plain_sides = 0, not (claim.run or source.derive)
        self._clock, self.share = clock or Clock(), 1.0  # no run begins after this share of the time budget

    def instances(self, n: int) -> list[Inputs]:
        return list(islice(cycle(drawn(self.source, cases=n, seed=self._seed)), n))

    def is_out_of_time(self) -> bool:
        return bool(self.spent) and self._clock.cuts_short(self.share)

    def _seeded(self, instances: Sequence[Inputs]) -> Iterator[Inputs]:
        for instance, seed in zip(instances, self._rng.integers(2**48, size=len(instances)).tolist(), strict=True):
            if self.is_out_of_time():
                return
            self.spent = self._clock.evaluations = self.spent + 1
            yield instance | {"seed": seed}

    def reaches(self, instance: Inputs, times: int) -> list[float]:
        """Of those of its runs that could be judged. One above 1 has failed. They are for choosing an instance."""
        reaches = []
        for run in self._seeded([instance] * times):
            if (reach := self._reach_at_a_glance(run)) is None:
                if (case := self._judged(run)).status == "undecided":
                    break
                reach = reach_of_a_run(case)
            reaches += [] if reach is None else [reach]
        return reaches

    def _reach_at_a_glance(self, run: Inputs) -> float | None:
        """If the sides are two plain numbers, and no rounding could decide. A case takes longer than most runs."""
        with suppress(Exception), np.errstate(all="ignore"):
            if self._has_plain_sides and not unmet_hypotheses(self.claim, run):
                sides: Any = self.claim.sides(run)
                if is_a_plain_bound(sides):
                    lhs, rhs = float(sides.lhs), float(sides.rhs)
                    is_clear = lhs <= rhs or lhs - rhs > sides.tolerance * max(abs(lhs), abs(rhs), 1)
                    return reach_of(lhs, rhs) if is_clear and math.isfinite(lhs - rhs) else None
                self._has_plain_sides = False
        return None

    def _judged(self, run: Inputs, origin: str = "") -> Case:
        case = try_case(self.claim, self.source, run, origin=origin)
        return self._resolved(case) if case.crossed and case.status != "violated" else case

    def once_each(self, instances: Sequence[Inputs], *, origin: str = "") -> list[Case]:
        cases = []
        for run in self._seeded(instances):
            cases.append(self._judged(run, origin))
            if cases[-1].status == "undecided":  # the row cannot pass now, and a run that breaks down may be slow
                break
        return cases

    def steered(self, instances: Sequence[Inputs], score: Callable[[Any], float]) -> list[Case]:
        """The first half as they are. Each of the rest gives one input, in turn, to the best instance so far.

        Only the score decides, and no claim's own sides, so that claims still share their runs.
        """
        inputs, cases = self.source.inputs, list[Case]()
        names = [name for name in inputs if len({json.dumps(plain(own[name])) for own in instances}) > 1]
        best, highest = None, -math.inf
        for i, instance in enumerate(instances):
            if best and names and 2 * i >= len(instances):
                name = names[i % len(names)]
                instance = best | {own: instance[own] for own in tied_to(name, inputs)}
            cases += self.once_each([instance])
            if len(cases) <= i or cases[-1].status == "undecided":
                break
            if cases[-1].status in ("holds", "violated", "trivial"):
                with suppress(CannotJudge):
                    if (scored := score(self.claim.run_on(cases[-1].inputs))) > highest:
                        best, highest = instance, scored
        return cases

    def _resolved(self, case: Case) -> Case:
        """A run whose sides cross below the floats' tolerance. Once several such have failed, so have the rest."""
        if self.claim.run:
            return case
        if self._tiny_failures >= ENOUGH:
            outcome = case.outcome.model_copy(update={"status": "violated"})
            return replace(case, outcome=outcome, in_floats=case.outcome, rechecked=True)
        case = self._recheck(case)
        self._tiny_failures = self._tiny_failures + 1 if case.status == "violated" else 0
        return case

    def check_seed_is_used(self, instances: Sequence[Inputs]) -> None:
        """With default_rng(0) for default_rng(seed), a thousand runs are one run."""

        def outcome(instance: Inputs, seed: object) -> Outcome:
            return try_case(self.claim, self.source, instance | {"seed": seed}).outcome

        if self.claim.run or self.source.derive:
            return
        judged = False
        for instance in instances:
            if self._clock.cuts_short(0.1):
                break
            unseeded = outcome(instance, object())  # any generator refuses it
            if unseeded.status == "undecided" or unseeded != outcome(instance, 0):
                return
            judged |= unseeded.status in ("holds", "violated")
        if judged:
            raise InputError("it never uses `seed`, so its runs are all alike; draw from np.random.default_rng(seed)")

    def allowed(self, instance: Inputs) -> float:
        rate = self.source.failure_rate
        allowed = by_name(rate)(instance) if callable(rate) else rate
        if not (isinstance(allowed, Real) and float(allowed) >= 0):
            raise InputError(f"failure_rate gave {allowed!r}; it must give a probability")
        return min(float(allowed), 1)


def reach_of_a_run(case: Case) -> float | None:
    """Above 1 exactly if it has failed."""
    if case.status == "violated":
        return case.reach if case.reach and case.reach > 1 else 2.0
    return min(case.reach or 0, 1) if case.status in ("holds", "trivial") else None


def rate_test(*, failures: int, runs: int, allowed: float) -> RateTest:
    """If the failure probability is at most `allowed`, `refutes_at` failures have probability FALSE_ALARM.

    Where the runs have different probabilities, `allowed` is their mean: the binomial tail is then the heavier one
    (Hoeffding, 1956).
    """
    counts = np.arange(1, runs + 1)
    tails = special.betainc(counts, runs - counts + 1, allowed)  # P(at least this many failures)
    refutes_at = 1 + int((tails > FALSE_ALARM).sum())
    return RateTest(
        allowed=allowed,
        refutes_at=refutes_at,
        upper_bound=_rate_that_reaches(failures + 1, runs),
        detectable=_rate_that_reaches(refutes_at, runs),
    )


def false_alarm_probability(tests: int) -> float:
    """That some test of a run refutes a true claim, by the union bound."""
    return min(round(tests * FALSE_ALARM, 12), 1)


def _rate_that_reaches(failures: int, runs: int) -> float:
    """The failure probability that gives at least this many failures 95% of the time."""
    return float(special.betaincinv(failures, runs - failures + 1, CONFIDENCE)) if failures <= runs else 1.0
