"""A second look at one case: what can be certified, and what rounding explains."""

from dataclasses import replace
from functools import partial

import numpy as np

from lemmalab.arithmetic.containers import copied
from lemmalab.claims.comparison import Truth
from lemmalab.claims.definition import Check, Claim
from lemmalab.claims.measurement import Measurement
from lemmalab.claims.result import Outcome, Precision
from lemmalab.evidence.case import Case, Inputs, evaluate, measured, unmet_as_text
from lemmalab.evidence.enclosure import Enclosures
from lemmalab.evidence.noise import MARGIN, Measure, float_noise, input_noise

GROSS = 1e-5  # of the larger of 1 and the sides; an input's last digits move a side this far only at a jump
STRENGTH: list[Precision] = ["float", "interval", "exact"]

NOISY = (
    "the sides cross in floats, but by no more than they jump about nearby; "
    "written with lemmalab.maths, the claim could be evaluated rigorously"
)


class Recheck:
    """Moving the inputs of a run would change its ties and its path, so a claim with `run` gets no test for noise."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.enclose = Enclosures(lift_integers=claim.run is None)

    def __call__(self, case: Case, *, for_tightness: bool = False) -> Case:
        """The case, with the outcome that stands. With for_tightness, a ratio that measures rounding is dropped."""
        if case.rechecked or case.status in ("unmet", "not-run") or (case.status == "undecided" and not case.doubtful):
            return replace(case, rechecked=True)
        if case.status == "violated" and not self.claim.run and not self._repeats(case):
            return replace(case, rechecked=True)  # it has randomness of its own: what was seen stands
        seen = case.in_floats or case.outcome
        outcome = self.outcome(case.inputs, seen, for_tightness=for_tightness)
        outcome = Outcome(status="unmet", unmet=outcome.unmet) if outcome.unmet else outcome
        final = for_tightness or outcome.status != "holds"
        return replace(case, outcome=outcome, doubtful=False, rechecked=final, in_floats=seen)

    def _repeats(self, case: Case) -> bool:
        return evaluate(self.claim, copied(case.inputs)).outcome == case.outcome

    def outcome(
        self, inputs: Inputs, seen: Outcome, *, for_tightness: bool = False, with_hypotheses: bool = True
    ) -> Outcome:
        """Both sides again, and in `unmet` the hypotheses that only the floats' tolerance let through."""
        measure: Measure = partial(self.enclose, self.claim.sides)
        if (sides := measure(inputs)) is not None:
            outcome = self._beyond_noise(measure, inputs, sides, for_tightness)
        elif self.claim.run or seen.status not in ("violated", "holds"):
            return seen
        else:
            measure = partial(measured, self.claim.sides)
            sides = measured(self.claim.sides, copied(inputs))
            outcome = self._beyond_float_noise(measure, inputs, sides, for_tightness)
        precisions, unmet = [outcome.precision], []
        for name, condition in self.claim.conditions.items() if with_hypotheses else ():
            precision, failure = self._hypothesis(condition, inputs, tolerant=sides.tolerant)
            precisions.append(precision)
            unmet += [unmet_as_text(name, failure)] if failure else []
        return outcome.model_copy(update={"precision": min(precisions, key=STRENGTH.index), "unmet": unmet})

    def _beyond_noise(self, measure: Measure, inputs: Inputs, sides: Measurement, for_tightness: bool) -> Outcome:
        crosses, slight = sides.violated.any(), GROSS * np.maximum(sides.size, 1)
        if self.claim.run or (sides.excess > slight).any() or not (crosses or for_tightness):
            return sides.outcome
        noise = input_noise(measure, inputs, sides)
        violated = sides.violated & (sides.excess > MARGIN * noise)
        blurred = ~violated & (noise > 1e-5 * sides.size) & (noise < slight)
        ratios = np.where(sides.violated & ~violated, np.minimum(sides.ratios, 1), sides.ratios)
        return replace(sides, violated=violated, informative=sides.informative & ~blurred, ratios=ratios).outcome

    def _beyond_float_noise(self, measure: Measure, inputs: Inputs, sides: Measurement, for_tightness: bool) -> Outcome:
        if sides.violated.any() and sides.entries.lhs.dtype.kind == "f":
            noisy = sides.violated & (sides.excess <= MARGIN * float_noise(measure, inputs, sides))
            gross = (sides.excess > GROSS * np.maximum(sides.size, 1))[noisy].any()
            sides = replace(
                sides,
                violated=sides.violated & ~noisy,
                informative=sides.informative & ~noisy,
                undecided=NOISY if gross else sides.undecided,
            )
        return self._beyond_noise(measure, inputs, sides, for_tightness)

    def _hypothesis(self, condition: Check, inputs: Inputs, *, tolerant: bool) -> tuple[Precision, Measurement | None]:
        """How well it is known to hold, and its sides if it does not. A miss by rounding certifies nothing."""
        measure: Measure = partial(self.enclose, condition, tolerant=tolerant)
        if (answer := measure(inputs)) is None:
            if tolerant:
                return "float", None
            measure = partial(measured, condition)
            answer = measured(condition, copied(inputs))
            answer = replace(answer, violated=answer.excess > 0)
        if not answer.violated.any():
            return "float" if answer.agrees or answer.undecided else answer.precision, None
        if isinstance(answer.entries.sides, Truth):
            return "float", None
        noise = np.maximum(input_noise(measure, inputs, answer), 1e-15 * answer.size)
        return "float", answer if (answer.violated & (answer.excess > MARGIN * noise)).any() else None
