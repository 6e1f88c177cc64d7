"""Making a counterexample easy to check by hand: fewer entries, and short rationals, for as long as it survives."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from lemmalab.claims.cases import Drawn
from lemmalab.evidence.case import Case, Inputs, try_case
from lemmalab.evidence.certify.recheck import Recheck, is_certified
from lemmalab.evidence.clock import TIDYING
from lemmalab.evidence.search.coordinates import movable, needs
from lemmalab.evidence.search.drawing import space_of
from lemmalab.fields import plain
from lemmalab.spaces.base import Rounding, Space

ROUNDINGS = [Rounding(digits, own) for digits in (1, 2, 3, 4, 6, 8, 10, 12) for own in (False, True)]
MAX_TRIES, MAX_TRIES_OF_A_RUN = 300, 15  # at shortening
OPERATIONS = 400_000  # rigorous ones, likewise
UNCERTIFIED = 4  # roundings that survive only in floats, after which no more are tried for a certificate


def simplified(case: Case, source: Drawn, recheck: Recheck) -> Case:
    """The shortest rounding with the strongest certificate. A rounded value never leaves its space."""

    def tried(values: Inputs) -> Case | None:
        if recheck.clock.cuts_short(TIDYING):
            return None
        near = try_case(recheck.claim, source, values, origin=case.origin)
        if near.status == "violated" or (near.doubtful and (near.reach or 0) > 1):
            near = recheck(near)
        return near if near.status == "violated" else None

    if case.drawn is None:
        return case
    limit = recheck.enclose.operations + OPERATIONS
    tries: Iterator[int] = iter(range(MAX_TRIES_OF_A_RUN if recheck.claim.run else MAX_TRIES))
    tries = takewhile(lambda _: recheck.enclose.operations < limit or bool(recheck.claim.run), tries)
    while True:
        candidates = zip(_shortenings(source, case.drawn or {}), tries, strict=False)
        shorter = (near for values, _ in candidates if (near := tried(values)))
        if (near := next(shorter, None)) is None or is_certified(near) < is_certified(case):
            break
        case = near
    survivors = []
    for values in _roundings(source, case.drawn or {}):
        if near := tried(values):
            survivors.append(near)
            is_dear = recheck.claim.run or recheck.enclose.operations > limit or len(survivors) >= UNCERTIFIED
            if is_certified(near) or (is_dear and not is_certified(case)):
                break
    return max([*survivors, case], key=is_certified)


def _shortenings(source: Drawn, values: Inputs) -> Iterator[Inputs]:
    needed = set[str]().union(*map(needs, source.inputs.values()))
    for name, space in movable(source.inputs, values).items():
        if name not in needed and name != "seed":
            yield from (values | {name: value} for value in space.shorter(values[name]))


def _roundings(source: Drawn, values: Inputs) -> Iterator[Inputs]:
    spaces, seen = movable(source.inputs, values), set()
    for rounding in ROUNDINGS if spaces else []:
        near = dict(values)
        with suppress(Exception):  # a later space may be empty, or of another shape, once an earlier input is rounded
            for name, before in spaces.items():
                space = space_of(source.inputs[name], near)
                if not (isinstance(space, Space) and space.sizes == before.sizes):
                    break
                near[name] = space.rounded(values[name], rounding)
                if near[name] is None:
                    break
            else:
                if (text := json.dumps(plain({name: near[name] for name in spaces}))) not in seen:
                    seen.add(text)
                    yield near
