"""The case that limits a constant: of all that were found, the one that violates the claim soonest as it is moved."""

import inspect
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from functools import partial
from itertools import chain
from typing import Any

from lemmalab.claims.cases import Drawn, Search
from lemmalab.claims.claim import Claim
from lemmalab.claims.comparison import AtMost
from lemmalab.evidence.case import Case, evaluate
from lemmalab.evidence.certify.recheck import Recheck
from lemmalab.evidence.findings import Findings, count
from lemmalab.evidence.search.polish import polish
from lemmalab.evidence.slack.thresholds import ALLOWANCES, FURTHEST, SAFE, Allowance, Dial
from lemmalab.fields import taking, without_parameters

DIGITS = 5  # of a best value
GAPS = (2e-5, 4e-4)  # how far past its threshold a case is tried, relative to that
CANDIDATES = 6  # how many cases may fail their recheck, under each allowance
EVALUATED = ("holds", "violated", "trivial")


@dataclass(frozen=True)
class Limit:
    """The strength up to which no case was a violation, and what refutes the claim just beyond it."""

    strength: float = math.inf
    beyond: float = math.inf
    findings: Findings | None = None  # at the strength `beyond`

    @property
    def case(self) -> Case | None:
        return self.findings.shown("violated") if self.findings else None

    def is_clearly_below(self, other: "Limit", dial: Dial, share: float) -> bool:
        return self.strength < other.strength and (
            math.isinf(other.strength) or other.strength - self.strength > share * scale(other.strength, dial)
        )


def scale(strength: float, dial: Dial) -> float:
    """What a change of this strength is measured against. Next to 0 that is the stated value."""
    is_zero = abs(strength) < 1e-6 * dial.unit and strength * dial.stated <= 0
    return dial.unit if is_zero or math.isinf(strength) else abs(strength)


def rounded(strength: float, *, digits: int = DIGITS, up: bool = False) -> float:
    return float(Context(digits, ROUND_CEILING if up else ROUND_FLOOR).create_decimal(Decimal(f"{strength:.15g}")))


def refutation(dial: Dial, strength: float, cases: Sequence[Case], source: Drawn | None) -> Findings | None:
    """The first of the cases that is a violation at this strength, and survives its recheck."""
    claim = dial.at(strength)
    recheck = Recheck(claim, source.inputs if source else None)
    for case in cases:
        again = evaluate(claim, case.inputs, origin=case.origin, drawn=case.drawn)
        if (again.status == "violated" or again.doubtful) and (again := recheck(again)).status == "violated":
            return Findings(count(case.origin, [again], None), [again], None, recheck, source)
    return None


def limit_among(dial: Dial, cases: Sequence[Case], source: Drawn | None, allowance: Allowance, so_far: Limit) -> Limit:
    """Floats propose the thresholds, and only one that a recheck confirms can lower the limit."""
    near = so_far.strength if math.isfinite(so_far.strength) else None
    judged = [case for case in cases if is_a_candidate(dial, case)]
    if near is not None:
        judged = [case for case in judged if dial.excess(case.inputs, near, allowance).max() > 0]
    ranked = sorted(
        ((dial.threshold(case.inputs, allowance, near=near), case) for case in judged), key=lambda pair: pair[0]
    )
    for threshold, case in ranked[:CANDIDATES]:
        if threshold >= so_far.strength:
            break
        if (limit := _confirmed(dial, threshold, case, source)) and limit.strength < so_far.strength:
            so_far = limit
    return so_far


def is_a_candidate(dial: Dial, case: Case) -> bool:
    """A case that fails a hypothesis may meet it at another value of the constant."""
    unmet = case.outcome.unmet
    return case.status in EVALUATED or bool(unmet and all(own.startswith(tuple(dial.hypotheses)) for own in unmet))


def _confirmed(dial: Dial, threshold: float, case: Case, source: Drawn | None) -> Limit | None:
    if threshold == -math.inf:
        return limit_of_a_violation(dial, case, source, dial.stated)
    for gap in GAPS:
        beyond = rounded(threshold + gap * scale(threshold, dial), up=True)
        if findings := refutation(dial, beyond, [case], source):
            return Limit(threshold, beyond, findings)
    return None


def limit_of_a_violation(dial: Dial, case: Case, source: Drawn | None, strength: float) -> Limit | None:
    """By rechecks alone, for a case whose threshold floats cannot measure. None if it holds at this strength."""
    if not (first := refutation(dial, strength, [case], source)):
        return None
    beyond, findings = strength, first
    nearby = [strength - share * scale(strength, dial) for share in (GAPS[0], 1e-3, 0.03)]
    for weaker in chain(nearby, dial.ladder(nearby[-1], -1)):
        if not (further := refutation(dial, weaker := rounded(weaker, digits=8), [case], source)):
            break
        beyond, findings = weaker, further
    else:
        return Limit(-math.inf, strength, first)
    while beyond - weaker > 2 * GAPS[0] * scale(weaker, dial):
        if further := refutation(dial, middle := rounded((weaker + beyond) / 2, digits=8), [case], source):
            beyond, findings = middle, further
        else:
            weaker = middle
    return Limit(weaker, beyond, findings)


def limit_of_a_rate(dial: Dial, found: Findings, so_far: Limit) -> Limit:
    """Where so many of these runs fail that the test of the rate refutes the claim.

    A run that fails at one strength fails at all greater ones, so choosing the strength afterwards costs the test
    nothing.
    """
    runs = [case for case in found.cases if case.status in EVALUATED]
    thresholds = sorted(dial.threshold(case.inputs) for case in runs)
    if len(runs) < found.refutes_at or (threshold := thresholds[found.refutes_at - 1]) >= so_far.strength:
        return so_far
    beyond = dial.stated if math.isinf(threshold) else rounded(threshold + GAPS[0] * scale(threshold, dial), up=True)
    again = [evaluate(dial.at(beyond), case.inputs, origin=case.origin, drawn=case.drawn) for case in runs]
    evidence = count(found.evidence.name, again, None).model_copy(update={"rate": found.evidence.rate})
    return Limit(threshold, beyond, findings) if (findings := Findings(evidence, again, None)).refutes else so_far


def climbed(dial: Dial, cases: Sequence[Case], source: Drawn | None, so_far: Limit, *, probes: int, seed: int) -> Limit:
    """The limit among these cases, and among those to which an optimiser takes them as it lowers their thresholds.

    A finer allowance gets a climb of its own only where it changes something.
    """
    cases, limit = list(cases), so_far
    for allowance in ALLOWANCES if not dial.claim.run else [SAFE]:
        before, limit = limit, limit_among(dial, cases, source, allowance, limit)
        if limit.strength == -math.inf:
            break
        if (
            isinstance(source, Search)
            and probes
            and (allowance is SAFE or limit.is_clearly_below(before, dial, GAPS[0]))
        ):
            ends = _ends_of_climbs(
                dial, cases, source, allowance, limit, probes if allowance is SAFE else probes // 3, seed
            )
            cases, limit = cases + ends, limit_among(dial, ends, source, allowance, limit)
    return limit


def _ends_of_climbs(
    dial: Dial, cases: Sequence[Case], source: Drawn, allowance: Allowance, limit: Limit, probes: int, seed: int
) -> list[Case]:
    """The search's own polish does the work, on a claim whose left side rises as the threshold falls."""
    near = limit.strength if math.isfinite(limit.strength) else dial.stated
    unit, claim = scale(near, dial), dial.claim

    def sides(**inputs: Any) -> AtMost:
        threshold = max(dial.threshold(inputs, allowance, near=near), -FURTHEST * dial.unit)
        return AtMost(0, 0, trivial=True) if threshold == math.inf else AtMost((near - threshold) / unit - 1, 0)

    kept = {name: hypothesis for name, hypothesis in claim.hypotheses.items() if name not in dial.hypotheses}
    stated = {name: _with_constants(hypothesis, claim) for name, hypothesis in kept.items()}
    function = taking(claim.parameters.values(), sides)
    lowering = Claim(claim.id, function, [replace(source, failure_rate=None)], hypotheses=stated, learner=claim.learner)
    starts = [evaluate(lowering, case.inputs, origin=case.origin, drawn=case.drawn) for case in cases if case.drawn]
    ends = polish(lowering, source, starts, probes=probes, seed=seed).cases
    return [evaluate(claim, end.inputs, origin=end.origin, drawn=end.drawn) for end in ends]


def _with_constants(hypothesis: Any, claim: Claim) -> Any:
    own = {name: value for name, value in claim.constants.items() if name in inspect.signature(hypothesis).parameters}
    return without_parameters(partial(hypothesis, **own), tuple(own)) if own else hypothesis
