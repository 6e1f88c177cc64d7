"""Means over the seeds, and the exponents of the regret."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from lemmalab.maths import Array
from lemmalab.sweeps.cells import Cell, Cells
from lemmalab.sweeps.points import Point

LAST_CHECKPOINTS = 11  # a decade


def measure_of(cells: Sequence[Cell]) -> str:
    """The realised regret of one trajectory is noisy, and may be negative. The pseudo-regret has nearly its mean."""
    return "pseudo_regret" if all("pseudo_regret" in cell.curves for cell in cells) else "regret"


def regrets(cells: Sequence[Cell]) -> Array:
    """(seeds, checkpoints)."""
    measure = measure_of(cells)
    return np.array([cell.curves[measure] for cell in cells])


def margin(values: Array) -> Array:
    """Half the width of Student's 95% interval for the mean along the first axis. It is NaN for one value."""
    if (n := len(values)) < 2:
        return np.full(values.shape[1:], math.nan)
    return np.asarray(special.stdtrit(n - 1, 0.975) * values.std(axis=0, ddof=1) / math.sqrt(n))


@dataclass(frozen=True)
class Fit:
    """Mean regret = c·size^exponent, by least squares on the logarithms."""

    variable: str
    fixed: dict[str, Any]  # all the other settings
    sizes: Array
    values: Array  # (seeds, sizes)
    theorem: str
    bound: float  # the theorem's exponent

    def _line(self, means: Array) -> Array:
        return np.polyfit(np.log(self.sizes), np.log(means).T, 1)

    @property
    def exponent(self) -> float:
        return float(self._line(self.values.mean(axis=0))[0])

    @property
    def fitted(self) -> Array:
        return np.asarray(np.exp(np.polyval(self._line(self.values.mean(axis=0)), np.log(self.sizes))))

    @property
    def interval(self) -> tuple[float, float]:
        """95%: the wider of those from the seeds' noise and from the means' scatter about the line.

        The first is a jackknife over seeds, which allows for a seed serving every size. Alone it would be far too
        narrow where the regret follows no power law. Two sizes cannot show that, so they get no interval.
        """
        if (spare := len(self.sizes) - 2) == 0:
            return math.nan, math.nan
        halves, without_each = [], self.values.sum(axis=0) - self.values
        if (without_each > 1e-9).all():
            halves.append((len(self.values) - 1) * float(margin(self._line(without_each)[0])))
        scatter = (np.log(self.values.mean(axis=0) / self.fitted) ** 2).sum() / spare
        halves.append(special.stdtrit(spare, 0.975) * math.sqrt(scatter / len(self.sizes)) / np.log(self.sizes).std())
        half = float(max(halves))
        return self.exponent - half, self.exponent + half


def fits(cells: Cells) -> list[Fit]:
    """One for each line of the grid along which only the horizon varies, or a size in a theorem's bound."""
    theorems = filter(None, (point.player.theorem for point in cells))
    sizes = dict.fromkeys(size for theorem in theorems for size in list(theorem.exponents)[1:])
    found = [fit for column in ("horizon", *sizes) for fit in _along(column, cells)]
    return [fit for fit in found if len(fit.sizes) > 1 and (fit.values.mean(axis=0) > 1e-9).all()]


def _along(column: str, cells: Cells) -> Iterator[Fit]:
    lines: dict[tuple[tuple[str, Any], ...], list[Point]] = {}
    for point in cells:
        if column in (columns := point.columns):
            lines.setdefault(tuple((k, v) for k, v in columns.items() if k != column), []).append(point)
    for fixed, points in lines.items():
        if (theorem := points[0].player.theorem) is None:
            continue
        exponents = theorem.exponents
        variable = next(iter(exponents)) if column == "horizon" else column
        if variable not in exponents:
            continue
        if column == "horizon" and len(points) == 1:  # then the last decade of the runs themselves
            own = cells[points[0]]
            sizes, values = np.array(own[0].times[-LAST_CHECKPOINTS:]), regrets(own)[:, -LAST_CHECKPOINTS:]
        else:
            points.sort(key=lambda point: point.columns[column])
            seeds = set.intersection(*({cell.seed for cell in cells[point]} for point in points))
            if not seeds:
                continue
            sizes = np.array([point.columns[column] for point in points])
            values = np.transpose([regrets([c for c in cells[point] if c.seed in seeds])[:, -1] for point in points])
        title = ", if ".join(filter(None, [theorem.title, theorem.provided]))
        yield Fit(variable, dict(fixed), sizes, values, title, exponents[variable])
