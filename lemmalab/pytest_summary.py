"""The end of a pytest run that judged claims: save the report, and word the summary."""

import textwrap

import pytest

from lemmalab.claims.result import PASSES, Result
from lemmalab.plugin import report_folder, shown
from lemmalab.report import terminal, wording
from lemmalab.report.baseline import Baseline, baseline_of, difference
from lemmalab.report.causes import by_root_cause
from lemmalab.report.files import save
from lemmalab.report.record import Record, commit, versions
from lemmalab.runs.roles import SHIPPED, describe_learner, replaced_roles

Line = tuple[str, dict[str, bool]]  # with pytest's markup for it


def lead_with_root_causes(
    config: pytest.Config, results: dict[int, Result], failures: dict[int, pytest.TestReport]
) -> None:
    """Reorder pytest's list of failures, and cut to one line those that follow from another. Keys are positions."""
    report_of = {id(results[position]): report for position, report in failures.items()}
    order = []
    for root, followers in by_root_cause(list(results.values())):
        texts = [terminal.failure(root, followers), *(terminal.consequence(result, root) for result in followers)]
        for result, text in zip([root, *followers], texts, strict=True):
            if report := report_of.get(id(result)):
                report.longrepr = text
                order.append(report)
    if reporter := config.pluginmanager.get_plugin("terminalreporter"):
        reporter.stats.get("failed", []).sort(key=lambda report: order.index(report) if report in order else len(order))


def conclude(session: pytest.Session, results: list[Result], baseline: Baseline | None, *, partial: bool) -> list[Line]:
    config = session.config
    record = Record(
        profile=config.getoption("lab_profile"),
        seed=config.getoption("lab_seed"),
        partial=partial,
        commit=commit(config.rootpath),
        versions=versions(),
        learners={role: describe_learner(role) for role in SHIPPED},
        results=results,
    )
    folder = report_folder(config)
    try:
        save(record, folder)
        whereabouts = f"Report: {shown(folder / 'report.html')}"
    except OSError as error:
        whereabouts = f"The report could not be written to {shown(folder)}: {error.strerror}. Try --lab-report=DIR."
        session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    tried = [result for result in results if result.evidence or not result.left_out]
    header, *rows = terminal.table(tried)
    remarks = terminal.notes(results)
    if any(result.erratum for result in results):
        remarks.append(wording.TRANSCRIPTION_NOTE)
    roots = by_root_cause(results)
    width = config.get_terminal_writer().fullwidth
    closing = f"{wording.tally(results)}{' (a partial run)' if partial else ''}. {whereabouts}"
    return [
        (header, {"bold": True}),
        *((row, _colour(result)) for row, result in zip(rows, tried, strict=True)),
        ("", {}),
        *((textwrap.fill(remark, width, subsequent_indent="  "), {}) for remark in [wording.LEGEND, *remarks]),
        *((terminal.standing(record, role), {"bold": True}) for role in replaced_roles()),
        *([] if baseline is None else _against(baseline, record, session)),
        *((wording.text(f"Start with {wording.row_name(root)}."), {"red": True}) for root, _ in roots[:1]),
        (wording.text(closing), {"bold": True}),
    ]


def _against(baseline: Baseline, record: Record, session: pytest.Session) -> list[Line]:
    now = baseline_of([record])
    found = difference(baseline, now)
    if failed := bool(found.changes or not baseline.rows.keys() & now.rows.keys()):
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
    heading = f"Against the baseline{', which FAILS the run' if failed else ''}: {' '.join(found.remarks)}"
    return [(wording.text(line), {"red": failed}) for line in [heading, *(f"  {c}" for c in found.changes)]]


def _colour(result: Result) -> dict[str, bool]:
    return {"red": not result.expected, "yellow": result.expected and result.verdict not in PASSES}
