"""Claims that hold with a probability: independent runs, and an exact binomial test of their failures."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from numbers import Real
from typing import Any

import numpy as np
from scipy import special

from lemmalab.claims.cases import FEWEST_CASES, Drawn
from lemmalab.claims.claim import Claim, by_name
from lemmalab.claims.result import Outcome, RateTest
from lemmalab.errors import CannotJudge, InputError
from lemmalab.evidence.case import Case, Inputs, try_case
from lemmalab.evidence.certify.recheck import Recheck
from lemmalab.evidence.clock import Clock
from lemmalab.evidence.search.budget import price_of
from lemmalab.evidence.search.drawing import drawn, tied_to
from lemmalab.evidence.search.peaks import entries_of
from lemmalab.evidence.search.resizing import COPYINGS, next_sizes, resized
from lemmalab.fields import plain

FALSE_ALARM = 5e-7  # of one test. It is fixed, so that a verdict does not depend on which other claims were selected
CONFIDENCE = 0.95
ENOUGH = 20  # runs in a row
MAX_GROWN = 600  # entries of an instance, of which thousands of runs are kept
DEARER, DEAREST = 8, 1000  # the price of a grown instance's run, over the drawn one's, and in all


class Runs:
    """Runs of one source. No seed serves twice, so no run that chose an instance is used to judge it.

    Hypothesis repeats and steers its own draws, so seeds that came from it would not be independent.
    """

    def __init__(self, claim: Claim, source: Drawn, *, seed: int, clock: Clock | None = None) -> None:
        self._claim, self._source, self._seed = claim, source, seed
        self._rng = np.random.default_rng(seed)
        self._recheck, self._tiny_failures = Recheck(claim), 0
        self.spent = 0
        self._clock, self.share = clock or Clock(), 1.0  # no run begins after this share of the time budget

    def instances(self, n: int) -> list[Inputs]:
        return list(islice(cycle(drawn(self._source, cases=n, seed=self._seed)), n))

    def once_each(self, instances: Sequence[Inputs], *, origin: str = "") -> list[Case]:
        seeds = self._rng.integers(2**48, size=len(instances)).tolist()
        runs = [instance | {"seed": seed} for instance, seed in zip(instances, seeds, strict=True)]
        cases = []
        for run in runs:
            if self.spent and self._clock.is_late(self.share):
                break
            self.spent = self._clock.evaluations = self.spent + 1
            case = try_case(self._claim, self._source, run, origin=origin)
            cases.append(self._resolved(case) if case.crossed and case.status != "violated" else case)
            if cases[-1].status == "undecided":  # the row cannot pass now, and a run that breaks down may be slow
                break
        return cases

    def steered(self, instances: Sequence[Inputs], score: Callable[[Any], float]) -> list[Case]:
        """The first half as they are. Each of the rest gives one input, in turn, to the best instance so far.

        Only the score decides, and no claim's own sides, so that claims still share their runs.
        """
        inputs, cases = self._source.inputs, list[Case]()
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
                    if (scored := score(self._claim.run_on(cases[-1].inputs))) > highest:
                        best, highest = instance, scored
        return cases

    def _resolved(self, case: Case) -> Case:
        """A run whose sides cross below the floats' tolerance. Once several such have failed, so have the rest."""
        if self._claim.run:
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
            return try_case(self._claim, self._source, instance | {"seed": seed}).outcome

        if self._claim.run or self._source.derive:
            return
        judged = False
        for instance in instances:
            if self._clock.is_late(0.1):
                break
            unseeded = outcome(instance, object())  # any generator refuses it
            if unseeded.status == "undecided" or unseeded != outcome(instance, 0):
                return
            judged |= unseeded.status in ("holds", "violated")
        if judged:
            raise InputError("it never uses `seed`, so its runs are all alike; draw from np.random.default_rng(seed)")

    def allowed(self, instance: Inputs) -> float:
        rate = self._source.failure_rate
        allowed = by_name(rate)(instance) if callable(rate) else rate
        if not (isinstance(allowed, Real) and float(allowed) >= 0):
            raise InputError(f"failure_rate gave {allowed!r}; it must give a probability")
        return min(float(allowed), 1)

    def worst(self, instances: Sequence[Inputs], first_runs: Sequence[Case], *, budget: int) -> Inputs | None:
        """The instance most likely to fail too often, by successive halving."""
        distinct: dict[str, tuple[Inputs, list[Case]]] = {}
        for instance, case in zip(instances, first_runs, strict=False):
            if case.status in ("holds", "violated"):
                distinct.setdefault(json.dumps(plain(instance)), (instance, []))[1].append(case)
        contenders = list(distinct.values())
        rounds = math.ceil(math.log2(max(len(contenders), 1)))
        for _ in range(rounds):
            for instance, cases in contenders:
                cases += self.once_each([instance] * math.ceil(budget / rounds / len(contenders)))
            contenders.sort(key=lambda contender: self._promise(*contender), reverse=True)
            del contenders[math.ceil(len(contenders) / 2) :]
        return contenders[0][0] if contenders else None

    def at_its_worst_size(self, instance: Inputs, *, runs: int) -> Inputs:
        """Its sizes double for as long as that clearly takes the runs nearer to failing."""
        best, reaches = instance, list[float]()
        for larger in self._doublings(instance):
            reaches = reaches or self._reaches(instance, runs)
            if len(further := self._reaches(larger, runs)) < FEWEST_CASES or len(reaches) < FEWEST_CASES:
                break
            error = math.hypot(*(np.std(own) / math.sqrt(len(own)) for own in (further, reaches)))
            if (gain := np.mean(further) - np.mean(reaches)) > 2 * error:
                best, reaches = larger, further
            if gain < -error or entries_of(larger) > 8 * entries_of(best) or np.mean(further) > 1:
                break
        return best

    def _reaches(self, instance: Inputs, runs: int) -> list[float]:
        return [case.reach for case in self.once_each([instance] * runs) if case.reach is not None]

    def _doublings(self, instance: Inputs) -> Iterator[Inputs]:
        """They end where one run has become much dearer. The sizes between them are run once, to see that coming."""
        inputs, last = self._source.inputs, instance

        def price(values: Inputs) -> float:
            run = partial(try_case, self._claim, self._source, values | {"seed": 0})
            return price_of(run, entries_of(values), most=DEAREST)

        if not next_sizes(inputs, instance):
            return
        with suppress(Exception):  # its spaces have no such values
            dearest = min(DEARER * price(instance), DEAREST)
            while (sizes := next_sizes(inputs, instance)) and not self._clock.is_late(self.share):
                instance = resized(inputs, instance, sizes, COPYINGS[0])
                if entries_of(instance) > MAX_GROWN or price(instance) >= dearest:
                    return
                if entries_of(instance) >= 2 * entries_of(last):
                    yield (last := instance)

    def _promise(self, instance: Inputs, cases: Sequence[Case]) -> tuple[float, float]:
        """Failures in excess of those allowed, in standard deviations; among instances with none, the nearest miss."""
        n, failures, allowed = len(cases), sum(case.status == "violated" for case in cases), self.allowed(instance)
        surprise = (failures - n * allowed) / math.sqrt(n * allowed * (1 - allowed) + 1e-9) if failures else -math.inf
        return surprise, max((case.reach for case in cases if case.reach is not None), default=0)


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
