"""A claim's slack against one size: the tightest case at each value, and the power law that fits."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from lemmalab.claims.cases import Cases, Search, drawn_among
from lemmalab.claims.claim import Claim
from lemmalab.claims.comparison import AtMost
from lemmalab.claims.curves import Curve, Line
from lemmalab.claims.measurement import Measurement, measure
from lemmalab.claims.result import Evidence, MeasuredCurve, MeasuredLine, Point
from lemmalab.errors import CannotJudge, InputError, described
from lemmalab.evidence.case import Case, measured
from lemmalab.evidence.findings import Findings
from lemmalab.evidence.gathering import BUDGETS, gather
from lemmalab.evidence.isolation import isolated
from lemmalab.evidence.kept_cases import example
from lemmalab.evidence.slack.sizes import Resizable, Sizes
from lemmalab.evidence.verdicts import decide
from lemmalab.spaces.stretched import Stretched
from lemmalab.words import suggestion

SEARCHED = "the tightest found"
SCATTER = 0.25  # a side whose logarithm strays further than this from the fitted line follows no power law


@dataclass(frozen=True)
class _Settings:
    profile: str
    seed: int


def measure_curve(
    claim: Claim,
    curve: Curve,
    *,
    profile: str = "default",
    seed: int = 0,
    advance: Callable[[int], object] = lambda _: None,
) -> MeasuredCurve:
    """On the claim's lines if they have these sizes, and otherwise on its own sources, with the sizes held fixed.

    A size that is not known, or a value that it cannot take, is an InputError. All are checked before any is measured.
    """
    at = {name: _short(value) for name, value in curve.at.items()}
    grid = [{curve.over: _short(value), **at} for value in curve.values_in(profile)]
    names, settings = list(_without_constants(claim, grid[0])), _Settings(profile, seed)
    with isolated(seed):
        if lines := [line for line in lines_of(claim) if set(names) <= set(line.defaults)]:
            at = _common_defaults(lines, but=curve.over) | at
            labels, measuring = [(line.name, line.sides) for line in lines], _along_lines(claim, lines, grid, settings)
        else:
            labels, measuring = [(SEARCHED, Line.sides)], _along_sources(claim, names, grid, settings)
        by_size = []
        for points in measuring:
            by_size.append(points)
            advance(1)
    measured_lines = [
        MeasuredLine(name=name, sides=sides, points=list(points), exponents=_exponents(points, curve.over))
        for (name, sides), points in zip(labels, zip(*by_size, strict=True), strict=True)
    ]
    tightest = [max(points, key=_rank) for points in by_size]
    exponents = _exponents(tightest, curve.over)
    return MeasuredCurve(
        over=curve.over, at=at, shows=curve.shows, points=tightest, exponents=exponents, lines=measured_lines
    )


def _along_lines(
    claim: Claim, lines: Sequence[Line], grid: Sequence[Sizes], settings: _Settings
) -> Iterator[list[Point]]:
    for line, sizes in product(lines, grid):
        line.read(_without_constants(claim, sizes))
    for sizes in grid:
        yield [_on_a_line(claim, line, sizes, settings) for line in lines]


def _along_sources(
    claim: Claim, names: Sequence[str], grid: Sequence[Sizes], settings: _Settings
) -> Iterator[list[Point]]:
    sources = _sources_with(claim, names, settings.profile)
    held = [[own for source in sources for own in source.at(_without_constants(claim, sizes))] for sizes in grid]
    for own, sizes in zip(held, grid, strict=True):
        point = _on_sources(claim, own, sizes, settings)
        point.outside += [name for name in names if all(name in source.outside(sizes) for source in sources)]
        yield [point]


def _common_defaults(lines: Sequence[Line], *, but: str) -> dict[str, float]:
    first = {name: _short(value) for name, value in lines[0].defaults.items() if isinstance(value, int | float)}
    return {name: x for name, x in first.items() if name != but and all(own.defaults.get(name) == x for own in lines)}


def lines_of(claim: Claim) -> Sequence[Line]:
    """Its own, or else those that its paper gives to every claim about its kind of run."""
    if claim.lines or not (claim.paper and claim.run):
        return claim.lines
    return next((own for run, own in claim.paper.lines.items() if inspect.unwrap(run) is inspect.unwrap(claim.run)), ())


def sizes_of(claim: Claim) -> list[str]:
    """Everything that can be varied."""
    on_lines = (name for line in lines_of(claim) for name in line.defaults)
    of_sources = (name for source in drawn_among(claim.cases) for name in Resizable(claim, source).names)
    return list(dict.fromkeys([*on_lines, *of_sources, *claim.constants]))


def _short(value: float) -> float:
    return int(value) if value % 1 == 0 and abs(value) < 1e22 else float(value)


def _without_constants(claim: Claim, sizes: Sizes) -> dict[str, float]:
    return {name: value for name, value in sizes.items() if name not in claim.constants}


def _sources_with(claim: Claim, names: Sequence[str], profile: str) -> list[Resizable]:
    """Those of one regime that have all these sizes. The ones for a deeper profile serve only if no other does."""
    fitting = [own for source in drawn_among(claim.cases) if set(names) <= set((own := Resizable(claim, source)).names)]
    if not fitting:
        known = sizes_of(claim)
        offered = f"use {', '.join(known)}" if known else "it is tried only on fixed instances, so give it lines="
        for name in (name for name in names if name not in known):
            raise InputError(f"{claim.id} has no size or scalar input {name!r}; {offered}.{suggestion(name, known)}")
        raise InputError(f"no one kind of instance of {claim.id} has all of {', '.join(names)}; leave one out")
    fitting = [own for own in fitting if own.source.runs_in("default") or own.source.runs_in(profile)] or fitting
    return [own for own in fitting if own.source.regime == fitting[0].source.regime]


def _on_a_line(claim: Claim, line: Line, sizes: Sizes, settings: _Settings) -> Point:
    try:
        made = line(_without_constants(claim, sizes), learner=claim.learner, seed=settings.seed)
        if isinstance(made, AtMost):
            if changed := [name for name, stated in claim.constants.items() if sizes.get(name, stated) != stated]:
                raise InputError(f"this line computes its own sides, at the stated {', '.join(changed)}")
            sides = measure(made)
            status, reason = sides.outcome.status, sides.outcome.reason or made.remark
            point = Point(sizes=dict(sizes), cases=1, trivial=status == "trivial", reason=reason)
            return _with_sides(point.model_copy(update={"refuted": status == "violated"}), sides)
    except (CannotJudge, InputError) as error:  # this kind of instance does not reach that size; others may
        return Point(sizes=dict(sizes), reason=str(error))
    except Exception as error:
        return Point(sizes=dict(sizes), reason=described(error))
    sources = list(made) if isinstance(made, list | tuple) else [made]
    if not sources or not all(isinstance(source, Cases) for source in sources):
        raise InputError(f"the line {line.name!r} must return a source of cases or an AtMost, not {made!r:.60}")
    return _on_sources(claim, sources, sizes, settings)


def _on_sources(claim: Claim, sources: Sequence[Cases], sizes: Sizes, settings: _Settings) -> Point:
    constants = {name: sizes.get(name, stated) for name, stated in claim.constants.items()}
    changed = [name for name, stated in claim.constants.items() if constants[name] != stated]
    claim = replace(claim, cases=sources, constants=constants, without={}, prove=False)
    findings = [found for source in sources for found in _gathered(claim, source, settings)]
    cases = [case for found in findings for case in found.cases]
    unjudged = (case.outcome for case in cases if case.status in ("undecided", "not-run"))
    point = Point(
        sizes=dict(sizes),
        cases=sum(found.evidence.cases for found in findings),
        outside=changed,
        refuted=any(found.refutes for found in findings),
        reason=next((outcome.reason for outcome in unjudged), ""),
    )
    if tested := [found.evidence for found in findings if found.evidence.rate]:
        point.reason = point.reason or _of_the_worst_run(tested[-1])
    if point.refuted and (shown := decide(findings).case):
        point.counterexample = example(claim, shown, "").model_copy(update={"file": None})
    if rated := [found.tightest for found in findings if found.tightest]:
        case = max(rated, key=lambda case: case.outcome.tightness or 0)
    elif judged := [case for case in cases if case.status in ("holds", "violated", "trivial")]:
        case = max(judged, key=_ratio)
        point.trivial = all(case.status == "trivial" for case in judged)
    else:
        unmet = next((f"outside the hypothesis {name}" for case in cases for name in case.outcome.unmet), "no case")
        return point.model_copy(update={"reason": point.reason or unmet})
    point = _with_sides(point, measured(claim.sides, case.inputs))
    if case.outcome.tightness is not None:  # it has been rechecked, so floats do not overrule it
        point.tightness = case.outcome.tightness
    return point


def _of_the_worst_run(evidence: Evidence) -> str:
    """Its sides may cross although the claim is true."""
    assert evidence.rate
    failed = f"{evidence.violations:,} of {evidence.cases:,} failed"
    return f"the worst run; {failed}, where a rate of {evidence.rate.allowed:.3g} is allowed"


def _gathered(claim: Claim, source: Cases, settings: _Settings) -> list[Findings]:
    """Large instances take long to recheck, so of those only a violation or a doubtful case is."""
    profile = next(name for name in (settings.profile, "default", "deep", "quick") if source.runs_in(name))
    budget = replace(BUDGETS[profile], rechecks_runs=False, rechecks_clear_passes=False, grows=False)
    if isinstance(source, Search):
        is_small = not any(isinstance(space, Stretched) for space in source.inputs.values())
        budget = replace(budget, rechecks_clear_passes=is_small)
    return gather(claim, source, profile=profile, seed=settings.seed, budget=budget)


def _ratio(case: Case) -> float:
    lhs, rhs = case.outcome.lhs, case.outcome.rhs
    return lhs / rhs if lhs is not None and rhs and rhs > 0 else -np.inf


def _with_sides(point: Point, sides: Measurement) -> Point:
    """Those of the tightest entry. An entry that could not have failed counts only if there is no other."""
    rated = np.isfinite(sides.ratios)
    if (open_entries := rated & (sides.informative | sides.violated)).any():
        rated = open_entries
    if not rated.any():
        why = "the right side is not positive" if sides.entries.is_bound else "an identity has no tightness"
        update = {"lhs": sides.outcome.lhs, "rhs": sides.outcome.rhs, "reason": point.reason or why}
        return point.model_copy(update=update)
    i, floor = int(np.where(rated, sides.ratios, -np.inf).argmax()), sides.entries.floor
    figures = {"tightness": sides.ratios[i], "lhs": sides.lhs[i], "rhs": sides.rhs[i]}
    figures |= {} if floor is None else {"floor": floor[i]}
    return point.model_copy(update={name: float(x) for name, x in figures.items() if np.isfinite(float(x))})


def _rank(point: Point) -> tuple[bool, bool, float]:
    return point.tightness is not None, not point.trivial, point.tightness or 0


def _exponents(points: Sequence[Point], over: str) -> dict[str, float]:
    """By least squares on the logarithms. The points that could not have failed count only if there are no others."""
    points = [point for point in points if point.tightness is not None and point.sizes[over] > 0]
    if len(informative := [point for point in points if not point.trivial]) > 1:
        points = informative
    x, found = np.log([float(point.sizes[over]) for point in points]), {}
    for name in ("lhs", "rhs", "floor", "tightness") if len(set(x)) > 1 else ():
        values = [getattr(point, name) or 0 for point in points]
        if min(values) > 0:
            line = np.polyfit(x, y := np.log(values), 1)
            if name == "tightness" or np.std(y - np.polyval(line, x)) <= max(SCATTER, 0.1 * np.std(y)):
                found[name] = round(float(line[0]), 4) + 0.0
    return found
