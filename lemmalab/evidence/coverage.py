"""What a verdict covers: the ranges and sizes of the cases, and whether the worst of them lies on an edge."""

import math
from collections.abc import Iterator, Sequence
from numbers import Real

import numpy as np

from lemmalab.claims.cases import Drawn
from lemmalab.evidence.case import Case
from lemmalab.spaces.base import Space, amount
from lemmalab.spaces.numbers import Integers, Reals


def declared_ranges(sources: Sequence[Drawn]) -> list[str]:
    """Of the inputs that come from a fixed space."""
    inputs = (pair for source in sources for pair in source.inputs.items())
    return list(dict.fromkeys(f"{name} {space.in_words()}" for name, space in inputs if isinstance(space, Space)))


def ranges(sources: Sequence[Drawn], cases: Sequence[Case]) -> list[str]:
    """The declared ones, then what only the cases can show: their sizes, and the inputs that have no fixed space."""
    found = declared_ranges(sources)
    judged = [case.drawn for case in cases if case.drawn and case.status in ("holds", "violated")]
    fixed = {name for source in sources for name, space in source.inputs.items() if isinstance(space, Space)}
    for name in dict.fromkeys(name for source in sources for name in source.inputs if name not in fixed):
        values = [drawn[name] for drawn in judged if isinstance(drawn.get(name), Real)]
        if values and not any(isinstance(value, bool) or value != value for value in values):
            found.append(f"{name} {_span(min(values), max(values))}")
    return found + [f"{size} {_span(min(seen), max(seen))}" for size, seen in _sizes(sources, cases).items()]


def edges(sources: Sequence[Drawn], cases: Sequence[Case], tightest: Case | None) -> list[str]:
    """Where the tightest case could go no further, and others were less tight. The bound may fail beyond it."""
    if tightest is None or not tightest.drawn or (top := tightest.outcome.tightness) is None:
        return []
    as_tight = [case for case in cases if case.drawn and (case.outcome.tightness or 0) >= top - 1e-9 * abs(top)]
    found = []
    for name, space in {name: space for source in sources for name, space in source.inputs.items()}.items():
        if isinstance(space, Reals | Integers) and not space.sizes and space.low < space.high:
            for end, word in ((space.low, "lower"), (space.high, "upper")):
                values = [(case.drawn or {}).get(name) for case in [tightest, *as_tight]]
                if abs(end) < math.inf and all(
                    value is not None and abs(value - end) * 10**6 <= abs(end) for value in values
                ):
                    found.append(f"{name} = {amount(end)}, the {word} end of its range")
    of_the_tightest = _sizes(sources, [tightest, *as_tight])
    for size, seen in _sizes(sources, cases).items():
        if min(seen) < max(seen) == min(of_the_tightest.get(size, [0])):
            found.append(f"{size} = {max(seen)}, the largest that was tried")
    return found


def sizes_not_reached(source: Drawn, cases: Sequence[Case]) -> list[str]:
    """The values of a named size that were drawn, but at which no case met the hypotheses."""
    reached, missed = _sizes([source], cases, ("holds", "violated", "trivial")), _sizes([source], cases, ("unmet",))
    named = {size for space in source.inputs.values() if isinstance(space, Space) for size in space.sizes}
    remarks = []
    for size, seen in reached.items():
        never = sorted(set(missed.get(size, ())) - set(seen))
        if size not in named:  # too many for each to be drawn often
            if never and never[-1] > 2 * max(seen):
                remarks.append(f"no case with {size} above {max(seen)} met the hypotheses")
        elif never:
            remarks.append(f"no case with {size} = {' or '.join(map(str, never))} met the hypotheses")
    return remarks


def _sizes(
    sources: Sequence[Drawn], cases: Sequence[Case], statuses: Sequence[str] = ("holds", "violated")
) -> dict[str, list[int]]:
    """The values taken by each named size, and by the length of each sequence."""
    spaces = {name: space for source in sources for name, space in source.inputs.items() if isinstance(space, Space)}

    def of(case: Case) -> Iterator[tuple[str, int]]:
        for name in spaces.keys() & (case.drawn or {}).keys():
            for size, n in zip(spaces[name].sizes, np.shape((case.drawn or {})[name]), strict=False):
                if not isinstance(size, int):
                    yield size or f"the length of {name}", n

    seen: dict[str, list[int]] = {}
    for size, n in (pair for case in cases if case.status in statuses for pair in of(case)):
        seen.setdefault(size, []).append(n)
    return dict(sorted(seen.items()))


def _span(low: float, high: float) -> str:
    return f"= {amount(low)}" if low == high else f"from {amount(low)} to {amount(high)}"
