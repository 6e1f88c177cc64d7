"""The record as Markdown."""

import re
from collections.abc import Sequence

from lemmalab.claims.result import Example, Result
from lemmalab.report import wording
from lemmalab.report.causes import by_root_cause
from lemmalab.report.record import Record


def markdown(record: Record) -> str:
    results = record.results
    blocks = ["# lemmalab report", f"**{wording.tally(results)}.** Profile `{record.profile}`, seed {record.seed}."]
    if record.partial:
        blocks.append("**This run is partial:** it stopped before every selected check was judged.")
    header = ["Claim", "Reading", "Regime", "Verdict", "Cases", "Tightness", "Slack", "rhs − lhs"]
    blocks += [
        _table(header, [_summary(result) for result in results], text_columns=4),
        f"{wording.LEGEND} `holds` means that no violation was found where one could have been: evidence, not proof.",
    ]
    if roots := by_root_cause(results):
        lines = [
            f"- {_escaped(wording.headline(root))}"
            + "".join(f"\n  - {_escaped(wording.row_name(r))}" for r in followers)
            for root, followers in roots
        ]
        blocks += ["## Failures, root cause first", "\n".join(lines)]
    if errata := [result for result in results if result.erratum and result.verdict == "refuted"]:
        ids = {r.erratum: ", ".join(f"`{o.id}`" for o in errata if o.erratum == r.erratum) for r in errata if r.erratum}
        lines = [f"- {named}: {_escaped(wording.erratum(erratum))}" for erratum, named in ids.items()]
        blocks += ["## Errata", wording.TRANSCRIPTION_NOTE, "\n".join(lines)]
    blocks.append("## Claims")
    for result in results:
        blocks += _section(result)
    facts = [f"Commit: {record.commit or 'none'}", ", ".join(f"{name} {v}" for name, v in record.versions.items())]
    facts += [f"{role}: {', '.join(f'{k} {v}' for k, v in about.items())}" for role, about in record.learners.items()]
    blocks += ["## What ran", "\n".join(f"- {_escaped(fact)}" for fact in facts)]
    return "\n\n".join(blocks) + "\n"


def _summary(result: Result) -> list[str]:
    figures = [*wording.tightness_and_slack(result), wording.number(result.margin, 3)]
    verdict = wording.verdict(result)
    return [f"`{result.id}`", result.reading, result.regime or "-", verdict, wording.cases(result), *figures]


def _section(result: Result) -> list[str]:
    certificate = f" (certificate: {result.certificate})" if result.certificate else ""
    blocks = [
        f"### {_escaped(wording.row_name(result))}",
        f"**{wording.verdict(result)}**: {_escaped(wording.reason(result))}{certificate}.",
        _escaped(result.source),
        _fenced(result.statement, "math") if result.statement else "",
        *map(_escaped, result.intuition.split("\n\n")),
    ]
    facts = [f"Hypotheses: {_escaped('; '.join(result.hypotheses))}"] if result.hypotheses else []
    facts += [f"Uses: {_escaped(', '.join(result.uses))}"] if result.uses else []
    facts += [_example("Tightest", result.tightest)] if result.tightest else []
    facts += [_example("Counterexample", result.counterexample)] if result.counterexample else []
    facts += [
        _escaped(f"Mean {k} on {e.name}: {wording.number(v)}") for e in result.evidence for k, v in e.figures.items()
    ]
    facts += [_escaped(f"On {e.name}: {wording.chain(e.chain)}") for e in result.evidence if e.chain]
    facts += [
        f"With the constant at {m.constant:,.4g}: {_escaped(wording.sides(m.outcome))} ({m.outcome.precision})"
        for e in result.evidence
        for m in e.family
    ]
    facts += [f"Unaided: {words}"] if (words := wording.unaided(result)) else []
    facts += [f"Dropped: {_escaped(wording.necessity(n))}{_link(n.counterexample)}" for n in result.necessity]
    facts += [_escaped(f"{e.name}: {wording.rate(e)}") for e in result.evidence if e.rate and e.informative]
    header = ["Evidence", "Cases", "Could have failed", "Violations", "Undecided", "Hypotheses unmet", "Tightness"]
    rows = [
        [
            _escaped(e.name + f" (after {e.probes:,} probes)" * bool(e.probes)),
            *(f"{count:,}" for count in (e.cases, e.informative, e.violations, e.undecided, e.unmet)),
            wording.ratio(e.tightness),
        ]
        for e in result.evidence
    ]
    blocks += ["\n".join(f"- {fact}" for fact in facts), _table(header, rows, text_columns=1)]
    return [block for block in [*blocks, _fenced(result.replay, "sh") if result.replay else ""] if block]


def _example(label: str, example: Example) -> str:
    return f"{label}: {_escaped(wording.sides(example.outcome))} (from {_escaped(example.origin)}){_link(example)}"


def _link(example: Example | None) -> str:
    return f", saved as [an instance file]({example.file})" if example and example.file else ""


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], *, text_columns: int) -> str:
    rule = ["---" if i < text_columns else "--:" for i in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def _escaped(words: str) -> str:
    """One line in which nothing is markup."""
    line = re.sub(r"[\\`*_\[\]<>|#$&~!]", r"\\\g<0>", wording.text(" ".join(words.split())))
    return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", line)


def _fenced(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{wording.text(code)}\n{fence}"
