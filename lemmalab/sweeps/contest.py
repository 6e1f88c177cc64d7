"""Tuned learners against each other: the choice on the tuning seeds, the standings, and the expected orderings."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lemmalab.maths import Array
from lemmalab.sweeps.cells import Cell, Cells
from lemmalab.sweeps.edges import Edge, open_edges
from lemmalab.sweeps.fits import margin, measure_of, regrets
from lemmalab.sweeps.points import Point, Source
from lemmalab.sweeps.spec import Contest, Sweep

Setting = tuple[Source, int]  # a model and a horizon
Fields = dict[Setting, dict[str, list[Point]]]  # each entrant's candidates


def fields(contest: Contest) -> Fields:
    found: Fields = {}
    for point in contest.points:
        for label, candidates in contest.entrants.items():
            if point.player in candidates:
                found.setdefault((point.source, point.horizon), {}).setdefault(label, []).append(point)
    return {
        setting: {label: own[label] for label in contest.entrants if label in own} for setting, own in found.items()
    }


def heats(contest: Contest) -> Sweep:
    """The candidates of the entrants that have a choice, on the tuning seeds."""
    lists = (points for field in fields(contest).values() for points in field.values() if len(points) > 1)
    return Sweep(list(dict.fromkeys(itertools.chain(*lists))), contest.tuning_seeds)


def _scores(contest: Contest, candidates: Sequence[Point], tuned: Cells) -> dict[Point, float]:
    """The mean regret on the tuning seeds. It is infinite for a candidate that failed on one."""
    whole = {point for point in candidates if point in tuned and len(tuned[point]) == len(contest.tuning_seeds)}
    return {point: float(regrets(tuned[point])[:, -1].mean()) if point in whole else math.inf for point in candidates}


def winners(contest: Contest, tuned: Cells) -> dict[Setting, dict[str, Point]]:
    """The least mean regret wins. A candidate that failed on some seed does so only if all did."""
    return {
        setting: {
            label: min(points, key=_scores(contest, points, tuned).__getitem__) for label, points in field.items()
        }
        for setting, field in fields(contest).items()
    }


@dataclass(frozen=True)
class Entry:
    """One entrant in one setting, on the seeds that are reported."""

    label: str
    point: Point
    candidates: Sequence[Point]
    cells: Sequence[Cell]
    edges: Sequence[Edge] = ()  # where a value beyond the candidates may be better

    @property
    def chosen(self) -> dict[str, object]:
        """The options that tuning decided."""
        options = [candidate.options for candidate in self.candidates]
        return {key: value for key, value in self.point.options.items() if any(o.get(key) != value for o in options)}

    def curves(self, measure: str) -> Array:
        return np.array([cell.curves[measure] for cell in self.cells])


Standings = dict[Setting, list[Entry]]


def standings(contest: Contest, tuned: Cells, cells: Cells) -> Standings:
    def entry(label: str, best: Point, candidates: Sequence[Point]) -> Entry:
        return Entry(label, best, candidates, cells[best], list(open_edges(best, _scores(contest, candidates, tuned))))

    chosen = winners(contest, tuned)
    found = {
        setting: [entry(label, best, field[label]) for label, best in chosen[setting].items() if best in cells]
        for setting, field in fields(contest).items()
    }
    return {setting: entries for setting, entries in found.items() if entries}


@dataclass(frozen=True)
class Finding:
    """Of one expected ordering, by Student's 95% interval for the difference, seed by seed."""

    setting: Setting
    better: str
    worse: str
    lead: float  # how much less regret the better had
    margin: float

    @property
    def verdict(self) -> str:
        if abs(self.lead) > self.margin:
            return "reproduced" if self.lead > 0 else "not reproduced"
        return "within noise"


def findings(contest: Contest, results: Standings) -> Iterator[Finding]:
    pairs = dict.fromkeys(pair for o in contest.orderings for pair in itertools.product(o.better, o.worse))
    for setting, entries in results.items():
        measure = measure_of([cell for entry in entries for cell in entry.cells])
        last = {entry.label: {cell.seed: cell.curves[measure][-1] for cell in entry.cells} for entry in entries}
        for better, worse in pairs:
            if seeds := sorted(last.get(better, {}).keys() & last.get(worse, {}).keys()):
                leads = np.array([last[worse][seed] - last[better][seed] for seed in seeds])
                yield Finding(setting, better, worse, float(leads.mean()), float(margin(leads)))
