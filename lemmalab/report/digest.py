"""A long run on one screen of a terminal: its theorems, the errata that matter, and the key lemmas."""

from collections.abc import Sequence

from lemmalab.claims.result import PASSES, Result
from lemmalab.report import answers, errata, overview, wording
from lemmalab.report.record import Record
from lemmalab.report.terminal import FEW, columns

Section = tuple[str, list[str]]  # a heading, and its lines

MOST_THEOREMS = 10
LEGEND = (
    "Slack is the bound divided by what it bounds, in the tightest case. To stand or hold means that no violation was "
    "found, which is evidence and not proof. Add -v for every row."
)


def digest(record: Record) -> list[Section]:
    key = answers.key_lemmas(record)
    loosest = answers.loosest([row for rows in answers.bounds(record).values() for row in rows])
    sections = [
        (answers.heading(record), _theorems(record)),
        _errata(record),
        ("Key lemmas, with their slack", _slacks(key))
        if key
        else ("The loosest bounds", _slacks([[row] for row in loosest])),
        ("Not checked", _not_checked(record.results)),
        ("No picture", [f"{wording.row_name(row)}: {row.no_picture}" for row in record.results if row.no_picture]),
    ]
    return [(heading, list(map(wording.text, lines))) for heading, lines in sections if lines]


def _theorems(record: Record) -> list[str]:
    claims, lines, paper = overview.by_claim(record.results), [], None
    for answer in (every := answers.theorems(record))[:MOST_THEOREMS]:
        last = answer.readings[-1]
        lines += [] if last.paper == paper or not record.papers else [wording.paper_name(record, last.paper)]
        paper, title = last.paper, overview.title(answer.id, claims)
        slack = f" (slack {wording.slack(last)})" if last.slack and last.verdict in PASSES else ""
        lines.append(f"  {title.partition(', ')[0] if last.theorem else title}: {answer.words}{slack}")
    return lines + ([f"  and {len(every) - MOST_THEOREMS:,} more"] if len(every) > MOST_THEOREMS else [])


def _errata(record: Record) -> Section:
    found = errata.causes(record)
    lines = [
        f"{wording.paper_name(record, cause.paper)}: {wording.erratum_heading(cause.erratum)}"
        + (f" ({wording.SEVERITIES['theorem']})" if cause.erratum.severity == "theorem" else "")
        for cause in [cause for cause in found if cause.erratum.leads] or found[:FEW]
    ]
    return f"Errata, {errata.tally(found)}", [
        *lines,
        *filter(None, [wording.notes_in_short(record.results)]),
    ] if lines else []


def _slacks(claims: Sequence[Sequence[Result]]) -> list[str]:
    cells = []
    for rows in claims:
        *earlier, last = answers.stated(rows)
        repaired = ", repaired" if earlier or last.reading == "repaired" else ""
        cells.append([last.title, last.id, wording.verdict(last) + repaired, wording.slack(last).replace(" ", "")])
    return columns(cells) if cells else []


def _not_checked(results: Sequence[Result]) -> list[str]:
    lines = []
    for verdict in ("vacuous", "not-run"):
        by_reason: dict[str, list[Result]] = {}
        for row in (row for row in results if row.verdict == verdict and row.expected):
            by_reason.setdefault(wording.first_sentence(row.reason).rstrip("."), []).append(row)
        groups = sorted(by_reason.items(), key=lambda group: -len(group[1]))
        if len(groups) > FEW:
            groups[FEW - 1 :] = [("for other reasons", [row for _, rows in groups[FEW - 1 :] for row in rows])]
        for reason, rows in groups:
            named = list(dict.fromkeys(row.id for row in rows))
            more = f" and {len(named) - FEW} more" if len(named) > FEW else ""
            lines.append(f"{wording.counted(len(rows), 'row')} {verdict} ({', '.join(named[:FEW])}{more}): {reason}")
    return lines
