"""Is each hypothesis needed? Drop it, keep the others, and search again."""

from collections.abc import Sequence
from dataclasses import replace

from lemmalab.claims.cases import Cases
from lemmalab.claims.claim import Claim
from lemmalab.claims.result import Necessity
from lemmalab.evidence.case import Case, answer_to
from lemmalab.evidence.findings import Findings
from lemmalab.evidence.gathering import gather
from lemmalab.evidence.kept_cases import example
from lemmalab.evidence.verdicts import decide


def drop(
    claim: Claim, name: str, sources: Sequence[Cases], *, profile: str, seed: int, file: str
) -> tuple[Necessity, list[Findings]]:
    """What the search finds, and its findings again if they refute the claim with the hypothesis kept."""
    others = {other: hypothesis for other, hypothesis in claim.hypotheses.items() if other != name}
    weaker = replace(claim, hypotheses=others, without={}, prove=False)
    if name in claim.without:
        sources = [claim.widened(name)]
    sources = [source for source in sources if source.runs_in(profile)]
    findings = [found for source in sources for found in gather(weaker, source, profile=profile, seed=seed)]

    def fails_it(case: Case) -> bool:
        try:
            answer = answer_to(claim, name, case.inputs)
        except Exception:
            return True
        return bool(answer.violated.any() or not (answer.excess <= 1e-12 * answer.size).all())

    cases = [case for found in findings for case in found.cases]
    outside = sum(case.status in ("holds", "violated") and fails_it(case) for case in cases)
    decision = decide(findings)
    shown = example(weaker, decision.case, file) if decision.case else None
    necessity = Necessity(hypothesis=name, finding="needed", reason="", outside=outside, counterexample=shown)
    if decision.verdict == "refuted" and decision.case and decision.case.status == "violated":
        if decision.certificate == "statistical" or fails_it(decision.case):
            return necessity.model_copy(update={"reason": decision.reason}), []
        reason = "this search met a violation with the hypothesis kept"
        if name in claim.without:  # that case may lie outside the claim's own spaces, so it refutes nothing
            reason, findings = f"{reason}, so the spaces in `without` give up more than it", []
        return necessity.model_copy(update={"finding": "undecided", "reason": reason}), findings
    if decision.verdict == "undecided":
        update = {"finding": "undecided", "reason": decision.reason}
    elif outside:
        update = {"finding": "no counterexample", "reason": f"{outside:,} cases outside it could have failed"}
    else:
        update = {"finding": "not reached", "reason": "no case fell outside it alone; give wider spaces in `without`"}
    return necessity.model_copy(update=update), []
