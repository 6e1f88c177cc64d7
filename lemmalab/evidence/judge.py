"""From a claim to one row of the report."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from lemmalab.claims.definition import Claim, Experiment
from lemmalab.claims.fields import plain
from lemmalab.claims.instances import read_inputs, witnesses
from lemmalab.claims.result import Evidence, Example, Regime, Result, Verdict
from lemmalab.evidence.case import Case, evaluate, outcome_of
from lemmalab.evidence.rates import rate_test, sample
from lemmalab.evidence.search import Search

CASES = {"quick": 60, "default": 300, "deep": 3000}  # for an experiment of effort 1
FEWEST_CASES = 10
SAVED = "saved witnesses"


@dataclass(frozen=True)
class Findings:
    """What one experiment saw."""

    evidence: Evidence
    cases: list[Case]
    search: Search | None = None

    @property
    def refutes_at(self) -> int:
        return self.evidence.rate.refutes_at if self.evidence.rate else 1

    @property
    def refutes(self) -> bool:
        return self.evidence.violations >= self.refutes_at

    @property
    def could_refute(self) -> bool:
        return self.evidence.informative >= self.refutes_at

    def smallest(self, status: str) -> Case:
        if self.search:
            return self.search.shrink(status)
        return min((case for case in self.cases if case.outcome.status == status), key=lambda case: len(case.text))


def judge(claim: Claim, regime: Regime | None = None, *, profile: str = "default", seed: int = 0) -> Result:
    """Run the regime's experiments and the saved witnesses. Nothing is carried over from an earlier run."""
    experiments = [experiment for experiment in claim.experiments if experiment.regime == regime]
    findings = [_conduct(claim, experiment, profile, seed) for experiment in experiments]
    if all(experiment.failure_rate is None for experiment in experiments) and (saved := _recheck_witnesses(claim)):
        findings.insert(0, Findings(_count(SAVED, saved), saved))

    verdict, reason, counterexample, certificate = _decide(findings)
    excuses = [experiment.vacuous for experiment in experiments]
    informative = sum(found.evidence.informative for found in findings)
    if verdict == "vacuous" and all(excuses) and not informative:
        reason = excuses[0]
    expected = verdict in ("holds", "not-run") or (verdict == "vacuous" and all(excuses))
    if claim.erratum:
        expected = verdict == "refuted"
        reason = reason if expected else f"marked as false, but not refuted: {reason}"

    cases = [case for found in findings for case in found.cases]
    rated = [case for case in cases if case.outcome.tightness is not None]
    tightest = max(rated, key=lambda case: case.outcome.tightness or 0, default=None)
    tightness = tightest.outcome.tightness if tightest else None
    sides = tightest.outcome if tightest else None
    horizons = [case.outcome.informative_at for case in cases if case.outcome.informative_at]
    name = claim.row_id(regime)
    return Result(
        id=claim.id,
        reading=claim.reading,
        regime=regime,
        verdict=verdict,
        expected=expected,
        reason=reason,
        certificate=certificate,
        tightness=tightness,
        slack=1 / tightness if tightness and tightness > 1e-300 else None,
        margin=sides.rhs - sides.lhs if sides and sides.lhs is not None and sides.rhs is not None else None,
        cases=sum(found.evidence.cases for found in findings),
        informative=informative,
        informative_at=min(horizons, default=None) if verdict == "vacuous" else None,
        uses=list(claim.uses),
        source=claim.source,
        statement=claim.statement,
        intuition=claim.intuition,
        hypotheses=list(claim.hypotheses),
        erratum=claim.erratum,
        evidence=[found.evidence for found in findings],
        tightest=_example(claim, tightest, f"{name}-tightest") if tightest else None,
        counterexample=_example(claim, counterexample, f"{name}-counterexample") if counterexample else None,
    )


def _conduct(claim: Claim, experiment: Experiment, profile: str, seed: int) -> Findings:
    n = max(FEWEST_CASES, math.ceil(CASES[profile] * experiment.effort))
    # The reading is left out, so that both readings start from the same draws.
    own_seed = int.from_bytes(hashlib.sha256(f"{seed}/{claim.id}/{experiment.name}".encode()).digest()[:8])
    try:
        if experiment.failure_rate is None:
            search = Search(claim, experiment, cases=n, seed=own_seed)
            cases = search.explore()
            return Findings(_count(experiment.name, cases), cases, search)
        cases = sample(claim, experiment, cases=n, seed=own_seed)
    except Exception as error:  # from a strategy; the claim's own exceptions are outcomes already
        cases = [Case(experiment.name, "{}", outcome_of(error))]
        return Findings(_count(experiment.name, cases), cases)
    evidence = _count(experiment.name, cases)
    evidence.rate = rate_test(failures=evidence.violations, runs=evidence.cases, allowed=experiment.failure_rate)
    return Findings(evidence, cases)


def _recheck_witnesses(claim: Claim) -> list[Case]:
    try:
        saved = witnesses(claim)
    except Exception as error:
        return [Case(SAVED, "{}", outcome_of(error))]
    return [Case(f"witnesses/{p.name}", json.dumps(plain(inputs)), evaluate(claim, inputs)) for p, inputs in saved]


def _count(name: str, cases: Iterable[Case]) -> Evidence:
    outcomes = [case.outcome for case in cases]
    n = Counter(outcome.status for outcome in outcomes)
    return Evidence(
        name=name,
        cases=n["holds"] + n["violated"] + n["trivial"],
        informative=n["holds"] + n["violated"],
        violations=n["violated"],
        undecided=n["undecided"],
        unmet=n["unmet"],
        tightness=max((outcome.tightness for outcome in outcomes if outcome.tightness is not None), default=None),
    )


def _decide(findings: list[Findings]) -> tuple[Verdict, str, Case | None, Literal["float", "statistical"] | None]:
    """The verdict, its reason, the case that shows it and its certificate."""
    cases = sum(found.evidence.cases for found in findings)
    violations = sum(found.evidence.violations for found in findings)
    for found in findings:
        evidence = found.evidence
        if found.refutes and evidence.rate:
            share = f"{evidence.violations:,} of {evidence.cases:,} runs ({evidence.name})"
            reason = f"violated in {share}, where a rate of {evidence.rate.allowed:g} is allowed"
            return "refuted", reason, found.smallest("violated"), "statistical"
        if found.refutes:
            return "refuted", f"violated in {violations:,} of {cases:,} cases", found.smallest("violated"), "float"
    for found in findings:
        if found.evidence.undecided:
            case = found.smallest("undecided")
            return "undecided", case.outcome.reason, case, None
    for case in (case for found in findings for case in found.cases):
        if case.outcome.status == "not-run" and not cases:
            return "not-run", case.outcome.reason, None, None
    if not cases:
        return "vacuous", "no case met the hypotheses", None, None
    if not any(found.could_refute for found in findings):
        if violations:
            return "undecided", f"violated in {violations:,} of {cases:,} runs, too few to test a rate", None, None
        if informative := sum(found.evidence.informative for found in findings):
            return "vacuous", f"only {informative:,} runs could have failed, too few to test a rate", None, None
        return "vacuous", f"none of the {cases:,} cases could have failed", None, None
    if violations:
        return "holds", f"violated in {violations:,} of {cases:,} runs, not enough to refute the rate", None, None
    return "holds", f"no violation in {cases:,} case{'s' * (cases != 1)}", None, None


def _example(claim: Claim, case: Case, name: str) -> Example:
    """An example gets a file only if reading that file back gives the same outcome."""
    try:
        replays = evaluate(claim, read_inputs(claim, case.inputs)) == case.outcome
    except Exception:
        replays = False
    file = f"instances/{name}.json" if replays else None
    return Example(origin=case.origin, outcome=case.outcome, inputs=case.inputs, file=file)
