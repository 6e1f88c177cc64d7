"""A second look at one case: what can be certified, and what rounding explains."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from lemmalab.arithmetic.containers import copied
from lemmalab.claims.comparison import Truth
from lemmalab.claims.definition import Check, Claim, Input
from lemmalab.claims.measurement import Mask, Measurement
from lemmalab.claims.result import Outcome, Precision
from lemmalab.claims.spaces.base import Space
from lemmalab.evidence.case import Case, Inputs, evaluate, measured, repeats, unmet_as_text
from lemmalab.evidence.drawing import space_of
from lemmalab.evidence.enclosure import Enclosures
from lemmalab.evidence.noise import (
    LAST_DIGITS,
    MARGIN,
    Measure,
    decided_by_rounding,
    float_noise,
    input_noise,
    neighbours,
)

GROSS = 1e-5  # of the larger of 1 and the sides; an input's last digits move a side this far only at a jump
STRENGTH: list[Precision] = ["float", "interval", "exact"]

NOISY = (
    "the sides cross in floats, but by no more than they jump about nearby or with the rounding; "
    "written with lemmalab.maths, the claim could be evaluated rigorously"
)


class Recheck:
    """Moving the inputs of a run would change its ties and its path, so a run gets no test for noise.

    spaces are those that the cases were drawn from. Without passing_runs, a run that holds is not evaluated again.
    """

    def __init__(self, claim: Claim, spaces: Mapping[str, Input] | None = None, *, passing_runs: bool = True) -> None:
        self.claim, self._spaces, self._passing_runs = claim, spaces or {}, passing_runs
        self._is_run = bool(claim.run or all(experiment.failure_rate for experiment in claim.experiments))
        self.enclose = Enclosures(lift_integers=claim.run is None)

    def __call__(self, case: Case, *, for_tightness: bool = False) -> Case:
        """The case, with the outcome that stands. With for_tightness, a ratio that measures rounding is dropped."""
        if not self._has_more_to_tell(case):
            return replace(case, rechecked=True)
        seen = case.in_floats or case.outcome
        outcome = self.outcome(case.inputs, seen, for_tightness=for_tightness)
        if outcome.status in ("violated", "undecided") and not self._is_run and not self._is_inside(case):
            outcome = self._just_outside(case, outcome)
        outcome = Outcome(status="unmet", unmet=outcome.unmet) if outcome.unmet else outcome
        final = for_tightness or outcome.status != "holds"
        return replace(case, outcome=outcome, doubtful=False, rechecked=final, in_floats=seen)

    def _has_more_to_tell(self, case: Case) -> bool:
        if case.rechecked or case.status in ("unmet", "not-run"):
            return False
        if case.status == "undecided" and not case.doubtful:
            return False
        if self.claim.run:
            return self._passing_runs or case.status in ("violated", "undecided")
        return repeats(self.claim, case)  # otherwise what was seen stands

    def _is_inside(self, case: Case) -> bool:
        drawn = case.drawn or {}
        spaces = {name: space_of(given, drawn) for name, given in self._spaces.items() if name in drawn}
        return all(space.contains(drawn[name]) for name, space in spaces.items() if isinstance(space, Space))

    def _just_outside(self, case: Case, outcome: Outcome) -> Outcome:
        """A unit vector is one only to sixteen digits. What they decide, even at a jump, does not count."""
        if outcome.status == "violated":
            return self.outcome(case.inputs, case.in_floats or case.outcome, gross=np.inf)
        nearby = (evaluate(self.claim, inputs).status for inputs in neighbours(case.inputs, LAST_DIGITS))
        return Outcome(status="trivial") if case.doubtful and {"holds", "trivial"} & set(nearby) else outcome

    def outcome(
        self,
        inputs: Inputs,
        seen: Outcome,
        *,
        for_tightness: bool = False,
        with_hypotheses: bool = True,
        gross: float = GROSS,
    ) -> Outcome:
        """Both sides again, and in `unmet` the hypotheses that only the floats' tolerance let through."""
        measure: Measure = partial(self.enclose, self.claim.sides)
        if (sides := measure(inputs)) is None:
            if self._is_run or seen.status not in ("violated", "holds"):
                return seen
            measure = partial(measured, self.claim.sides)
            sides = _beyond_float_noise(measure, inputs, measured(self.claim.sides, copied(inputs)))
        if not (self._is_run or _exceeds(sides, gross).any()) and (for_tightness or sides.violated.any()):
            sides = _beyond_input_noise(measure, inputs, sides)
        precisions, unmet = [sides.precision], []
        for name, condition in self.claim.conditions.items() if with_hypotheses else ():
            precision, failure = self._hypothesis(condition, inputs, sides)
            precisions.append(precision)
            unmet += [unmet_as_text(name, failure)] if failure else []
        weakest = min(precisions, key=STRENGTH.index)
        return sides.outcome.model_copy(update={"precision": weakest, "unmet": sides.outcome.unmet + unmet})

    def _hypothesis(self, condition: Check, inputs: Inputs, sides: Measurement) -> tuple[Precision, Measurement | None]:
        """How well it is known to hold, and its sides if it does not. A miss by rounding certifies nothing."""
        measure: Measure = partial(self.enclose, condition, tolerant=sides.tolerant)
        if (answer := measure(inputs)) is None:
            if sides.tolerant:
                return "float", None
            measure = partial(measured, condition)
            answer = measured(condition, copied(inputs))
            answer = replace(answer, violated=answer.excess > 0)
        if not answer.violated.any():
            return "float" if answer.agrees or answer.undecided else answer.precision, None
        if isinstance(answer.entries.sides, Truth):
            # It held in floats, so it misses by rounding, and cannot say how far.
            return "float", None if _exceeds(sides, GROSS).any() else answer
        noise = np.maximum(input_noise(measure, inputs, answer), 1e-15 * answer.size)
        return "float", answer if (answer.violated & (answer.excess > MARGIN * noise)).any() else None


def _exceeds(sides: Measurement, share: float) -> Mask:
    return sides.excess > share * np.maximum(sides.size, 1)


def _beyond_input_noise(measure: Measure, inputs: Inputs, sides: Measurement) -> Measurement:
    noise = input_noise(measure, inputs, sides)
    violated = sides.violated & (sides.excess > MARGIN * noise)
    blurred = ~violated & (noise > 1e-5 * sides.size) & (sides.violated | (noise < GROSS * np.maximum(sides.size, 1)))
    ratios = np.where(sides.violated & ~violated, np.minimum(sides.ratios, 1), sides.ratios)
    return replace(sides, violated=violated, informative=sides.informative & ~blurred, ratios=ratios)


def _beyond_float_noise(measure: Measure, inputs: Inputs, sides: Measurement) -> Measurement:
    if sides.entries.is_estimate or not sides.violated.any():
        return sides
    noisy = decided_by_rounding(measure, inputs, sides)
    if sides.entries.lhs.dtype.kind == "f":  # the steps of a count are real ones
        noisy |= sides.violated & (sides.excess <= MARGIN * float_noise(measure, inputs, sides))
    undecided = NOISY if _exceeds(sides, GROSS)[noisy].any() else sides.undecided
    return replace(sides, violated=sides.violated & ~noisy, informative=sides.informative & ~noisy, undecided=undecided)


def is_certified(case: Case) -> bool:
    return STRENGTH.index(case.outcome.precision) > 0
