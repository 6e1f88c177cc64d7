"""The record as Markdown."""

import re
from collections.abc import Collection, Sequence
from urllib.parse import quote

from lemmalab.claims.result import Example, MeasuredCurve, Result
from lemmalab.report import errata, overview, slack, wording
from lemmalab.report.causes import by_root_cause
from lemmalab.report.markup import escaped
from lemmalab.report.record import Record


def markdown(record: Record) -> str:
    blocks = ["# lemmalab report", *_opening(record), *_rows(record), *_failures(record), *_errata(record)]
    blocks += [] if record.papers else ["## Claims"]
    for paper, results in overview.by_paper(record.results).items():
        blocks += [f"## {escaped(wording.paper_heading(record, paper))}"] if record.papers else []
        blocks += [block for result in results for block in _section(result)]
    return "\n\n".join([*blocks, *_coverage(record), "## What ran", _listed(wording.provenance(record))]) + "\n"


def summary(record: Record, images: Collection[str]) -> str:
    """One page for a repository, without each claim's details. The images are in `figures/` beside it."""
    blocks = [f"# A {escaped(record.profile)} run", *_opening(record), *_failures(record)]
    claims, radii = overview.by_claim(record.results), overview.radii(record.results)
    for id in overview.theorems(claims):
        verdicts = ", ".join(f"{row.reading} **{wording.verdict(row)}**" for row in claims[id])
        blocks += [f"## `{id}`", f"{escaped(claims[id][-1].source)}: {verdicts}."]
        if (name := f"{id}-links.svg") in images and (chain := overview.chain_of(id, claims)):
            caption = f"What each link of the proof loses. Means of {chain[1].cases:,} cases: {escaped(chain[1].name)}."
            blocks += [caption, f"![{escaped(wording.chain(chain[1].chain))}](figures/{quote(name)})"]
    if radii:
        blocks += ["## The radius", *map(escaped, radii[0].intuition.split("\n\n"))]
        blocks.append("![Regret, capped values and failures against the radius](figures/radius.svg)")
    blocks += [*_errata(record), "## Every check", *_rows(record)]
    if vacuous := [wording.headline(result) for result in record.results if result.verdict == "vacuous"]:
        blocks += ["## Vacuous", _listed(vacuous)]
    dropped = ((result, n) for result in record.results for n in result.necessity if n.finding == "no counterexample")
    if spare := [f"{wording.row_name(result)} {wording.necessity(n)}" for result, n in dropped]:
        blocks += ["## Hypotheses that the search did not need", _listed(spare)]
    facts = wording.provenance(record, with_learners=False)
    return "\n\n".join([*blocks, *_coverage(record), "## What ran", _listed(facts)]) + "\n"


def _opening(record: Record) -> list[str]:
    tally = f"**{wording.tally(record.results)}.** Profile `{record.profile}`, seed {record.seed}."
    return [tally, *map(escaped, wording.caveats(record))]


def _rows(record: Record) -> list[str]:
    header = ["Claim", "Reading", "Regime", "Verdict", "Cases", "Tightness", "Slack", "rhs − lhs"]
    return [
        _table(header, [_summary(result) for result in record.results], text_columns=4),
        f"{wording.LEGEND} `holds` means that no violation was found where one could have been: evidence, not proof.",
    ]


def _failures(record: Record) -> list[str]:
    lines = [
        f"- {escaped(wording.headline(root))}" + "".join(f"\n  - {escaped(wording.row_name(r))}" for r in followers)
        for root, followers in by_root_cause(record.results)
    ]
    return ["## Failures, root cause first", "\n".join(lines)] if lines else []


def _errata(record: Record) -> list[str]:
    if not (found := errata.causes(record)):
        return []
    lines = [
        f"- {escaped(wording.erratum(cause.erratum))} {escaped(cause.outcome()) + ' ' if cause.erratum.leads else ''}"
        f"({', '.join(f'`{id}`' for id in cause.ids)})"
        for cause in found
    ]
    opening = f"**{errata.tally(found)}.** {errata.refuted_rows(found)} [errata.md](errata.md) has each in full."
    blocks = ["## Errata", opening, *map(escaped, wording.notes_on_texts(record.results))]
    if fates := errata.all_fates(record):
        blocks += [errata.ONCE_REPAIRED, _listed([f"{fate.in_words()}." for fate in fates]), "The causes:"]
    return [*blocks, "\n".join(lines)]


def _coverage(record: Record) -> list[str]:
    blocks = []
    for id, paper in record.papers.items():
        rows = [
            [escaped(p.name), ", ".join(f"`{claim}`" for claim in p.claims), escaped(p.notes)] for p in paper.contents
        ]
        if rows:
            blocks.append(escaped(f"{wording.paper_heading(record, id)}. {errata.coverage(paper.contents)}."))
            blocks.append(_table(["Passage", "Checked by", "Notes"], rows, text_columns=3))
    return ["## What is covered", *blocks] if blocks else []


def _listed(facts: Sequence[str]) -> str:
    return "\n".join(f"- {escaped(fact)}" for fact in facts)


def _summary(result: Result) -> list[str]:
    figures = [*wording.tightness_and_slack(result), wording.number(result.margin, 3)]
    verdict = wording.verdict(result)
    return [f"`{result.id}`", result.reading, result.regime or "-", verdict, wording.cases(result), *figures]


def _section(result: Result) -> list[str]:
    certificate = f" (certificate: {result.certificate})" if result.certificate else ""
    blocks = [
        f"### {escaped(wording.row_name(result))}",
        f"**{wording.verdict(result)}**: {escaped(wording.reason(result))}{certificate}.",
        escaped(result.source),
        _fenced(result.statement, "math") if result.statement else "",
        *map(escaped, result.intuition.split("\n\n")),
    ]
    facts = [f"Hypotheses: {escaped('; '.join(result.hypotheses))}"] if result.hypotheses else []
    facts += [escaped(line[0].upper() + line[1:]) for line in wording.coverage(result)]
    facts += [f"Uses: {escaped(', '.join(result.uses))}"] if result.uses else []
    facts += [_example("Tightest", result.tightest)] if result.tightest else []
    facts += [_example("Counterexample", result.counterexample)] if result.counterexample else []
    facts += [
        escaped(f"Mean {k} on {e.name}: {wording.number(v)}") for e in result.evidence for k, v in e.figures.items()
    ]
    facts += [escaped(f"On {e.name}: {wording.chain(e.chain)}") for e in result.evidence if e.chain]
    facts += [
        f"With the constant at {m.constant:,.4g}: {escaped(wording.sides(m.outcome))} ({m.outcome.precision})"
        for e in result.evidence
        for m in e.family
    ]
    facts += [f"Unaided: {words}"] if (words := wording.unaided(result)) else []
    facts += [f"Dropped: {escaped(wording.necessity(n))}{_link(n.counterexample)}" for n in result.necessity]
    for name, found in result.constants.items():
        first, *rest = map(escaped, slack.constant(name, found))
        rest[:1] = [line + _link(found.counterexample) for line in rest[:1]]
        facts.append(f"Constant {first}" + "".join(f"\n  - {line}" for line in rest))
    facts += [f"Gain: {escaped(slack.gain(result.gain))}"] if result.gain else []
    facts += [escaped(f"{e.name}: {wording.rate(e)}") for e in result.evidence if e.rate and e.informative]
    header = ["Evidence", "Cases", "Could have failed", "Violations", "Undecided", "Hypotheses unmet", "Tightness"]
    rows = [
        [
            escaped(f"{e.name} (after {e.probes:,} trial evaluations)" if e.probes else e.name),
            *(f"{count:,}" for count in (e.cases, e.informative, e.violations, e.undecided, e.unmet)),
            wording.ratio(e.tightness),
        ]
        for e in result.evidence
    ]
    blocks += ["\n".join(f"- {fact}" for fact in facts), _table(header, rows, text_columns=1)]
    blocks += [block for curve in result.curves for block in _curve(curve)]
    return [block for block in [*blocks, _fenced(result.replay, "sh") if result.replay else ""] if block]


def _curve(curve: MeasuredCurve) -> list[str]:
    blocks = [f"**{escaped(slack.heading(curve))}.** {escaped(curve.shows)}".rstrip()]
    for line in curve.lines:
        header, *rows = (list(map(escaped, row)) for row in slack.table(line, curve.over))
        blocks += [escaped(f"On {line.name}. {slack.fits(line, curve.over)}"), _table(header, rows, text_columns=0)]
    return blocks


def _example(label: str, example: Example) -> str:
    return f"{label}: {escaped(wording.sides(example.outcome))} (from {escaped(example.origin)}){_link(example)}"


def _link(example: Example | None) -> str:
    return f", saved as [an instance file](./{quote(example.file)})" if example and example.file else ""


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], *, text_columns: int) -> str:
    rule = ["---" if i < text_columns else "--:" for i in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def _fenced(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{wording.text(code)}\n{fence}"
