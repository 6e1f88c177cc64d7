"""What a learner under test kept of its paper, what it lost, and what it could not be judged on."""

import textwrap
from collections import Counter

from lemmalab.claims.result import PASSES, Result
from lemmalab.report import overview, wording
from lemmalab.report.record import Record

FATES = ("lost", "kept", "not judged", "left to a deeper profile")


def fate(row: Result) -> str:
    if not row.expected and row.verdict != "vacuous":  # a vacuous row may fail, but shows nothing about the learner
        return "lost"
    if row.verdict in PASSES:
        return "kept"
    return "left to a deeper profile" if row.left_out and not row.evidence else "not judged"


def by_fate(rows: list[Result]) -> dict[str, list[Result]]:
    return {each: own for each in FATES if (own := [row for row in rows if fate(row) == each])}


def name(record: Record, role: str) -> str:
    return f"{record.learners[role].get('class', 'Your class')} as {role}"


def rows_about(record: Record, role: str) -> list[Result]:
    return [result for result in record.results if role in result.learners]


def standing(record: Record, role: str, why_not_judged: str, *, width: int) -> list[str]:
    """A sentence on the class, and a table of the rows that are about it, with the theorems first."""
    if why_not_judged:
        return [wording.text(f"{name(record, role)} was NOT TESTED: {why_not_judged}")]
    rows = rows_about(record, role)
    counts = Counter(map(fate, rows))
    line = f"{name(record, role)}: of {wording.counted(len(rows), 'row')} about it, "
    line += f"{counts['lost'] or 'none'} failed and {counts['kept']} passed"
    if silent := len(rows) - counts["lost"] - counts["kept"]:
        line += f"; {silent} could not judge it"
    kinds = {
        "theorems": [row for row in rows if row.theorem],
        "lemmas": [row for row in rows if not (row.theorem or row.waivable)],
        "pseudocode": [row for row in rows if row.waivable],
    }
    lines, labels = [f"{line}."], max(map(len, counts), default=0)
    for kind, own in kinds.items():
        for i, (each, alike) in enumerate(by_fate(own).items()):
            names = dict.fromkeys(_short_name(row, own) + _doubt(row, record, rows) for row in alike)
            head = f"  {'' if i else kind:12}{each:{labels}}  "
            lines += textwrap.wrap(", ".join(names), width, initial_indent=head, subsequent_indent=" " * len(head))
    return list(map(wording.text, lines))


def _doubt(row: Result, record: Record, rows: list[Result]) -> str:
    """A loose bound may hold on every run of a learner for which its proof no longer works."""
    if not (row.theorem and fate(row) == "kept"):
        return ""
    steps = overview.beneath(row.id, overview.by_claim(record.results))
    return " (but not its proof)" * any(other.id in steps and fate(other) == "lost" for other in rows)


def _short_name(row: Result, rows: list[Result]) -> str:
    """Its id within its paper, and its regime or reading where the claim's other rows fared otherwise."""
    name, others = row.id.removeprefix(f"{row.paper}."), [o for o in rows if o.id == row.id and fate(o) != fate(row)]
    if not others:
        return name
    return f"{name}[{row.regime if all(other.reading == row.reading for other in others) else row.reading}]"
