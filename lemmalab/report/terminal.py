"""The record as plain text: a table of all rows, and the account of one that fails."""

import reprlib
from collections.abc import Collection, Sequence

from lemmalab.claims.result import Result
from lemmalab.report import wording


def columns(rows: Sequence[Sequence[str]], *, right: Collection[int] = ()) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = ([c.rjust(widths[i]) if i in right else c.ljust(widths[i]) for i, c in enumerate(row)] for row in rows)
    return ["  ".join(row).rstrip() for row in cells]


def table(results: Sequence[Result]) -> list[str]:
    """A header, then one line for each result."""
    header = ["claim", "reading", "regime", "verdict", "cases", "tightness", "slack"]
    rows = [
        [
            result.id,
            result.reading,
            result.regime or "-",
            wording.verdict(result),
            wording.cases(result),
            *wording.tightness_and_slack(result),
        ]
        for result in results
    ]
    return columns([header, *rows], right={4, 5, 6})


def notes(results: Sequence[Result]) -> list[str]:
    """A line for each row that passes without simply holding."""
    lines = []
    for result in results:
        if result.expected and result.counterexample:
            lines.append(f"{result.id} is false as {result.reading}: {wording.sides(result.counterexample.outcome)}")
        elif result.expected and (result.verdict != "holds" or any(e.violations for e in result.evidence)):
            lines.append(wording.text(wording.headline(result)))
    return lines


def failure(result: Result) -> str:
    """The claim, both sides, the smallest input found and a command that replays it."""
    facts = {"source": result.source, "claims": result.statement}
    if (example := result.counterexample) is not None:
        if example.outcome.lhs is not None:
            facts["sides"] = f"{wording.sides(example.outcome)}; wanted lhs {example.outcome.relation} rhs"
        if example.outcome.status == "violated":
            facts["caveat"] = example.outcome.reason
        facts["inputs"] = ", ".join(f"{name}={_briefly(value)}" for name, value in example.inputs.items())
        facts["from"] = example.origin
        if result.tightest and result.verdict == "refuted" and result.tightest.outcome != example.outcome:
            facts["worst"] = wording.sides(result.tightest.outcome)
    facts["replay"] = result.replay
    lines = [f"  {label + ':':8}{fact}" for label, fact in facts.items() if fact]
    return wording.text("\n".join([wording.headline(result), *lines]))


def _briefly(value: object) -> str:
    """A short value in full, and a long array by its sizes. The report holds all of it."""
    if isinstance(value, float):
        return wording.number(value, 6)
    if len(repr(value)) <= 60:
        return repr(value)
    if isinstance(value, dict) and len(value) <= 8:
        return "{" + ", ".join(f"{key}: {_briefly(entry)}" for key, entry in value.items()) + "}"
    sizes = []
    while isinstance(value, list | dict) and value:
        sizes.append(str(len(value)))
        value = value[0] if isinstance(value, list) else None
    return f"<{' × '.join(sizes)} entries>" if sizes else reprlib.repr(value)
