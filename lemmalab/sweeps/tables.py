"""A sweep as tidy CSV, and as text."""

import csv
import io
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from lemmalab.report import wording
from lemmalab.report.terminal import columns
from lemmalab.sweeps.cells import Cells
from lemmalab.sweeps.contest import Entry, Finding, Setting, Standings
from lemmalab.sweeps.edges import Edge
from lemmalab.sweeps.fits import Fit, margin, measure_of, regrets
from lemmalab.sweeps.points import label

MAX_ROWS_SHOWN = 40
NAMES = ("model", "learner")

Row = Mapping[str, Any]


def runs_csv(cells: Cells) -> str:
    """A row for each cell and checkpoint."""
    settings = {point: point.columns for point in cells}
    curves = (name for own in cells.values() for cell in own for name in cell.curves)
    rows = (
        settings[point] | {"seed": cell.seed, "time": time} | {name: curve[i] for name, curve in cell.curves.items()}
        for point, own in cells.items()
        for cell in own
        for i, time in enumerate(cell.times)
    )
    return _csv([*_keys(settings.values()), "seed", "time", *dict.fromkeys(curves)], rows)


def exponents_csv(fits: Sequence[Fit]) -> str:
    names = ["variable", "from", "to", "seeds", "exponent", "low", "high", "theorem", "theorem_exponent"]

    def row(fit: Fit) -> Row:
        found = fit.exponent, *fit.interval
        values = fit.variable, *fit.sizes[[0, -1]].tolist(), len(fit.values), *found, fit.theorem, fit.bound
        return fit.fixed | dict(zip(names, values, strict=True))

    return _csv([*_keys(fit.fixed for fit in fits), *names], map(row, fits))


def _keys(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))


def _csv(names: Sequence[str], rows: Iterable[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(names)
    writer.writerows([_cell(row.get(name)) for name in names] for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    """A file's name must not reach a spreadsheet as a formula."""
    if isinstance(value, str):
        return wording.text(f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value)
    return None if isinstance(value, float) and math.isnan(value) else value


def namer(rows: Iterable[Row]) -> Callable[[Row], str]:
    """Names a row by its model and learner, and by those of its settings that differ among that learner's rows."""
    seen: dict[tuple[str | None, str], set[Any]] = {}
    for row in rows:
        for key, value in row.items():
            seen.setdefault((row.get("learner"), key), set()).add(value)

    def name(row: Row) -> str:
        varying = {k: v for k, v in row.items() if len(seen.get((row.get("learner"), k), ())) > 1 and k not in NAMES}
        return wording.text(label(", ".join(row[key] for key in NAMES if key in row), varying))

    return name


def summary(cells: Cells, fits: Sequence[Fit]) -> list[str]:
    name = namer(point.columns for point in cells)
    rows = []
    for point, own in cells.items():
        final = regrets(own)[:, -1]
        figures = f"{final.mean():,.1f}", _unless_nan(float(margin(final)), "{:,.1f}")
        rows.append([name(point.columns), measure_of(own).replace("_", "-"), str(len(own)), *figures])
    lines = _table(["setting", "measure", "seeds", "mean", "± 95%"], rows, text_columns=2)
    if capped := sum(all(cell.curves.get("capped", [0])[-1] > 0.99 for cell in own) for own in cells.values()):
        lines += [
            "",
            f"In {capped} of these settings over 99% of the Q values were at the cap H, so little was learnt.",
        ]
    if fits:
        header = ["in", "setting", "range", "exponent", "95% interval", "theorem's"]
        lines += ["", *_table(header, [[f.variable, name(f.fixed), *_figures(f)] for f in fits], text_columns=2)]
        lines += [
            "",
            "A theorem's exponent is that of an upper bound, at the theory's radius and without its logarithms.",
            "It bounds the worst model, so the regret on one family may grow faster for a while and stay far below it.",
        ]
    return lines


def _figures(fit: Fit) -> list[str]:
    low, high = fit.interval
    span, interval = f"{fit.sizes[0]:,.12g} to {fit.sizes[-1]:,.12g}", _unless_nan(low, f"{{:z.2f}} to {high:z.2f}")
    return [span, f"{fit.exponent:z.2f}", interval, f"{fit.bound:g}"]


def _unless_nan(value: float, form: str) -> str:
    return "-" if math.isnan(value) else form.format(value)


def _table(header: list[str], rows: list[list[str]], *, text_columns: int) -> list[str]:
    more = [f"… and {len(rows) - MAX_ROWS_SHOWN:,} more, in the CSV files"] if len(rows) > MAX_ROWS_SHOWN else []
    return columns([header, *rows[:MAX_ROWS_SHOWN]], right=range(text_columns, len(header))) + more


def setting_name(results: Standings) -> Callable[[Setting], str]:
    def row(setting: Setting) -> Row:
        return {"model": setting[0].name, **setting[0].arguments, "horizon": setting[1]}

    name = namer(map(row, results))
    return lambda setting: name(row(setting))


def _final(entry: Entry) -> dict[str, float]:
    """The mean of each kind of regret, and half its 95% interval."""
    last = {name: entry.curves(name)[:, -1] for name in ("pseudo_regret", "regret") if name in entry.cells[0].curves}
    pairs = ({name: float(values.mean()), f"{name}_margin": float(margin(values))} for name, values in last.items())
    return {key: value for pair in pairs for key, value in pair.items()}


def standings_csv(results: Standings) -> str:
    rows = [
        {"label": e.label, **e.point.columns, "candidates": len(e.candidates), "seeds": len(e.cells), **_final(e)}
        | {"at_edge": " ".join(edge.option for edge in e.edges)}
        for entries in results.values()
        for e in entries
    ]
    return _csv(_keys(rows), rows)


def orderings_csv(results: Standings, found: Sequence[Finding]) -> str:
    name, keys = setting_name(results), ("better", "worse", "lead", "margin", "verdict")
    rows = ({"setting": name(f.setting)} | {key: getattr(f, key) for key in keys} for f in found)
    return _csv(["setting", *keys], rows)


def _edge_warning(entrant: str, edge: Edge) -> list[str]:
    end, beyond = ("smallest", "smaller") if edge.is_lowest else ("largest", "larger")
    return [
        f"  warning: {entrant} was tuned to {edge.option}={edge.value:.7g}, its {end} candidate. Add {beyond} ones:",
        f"    in tuning its regret still fell there, from {edge.neighbours_regret:z,.1f} at {edge.neighbour:.7g}"
        f" to {edge.regret:z,.1f}.",
    ]


def contest_summary(results: Standings, found: Sequence[Finding]) -> list[str]:
    lines, name = [], setting_name(results)
    for setting, entries in results.items():
        rows = []
        for entry in sorted(entries, key=lambda entry: next(iter(_final(entry).values()))):
            figures = [_unless_nan(value, "{:z,.1f}") for value in _final(entry).values()]
            rows.append([wording.text(entry.label), label("", entry.chosen) or "-", str(len(entry.cells)), *figures])
        measures = ["± 95%" if key.endswith("margin") else key.replace("_", "-") for key in _final(entries[0])]
        lines += [name(setting), *_table(["learner", "tuned to", "seeds", *measures], rows, text_columns=2)]
        own = [finding for finding in found if finding.setting == setting]
        for better, verdict in dict.fromkeys((finding.better, finding.verdict) for finding in own):
            others = ", ".join(
                finding.worse for finding in own if (finding.better, finding.verdict) == (better, verdict)
            )
            lines.append(f"  {verdict}: {better} beats {others}")
        lines += [line for entry in entries for edge in entry.edges for line in _edge_warning(entry.label, edge)]
        lines.append("")
    return lines[:-1]
