"""One claim on one instance, in floats."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

from lemmalab.claims.cases import Drawn
from lemmalab.claims.claim import Check, Claim
from lemmalab.claims.comparison import AtMost, BigO, Truth
from lemmalab.claims.measurement import NOT_A_NUMBER, Measurement, measure
from lemmalab.claims.result import Outcome
from lemmalab.errors import CannotJudge, InputError, LearnerTimedOut, described
from lemmalab.evidence.equations import equations_met
from lemmalab.fields import plain

Inputs = dict[str, Any]

MATH_DOMAIN = ("math domain error", "expected a nonnegative input", "expected a positive input")


@dataclass(frozen=True)
class Case:
    origin: str
    outcome: Outcome
    inputs: Inputs
    text: str  # the same, as JSON
    drawn: Inputs | None = None  # what the source drew, from which it derived them
    reach: float | None = None  # above 1 where the sides cross, at any magnitude
    doubtful: bool = False  # floats may have misjudged it
    figures: Mapping[str, float] | None = None
    chain: Mapping[str, float] | None = None
    rechecked: bool = False  # nothing more is to be learnt about it
    in_floats: Outcome | None = None  # what they said, once a recheck has replaced the outcome
    crossed: bool = False  # its sides do, if only below the tolerance
    rate: float | None = None  # lhs/rhs, if the claim returned BigO

    @property
    def status(self) -> str:
        return self.outcome.status


def failed_case(origin: str, error: Exception, values: Inputs | None = None) -> Case:
    """For an error that came before there were any inputs to evaluate."""
    return Case(origin, outcome_of(error), {}, json.dumps(plain(values or {})), rechecked=True)


def try_case(claim: Claim, source: Drawn, drawn: Inputs, *, origin: str = "") -> Case:
    """Evaluate the claim on what a source drew."""
    try:
        inputs = claim.derived(source, drawn)
    except Exception as error:
        return failed_case(origin or source.name, error, drawn)
    return evaluate(claim, inputs, origin=origin or source.name, drawn=drawn)


def evaluate(claim: Claim, inputs: Inputs, *, origin: str = "", drawn: Inputs | None = None) -> Case:
    """Hypotheses first, then the sides. An exception is an outcome, and never a pass."""
    text = json.dumps(plain(inputs))
    try:
        if unmet := unmet_hypotheses(claim, inputs):
            return Case(origin, Outcome(status="unmet", unmet=unmet), inputs, text, drawn)
        sides = measured(claim.sides, inputs)
        if isinstance(sides.entries.sides, BigO):
            outcome, rate = of_a_rate(sides)
            return Case(origin, outcome, inputs, text, drawn, rechecked=True, rate=rate)
        doubtful = sides.doubtful or sides.outcome.reason == NOT_A_NUMBER
        compared = sides.entries.sides
        extras = _numbers(compared.figures), _numbers(compared.bounds if isinstance(compared, AtMost) else None)
        return Case(
            origin,
            sides.outcome,
            inputs,
            text,
            drawn,
            _reach(sides),
            doubtful,
            *extras,
            crossed=bool(sides.crossed.any()),
        )
    except Exception as error:
        return Case(origin, outcome_of(error), inputs, text, drawn, doubtful=is_numerical(error))


@np.errstate(all="ignore")
def of_a_rate(sides: Measurement) -> tuple[Outcome, float | None]:
    """The outcome of one case of BigO, for which some constant always works, and its lhs/rhs."""
    if not sides.lhs.size:
        return sides.outcome, None
    if not np.isfinite([sides.lhs, sides.rhs]).all():
        return Outcome(status="undecided", reason="a side is not finite"), None
    ratios = np.where(sides.rhs > 0, sides.lhs / sides.rhs, np.where(sides.lhs > sides.rhs, np.inf, 0))
    lhs, rhs = (float(side[ratios.argmax()]) for side in (sides.lhs, sides.rhs))
    outcome = Outcome(status="trivial", lhs=lhs, rhs=rhs, reason="one case cannot violate a rate")
    return outcome, float(ratios.max())


def _numbers(named: Mapping[str, float] | None) -> dict[str, float]:
    return {str(name): math.nan if value is None else float(value) for name, value in (named or {}).items()}


def repeats(claim: Claim, case: Case) -> bool:
    """A claim with randomness of its own may not, nor one that draws from Hypothesis as it goes."""
    return evaluate(claim, case.inputs).outcome == (case.in_floats or case.outcome)


def measured(check: Check, inputs: Inputs) -> Measurement:
    """NaN and infinity are judged, so NumPy need not warn of them."""
    overflows: list[str] = []
    with np.errstate(all="ignore", over="call", call=lambda kind, _: overflows.append(kind)):
        sides = measure(check(inputs))
    return replace(sides, overflowed=True) if overflows else sides


def answer_to(claim: Claim, hypothesis: str, inputs: Inputs) -> Measurement:
    answer = measured(claim.conditions[hypothesis], inputs)
    if isinstance(answer.entries.sides, Truth) and answer.violated.any():
        return equations_met(claim, hypothesis, inputs) or answer
    return answer


def unmet_hypotheses(claim: Claim, inputs: Inputs, *, only: Sequence[str] | None = None) -> list[str]:
    """One that fails guards those after it, which may then be undefined."""
    unmet: list[str] = []
    for name in claim.conditions if only is None else only:
        try:
            answer = answer_to(claim, name, inputs)
            if answer.outcome.status == "undecided":
                raise ValueError(f"the hypothesis {name!r} is undecided: {answer.outcome.reason}")
        except Exception:
            if not unmet:
                raise
        else:
            # 1e-12 ≤ 1e-13 is false, although it is within the tolerance. Against 0 there is no telling.
            tiny = (
                answer.entries.is_bound & (answer.lhs != 0) & (answer.rhs != 0) & (answer.excess > 1e-6 * answer.size)
            )
            if answer.violated.any() or (tiny.any() and not answer.entries.is_estimate):
                unmet.append(unmet_as_text(name, answer))
    return unmet


def unmet_as_text(name: str, answer: Measurement) -> str:
    """The hypothesis's name, with its sides where it has them."""
    if isinstance(answer.entries.sides, Truth):
        return name
    lhs, rhs = answer.outcome.lhs, answer.outcome.rhs
    digits = 15 if f"{lhs:.6g}" == f"{rhs:.6g}" else 6
    return f"{name} ({lhs:.{digits}g} against {rhs:.{digits}g})"


@np.errstate(all="ignore")
def _reach(sides: Measurement) -> float | None:
    entries = sides.entries
    unit = np.abs(sides.rhs if entries.scale is None else entries.scale.astype(float))
    reach = (1 + sides.excess / np.where(unit > 0, unit, 1))[~entries.trivial]
    return float(reach.max()) if entries.is_bound and reach.size and np.isfinite(reach).all() else None


def is_numerical(error: Exception) -> bool:
    """Whether the limits of floats, rather than the function, may be to blame."""
    return isinstance(error, ArithmeticError | np.linalg.LinAlgError) or str(error).startswith(MATH_DOMAIN)


def outcome_of(error: Exception) -> Outcome:
    if isinstance(error, CannotJudge):
        return Outcome(status="not-run", reason=str(error), missing=error.missing, out_of_reach=error.out_of_reach)
    if isinstance(error, UnsatisfiedAssumption):
        return Outcome(status="unmet", unmet=["a call of hypothesis.assume"])
    if isinstance(error, InputError):
        return Outcome(status="undecided", reason=str(error), timed_out=isinstance(error, LearnerTimedOut))
    return Outcome(status="undecided", reason=described(error))
