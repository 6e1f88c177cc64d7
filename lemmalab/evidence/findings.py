"""What one source of cases saw, once the cases that matter have been rechecked."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from lemmalab.claims.cases import Drawn
from lemmalab.claims.result import Evidence
from lemmalab.evidence.case import Case
from lemmalab.evidence.certify.recheck import Recheck, is_certified
from lemmalab.evidence.certify.simplify import simplified
from lemmalab.evidence.clock import TIDYING

UNCERTIFIED = 3  # after this many violations that stand only in floats, no more are tried for a certificate
OPERATIONS_ON_DOUBTS = 500_000  # rigorous operations, on cases that floats passed but could not tell
UNDERFLOWS = 8  # how many cases of 0 against 0 are evaluated again
TIGHTEST_TRIED = 40
FEWEST_MEMBERS = 3


@dataclass(frozen=True)
class Findings:
    evidence: Evidence
    cases: list[Case]
    tightest: Case | None
    recheck: Recheck | None = None
    source: Drawn | None = None  # whose spaces the cases came from
    shrink: Callable[[str], list[Case]] | None = None
    is_exhaustive: bool = False  # it has every case of the claim's spaces
    starved: str = ""  # why its cases are too few to count as evidence
    remarks: Sequence[str] = ()  # on what the search did not cover

    @property
    def refutes_at(self) -> int:
        return self.evidence.rate.refutes_at if self.evidence.rate else 1

    @property
    def refutes(self) -> bool:
        if family := self.evidence.family:
            grows = all(later.constant >= 2 * earlier.constant > 0 for earlier, later in pairwise(family))
            certified = all(case.status == "violated" and is_certified(case) for case in self.cases)
            return len(family) >= FEWEST_MEMBERS and grows and certified
        return self.evidence.violations >= self.refutes_at

    @property
    def could_refute(self) -> bool:
        return self.evidence.informative >= self.refutes_at and not self.starved

    def shown(self, status: str) -> Case:
        """Of the cases with this status, the shortest with the strongest certificate."""
        return _best([case for case in self.cases if case.status == status])

    def smallest(self, status: str) -> Case:
        """The same, after shrinking and rounding."""
        case = self.shown(status)
        if self.recheck and self.shrink:
            shrunk = _until_one_stands(self.shrink(status), status, self.recheck)
            case = _best([*(near for near in shrunk if near.status == status), case])
        if self.recheck and self.source and status == "violated":
            case = simplified(case, self.source, self.recheck)
        return case


def _best(cases: Iterable[Case]) -> Case:
    return min(
        cases, key=lambda case: (not is_certified(case), not case.rechecked, _is_beyond_floats(case), len(case.text))
    )


def _is_beyond_floats(case: Case) -> bool:
    return case.outcome.beyond_floats is not None


def settled(cases: Sequence[Case], recheck: Recheck) -> list[Case]:
    """Recheck what could change the verdict. Once one violation is certified, the rest count as floats saw them."""
    cases = list(cases)
    for status in ("violated", "undecided"):
        cases = _until_one_stands(cases, status, recheck)
    limit = recheck.enclose.operations + OPERATIONS_ON_DOUBTS
    is_refuted = any(case.status == "violated" and is_certified(case) for case in cases)
    zeros = [i for i, case in enumerate(cases) if case.outcome.lhs == case.outcome.rhs == 0]
    underflows = set(zeros[:: len(zeros) // UNDERFLOWS + 1])  # as both sides may be
    for i in sorted(range(len(cases)), key=lambda i: (not cases[i].crossed, -(cases[i].reach or 0))):
        if recheck.claim.run or recheck.enclose.operations > limit:
            break
        if (cases[i].doubtful or i in underflows) and cases[i].status in ("holds", "trivial"):
            if not cases[i].crossed and (is_refuted or recheck.clock.cuts_short()):
                break
            cases[i] = recheck(cases[i])
            if cases[i].status == "violated" and not is_certified(cases[i]):
                limit -= OPERATIONS_ON_DOUBTS // 20  # the tests for noise are slow, and it is refuted already
    return cases


def _until_one_stands(cases: Sequence[Case], status: str, recheck: Recheck) -> list[Case]:
    cases, standing = list(cases), 0
    for i in sorted(range(len(cases)), key=lambda i: (_is_beyond_floats(cases[i]), len(cases[i].text))):
        if cases[i].status == status:
            cases[i] = recheck(cases[i])
            if cases[i].status == status:
                standing += 1
                if (
                    status != "violated"
                    or standing >= UNCERTIFIED
                    or is_certified(cases[i])
                    or recheck.clock.cuts_short(TIDYING)
                ):
                    break
    return cases


def tightest_of(cases: list[Case], recheck: Recheck) -> Case | None:
    """The case with the largest tightness that survives a recheck. Those that are tried are replaced in the list."""

    def top(indices: Iterable[int]) -> int | None:
        rated = [i for i in indices if cases[i].outcome.tightness is not None]
        return max(rated, key=lambda i: round(cases[i].outcome.tightness or 0, 12), default=None)

    for _ in range(TIGHTEST_TRIED):
        if (i := top(range(len(cases)))) is None or cases[i].rechecked:
            break
        cases[i] = recheck(cases[i], for_tightness=True)
    i = top(i for i, case in enumerate(cases) if case.rechecked)
    return None if i is None else cases[i]


def count(name: str, cases: Sequence[Case], tightest: Case | None) -> Evidence:
    n = Counter(case.status for case in cases)
    figures, chain = (
        _means([part for case in cases if (part := getattr(case, kind))]) for kind in ("figures", "chain")
    )
    return Evidence(
        name=name,
        cases=n["holds"] + n["violated"] + n["trivial"],
        informative=n["holds"] + n["violated"],
        violations=n["violated"],
        undecided=n["undecided"],
        unmet=n["unmet"],
        tightness=tightest.outcome.tightness if tightest else None,
        figures={name: mean for name, mean in figures.items() if math.isfinite(mean)},
        chain=chain if all(map(math.isfinite, chain.values())) else {},  # without one link, the others would mislead
        not_finite=[name for name, mean in (figures | chain).items() if not math.isfinite(mean)],
    )


def _means(measured: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Each over the cases that have it."""
    values: dict[str, list[float]] = {}
    for name, value in (pair for each in measured for pair in each.items()):
        values.setdefault(name, []).append(value)
    return {name: sum(value / len(own) for value in own) for name, own in values.items()}
