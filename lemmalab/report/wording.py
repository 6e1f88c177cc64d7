"""The phrases that the views share."""

import re
import reprlib
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from lemmalab.claims.errata import Erratum
from lemmalab.claims.result import Evidence, Example, Necessity, Outcome, Result
from lemmalab.report.record import Record

UNKNOWN_TEXT = "The statement may come from a transcription, so an erratum may be the transcription's."
NO_COUNTEREXAMPLE = "It does not follow as derived, but we have no counterexample."
SEVERITIES = {"theorem": "a main result is false as stated", "step": "a step needs repair", "slip": "a slip"}
LEGEND = (
    "Cases: those that could have failed, out of all. "
    "Tightness: the largest lhs/rhs seen, so 1 touches the bound (a claim with a failure rate may exceed it). "
    "Slack: rhs/lhs in that case."
)

RIGOUR = {
    "exact": "exact: rechecked in rational arithmetic",
    "interval": "interval: rechecked in interval arithmetic",
    "float": "float: it passed the tests for rounding, but is not certified",
    "family": "family: each member is certified; that the constant grows without end is seen, not proved",
    "limit": "limit: the formulas show that lhs/rhs grows without end along the path",
    "trend": "trend: that lhs/rhs goes on growing is seen in floats, not proved",
    "statistical": "statistical: each test of a rate raises a false alarm with probability at most 5e-7",
}
SEEDS_DIFFER = "The seeds differ and their spread is unknown, so a figure may have moved by chance."
FALSE_ALARM_BUDGET = 1e-4  # for a whole run


def text(words: str) -> str:
    """Users' text, with control characters spelled out so that a terminal shows them and does not obey them."""
    return "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in words)


def cut(words: str, letters: int) -> str:
    """One line, for a label in a picture."""
    line = text(" ".join(words.split()))
    return line if len(line) <= letters else f"{line[: letters - 1].rstrip()}…"


def number(value: float | None, digits: int = 4) -> str:
    return "-" if value is None else f"{value + 0.0:.{digits}g}"


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"


def ratio(value: float | None) -> str:
    return f"{value:.3f}" if value is not None and 0.01 <= abs(value) < 100 else number(value, 3)


def tightness_and_slack(result: Result) -> list[str]:
    """A narrow violation gets the digits that show it. A figure that rests on an estimate is marked."""
    figures = [result.tightness, result.slack]
    if result.verdict == "refuted" and ratio(result.tightness) == "1.000":
        return [f"{figure:.5f}" if figure else "-" for figure in figures]
    if result.tightest and (result.tightest.outcome.floor is not None or result.tightest.outcome.underrated):
        return [f"≤{ratio(result.tightness)}", f"≥{ratio(result.slack)}"]
    return [ratio(figure) for figure in figures]


def slack(result: Result) -> str:
    """As a factor, to three digits."""
    is_estimate = tightness_and_slack(result)[1].startswith("≥")
    return f"{'≥ ' * is_estimate}{amount(result.slack)}×" if result.slack else ""


def failure_rate(result: Result) -> str:
    """Why a row may hold with a tightness above 1: its source with the largest share of failures."""
    failing = [(e, e.rate) for e in result.evidence if e.rate and e.violations and e.cases]
    if result.verdict != "holds" or not failing:
        return ""
    worst, test = max(failing, key=lambda pair: pair[0].violations / pair[0].cases)
    return f"failed in {worst.violations:,} of {worst.cases:,} runs, where {100 * test.allowed:.3g}% may"


def row_name(result: Result) -> str:
    return name_of(result.id, result.reading, result.regime)


def name_of(id: str, reading: str, regime: str | None) -> str:
    return f"{id} ({', '.join(filter(None, [reading, regime]))})"


def heading(reading: str, ours: bool) -> str:
    """A claim of our own is in no paper, whatever its reading is called."""
    return "Our own claim" if ours and reading == "printed" else f"As {reading}"


def verdict(result: Result) -> str:
    """In capitals when pytest fails the row."""
    return result.verdict if result.expected else result.verdict.upper()


def tally(results: Sequence[Result]) -> str:
    def kind(result: Result) -> str:
        if result.changes or not result.expected:
            return "FAILED"
        return {"holds": "hold", "refuted": "refuted as known"}.get(result.verdict, result.verdict)

    counts = Counter(map(kind, results))
    order = ["FAILED", "proved", "hold", "refuted as known", "undecided", "vacuous", "not-run"]
    parts = [
        f"{counts[name]} {'holds' if (name, counts[name]) == ('hold', 1) else name}" for name in order if counts[name]
    ]
    return f"{counted(len(results), 'check')}: {', '.join(parts)}"


def sides(outcome: Outcome) -> str:
    """Both sides, to enough digits that unequal ones look unequal, and where they were met."""
    if outcome.lhs is None:
        return outcome.reason or f"a hypothesis fails: {'; '.join(outcome.unmet)}"
    place = ", ".join(label if isinstance(label, str) else f"{axis} {label}" for axis, label in outcome.where.items())
    if "axis 0" in outcome.where:  # the claim named none
        place = f"index {list(outcome.where.values())}"
    return _both(outcome) + (f" at {place}" if place else "")


def _both(outcome: Outcome) -> str:
    if outcome.beyond_floats:
        lhs, rhs = outcome.beyond_floats
        is_narrow = outcome.status == "violated" and lhs == rhs
        return f"lhs = {lhs}, rhs = {rhs}{' (they differ beyond the 6th digit)' if is_narrow else ''}"
    distinct = (digits for digits in (6, 12) if number(outcome.lhs, digits) != number(outcome.rhs, digits))
    digits = next(distinct, 17) if outcome.status == "violated" else 6
    lhs = f"lhs = {number(outcome.lhs, digits)}"
    if outcome.floor is not None:
        lhs = f"lhs between {number(outcome.floor, digits)} and {number(outcome.lhs, digits)}"
    rhs = f"rhs {'≥' if outcome.underrated else '='} {number(outcome.rhs, digits)}"
    if outcome.status == "violated" and outcome.lhs == outcome.rhs:
        rhs += " (they differ beyond the 17th digit)"
    return f"{lhs}, {rhs}"


def reason(result: Result) -> str:
    later = f"; it needs a horizon of at least {result.informative_at:,}" if result.informative_at else ""
    return result.reason + later


def coverage(result: Result) -> list[str]:
    """What the verdict is about, and where to look for a violation that lies beyond it."""
    ranges = [f"covers {'; '.join(result.ranges)}"] if result.ranges else []
    return ranges + ([f"the tightest case is on an edge: {'; '.join(result.edges)}"] if result.edges else [])


def headline(result: Result) -> str:
    return f"{row_name(result)} {'' if result.verdict == 'holds' else 'is '}{result.verdict}: {reason(result)}"


def cases(result: Result) -> str:
    return f"{result.informative}/{result.cases}"


def grade(known: Erratum) -> str:
    """Its severity and its kind. A report of an earlier release has only the kind."""
    kind = "does not follow, with no counterexample" if not known.is_false else known.kind
    return ": ".join(
        filter(None, [SEVERITIES.get(known.severity or ""), None if kind == "wrong step" and known.severity else kind])
    )


def erratum_heading(known: Erratum) -> str:
    """A leading erratum's title stands alone. Another's may be "A d is missing", which needs its place."""
    return known.title if known.leads else ": ".join(filter(None, [known.place, known.title]))


def erratum(known: Erratum) -> str:
    """As it is shown beside one row."""
    heading = f"{erratum_heading(known)} ({grade(known)})." if known.title else f"({grade(known)})"
    return f"{heading} {known.cause}"


def notes_on_texts(results: Sequence[Result]) -> list[str]:
    """Which texts the errata among these were found in. A saved report may not say."""
    notes = (result.note if result.paper else UNKNOWN_TEXT for result in results if result.erratum)
    return list(filter(None, dict.fromkeys(notes)))


def notes_in_short(results: Sequence[Result]) -> str:
    """The same, with a sentence that they share said once."""
    sentences = [sentence for note in notes_on_texts(results) for sentence in re.split(r"(?<=\.) (?=[A-Z])", note)]
    return " ".join(reversed(dict.fromkeys(reversed(sentences))))


def rate(evidence: Evidence) -> str:
    if (test := evidence.rate) is None:
        return ""
    return (
        f"failure rate at most {test.upper_bound:.2g} (95% confidence), against {test.allowed:.3g} allowed; "
        f"{test.refutes_at} failures would refute it, as a true rate of {test.detectable:.2g} would 95% of the time"
    )


def unaided(result: Result) -> str:
    """What the search found by itself, where a saved witness adds to it."""
    if (alone := result.unaided) is None:
        return ""
    if result.verdict == "refuted" and not alone.refuted:
        reached = f", and the search reached tightness {ratio(alone.tightness)}" if alone.tightness else ""
        return f"only a saved witness refutes it{reached}"
    if ratio(alone.tightness) != ratio(result.tightness):
        return f"the tightest case is a saved witness; the search alone reached {ratio(alone.tightness)}"
    return ""


def necessity(dropped: Necessity) -> str:
    if dropped.finding == "needed" and (example := dropped.counterexample):
        return f"needs '{dropped.hypothesis}': without it, {sides(example.outcome)}"
    return f"without '{dropped.hypothesis}': {dropped.finding} ({dropped.reason})"


def losses(chain: Mapping[str, float]) -> list[float | None]:
    """For each link of a proof, its bound over the one before."""
    return [later / earlier if min(earlier, later) > 0 else None for earlier, later in pairwise(chain.values())]


def factor(loss: float) -> str:
    return f"×{amount(loss)}" if loss >= 1 else f"÷{amount(1 / loss)}"


def amount(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else number(value, 3)


def chain(bounds: Mapping[str, float]) -> str:
    factors = ["", *(f" ({factor(loss)})" if loss else "" for loss in losses(bounds))]
    return " → ".join(f"{name} {amount(bound)}{f}" for (name, bound), f in zip(bounds.items(), factors, strict=True))


def first_sentence(words: str) -> str:
    return re.split(r"(?<=[.?!]) (?=[A-Z`])", " ".join(words.split()), maxsplit=1)[0]


def inputs(example: Example) -> str:
    return ", ".join(f"{name}={briefly(value)}" for name, value in example.inputs.items())


def briefly(value: object) -> str:
    """A short value in full, and a long array by its sizes. The report holds all of it."""
    if isinstance(value, float):
        return number(value, 12 if float(f"{value:.12g}") == value else 6)
    if len(repr(value)) <= 60:
        return repr(value)
    if isinstance(value, dict) and len(value) <= 8:
        return "{" + ", ".join(f"{key}: {briefly(entry)}" for key, entry in value.items()) + "}"
    sizes = []
    while isinstance(value, list | dict) and value:
        sizes.append(str(len(value)))
        value = value[0] if isinstance(value, list) else None
    return f"<{' × '.join(sizes)} entries>" if sizes else reprlib.repr(value)


def false_alarms(record: Record) -> list[str]:
    """A sentence, if the run has so many tests of a failure rate that they pass the budget together."""
    if (total := record.false_alarm or 0) <= FALSE_ALARM_BUDGET:
        return []
    tests = sum(result.rate_tests for result in record.results)
    return [
        f"This run made {tests:,} tests of a failure rate, so the probability of a false alarm among them is at most "
        f"{total:.4g}, which is above the usual {FALSE_ALARM_BUDGET:g}."
    ]


def caveats(record: Record, *, with_moves: bool = True) -> list[str]:
    """What a reader must know before reading the counts."""
    partial = ["This run is partial: it stopped before every selected check was judged."] if record.partial else []
    selection = [f"This report covers a selection: {record.selection}."] if record.selection else []
    moved = [f"{row_name(r)} has moved from the baseline: {'; '.join(r.changes)}." for r in record.results if r.changes]
    return [*partial, *selection, *(moved if with_moves else []), *false_alarms(record)]


def provenance(record: Record, *, with_learners: bool = True) -> list[str]:
    facts = [f"Commit: {record.commit or 'none'}", ", ".join(f"{name} {v}" for name, v in record.versions.items())]
    facts += [f"Model: {record.model}"] if record.model else []
    learners = record.learners.items() if with_learners else ()
    return facts + [f"{role}: {', '.join(f'{k} {v}' for k, v in about.items())}" for role, about in learners]


def paper_name(record: Record, id: str) -> str:
    paper = record.papers.get(id)
    return paper.name or paper.title if paper else id or ("Other claims" if record.papers else "Your claims")


def paper_heading(record: Record, id: str) -> str:
    paper = record.papers.get(id)
    return ": ".join(filter(None, [paper.authors, paper.title])) if paper else id or "Other claims"
