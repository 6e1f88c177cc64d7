"""A baseline: each row's verdicts and figures over several seeds, and what a later run has changed."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from lemmalab.claims.discovery import files_with_ids
from lemmalab.claims.instances import read_json
from lemmalab.claims.places import path_of, place_of
from lemmalab.claims.result import Compared, Move, Result
from lemmalab.errors import InputError, about
from lemmalab.fields import AnyCase, causes, validated
from lemmalab.report import before_after, wording
from lemmalab.report.record import Record, Scope

FORMAT = 1
DEPTH = ("quick", "default", "deep")
SPREADS = 2  # a figure has moved once it lies outside the seeds' range by this many times the range's width,
FLOOR = 0.02  # and by this share of its size, which is far above another machine's rounding

Range = tuple[float, float]


class Row(BaseModel):
    verdicts: list[str] = Field(min_length=1)
    figures: dict[str, tuple[FiniteFloat, FiniteFloat]]  # the least and the greatest value seen
    waits: bool = False  # some of its sources of cases were left to a deeper profile
    place: str = ""
    learner: bool = False  # it is about a learner under test


class Baseline(BaseModel):
    format: int = FORMAT
    profile: Annotated[Literal["quick", "default", "deep"], AnyCase]
    seeds: list[int] = Field(min_length=1)
    rows: dict[str, Row]
    scope: Scope | None = Field(default=None, exclude=True)  # of the run, where it was read from a report

    def text(self) -> str:
        """One row on each line, for a readable diff in version control."""
        data = {name: row.model_dump(exclude_defaults=True) for name, row in self.rows.items()}
        rows = ",\n".join(f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in data.items())
        return f'{json.dumps(self.model_dump(exclude={"rows"}))[:-1]}, "rows": {{\n{rows}\n}}}}\n'

    def in_words(self) -> str:
        seeds = f"seed {self.seeds[0]}" if len(self.seeds) == 1 else f"{len(self.seeds):,} seeds"
        return f"a baseline of {wording.counted(len(self.rows), 'row')}, from {seeds} of the {self.profile} profile"

    def remarks(self, rows: Collection[str], *, changes: int) -> list[str]:
        """What a comparison with a run of these rows covered."""
        shared = len(self.rows.keys() & set(rows))
        found = wording.counted(changes, "change") if changes else "No changes"
        remarks = [f"{found} in {wording.counted(shared, 'shared row')}."]
        if new := len(rows) - shared:
            remarks.append(f"New rows: {new:,}.")
        if absent := len(self.rows) - shared:
            remarks.append(f"Rows that did not run: {absent:,}.")
        return remarks


def _figures(result: Result) -> dict[str, float]:
    """How far a known erratum is violated is no matter for a regression check."""
    figures = {f"{key} on {e.name}": value for e in result.evidence for key, value in e.figures.items()}
    return figures | (
        {}
        if result.tightness is None or (result.erratum and result.erratum.is_false)
        else {"tightness": result.tightness}
    )


def row_of(results: Sequence[Result]) -> Row:
    """From one row's results under several seeds. A figure that some seed lacks is left out."""
    each = list(map(_figures, results))
    values = {key: [float(f"{f[key]:.6g}") for f in each] for key in each[0] if all(key in f for f in each)}
    return Row(
        verdicts=sorted({str(result.verdict) for result in results}),
        figures={key: (min(seen), max(seen)) for key, seen in values.items()},
        waits=bool(results[0].left_out),
        place=results[0].place,
        learner=bool(results[0].learners),
    )


def baseline_of(records: Sequence[Record]) -> Baseline:
    by_row: dict[str, list[Result]] = {}
    for result in (result for record in records for result in record.results):
        by_row.setdefault(wording.row_name(result), []).append(result)
    rows, first = {name: row_of(results) for name, results in by_row.items()}, records[0]
    seeds = [record.seed for record in records]
    return validated(Baseline, {"profile": first.profile, "seeds": seeds, "rows": rows, "scope": first.scope})


def read_baseline(path: Path) -> Baseline:
    """A baseline file, or a report.json or its folder as a baseline of one seed."""
    path = path / "report.json" if path.is_dir() else path
    with about(path):
        data = read_json(path, newest=FORMAT)
        if isinstance(data, dict) and "results" in data:
            if (record := validated(Record, data)).partial:
                raise InputError("is partial: its run stopped early, so rows are missing. Run it again to the end")
            try:
                return baseline_of([record])
            except ValidationError as error:
                raise InputError(f"has a figure that cannot be compared: {causes(error)}") from None
        if not (isinstance(data, dict) and "rows" in data):
            raise InputError("must be a report.json, or a file that `lemmalab baseline` wrote")
        return validated(Baseline, data)


def vanished(baseline: Baseline, present: Collection[str], scope: Scope | None, root: Path) -> dict[str, str]:
    """The rows that a run of this scope should have had and did not, with their places where those are known.

    A row whose file is gone, or cannot be found, was not left out by the user.
    """
    places = {name: row.place for name, row in baseline.rows.items() if name not in present}
    if scope is None:
        return places
    ids = {name: name.partition(" ")[0] for name, place in places.items() if not place and name not in scope.deselected}
    files = files_with_ids(set(ids.values()), root) if ids else {}
    places |= {name: place_of(files[id], root) for name, id in ids.items() if id in files}
    return {
        name: place
        for name, place in places.items()
        if name not in scope.deselected and (not place or scope.covers(place) or not path_of(place, root).exists())
    }


def compare(before: Row, after: Row, lent: Row | None = None, *, figures: bool = True) -> Compared:
    """Two runs of one profile. lent gives the figures' spread, where both are single runs."""
    moves = []
    for key in (before.figures | after.figures) if figures else ():
        old, new = before.figures.get(key), after.figures.get(key)
        moved = bool(old and (not new or _has_moved(old, new, lent.figures.get(key, (0, 0)) if lent else (0, 0))))
        moves.append(Move(figure=key, before=old, after=new, beyond_threshold=moved))
    allowed = {*before.verdicts, "proved"} if "holds" in before.verdicts else set(before.verdicts)
    changed = not set(after.verdicts) <= allowed
    return Compared(before=before.verdicts, after=after.verdicts, verdict_changed=changed, moves=moves)


def changes(compared: Compared) -> list[str]:
    """Those that fail the row. A new verdict stands for all."""
    if compared.verdict_changed:
        return [f"{' or '.join(compared.before)} → {' or '.join(compared.after)}"]
    moved = (move for move in compared.moves if move.beyond_threshold)
    return [f"{move.figure} {before_after.span(move.before)} → {before_after.span(move.after)}" for move in moved]


@dataclass(frozen=True)
class Difference:
    changes: list[str]
    remarks: list[str]  # what was compared, and what could not be
    entries: list[before_after.Entry]


def difference(old_file: Path, new_file: Path, *, spread_file: Path | None, verdicts_only: bool) -> Difference:
    old, new = read_baseline(old_file), read_baseline(new_file)
    spread = read_baseline(spread_file).rows if spread_file else {}
    if not (names := [name for name in new.rows if name in old.rows]):
        raise InputError(f"{old_file} and {new_file} have no row in common")
    same_profile = old.profile == new.profile
    lighter = min(old, new, key=lambda side: DEPTH.index(side.profile))
    compared = {
        name: compare(old.rows[name], new.rows[name], spread.get(name), figures=same_profile and not verdicts_only)
        for name in names
        if same_profile or not _waits_for_depth(lighter.rows[name])
    }
    found = [f"{name}: {change}" for name, each in compared.items() for change in changes(each)]
    remarks = old.remarks(new.rows, changes=len(found))
    found += [f"{name}: it has vanished" for name in vanished(old, new.rows, new.scope, Path.cwd())]

    if not (same_profile or verdicts_only or found):
        raise InputError(
            f"no figure can be compared, since {old_file} is of the {old.profile} profile and {new_file} of the "
            f"{new.profile} one. Run again with --lab-profile={old.profile}, or add --verdicts-only"
        )
    if verdicts_only or not same_profile:
        remarks.append("Only verdicts were compared.")
    elif not spread and len(old.seeds) == len(new.seeds) == 1 and old.seeds != new.seeds:
        remarks.append(wording.SEEDS_DIFFER)
    about_the_learner = {name for name in names if old.rows[name].learner or new.rows[name].learner}
    return Difference(found, remarks, before_after.entries(compared, set() if verdicts_only else about_the_learner))


def _waits_for_depth(row: Row) -> bool:
    """Its evidence was left to a deeper profile, so it has no verdict yet."""
    return row.waits and set(row.verdicts) <= {"vacuous", "not-run"}


def _has_moved(before: Range, after: Range, lent: Range) -> bool:
    width = max(high - low for low, high in (before, after, lent))
    gap = max(after[0] - before[1], before[0] - after[1])
    return gap > SPREADS * width + FLOOR * max(map(abs, (*before, *after))) + 1e-9
