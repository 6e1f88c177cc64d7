"""A verdict and its findings, as one row of the report."""

from collections.abc import Sequence

from lemmalab.claims.cases import Cases, drawn_among
from lemmalab.claims.claim import Claim
from lemmalab.claims.result import PASSES, Regime, Result, Unaided
from lemmalab.evidence.case import Case
from lemmalab.evidence.certify.recheck import STRENGTH
from lemmalab.evidence.coverage import edges, ranges
from lemmalab.evidence.findings import Findings
from lemmalab.evidence.kept_cases import example, sample
from lemmalab.evidence.verdicts import Decision


def result_of(
    claim: Claim,
    regime: Regime | None,
    sources: Sequence[Cases],
    decision: Decision,
    stored: list[Findings],
    searched: list[Findings],
) -> Result:
    findings, name, paper = stored + searched, claim.row_id(regime), claim.paper
    cases = [case for found in findings for case in found.cases]
    counted = [found for found in findings if found.is_exhaustive][-1:] or findings
    informative = sum(found.evidence.informative for found in counted)
    horizons = list(filter(None, (case.outcome.informative_at for case in cases)))
    expected, reason = _as_declared(claim, sources, decision, informative, needs_longer=bool(horizons))
    tightest, unaided = _tightest(findings, decision.case), _tightest(searched)
    sides = tightest.outcome if tightest else None
    tightness = sides.tightness if sides else None
    if decision.certificate in STRENGTH and tightness is not None and tightness < 1:  # its counterexample has no ratio
        tightness = None
    return Result(
        id=claim.id,
        reading=claim.reading,
        regime=regime,
        verdict=decision.verdict,
        expected=expected,
        reason=reason,
        remark=decision.remark,
        certificate=decision.certificate,
        tightness=tightness,
        slack=1 / tightness if tightness and tightness > 1e-300 else None,
        margin=sides.rhs - sides.lhs if sides and sides.lhs is not None and sides.rhs is not None else None,
        cases=sum(found.evidence.cases for found in counted),
        informative=informative,
        informative_at=min(horizons, default=None) if decision.verdict == "vacuous" and not decision.excused else None,
        uses=list(claim.uses),
        title=claim.title,
        steps=dict(claim.steps),
        source=claim.citation,
        statement=claim.statement,
        intuition=claim.intuition,
        hypotheses=list(claim.hypotheses),
        erratum=claim.erratum,
        paper=paper.id if paper else "",
        theorem=bool(paper and any(theorem.id == claim.id for theorem in paper.theorems)),
        ours=claim.ours,
        note=paper.note if paper and claim.erratum else "",
        evidence=[found.evidence for found in findings],
        tightest=example(claim, tightest, f"{name}-tightest") if tightest else None,
        counterexample=example(claim, decision.case, f"{name}-counterexample") if decision.case else None,
        unaided=Unaided(
            refuted=any(found.refutes for found in searched), tightness=unaided.outcome.tightness if unaided else None
        ),
        learners=[claim.learner.role.name] if claim.learner and claim.is_about_the_learner else [],
        model=claim.model_name,
        first_fault=min((case.outcome.when for case in cases if case.outcome.when is not None), default=None),
        waivable=bool(claim.learner and claim.id in claim.learner.role.lines),
        missing=sorted({case.outcome.missing for case in cases} - {""}),
        timed_out=any(case.outcome.timed_out for case in cases),
        rate_tests=sum(found.could_refute for found in findings if found.evidence.rate),
        seen=sample(cases),
        ranges=ranges(drawn_among(sources), cases),
        edges=edges(drawn_among(sources), cases, tightest) if decision.verdict in PASSES else [],
    )


def _tightest(findings: Sequence[Findings], counterexample: Case | None = None) -> Case | None:
    cases = [found.tightest for found in findings if found.tightest]
    cases += [counterexample] if counterexample and counterexample.outcome.tightness is not None else []
    return max(cases, key=lambda case: round(case.outcome.tightness or 0, 12), default=None)


def _as_declared(
    claim: Claim, sources: Sequence[Cases], decision: Decision, informative: int, *, needs_longer: bool
) -> tuple[bool, str]:
    """Whether pytest accepts the verdict, and the reason to show."""
    verdict, reason = decision.verdict, decision.reason
    excuses = [source.vacuous for source in sources] or [""]
    if claim.is_false and (sources or verdict != "not-run"):
        return verdict == "refuted", reason if verdict == "refuted" else f"marked as false, but not refuted: {reason}"
    if verdict == "vacuous":
        is_a_variant = claim.is_about_the_learner and claim.learner and claim.learner.is_a_variant()
        if decision.excused or (is_a_variant and needs_longer):
            return True, reason
        return all(excuses), excuses[0] if all(excuses) and not informative else reason
    return verdict in (*PASSES, "not-run"), reason
