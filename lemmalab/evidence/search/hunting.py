"""The instance of a claim with a failure rate that is most likely to fail too often. Its runs only choose it."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from lemmalab.claims.cases import FEWEST_CASES
from lemmalab.evidence.case import Case, Inputs
from lemmalab.evidence.rates import Runs, reach_of_a_run
from lemmalab.evidence.search.budget import price_of
from lemmalab.evidence.search.coordinates import Coordinates, movable
from lemmalab.evidence.search.peaks import entries_of
from lemmalab.evidence.search.resizing import COPYINGS, next_sizes, resized
from lemmalab.fields import plain
from lemmalab.maths import Array

RUNS_TO_GROW = 20  # runs of the hunt, for each that tries the instance at one larger size
MAX_GROWN = 600  # entries of an instance, of which thousands of runs are kept
DEARER, DEAREST = 8, 1000  # the price of a grown instance's run, over the drawn one's, and in all
MORE = 0.5  # the budget for varying the instances, over that for the drawn ones. A cheap run counts as less than one
FIRST_RUNS = 10  # of an instance that is new
FINALISTS = 8
PLAIN = 8  # standard deviations of excess failures, at which the hunt may end


@dataclass(eq=False)
class _Contender:
    instance: Inputs
    allowed: float
    runs: int = 0
    failures: int = 0
    reach: float = -math.inf  # of its nearest miss

    def note(self, reaches: Sequence[float]) -> None:
        self.runs += len(reaches)
        self.failures += sum(reach > 1 for reach in reaches)
        self.reach = max([self.reach, *reaches])

    @property
    def surprise(self) -> float:
        """Its failures in excess of those allowed, in standard deviations."""
        expected = self.runs * self.allowed
        return (self.failures - expected) / math.sqrt(expected * (1 - self.allowed) + 0.5)

    @property
    def promise(self) -> tuple[float, float]:
        return self.surprise if self.failures else -math.inf, self.reach


class Hunt:
    def __init__(self, runs: Runs, *, seed: int) -> None:
        self._runs, self._inputs, self._rng = runs, runs.source.inputs, np.random.default_rng([seed, 1])

    def worst(
        self, instances: Sequence[Inputs], first_runs: Sequence[Case], *, budget: int, grows: bool
    ) -> Inputs | None:
        """The drawn instances compete first. Those that have failed are then varied, and the best compete again."""
        distinct: dict[str, _Contender] = {}
        for instance, case in zip(instances, first_runs, strict=False):
            if case.status in ("holds", "violated"):
                own = distinct.setdefault(json.dumps(plain(instance)), self._contender(instance))
                own.note([reach_of_a_run(case) or 0])
        if not distinct:
            return None
        everyone = list(distinct.values())
        best = self._halved(everyone, budget)
        if self._runs.claim.run or self._runs.source.derive:
            return best.instance
        if best.surprise < PLAIN and movable(self._inputs, best.instance):
            more = MORE * budget / self._price(best.instance, most=MORE * budget)
            everyone = self._varied(everyone, int(0.8 * more))
            best = self._halved(sorted(everyone, key=lambda own: own.promise)[-FINALISTS:], int(0.2 * more))
        if grows and budget >= RUNS_TO_GROW * FEWEST_CASES:
            return self._at_its_worst_size(best.instance, runs=budget // RUNS_TO_GROW)
        return best.instance

    def _contender(self, instance: Inputs) -> _Contender:
        return _Contender(instance, self._runs.allowed(instance))

    def _run(self, contender: _Contender, times: int) -> None:
        contender.note(self._runs.reaches(contender.instance, times))

    def _halved(self, contenders: Sequence[_Contender], budget: int) -> _Contender:
        """Successive halving: all are run, the better half is dropped, and so on."""
        contenders, rounds = list(contenders), math.ceil(math.log2(len(contenders)))
        for _ in range(rounds):
            for contender in contenders:
                self._run(contender, math.ceil(budget / rounds / len(contenders)))
            contenders.sort(key=lambda own: own.promise, reverse=True)
            del contenders[math.ceil(len(contenders) / 2) :]
        return contenders[0]

    def _varied(self, contenders: list[_Contender], budget: int) -> list[_Contender]:
        """With new instances near those that may fail most often for what they are allowed."""
        contenders, end = list(contenders), self._runs.spent + budget
        for _ in range(budget // FIRST_RUNS):
            if self._runs.spent >= end or self._runs.is_out_of_time():
                break
            parent = self._parent(contenders)
            if parent.surprise >= PLAIN:
                break
            if parent.failures:
                self._run(parent, FIRST_RUNS // 2)
            with suppress(Exception):  # its spaces have no such values
                coordinates = Coordinates(self._inputs, parent.instance, zoom=False)
                contenders.append(child := self._contender(coordinates(self._moved(coordinates))))
                self._run(child, FIRST_RUNS)
        return contenders

    def _parent(self, contenders: Sequence[_Contender]) -> _Contender:
        """By Thompson sampling of rate/allowed among those that have failed, and sometimes any at all."""
        failed = [own for own in contenders if own.failures]
        if not failed or self._rng.random() < 0.2:
            nearest = sorted(contenders, key=lambda own: own.reach)[-FINALISTS:]
            among = nearest if self._rng.random() < 0.5 else contenders
            return among[int(self._rng.integers(len(among)))]
        failures, expected = np.transpose([(own.failures, own.runs * own.allowed) for own in failed])
        return failed[int(np.argmax(self._rng.gamma(failures) / (expected + 1)))]

    def _moved(self, coordinates: Coordinates) -> Array:
        """Some inputs go to an end of their range, or towards one by orders of magnitude, or a little way."""
        rng, point = self._rng, coordinates.origin.copy()
        places = list(coordinates.places.values())
        for i in rng.permutation(len(places))[: rng.geometric(0.5)]:
            own = point[places[i]]
            size = len(own) if rng.random() < 0.5 else 1  # its entries move together or apart
            if (kind := rng.random()) < 0.3:
                own[:] = rng.random(size) < 0.35
            elif kind < 0.6:
                own[:] = abs((rng.random(size) < 0.3) - 10 ** rng.uniform(-4, 0, size))
            else:
                own[:] = special.expit(special.logit(own.clip(1e-4, 1 - 1e-4)) + rng.normal(0, 0.8, size))
        return point

    def _at_its_worst_size(self, instance: Inputs, *, runs: int) -> Inputs:
        """Its sizes double for as long as that clearly takes the runs nearer to failing."""
        best, reaches = instance, list[float]()
        for larger in self._doublings(instance):
            reaches = reaches or self._runs.reaches(instance, runs)
            if len(further := self._runs.reaches(larger, runs)) < FEWEST_CASES or len(reaches) < FEWEST_CASES:
                break
            error = math.hypot(*(np.std(own) / math.sqrt(len(own)) for own in (further, reaches)))
            if (gain := np.mean(further) - np.mean(reaches)) > 2 * error:
                best, reaches = larger, further
            if gain < -error or entries_of(larger) > 8 * entries_of(best) or np.mean(further) > 1:
                break
        return best

    def _price(self, instance: Inputs, *, most: float) -> float:
        return price_of(partial(self._runs.reaches, instance, 1), entries_of(instance), most=most)

    def _doublings(self, instance: Inputs) -> Iterator[Inputs]:
        """They end where one run has become much dearer. The sizes between them are run once, to see that coming."""
        last = instance
        if not next_sizes(self._inputs, instance):
            return
        with suppress(Exception):  # its spaces have no such values
            dearest = min(DEARER * self._price(instance, most=DEAREST), DEAREST)
            while (sizes := next_sizes(self._inputs, instance)) and not self._runs.is_out_of_time():
                instance = resized(self._inputs, instance, sizes, COPYINGS[0])
                if entries_of(instance) > MAX_GROWN or self._price(instance, most=DEAREST) >= dearest:
                    return
                if entries_of(instance) >= 2 * entries_of(last):
                    yield (last := instance)
