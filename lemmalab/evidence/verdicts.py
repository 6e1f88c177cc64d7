"""From what the sources found to a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lemmalab.claims.result import Certificate, Verdict
from lemmalab.evidence.case import Case
from lemmalab.evidence.certify.recheck import is_certified
from lemmalab.evidence.findings import Findings
from lemmalab.evidence.search.peaks import entries_of

TOO_SMALL = "; their sides are so small that they may be all rounding"


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reason: str
    case: Case | None = None  # the one that shows it
    certificate: Certificate | None = None
    remark: str = ""  # the end of the reason, where that qualifies the count of cases
    excused: bool = False  # it is vacuous only because the learner is too slow

    def remarking(self, remark: str) -> "Decision":
        return replace(self, reason=f"{self.reason}; {remark}", remark="; ".join(filter(None, [self.remark, remark])))


def decide(findings: Sequence[Findings]) -> Decision:
    if refuting := [found for found in findings if found.refutes]:
        return _refutation(refuting, findings)
    for found in findings:
        if found.evidence.undecided:
            case = found.smallest("undecided")
            return Decision("undecided", case.outcome.reason, case)
        if found.evidence.family and found.evidence.violations:
            return Decision(
                "undecided", "a family refutes only if all its members are certified and the constant grows"
            )
    return _without_refutation(findings)


def _totals(findings: Sequence[Findings]) -> tuple[int, int]:
    return sum(found.evidence.violations for found in findings), sum(found.evidence.cases for found in findings)


def _refutation(refuting: Sequence[Findings], findings: Sequence[Findings]) -> Decision:
    if test := (evidence := refuting[-1].evidence).rate:
        share = f"{evidence.violations:,} of {evidence.cases:,} runs ({evidence.name})"
        reason = f"violated in {share}, where a rate of {test.allowed:.3g} is allowed"
        return Decision("refuted", reason, refuting[-1].smallest("violated"), "statistical")
    if family := evidence.family:
        constants = ", ".join(f"{member.constant:,.4g}" for member in family)
        return Decision(
            "refuted", f"violated with the constant at each of {constants}", refuting[-1].cases[0], "family"
        )
    case = max(refuting, key=_plainness).smallest("violated")
    violations, cases = _totals(findings)
    return Decision("refuted", f"violated in {violations:,} of {cases:,} cases", case, case.outcome.precision)


def _plainness(found: Findings) -> tuple[bool, int]:
    """Of its counterexample: certified, and then with few entries. A saved one has none that were drawn."""
    case = found.shown("violated")
    return is_certified(case), -entries_of(case.drawn or {})


def _not_judged(case: Case) -> Decision:
    outcome = case.outcome
    return Decision("vacuous" if outcome.out_of_reach else "not-run", outcome.reason, excused=outcome.out_of_reach)


def _without_refutation(findings: Sequence[Findings]) -> Decision:
    violations, cases = _totals(findings)
    seen = [case for found in findings for case in found.cases]
    lacking = next((_not_judged(case) for case in seen if case.status == "not-run"), None)
    if not cases:
        return lacking or Decision("vacuous", "no case met the hypotheses")
    if not any(found.could_refute for found in findings):
        if violations and any(found.evidence.rate and found.evidence.rate.allowed > 0.9 for found in findings):
            return Decision("undecided", "it allows a failure rate too near 1 to be tested; narrow its inputs")
        if violations:
            return Decision("undecided", f"violated in {violations:,} of {cases:,} runs, too few to test a rate")
        if lacking:
            return lacking
        if starved := next((found.starved for found in findings if found.starved), ""):
            return Decision("vacuous", starved)
        if informative := sum(found.evidence.informative for found in findings):
            return Decision("vacuous", f"only {informative:,} runs could have failed, too few to test a rate")
        tiny = any(case.status == "trivial" and case.reach is not None for case in seen)
        return Decision("vacuous", f"none of the {cases:,} cases could have failed{TOO_SMALL if tiny else ''}")
    if violations:
        return Decision("holds", f"violated in {violations:,} of {cases:,} runs, not enough to refute the rate")
    return Decision("holds", f"no violation in {cases:,} {'case' if cases == 1 else 'cases'}")
