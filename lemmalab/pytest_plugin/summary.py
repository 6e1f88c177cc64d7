"""The end of a pytest run that judged claims: save the report, and word the summary."""

import textwrap
from collections.abc import Sequence

import pytest

from lemmalab.claims.result import PASSES, Result
from lemmalab.errors import InputError, writing
from lemmalab.evidence.rates import false_alarm_probability
from lemmalab.pytest_plugin.items import RowItem
from lemmalab.pytest_plugin.options import BASELINE, report_folder, shown
from lemmalab.pytest_plugin.standing import Standing
from lemmalab.report import before_after, digest, learner, terminal, wording
from lemmalab.report.baseline import Baseline
from lemmalab.report.causes import by_root_cause
from lemmalab.report.errata import record_survival
from lemmalab.report.files import save
from lemmalab.report.record import Record, Scope, commit, versions

Line = tuple[str, dict[str, bool]]  # with pytest's markup for it

FEW_ROWS = 30  # a run of more gets its table only with -v
LARGEST_MOVES = 3


def shorten_progress(session: pytest.Session) -> None:
    """In one process pytest gives each file a line, and a long run of claims has dozens of files."""
    rows = [item for item in session.items if isinstance(item, RowItem)]
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if reporter and len(rows) == len(session.items) > FEW_ROWS and session.config.get_verbosity() == 0:
        reporter.showfspath = False


def conclude(
    session: pytest.Session, reports: Sequence[pytest.TestReport], scope: str | None, *, partial: bool
) -> list[Line]:
    config, results = session.config, [Result.model_validate_json(report.lemmalab_result) for report in reports]
    _lead_with_root_causes(config, results, reports)
    standing = Standing(config, reports, results)
    baseline = config.stash.get(BASELINE, None)
    record = Record(
        profile=config.option.lab_profile,
        seed=config.option.lab_seed,
        partial=partial,
        scope=(covered := Scope.model_validate_json(scope) if scope else None),
        selection=covered.in_words() if covered else "",
        false_alarm=false_alarm_probability(sum(result.rate_tests for result in results)),
        commit=commit(config.rootpath),
        versions=versions(),
        learners=standing.learners,
        own_learners=standing.changed,
        baseline=baseline.in_words() if baseline else "",
        papers=standing.papers,
        model=config.option.lab_model or "",
        results=results,
    )
    record_survival(record)
    folder = report_folder(config)
    try:
        with writing(folder, remedy="Try --lab-report=DIR"):
            save(record, folder)
        whereabouts = f"Report: {shown(folder / 'report.html')}"
    except InputError as error:
        whereabouts = f"The report was not saved: {error}."
        session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    roots = by_root_cause(results)
    width = config.get_terminal_writer().fullwidth
    closing = f"{wording.tally(results)}{' (a partial run)' if partial else ''}. {whereabouts}"
    return [
        *([(wording.text(f"The learner ran on the model {record.model}."), {"bold": True})] if record.model else []),
        *(_every_row if config.get_verbosity() > 0 or len(results) <= FEW_ROWS else _digest)(record, width),
        *((_wrapped(remark, width), {}) for remark in wording.false_alarms(record)),
        *(line for role in standing.changed for line in _of_a_learner(record, role, standing, width)),
        *(_against(baseline, record) if baseline else []),
        *((wording.text(f"Start with {wording.row_name(root)}."), {"red": True}) for root, _ in roots[:1]),
        (wording.text(closing), {"bold": True}),
    ]


def _wrapped(words: str, width: int, indent: str = "") -> str:
    return textwrap.fill(words, width, initial_indent=indent, subsequent_indent=f"{indent}  ")


def _every_row(record: Record, width: int) -> list[Line]:
    results = record.results
    tried = [result for result in results if result.evidence or not result.left_out]
    header, *rows = terminal.table(tried)
    remarks = [wording.LEGEND, *terminal.notes(results)]
    remarks += [*terminal.errata_by_cause(record), *wording.notes_on_texts(results)]
    return [
        (header, {"bold": True}),
        *((row, _colour(result)) for row, result in zip(rows, tried, strict=True)),
        ("", {}),
        *((_wrapped(remark, width), {}) for remark in remarks),
    ]


def _digest(record: Record, width: int) -> list[Line]:
    lines: list[Line] = []
    for heading, own in digest.digest(record):
        lines += [(heading, {"bold": True}), *((_wrapped(line, width, "  "), {}) for line in own)]
    if failed := [result for result in record.results if result.changes or not result.expected]:
        lines += [("Failed", {"bold": True}), *((f"  {row}", {"red": True}) for row in terminal.table(failed))]
    return [*lines, (textwrap.fill(digest.LEGEND, width), {})]


def _lead_with_root_causes(
    config: pytest.Config, results: Sequence[Result], reports: Sequence[pytest.TestReport]
) -> None:
    """Reorder pytest's list of failures, and cut to one line those that follow from another."""
    report_of = {id(result): report for result, report in zip(results, reports, strict=True)}
    order = []
    for root, followers in by_root_cause(results):
        texts = [terminal.failure(root, followers), *(terminal.consequence(result, root) for result in followers)]
        for result, text in zip([root, *followers], texts, strict=True):
            order.append(report := report_of[id(result)])
            report.longrepr = text
    if reporter := config.pluginmanager.get_plugin("terminalreporter"):
        reporter.stats.get("failed", []).sort(key=lambda report: order.index(report) if report in order else len(order))


def _of_a_learner(record: Record, role: str, standing: Standing, width: int) -> list[Line]:
    lines = learner.standing(record, role, standing.why_not_judged(role), width=width)
    return [(line, {"bold": not i}) for i, line in enumerate(lines)]


def _against(baseline: Baseline, record: Record) -> list[Line]:
    changes = [f"  {wording.row_name(result)}: {change}" for result in record.results for change in result.changes]
    remarks = baseline.remarks(list(map(wording.row_name, record.results)), changes=len(changes))
    if len(baseline.seeds) == 1 and baseline.seeds != [record.seed]:
        remarks.append(wording.SEEDS_DIFFER)
    heading = f"Against the baseline{', which FAILS the run' if changes else ''}: {' '.join(remarks)}"
    smaller = [entry for entry in before_after.of_record(record) if entry.size and not entry.fails][:LARGEST_MOVES]
    return [
        *((wording.text(line), {"red": bool(changes)}) for line in [heading, *changes]),
        *((wording.text(f"  {e.row}: {e.figure} {e.before} → {e.after}, which passes"), {}) for e in smaller),
    ]


def _colour(result: Result) -> dict[str, bool]:
    failed = bool(result.changes) or not result.expected
    return {"red": failed, "yellow": not failed and result.verdict not in PASSES}
