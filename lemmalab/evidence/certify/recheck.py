"""A second look at one case: what can be certified, and what rounding explains."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lemmalab.claims.cases import Input, drawn_among, has_a_rate
from lemmalab.claims.claim import Claim
from lemmalab.claims.comparison import Truth
from lemmalab.claims.measurement import Measurement
from lemmalab.claims.result import Outcome, Precision
from lemmalab.evidence.case import Case, Inputs, evaluate, measured, repeats, unmet_as_text
from lemmalab.evidence.certify import doubts
from lemmalab.evidence.certify.enclosure import Enclosures
from lemmalab.evidence.certify.noise import LAST_DIGITS, MARGIN, Measure, input_noise, neighbours
from lemmalab.evidence.clock import TIDYING, Clock
from lemmalab.evidence.equations import equations_met
from lemmalab.evidence.search.drawing import space_of
from lemmalab.evidence.search.peaks import entries_of
from lemmalab.spaces.base import Space

STRENGTH: list[Precision] = ["float", "interval", "exact"]
NEARLY_MET = 2.0**-36  # a relative move that takes an input across a hypothesis which it meets only to rounding
MAX_CLEAR_ENTRIES = 500
COST_IN_FLOATS = 2000  # of the tests for noise, counted as rigorous operations


@dataclass(frozen=True)
class _Answer:
    """What is known of one hypothesis."""

    precision: Precision
    failure: Measurement | None = None  # its sides, if it does not hold
    nearly: bool = False  # it holds only to within rounding


class Recheck:
    """Moving the inputs of a run would change its ties and its path, so a run that is violated gets no test for noise.

    spaces are those that the cases were drawn from. Without passing_runs, a run that holds is not evaluated again.
    Without clear_passes, nor is any case that holds beyond doubt in floats.
    """

    def __init__(
        self,
        claim: Claim,
        spaces: Mapping[str, Input] | None = None,
        *,
        passing_runs: bool = True,
        clear_passes: bool = True,
        clock: Clock | None = None,
    ) -> None:
        self._clear_passes, self.clock = clear_passes, clock or Clock()
        self.claim, self._spaces, self._passing_runs = claim, spaces or {}, passing_runs
        self._is_run = bool(claim.run or all(map(has_a_rate, claim.cases)))
        # A bare strategy, or a space that is computed from other inputs, may miss by rounding what was meant.
        inputs = (given for source in drawn_among(claim.cases) for given in source.inputs.values())
        is_derived = any(source.derive for source in drawn_among(claim.cases))
        self._knows_the_domain = bool(spaces) and not is_derived and all(isinstance(given, Space) for given in inputs)
        self.enclose = Enclosures(lift_integers=claim.run is None, clock=self.clock)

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
        if case.status == "holds" and not (case.doubtful or self._is_worth_a_look(case)):
            return False
        if self.claim.run:
            return self._passing_runs or case.status in ("violated", "undecided")
        return repeats(self.claim, case)  # otherwise what was seen stands

    def _is_worth_a_look(self, case: Case) -> bool:
        """A clear pass is looked at only for its tightness, which is not worth minutes."""
        is_small = bool(self.claim.run) or entries_of(case.drawn or {}) <= MAX_CLEAR_ENTRIES
        return self._clear_passes and is_small and not self.clock.cuts_short(TIDYING)

    def _is_inside(self, case: Case) -> bool:
        drawn = case.drawn or {}
        spaces = {name: space_of(given, drawn) for name, given in self._spaces.items() if name in drawn}
        return all(space.contains(drawn[name]) for name, space in spaces.items() if isinstance(space, Space))

    def _just_outside(self, case: Case, outcome: Outcome) -> Outcome:
        """A unit vector is one only to sixteen digits, and math.e is not e. What those digits decide does not count."""
        if outcome.status == "violated":
            return self.outcome(case.inputs, case.in_floats or case.outcome, inside=False)
        nearby = (evaluate(self.claim, inputs).status for inputs in neighbours(case.inputs, LAST_DIGITS))
        return Outcome(status="trivial") if case.doubtful and {"holds", "trivial"} & set(nearby) else outcome

    def outcome(
        self,
        inputs: Inputs,
        seen: Outcome,
        *,
        for_tightness: bool = False,
        with_hypotheses: bool = True,
        inside: bool = True,
    ) -> Outcome:
        """Both sides again, and in `unmet` the hypotheses that only the floats' tolerance let through."""
        check = self.claim.sides
        measure: Measure = partial(self.enclose.unguarded, check)
        if (sides := self.enclose(check, inputs)) is None:
            if self.claim.run or seen.status == "undecided" or (seen.status == "violated" and self._is_a_run(inputs)):
                return seen
            measure, sides = partial(measured, check), doubts.beyond_float_noise(check, inputs, self.clock)
            self.enclose.operations += COST_IN_FLOATS
        elif sides.precision == "float" and sides.violated.any() and not self._is_run:
            sides = doubts.beyond_rounded_constants(measure, inputs, sides)

        conditions = self.claim.conditions if with_hypotheses else {}
        try:
            answers = {name: self._hypothesis(name, inputs, sides) for name in conditions}
        except Exception:  # a hypothesis is undefined here, as the floats found
            if seen.status != "undecided":
                raise
            return seen
        weakest = min([sides.precision, *(answer.precision for answer in answers.values())], key=STRENGTH.index)
        unmet = [unmet_as_text(name, answer.failure) for name, answer in answers.items() if answer.failure]

        if not (self._is_run or unmet) and (for_tightness or sides.violated.any()):
            is_certain = self._knows_the_domain and weakest != "float" and sides.violated.any()
            is_sure = is_certain or (doubts.exceeds(sides, doubts.GROSS) | sides.beyond_floats).any()
            if sides.violated.any() and any(answer.nearly for answer in answers.values()):
                sides = doubts.beyond_input_noise(measure, inputs, sides, size=NEARLY_MET)
            elif not (inside and is_sure):
                sides = doubts.beyond_input_noise(measure, inputs, sides)
            elif weakest == "float":
                sides = doubts.beyond_input_noise(measure, inputs, sides, only_long=True)
            if sides.violated.any():
                sides = doubts.beyond_overflow(check, inputs, sides)
        return sides.outcome.model_copy(update={"precision": weakest, "unmet": sides.outcome.unmet + unmet})

    def _is_a_run(self, inputs: Inputs) -> bool:
        """A claim may also record a learner itself."""
        return self._is_run or doubts.uses_of(self.claim.sides, inputs).records

    def _hypothesis(self, name: str, inputs: Inputs, sides: Measurement) -> _Answer:
        """A miss by rounding leaves it standing, but certifies nothing."""
        condition = self.claim.conditions[name]
        measure: Measure = partial(self.enclose.unguarded, condition, tolerant=sides.tolerant)
        if (answer := self.enclose(condition, inputs, tolerant=sides.tolerant)) is None:
            if sides.tolerant:
                return _Answer("float")
            measure, answer = partial(measured, condition), measured(condition, inputs)
            answer = replace(answer, violated=answer.excess > 0)
        if any(answer.violated[entry] or not answer.informative[entry] for entry in answer.texts):
            return _Answer("float", answer)  # it held only because a side underflowed, or overflowed
        if not answer.violated.any():
            is_sure = not (answer.agrees or answer.undecided)
            return _Answer(
                answer.precision if is_sure else "float", nearly=answer.agrees and answer.precision == "float"
            )
        if isinstance(answer.entries.sides, Truth):
            measure = partial(equations_met, self.claim, name)
            if (equations := measure(inputs)) is None:  # it misses by rounding, and cannot say how far
                return _Answer("float", None if doubts.exceeds(sides, doubts.GROSS).any() else answer, nearly=True)
            answer = replace(equations, violated=equations.excess > 0)
        noise = np.maximum(input_noise(measure, inputs, answer), 1e-15 * answer.size)
        return _Answer("float", answer if (answer.violated & (answer.excess > MARGIN * noise)).any() else None, True)


def is_certified(case: Case) -> bool:
    return STRENGTH.index(case.outcome.precision) > 0
