"""The best value of a named constant, whether its term is needed, and whether the end of a range decides it."""

import inspect
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from lemmalab.claims.cases import Cases, Drawn, Search, drawn_among, has_a_rate
from lemmalab.claims.claim import Claim
from lemmalab.claims.registry import JUDGED
from lemmalab.claims.result import Constant, Regime
from lemmalab.errors import InputError
from lemmalab.evidence.case import Case, evaluate, try_case
from lemmalab.evidence.findings import Findings
from lemmalab.evidence.gathering import BUDGETS, gather, gather_witnesses
from lemmalab.evidence.isolation import isolated
from lemmalab.evidence.kept_cases import example
from lemmalab.evidence.search.drawing import space_of
from lemmalab.evidence.slack import limits
from lemmalab.evidence.slack.limits import EVALUATED, Limit
from lemmalab.evidence.slack.sizes import Resizable
from lemmalab.evidence.slack.thresholds import ALLOWANCES, Dial
from lemmalab.evidence.verdicts import Decision, decide
from lemmalab.fields import plain, read_arguments, without_parameters
from lemmalab.spaces.base import Space

ROUNDS = 4  # of searching at the best value so far
SETTLED = 5e-4  # a search that moves the best value by less than this, relative to it, is the last
STEPS = (9.0, 1.0, 0.1, 1e-3)  # past the end of a range, relative to that end
ELASTICITY = 1e-3  # a best value that moves less than this for each such step has converged
CLIMBING = 0.2  # the share of a source's evaluations that goes to lowering thresholds, each of which takes several
MAX_RESPONSES = 100

Sharpened = dict[tuple[str, str], Constant]  # by the row's id and the constant's name

BOTH_WAYS = "neither direction is stronger on every case, so this is the limit towards {}"
STATISTICAL = "a test of the failure rate refutes only what is clearly false, so the true limit may be weaker"
ESTIMATED = "one side is only bracketed, so the true limit may be weaker"


def sharpen(
    claim: Claim,
    regime: Regime | None,
    *,
    profile: str = "default",
    seed: int = 0,
    only: Sequence[str] = (),
    earlier: Sharpened | None = None,
) -> dict[str, Constant]:
    """Each constant in turn, with the others as stated.

    earlier holds those that were found with this profile, seed and learner, and gains the new ones. A step's own row
    and a theorem that rests on it then need one search between them.
    """
    JUDGED.add(claim.id)
    found, row = {} if earlier is None else earlier, claim.row_id(regime)
    asked = [name for name in claim.constants if name in (only or claim.constants)]
    if new := [name for name in asked if (row, name) not in found]:
        found |= {
            (row, name): constant for name, constant in _each_sharpened(claim, regime, new, profile, seed).items()
        }
    return {name: found[row, name] for name in asked if (row, name) in found}


def _each_sharpened(
    claim: Claim, regime: Regime | None, names: Sequence[str], profile: str, seed: int
) -> dict[str, Constant]:
    declared = [source for source in claim.cases if source.regime == regime]
    if not (sources := [source for source in declared if source.runs_in(profile)]):
        return {}
    with isolated(seed):
        unpolished = [replace(s, evaluations=0) if isinstance(s, Search) and not has_a_rate(s) else s for s in sources]
        first = _searched(claim, unpolished, profile, seed) + gather_witnesses(
            claim, declared, profile=profile, seed=seed
        )
        originals = {id(light): source for light, source in zip(unpolished, sources, strict=True)}
        first = [replace(found, source=originals.get(id(found.source))) for found in first]  # type: ignore[arg-type]
        return {
            name: _Sharpening(Dial(claim, name), sources, first, profile, seed).result(
                f"{claim.row_id(regime)}-constant-{i}"
            )
            for i, name in enumerate(claim.constants, start=1)
            if name in names
        }


def _can_take(claim: Claim, source: Drawn, name: str, value: object) -> bool:
    """Whether the parameter's annotation allows the value. Past such a limit, one case may take hours."""
    receiver = source.derive or claim.receiver
    if name not in (parameters := inspect.signature(receiver).parameters):
        return True
    try:
        read_arguments(without_parameters(receiver, tuple(parameters.keys() - {name})), {name: plain(value)})
    except InputError:
        return False
    return True


def _searched(claim: Claim, sources: Sequence[Cases], profile: str, seed: int) -> list[Findings]:
    return [found for source in sources for found in gather(claim, source, profile=profile, seed=seed)]


class _Sharpening:
    """Lower the thresholds of the cases, then search at the least of them, until that search finds nothing."""

    def __init__(self, dial: Dial, sources: Sequence[Cases], first: list[Findings], profile: str, seed: int) -> None:
        self._sources, self._seen, self._profile, self._seed = sources, list(first), profile, seed
        self._remarks: list[str] = []
        self._dial = self._pointed(dial)

    def _cases(self) -> list[Case]:
        return [case for found in self._seen for case in found.cases if case.status in EVALUATED]

    def _pointed(self, dial: Dial) -> Dial:
        """Towards the stronger claim. Where the cases disagree on that, as they may for an exponent, towards 0."""
        cases = self._cases()
        responses = {dial.response(case.inputs) for case in cases[:: len(cases) // MAX_RESPONSES + 1]} - {0}
        if len(responses) == 1:
            return dial if responses == {1} else dial.reversed()
        dial = dial if dial.stated <= 0 else dial.reversed()
        self._remarks += [BOTH_WAYS.format("smaller values" if dial.sign < 0 else "larger values")] * bool(responses)
        return dial

    def result(self, file: str) -> Constant:
        dial, constant = self._dial, Constant(stated=self._dial.value(self._dial.stated), best=None, needed=None)
        if not self._cases():
            return constant.model_copy(update={"remark": f"no case could be judged: {decide(self._seen).reason}"})
        limit, size_edges = self._at_the_largest_sizes(self._lowered(self._seen, Limit()))
        limit, last = self._settled(limit)
        if size_edges:  # the sizes may have grown since
            limit, size_edges = self._at_the_largest_sizes(limit)
        constant.needed = self._is_needed(limit)
        if limit.findings:
            refuted = decide([limit.findings])
            assert refuted.case
            constant.certificate, constant.refutes_as_stated = refuted.certificate, limit.beyond <= dial.stated
            constant.counterexample = example(dial.at(limit.beyond), refuted.case, file)
            constant.counterexample.constants = {dial.name: dial.value(limit.beyond)}
            self._remarks += [STATISTICAL] * (refuted.certificate == "statistical")
            self._remarks += [ESTIMATED] * (refuted.case.outcome.floor is not None or refuted.case.outcome.underrated)
        if math.isinf(limit.strength):
            self._remarks = ["it is refuted at every value tried" if limit.findings else "no value led to a violation"]
        else:
            constant.best = dial.value(best := self._best(limit))
            constant.edges = size_edges + list(self._edges(limit))
            constant.proved = self._is_proved(best, last)
        constant.remark = "; ".join(self._remarks)
        return constant

    def _best(self, limit: Limit) -> float:
        """A short number on the weak side of the limit, or the stated one or 0 where the limit is just that."""
        dial, found = self._dial, limit.findings
        for short in (dial.stated, 0.0):
            if 0 <= limit.strength - short <= 1e-6 * limits.scale(limit.strength, dial):
                return short
            is_between = limit.strength < short < limit.beyond
            if (
                is_between
                and found
                and not found.evidence.rate
                and not limits.refutation(dial, short, found.cases, found.source)
            ):
                return short  # floats put the threshold a little too low
        return limits.rounded(limit.strength)

    def _probes(self, source: Drawn | None, share: float = CLIMBING) -> int:
        return int(share * source.evaluations * BUDGETS[self._profile].probes) if isinstance(source, Search) else 0

    def _lowered(self, findings: Sequence[Findings], limit: Limit, share: float = CLIMBING) -> Limit:
        by_source: dict[Drawn | None, list[Case]] = {}
        for found in findings:
            if found.evidence.rate:
                limit = limits.limit_of_a_rate(self._dial, found, limit)
            else:
                by_source.setdefault(found.source, []).extend(found.cases)
        for source, cases in by_source.items():
            limit = limits.climbed(
                self._dial, cases, source, limit, probes=self._probes(source, share), seed=self._seed
            )
        return limit

    def _settled(self, limit: Limit) -> tuple[Limit, list[Findings]]:
        """The limit once the claim's whole search has been made at it, and what the last such search saw."""
        dial, last = self._dial, list[Findings]()
        for _ in range(ROUNDS):
            if limit.strength == -math.inf:
                return limit, []
            strength = self._best(limit) if math.isfinite(limit.strength) else max(dial.stated, 0)
            last = _searched(dial.at(strength), self._sources, self._profile, self._seed)
            self._seen += last
            if not (refuting := [found for found in last if found.refutes]):
                return limit, last
            before, limit = limit, self._lowered(refuting, limit, CLIMBING / 3)
            for found in (found for found in refuting if not found.evidence.rate):  # some are too slight for floats
                strength = min(strength, self._best(limit)) if math.isfinite(limit.strength) else strength
                if limit.strength > -math.inf:
                    limit = limits.limit_of_a_violation(dial, found.shown("violated"), found.source, strength) or limit
            if not limit.is_clearly_below(before, dial, SETTLED):
                return limit, []
        self._remarks.append(f"each of {ROUNDS} searches moved it further, so it has not settled")
        return limit, []

    def _at_the_largest_sizes(self, limit: Limit) -> tuple[Limit, list[str]]:
        """Where the limiting case is a large one, search at the largest size that was reached, and at twice that."""
        edges: list[str] = []
        source, case = limit.findings.source if limit.findings else None, limit.case
        if not (isinstance(source, Search) and case and case.drawn and math.isfinite(limit.strength)):
            return limit, edges
        resizable = Resizable(self._dial.claim, source)
        for shape, largest in resizable.shapes.items():
            if (size := resizable.size_in(case.drawn, shape)) > largest / 2:
                largest = max(largest, size)
                limit = limit if size == largest else self._limit_at(resizable, shape, largest, limit)
                if self._limit_at(resizable, shape, 2 * largest, limit).is_clearly_below(limit, self._dial, ELASTICITY):
                    edges.append(f"{resizable.in_words(shape)} at {largest}, the largest that was tried")
        return limit, edges

    def _limit_at(self, resizable: Resizable, shape: str, size: int, so_far: Limit) -> Limit:
        with suppress(InputError):  # its spaces have no values of that size
            for source in resizable.at({shape: size})[:2]:
                assert isinstance(source, Search)
                cases = gather(
                    self._dial.claim, replace(source, n=10, evaluations=0), profile="default", seed=self._seed
                )[0].cases
                so_far = limits.climbed(
                    self._dial, cases, source, so_far, probes=self._probes(source, CLIMBING / 4), seed=self._seed
                )
        return so_far

    def _edges(self, limit: Limit) -> Iterator[str]:
        """The ends of ranges on which the limiting case lies, and past which it limits the constant further.

        An end that a hypothesis guards is part of the claim, and so is none of these.
        """
        dial, case, source = self._dial, limit.case, limit.findings.source if limit.findings else None
        if not (source and case and (drawn := case.drawn)):
            return
        allowance = ALLOWANCES[0] if dial.claim.run else ALLOWANCES[-1]
        own = dial.threshold(case.inputs, allowance, near=limit.strength)
        for name, given in source.inputs.items():
            ends: dict[str, bool] = {}
            for step in STEPS if isinstance(space := space_of(given, drawn), Space) else ():
                assert isinstance(space, Space)
                for words, moved in space.beyond(drawn[name], step):
                    if not _can_take(dial.claim, source, name, moved):
                        continue
                    past = try_case(dial.claim, source, drawn | {name: moved})
                    if past.status == "unmet" and step == STEPS[-1]:
                        ends[words] = False
                    elif past.status in EVALUATED and not ends.get(words):
                        gain = max(ELASTICITY * min(step, 1), limits.GAPS[0])  # less would not show in the best value
                        weaker = min(own, limit.strength) - gain * limits.scale(limit.strength, dial)
                        ends[words] = bool(limits.refutation(dial, limits.rounded(weaker, digits=9), [past], None))
            yield from (f"{name} {words}" for words, decides in ends.items() if decides)

    def _is_needed(self, limit: Limit) -> bool | None:
        """Whether the claim is refuted at 0."""
        dial = self._dial
        if dial.stated > 0:
            return None
        if found := limit.findings:
            at_zero = [evaluate(dial.at(0), case.inputs) for case in found.cases]
            if found.evidence.rate and sum(case.status == "violated" for case in at_zero) >= found.refutes_at:
                return True
            if not found.evidence.rate and limits.refutation(dial, 0, found.cases, found.source):
                return True
        verdict = decide(_searched(dial.at(0), self._sources, self._profile, self._seed)).verdict
        if verdict not in ("refuted", "holds"):
            self._remarks.append(f"at 0 the claim is {verdict}")
        return {"refuted": True, "holds": False}.get(verdict)

    def _is_proved(self, strength: float, last: Sequence[Findings]) -> bool:
        claim = self._dial.at(strength)
        if not (claim.prove and drawn_among(claim.cases)):
            return False
        from lemmalab.evidence.prove.proof import prove  # SymPy is slow to import

        last = last or _searched(claim, self._sources, self._profile, self._seed)
        cases = [case for found in last for case in found.cases]
        return decide(last).verdict == "holds" and prove(claim, Decision("holds", ""), cases)[0].verdict == "proved"
