"""From a claim to a verdict, in one pass: gather the cases, decide, try for a proof, and drop each hypothesis."""

from collections.abc import Sequence

from lemmalab.claims.cases import PROFILES, Cases, Search, drawn_among
from lemmalab.claims.claim import Claim
from lemmalab.claims.other_models import as_its_learner_assumes
from lemmalab.claims.registry import JUDGED
from lemmalab.claims.result import PASSES, Necessity, Regime, Result
from lemmalab.evidence.findings import Findings
from lemmalab.evidence.gathering import gather, gather_witnesses
from lemmalab.evidence.growth.paths import is_a_rate
from lemmalab.evidence.isolation import isolated
from lemmalab.evidence.necessity import drop
from lemmalab.evidence.rows import result_of
from lemmalab.evidence.verdicts import Decision, decide

MAX_REMARKS = 3


def judge(
    claim: Claim,
    regime: Regime | None = None,
    *,
    profile: str = "default",
    seed: int = 0,
    drop_each: bool = False,
) -> Result:
    """Try the regime's sources of cases and the saved witnesses. No verdict is carried over from an earlier run.

    With drop_each, a claim that holds is searched again without each of its hypotheses in turn.
    """
    JUDGED.add(claim.id)
    claim = as_its_learner_assumes(claim)
    declared = [source for source in claim.cases if source.regime == regime]
    sources = [source for source in declared if source.runs_in(profile)]
    with isolated(seed):
        is_rate = any(is_a_rate(claim, source, seed=seed) for source in drawn_among(sources))
        searched = [] if is_rate else _searched(claim, sources, profile=profile, seed=seed)
        is_rate |= any(case.rate is not None for found in searched for case in found.cases)
        stored = gather_witnesses(claim, declared, profile=profile, seed=seed) if sources or claim.is_false else []
        if is_rate:
            from lemmalab.evidence.growth.verdict import judge_rate  # SymPy is slow to import

            decision, searched = judge_rate(claim, drawn_among(sources), seed=seed)
        elif stored or searched:
            decision = decide(stored + searched)
        else:
            lightest = next(name for name in PROFILES if any(source.runs_in(name) for source in declared))
            decision = Decision("not-run", f"left to the {lightest} profile")

        if claim.prove and decision.verdict == "holds" and not is_rate:
            from lemmalab.evidence.prove.proof import prove  # SymPy is slow to import

            decision, more = prove(claim, decision, [case for found in searched for case in found.cases])
            searched += more

        necessity: list[Necessity] = []
        if drop_each and decision.verdict in PASSES and not is_rate:
            necessity, refuting = _without_each_hypothesis(claim, regime, declared, profile=profile, seed=seed)
            if refuting:
                searched += refuting
                decision = decide(stored + searched)

        result = result_of(claim, regime, sources, _qualified(decision, searched), stored, searched)
    result.necessity, result.left_out = necessity, [source.name for source in declared if source not in sources]
    return result


def not_run(claim: Claim, regime: Regime | None, reason: str) -> Result:
    """The row of a claim that was passed over."""
    return result_of(claim, regime, [], Decision("not-run", reason), [], [])


def _searched(claim: Claim, sources: Sequence[Cases], *, profile: str, seed: int) -> list[Findings]:
    findings: list[Findings] = []
    for source in sources:
        findings += gather(claim, source, profile=profile, seed=seed)
        if claim.run and not claim.is_false and any(found.evidence.undecided for found in findings):
            break  # the row cannot pass now, and runs that break down may be slow
    return findings


def _without_each_hypothesis(
    claim: Claim, regime: Regime | None, sources: Sequence[Cases], *, profile: str, seed: int
) -> tuple[list[Necessity], list[Findings]]:
    """What each search finds, and any findings that refute the claim with its hypotheses kept."""
    profile = "default" if profile == "deep" else profile
    is_polished = isinstance(sources[0], Search) and sources[0].evaluations
    necessity, refuting = [], []
    for i, name in enumerate(claim.hypotheses, start=1):
        if is_polished or name in claim.without:  # the others are slow runs, on models that meet it by construction
            file = f"{claim.row_id(regime)}-without-{i}"
            finding, findings = drop(claim, name, sources, profile=profile, seed=seed, file=file)
            necessity.append(finding)
            refuting += findings
    return necessity, refuting


def _qualified(decision: Decision, findings: Sequence[Findings]) -> Decision:
    if decision.verdict in PASSES:
        remarks = (case.outcome.remark for found in findings for case in found.cases)
        for remark in list(filter(None, dict.fromkeys(remarks)))[:MAX_REMARKS]:
            decision = decision.remarking(remark)
        for remark in dict.fromkeys(remark for found in findings for remark in found.remarks):
            decision = decision.remarking(remark)
    if not_finite := dict.fromkeys(name for found in findings for name in found.evidence.not_finite):
        return decision.remarking(f"left out, since not finite in every case: {', '.join(not_finite)}")
    return decision
