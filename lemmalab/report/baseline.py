"""A baseline: each row's verdicts and figures over several seeds, and what a later run has changed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat

from lemmalab.claims.fields import AnyCase, validated
from lemmalab.claims.instances import read_json
from lemmalab.claims.result import PASSES, Result
from lemmalab.errors import InputError, about
from lemmalab.report import wording
from lemmalab.report.record import Record

FORMAT = 1
DEPTH = ("quick", "default", "deep")
SPREADS = 2  # a figure has moved once it lies outside the seeds' range by this many times the range's width,
FLOOR = 0.02  # and by this share of its size, which is far above another machine's rounding


class Row(BaseModel):
    verdicts: list[str] = Field(min_length=1)
    figures: dict[str, tuple[FiniteFloat, FiniteFloat]]  # the least and the greatest value seen
    waits: bool = False  # some of its experiments were left to a deeper profile


class Baseline(BaseModel):
    format: int = FORMAT
    profile: Annotated[Literal["quick", "default", "deep"], AnyCase]
    seeds: list[int] = Field(min_length=1)
    rows: dict[str, Row]

    def text(self) -> str:
        """One row on each line, for a readable diff in version control."""
        data = {name: row.model_dump(exclude_defaults=True) for name, row in self.rows.items()}
        rows = ",\n".join(f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in data.items())
        return f'{json.dumps(self.model_dump(exclude={"rows"}))[:-1]}, "rows": {{\n{rows}\n}}}}\n'


def _figures(result: Result) -> dict[str, float]:
    """How far a known erratum is violated is no matter for a regression check."""
    figures = {f"{key} on {e.name}": value for e in result.evidence for key, value in e.figures.items()}
    return figures | ({} if result.tightness is None or result.erratum else {"tightness": result.tightness})


def baseline_of(records: Sequence[Record]) -> Baseline:
    """A figure that some seed lacks is left out."""
    by_row: dict[str, list[Result]] = {}
    for result in (result for record in records for result in record.results):
        by_row.setdefault(wording.row_name(result), []).append(result)
    rows = {}
    for name, results in by_row.items():
        each = list(map(_figures, results))
        values = {key: [float(f"{f[key]:.6g}") for f in each] for key in each[0] if all(key in f for f in each)}
        figures = {key: (min(seen), max(seen)) for key, seen in values.items()}
        verdicts = sorted({str(result.verdict) for result in results})
        rows[name] = Row(verdicts=verdicts, figures=figures, waits=bool(results[0].left_out))
    return Baseline.model_validate({"profile": records[0].profile, "seeds": [r.seed for r in records], "rows": rows})


def read_baseline(path: Path) -> Baseline:
    """A baseline file, or a report.json or its folder as a baseline of one seed."""
    path = path / "report.json" if path.is_dir() else path
    with about(path):
        data = read_json(path, newest=FORMAT)
        if isinstance(data, dict) and "results" in data:
            return baseline_of([validated(Record, data)])
        if not (isinstance(data, dict) and "rows" in data):
            raise InputError("must be a report.json, or a file that `lemmalab baseline` wrote")
        return validated(Baseline, data)


@dataclass(frozen=True)
class Difference:
    changes: list[str]
    remarks: list[str]  # what was compared, and what could not be


def difference(old: Baseline, new: Baseline, *, spread: Baseline | None = None) -> Difference:
    """spread lends its ranges, where both sides are single runs."""
    names, comparable = [name for name in new.rows if name in old.rows], old.profile == new.profile
    changes, new_is_deeper = [], DEPTH.index(old.profile) < DEPTH.index(new.profile)
    for name in names:
        before, after = old.rows[name], new.rows[name]
        if not comparable and _needs_depth(*((before, after) if new_is_deeper else (after, before))):
            continue
        if not set(after.verdicts) <= set(before.verdicts):
            changes.append(f"{name}: {' or '.join(before.verdicts)} → {' or '.join(after.verdicts)}")
        elif comparable:
            lent = spread.rows[name].figures if spread and name in spread.rows else {}
            for key in (key for key in after.figures if key in before.figures):
                ranges = before.figures[key], after.figures[key]
                if _has_moved(*ranges, lent.get(key, (0, 0))):
                    changes.append(f"{name}: {key} {' → '.join(map(_range, ranges))}")

    remarks = [f"{wording.counted(len(changes), 'change') if changes else 'No changes'} in {len(names)} shared rows."]
    if not comparable:
        remarks.append(f"Only verdicts were compared, since the profiles differ: {old.profile} and {new.profile}.")
    elif spread is None and len(old.seeds) == len(new.seeds) == 1 and old.seeds != new.seeds:
        remarks.append("The seeds differ and their spread is unknown, so a figure may have moved by chance.")
    for where, rows, others in (("new", new.rows, old.rows), ("old", old.rows, new.rows)):
        if alone := len(rows.keys() - others.keys()):
            remarks.append(f"Only the {where} side has {alone} more.")
    return Difference(changes, remarks)


def difference_of_files(old: Path, new: Path, *, spread: Path | None) -> Difference:
    before, after = read_baseline(old), read_baseline(new)
    if not before.rows.keys() & after.rows.keys():
        raise InputError(f"{old} and {new} have no row in common")
    return difference(before, after, spread=read_baseline(spread) if spread else None)


def _needs_depth(lighter: Row, deeper: Row) -> bool:
    """A row whose evidence waits for the deeper profile has not changed."""
    silent = lighter.waits and set(lighter.verdicts) <= {"vacuous", "not-run"}
    return silent and set(deeper.verdicts) <= {*PASSES, "vacuous"}


def _has_moved(before: tuple[float, float], after: tuple[float, float], lent: tuple[float, float]) -> bool:
    width = max(high - low for low, high in (before, after, lent))
    gap = max(after[0] - before[1], before[0] - after[1])
    return gap > SPREADS * width + FLOOR * max(map(abs, (*before, *after))) + 1e-9


def _range(ends: tuple[float, float]) -> str:
    return " to ".join(dict.fromkeys(wording.number(end, 3) for end in ends))
