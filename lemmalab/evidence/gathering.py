"""The cases of one source: drawn, searched or given, and then rechecked."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from hypothesis.strategies import SearchStrategy

from lemmalab.claims.cases import FEWEST_CASES, Cases, Drawn, Example, Family, Sample, Search, drawn_among, has_a_rate
from lemmalab.claims.claim import Claim
from lemmalab.claims.instances import witnesses
from lemmalab.claims.result import Member, Outcome
from lemmalab.evidence.case import Case, evaluate, failed_case, repeats, try_case
from lemmalab.evidence.certify.recheck import Recheck
from lemmalab.evidence.clock import Clock
from lemmalab.evidence.coverage import sizes_not_reached
from lemmalab.evidence.findings import Findings, count, settled, tightest_of
from lemmalab.evidence.rates import Runs, rate_test
from lemmalab.evidence.search.drawing import every_case
from lemmalab.evidence.search.exploration import Exploration
from lemmalab.evidence.search.hunting import Hunt
from lemmalab.evidence.search.polish import polish, polished

SAVED = "saved witnesses"
EVERY_CASE = "every case"
DRAWING = 1 / 3  # the share of the time budget for the draws, if more is to follow
LOST = 20  # draws for each one that is judged, at which a search with few cases has seen too little


@dataclass(frozen=True)
class Budget:
    probes: float  # the evaluations of the polish, as a share of those that the source asks for
    runs: float  # likewise: to hunt for the worst instance of a claim with a failure rate, and as many to confirm it
    seconds: float  # the time budget of a search, unless the user sets one
    grows: bool = True  # whether sizes that were left open may
    rechecks_runs: bool = True  # whether the tightest run of a learner is evaluated again, like a violating one
    rechecks_clear_passes: bool = True  # the same for any case that holds beyond doubt in floats


BUDGETS = {
    "quick": Budget(probes=0.1, runs=0.03, seconds=20, rechecks_runs=False),
    "default": Budget(probes=1, runs=0.2, seconds=60),
    "deep": Budget(probes=5, runs=1.5, seconds=600),
}


def gather(claim: Claim, source: Cases, *, profile: str, seed: int, budget: Budget | None = None) -> list[Findings]:
    """The budget is the profile's own, unless another is given."""
    budget = budget or BUDGETS[profile]
    try:
        if isinstance(source, Drawn):
            # The reading is left out, so that both readings start from the same draws.
            own_seed = _own_seed(seed, "" if isinstance(source, Sample) else claim.id, source.name)
            return (_mostly if has_a_rate(source) else _always)(claim, source, source.draws(profile), budget, own_seed)
        return [_given(claim, source, budget)]
    except Exception as error:  # from a strategy; the claim's own exceptions are outcomes already
        return [_failure(source.name, error)]


def _own_seed(seed: int, owner: str, name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed}/{owner}/{name}".encode()).digest()[:8])


def _evaluations(source: Drawn, share: float) -> int:
    return int(round(source.evaluations * share, 6)) if isinstance(source, Search) else 0


def _recheck(claim: Claim, source: Drawn, budget: Budget) -> Recheck:
    """With the clock of this search. Runs of a learner have their own limits, so they get a budget only if asked."""
    is_timed = isinstance(source, Search) and not (claim.run or source.derive)
    effort = max(1, source.evaluations / Search.evaluations) if isinstance(source, Search) else 1
    clock = Clock.of_a_search(claim.id, default_seconds=budget.seconds * effort * is_timed)
    passes = {"passing_runs": budget.rechecks_runs, "clear_passes": budget.rechecks_clear_passes}
    return Recheck(claim, source.inputs, clock=clock, **passes)


def _always(claim: Claim, source: Drawn, draws: int, budget: Budget, seed: int) -> list[Findings]:
    recheck, probes = _recheck(claim, source, budget), _evaluations(source, budget.probes)
    clock, is_movable = recheck.clock, not any(isinstance(given, SearchStrategy) for given in source.inputs.values())
    steers = isinstance(source, Search) and not (probes and is_movable)
    exploration = Exploration(claim, source, cases=draws, seed=seed, clock=clock, steers=steers)
    explored = exploration.explore(share=DRAWING if probes else 1)
    drawn = replace(found(source.name, explored, recheck, source), shrink=exploration.shrink)
    findings, rated = [drawn], [case for case in drawn.cases if case.reach is not None]
    is_settled = drawn.refutes and clock.cuts_short(DRAWING / 2)  # a slow function is not kept for a larger violation
    if probes and not is_settled and all(repeats(claim, case) for case in rated[:1] + rated[-2:]):
        climbed = polish(
            claim, source, drawn.cases, probes=probes, seed=seed, clock=clock, confirm=recheck, grows=budget.grows
        )
        # The polish seeks out whatever noise there is, so noise that only it met says nothing about the claim.
        # Rechecking stops at the first case that stands, which may be one of these, so `found` takes it up again.
        if ends := [case for case in settled(climbed.cases, recheck) if not case.outcome.noisy]:
            findings.append(replace(found(polished(source), ends, recheck, source), remarks=climbed.remarks))
            findings[-1].evidence.probes = climbed.probes
    findings[0] = replace(
        drawn, remarks=[*sizes_not_reached(source, [case for own in findings for case in own.cases]), *clock.remarks]
    )

    judged, unmet = drawn.evidence.cases, drawn.evidence.unmet
    lost, in_all = exploration.abandoned + unmet, sum(own.evidence.cases for own in findings)
    if clock.ran_out or in_all >= FEWEST_CASES or lost < max(LOST * judged, FEWEST_CASES):
        return _within_the_time(findings, clock)
    if (domain := every_case(source.inputs)) is not None:
        cases = [try_case(claim, source, values, origin=EVERY_CASE) for values in domain]
        return [*findings, replace(found(EVERY_CASE, cases, recheck, source), is_exhaustive=True)]
    if unmet >= exploration.abandoned:
        cause = "met the hypotheses, which is too few; draw inputs that meet them"
    else:
        cause = "could be drawn in full, which is too few; use smaller arrays or fewer filters"
    return [replace(own, starved=f"only {judged} of {lost + judged:,} cases {cause}") for own in findings]


def _mostly(claim: Claim, source: Drawn, draws: int, budget: Budget, seed: int) -> list[Findings]:
    """One test over all the drawn instances, and one of the worst among them, on fresh runs."""
    recheck = _recheck(claim, source, budget)
    runs = Runs(claim, source, seed=seed, clock=recheck.clock)
    instances, n = runs.instances(draws), _evaluations(source, budget.runs)
    runs.check_seed_is_used(instances)
    towards = source.towards if isinstance(source, Sample) else None
    runs.share = DRAWING if n else 1
    cases = runs.steered(instances, towards) if towards else runs.once_each(instances)
    findings = [_tested(source.name, cases, runs, recheck)]
    runs.share = 1 - DRAWING
    worst = Hunt(runs, seed=seed).worst(instances, findings[0].cases, budget=n, grows=budget.grows) if n else None
    if worst is not None:
        name, probes, runs.share = f"{source.name}, the worst", runs.spent - len(cases), 1
        findings.append(_tested(name, runs.once_each([worst] * n, origin=name), runs, recheck))
        findings[-1].evidence.probes = probes
    return _within_the_time([replace(findings[0], remarks=recheck.clock.remarks), *findings[1:]], recheck.clock)


def _within_the_time(findings: list[Findings], clock: Clock) -> list[Findings]:
    """They are no evidence if the time left room for only a few cases."""
    if not clock.ran_out or (in_all := sum(own.evidence.cases for own in findings)) >= FEWEST_CASES:
        return findings
    cause = f"only {in_all} cases were judged within the time budget of {clock.seconds:g} s, which is too few"
    return [replace(own, starved=f"{cause}; raise it with --lab-time-budget") for own in findings]


def _tested(name: str, cases: list[Case], runs: Runs, recheck: Recheck) -> Findings:
    tightest = tightest_of(list(cases), recheck)
    evidence = count(name, cases, tightest)
    judged = [runs.allowed(case.drawn or {}) for case in cases if case.status in ("holds", "violated", "trivial")]
    if judged:
        evidence.rate = rate_test(failures=evidence.violations, runs=evidence.cases, allowed=round(fmean(judged), 12))
    return Findings(evidence, cases, tightest)


def _given(claim: Claim, source: Cases, budget: Budget) -> Findings:
    if isinstance(source, Example):
        recheck = Recheck(claim, passing_runs=budget.rechecks_runs, clear_passes=budget.rechecks_clear_passes)
        return found(source.name, [evaluate(claim, dict(source.values), origin=source.name)], recheck)
    assert isinstance(source, Family)
    recheck = Recheck(claim)
    cases = [recheck(evaluate(claim, dict(inputs), origin=source.name)) for inputs in source.members.values()]
    findings = found(source.name, cases, recheck)
    members = zip(source.members, findings.cases, strict=True)
    findings.evidence.family = [Member(constant=constant, outcome=case.outcome) for constant, case in members]
    return findings


def gather_witnesses(claim: Claim, sources: Sequence[Cases], *, profile: str, seed: int) -> list[Findings]:
    """One run cannot refute a failure rate, so for such a claim each witness is run many times, with other seeds."""
    rated = [source for source in drawn_among(sources) if has_a_rate(source)]
    if rated and (claim.run or rated[0].derive):
        return []
    try:
        saved = {f"witnesses/{path.name}": inputs for path, inputs in witnesses(claim)}
        if not rated:
            cases = [evaluate(claim, inputs, origin=name) for name, inputs in saved.items()]
            return [found(SAVED, cases, Recheck(claim))] if cases else []
        findings, n = [], max(FEWEST_CASES, _evaluations(rated[0], BUDGETS[profile].runs))
        for name, inputs in saved.items():
            runs = Runs(claim, rated[0], seed=_own_seed(seed, claim.id, name))
            findings.append(_tested(name, runs.once_each([inputs] * n, origin=name), runs, Recheck(claim)))
        return findings
    except Exception as error:
        return [_failure(SAVED, error)]


def found(name: str, cases: list[Case], recheck: Recheck, source: Drawn | None = None) -> Findings:
    cases = settled(cases, recheck)
    tightest = tightest_of(cases, recheck)
    if difference := recheck.enclose.difference:  # an evaluation that is wrong on one case overrules floats on none
        undecided = Outcome(status="undecided", reason=difference)
        cases = [replace(c, outcome=undecided) if c.status == "violated" and not c.crossed else c for c in cases]
    return Findings(count(name, cases, tightest), cases, tightest, recheck, source)


def _failure(name: str, error: Exception) -> Findings:
    cases = [failed_case(name, error)]
    return Findings(count(name, cases, None), cases, None)
