"""The part of the search that Hypothesis does: structure, corners and shrinking."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import hypothesis
from hypothesis import Phase
from hypothesis.errors import Flaky

from lemmalab.claims.cases import FEWEST_CASES, Drawn, Sample
from lemmalab.claims.claim import Claim
from lemmalab.evidence.case import Case, try_case
from lemmalab.evidence.clock import TIDYING, Clock
from lemmalab.evidence.search.drawing import drawn, for_each_draw
from lemmalab.evidence.search.peaks import entries_of

ENTRIES_PER_CASE = 2000  # on average; of larger cases, fewer are drawn
SHRINK_BUDGET = 400  # evaluations; a count rather than a time, so that every machine ends at the same case


class _Found(Exception):
    """Tells Hypothesis that this case is the kind to shrink."""


class _OutOfBudget(BaseException):
    """Passes through Hypothesis, which would take an Exception for a failure of the test."""


class Exploration:
    """The distinct cases that one source has seen.

    Every draw is evaluated, even one that looks like an earlier one: different objects may print alike.
    With steers, Hypothesis goes on from the tightest cases. The polish does that better, where it can.
    """

    def __init__(self, claim: Claim, source: Drawn, *, cases: int, seed: int, clock: Clock, steers: bool) -> None:
        self._claim, self._source, self._cases, self._seed = claim, source, cases, seed
        self._clock, self._phases = clock, [Phase.generate, *[Phase.target] * steers]
        self._seen: dict[tuple[str, str], Case] = {}
        self.abandoned = 0  # draws that Hypothesis did not finish

    def explore(self, *, share: float = 1.0) -> list[Case]:
        """Draw cases, within this share of the time. Large ones are fewer, and a run that breaks down ends it."""
        entries = 0

        def visit(values: dict[str, Any]) -> None:
            nonlocal entries
            status = self._try(values).status
            entries += entries_of(values)
            is_enough = entries > ENTRIES_PER_CASE * self._cases and len(self._seen) >= FEWEST_CASES
            if is_enough or (status == "undecided" and self._is_slow):
                raise _OutOfBudget
            if status == "violated" and self._clock.cuts_short(share / 4):
                raise _OutOfBudget

        with self._clock.until(share), suppress(_OutOfBudget):
            if isinstance(self._source, Sample):
                for values in drawn(self._source, cases=self._cases, seed=self._seed):
                    visit(values)
            else:
                self.abandoned = self._draw(visit, self._phases)
        return list(self._seen.values())

    @property
    def _is_slow(self) -> bool:
        return bool(self._claim.run or self._source.derive)

    def shrink(self, status: str) -> list[Case]:
        """The cases with this status, smaller ones among them. The same seed leads back to the first."""
        spent = 0  # evaluations since the first such case
        budget = min(SHRINK_BUDGET, 2 * self._cases * (status == "violated")) if self._is_slow else SHRINK_BUDGET

        def fail_on_status(values: dict[str, Any]) -> None:
            nonlocal spent
            if spent > budget:
                raise _OutOfBudget
            found = self._try(values).status == status
            spent += found or spent > 0
            if found:
                raise _Found

        is_large = any(entries_of(case.drawn or {}) > ENTRIES_PER_CASE for case in self._seen.values())
        with (
            self._clock.until(TIDYING),
            suppress(_Found, _OutOfBudget, Flaky),
        ):  # a claim with its own randomness is flaky
            if budget and not is_large:
                self._draw(fail_on_status, [*self._phases, Phase.shrink])
        return [case for case in reversed(self._seen.values()) if case.status == status]

    def _draw(self, visit: Callable[[dict[str, Any]], object], phases: list[Phase]) -> int:
        return for_each_draw(self._source.inputs, visit, cases=self._cases, seed=self._seed, phases=phases)

    def _try(self, values: dict[str, Any]) -> Case:
        self._clock.tick()
        case = try_case(self._claim, self._source, values)
        self._seen.setdefault((case.text, case.outcome.model_dump_json()), case)
        if case.reach is not None and Phase.target in self._phases:
            hypothesis.target(case.reach)
        return case
