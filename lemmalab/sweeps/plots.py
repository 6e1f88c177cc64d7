"""A sweep's figures, as SVG that is the same on every run."""

import io
import itertools
import math
import re
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from lemmalab.sweeps.cells import Cells
from lemmalab.sweeps.contest import Entry, Setting, Standings
from lemmalab.sweeps.fits import Fit, margin, measure_of, regrets
from lemmalab.sweeps.points import Point
from lemmalab.sweeps.tables import namer, setting_name

MAX_PANELS, MAX_LINES = 12, 10
MARKERS = "osv^Dx+*<>p"
STYLE: Any = {"svg.hashsalt": "lemmalab", "text.parse_math": False, "font.size": 9}  # a name may hold a $

Styles = dict[str, dict[str, Any]]  # the colour and the marker of each entrant


def regret_svg(cells: Cells) -> str:
    """A panel for each model, with each learner's longest run."""
    panels: dict[Any, dict[Any, Point]] = {}
    for point in sorted(cells, key=lambda point: point.horizon):
        panels.setdefault(point.source, {})[point.player] = point
    of_model = namer({"model": source.name, **source.arguments} for source in panels)
    of_learner = namer({"learner": point.player.name, **point.options} for point in cells)
    with matplotlib.rc_context(STYLE):
        figure, axes = _figure(len(panels), "Mean over the seeds, with 95% bands")
        for ax, (source, points) in zip(axes, panels.items(), strict=False):
            for point in itertools.islice(points.values(), MAX_LINES):
                times, values = cells[point][0].times, regrets(cells[point])
                mean, half = values.mean(axis=0), margin(values)
                shown = np.where(mean > 1e-9, mean, np.nan)
                [line] = ax.plot(times, shown, label=of_learner({"learner": point.player.name, **point.options}))
                low = np.maximum(shown - half, shown / 10)
                ax.fill_between(times, low, shown + half, color=line.get_color(), alpha=0.2, linewidth=0)
                ax.set(xlabel=point.player.engines.unit, ylabel=measure_of(cells[point]).replace("_", "-"))
            _finish(ax, of_model({"model": source.name, **source.arguments}), len(points))
        return _svg(figure)


def exponents_svg(cells: Cells, fits: Sequence[Fit]) -> str:
    """A panel for each variable and theorem."""
    panels: dict[tuple[str, str, float], list[Fit]] = {}
    for fit in fits:
        panels.setdefault((fit.variable, fit.theorem, fit.bound), []).append(fit)
    name = namer(point.columns for point in cells)
    with matplotlib.rc_context(STYLE):
        figure, axes = _figure(len(panels), "Means with 95% intervals, fitted power laws, and the theorem's slope")
        for ax, ((variable, theorem, bound), own) in zip(axes, panels.items(), strict=False):
            for fit in own[:MAX_LINES]:
                [line] = ax.plot(fit.sizes, fit.fitted, label=f"{fit.exponent:z.2f}: {name(fit.fixed)}")
                ax.errorbar(fit.sizes, fit.values.mean(axis=0), margin(fit.values), fmt=".", color=line.get_color())
            sizes = np.unique(np.concatenate([fit.sizes for fit in own[:MAX_LINES]]))
            above = max((fit.values.mean(axis=0) / fit.sizes**bound).max() for fit in own[:MAX_LINES])
            ax.plot(sizes, 1.5 * above * sizes**bound, "k--", label=f"{bound:g}: {theorem} (slope only)")
            ax.set(xlabel=variable, ylabel="regret")
            _finish(ax, f"Exponent in {variable}", len(own))
            if len(sizes) <= 8:
                ax.set_xticks(sizes)
        return _svg(figure)


def contest_svg(results: Standings) -> str:
    """For each setting, the pseudo-regret and the regret over time, and the entrants in the order of their results."""
    shown, name = dict(itertools.islice(results.items(), MAX_PANELS // 2)), setting_name(results)
    labels = dict.fromkeys(entry.label for entries in shown.values() for entry in entries)
    styles = {
        label: {"color": f"C{i}" if i < 10 else "black", "marker": MARKERS[i % len(MARKERS)], "markersize": 5}
        for i, label in enumerate(labels)
    }
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(12, 3.3 * len(shown) + 1), layout="constrained")
        figure.suptitle("Means over the seeds, with 95% intervals at the end of the runs")
        for row, (setting, entries) in zip(figure.subplots(len(shown), 3, squeeze=False), shown.items(), strict=True):
            for ax, measure in zip(row, ("pseudo_regret", "regret"), strict=False):
                ax.set(title=name(setting), visible=measure in entries[0].cells[0].curves)
                if ax.get_visible():
                    _over_time(ax, setting, entries, measure, styles)
            _ranking(row[-1], entries, styles)
            row[-1].set_title(name(setting))
        handles = {line.get_label(): line for ax in figure.axes for line in ax.lines if line.get_label() in labels}
        figure.legend(
            list(handles.values()), list(map(str, handles)), loc="outside lower center", ncols=6, frameon=False
        )
        return _svg(figure)


def _over_time(ax: Axes, setting: Setting, entries: Sequence[Entry], measure: str, styles: Styles) -> None:
    """On the hard instance, Theorem 5.5's bound is dashed."""
    source, horizon = setting
    for entry in entries:
        times, mean = entry.cells[0].times, entry.curves(measure).mean(axis=0)
        ax.plot(times, mean, label=entry.label, linewidth=1.2, markevery=slice(-1, -4, -2), **styles[entry.label])
    if source.name == "hard" and not source.stored:
        t, sizes = np.linspace(0, horizon), source.arguments
        bound = ax.plot(t, sizes["d"] * np.sqrt(sizes["D"] * t) / 2025, "k--")
        ax.legend(bound, ["lower bound, d√(DT)/2025"], loc="upper left", frameon=False)
    ax.set(xlabel=entries[0].point.player.engines.unit, ylabel=measure.replace("_", "-"))
    ax.grid(alpha=0.3)


def _ranking(ax: Axes, entries: Sequence[Entry], styles: Styles) -> None:
    """Curves that lie on top of each other each get a row here."""
    measure = measure_of([cell for entry in entries for cell in entry.cells])
    finals = {entry.label: entry.curves(measure)[:, -1] for entry in entries}
    order = sorted(finals, key=lambda label: finals[label].mean())
    for place, label in enumerate(order):
        ax.errorbar(finals[label].mean(), place, xerr=margin(finals[label]), capsize=2, **styles[label])
    ax.set_yticks(range(len(order)), order)
    ax.set(xlabel=f"{measure.replace('_', '-')} at the end", ylim=(len(order) - 0.5, -0.5))
    ax.grid(alpha=0.3)


def _figure(panels: int, title: str) -> tuple[Figure, list[Axes]]:
    shown = min(panels, MAX_PANELS)
    across = 2 if shown == 4 else min(max(shown, 1), 3)
    down = max(math.ceil(shown / across), 1)
    figure = Figure(figsize=(max(4.6 * across, 6), 4.6 * down), layout="constrained")
    cut = f" (the first {shown} of {panels} panels)" if panels > shown else ""
    figure.suptitle(title + cut if panels else "Nothing to show")
    return figure, [figure.add_subplot(down, across, i + 1) for i in range(shown)]


def _finish(ax: Axes, title: str, lines: int) -> None:
    ax.set_title(f"{title} (the first {MAX_LINES} of {lines} lines)" if lines > MAX_LINES else title)
    if any(np.isfinite(line.get_ydata()).any() for line in ax.lines):
        ax.set(xscale="log", yscale="log")
    else:
        ax.set_axis_off()
        ax.text(0.5, 0.5, "No regret", ha="center", transform=ax.transAxes)
    for axis, (low, high) in ((ax.xaxis, ax.get_xlim()), (ax.yaxis, ax.get_ylim())):
        if axis.get_scale() == "log" and high < 300 * low:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high > 5 * low else range(1, 10)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: re.sub(r"e\+0?", "e", f"{value:.4g}")))
        axis.set_minor_formatter(NullFormatter())
    ax.grid(alpha=0.3)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), fontsize=8, frameon=False)


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()
