"""The end of a pytest run that judged claims: save the report, and word the summary."""

import textwrap

import pytest

from lemmalab.claims.result import PASSES, Result
from lemmalab.plugin import report_folder
from lemmalab.pytest_items import shown
from lemmalab.report import terminal, wording
from lemmalab.report.files import save
from lemmalab.report.record import Record, commit, versions
from lemmalab.runs.roles import SHIPPED, describe_learner

Line = tuple[str, dict[str, bool]]  # with pytest's markup for it


def conclude(session: pytest.Session, results_as_json: list[str], *, partial: bool) -> list[Line]:
    config = session.config
    results = [Result.model_validate_json(text) for text in results_as_json]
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
        whereabouts = f"Report: {shown(folder / 'report.md')}"
    except OSError as error:
        whereabouts = f"The report could not be written to {shown(folder)}: {error.strerror}. Try --lab-report=DIR."
        session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    header, *rows = terminal.table(results)
    remarks = [*terminal.notes(results), *[wording.TRANSCRIPTION_NOTE] * any(result.erratum for result in results)]
    width = config.get_terminal_writer().fullwidth
    closing = f"{wording.tally(results)}{' (a partial run)' * partial}. {whereabouts}"
    return [
        (header, {"bold": True}),
        *((row, _colour(result)) for row, result in zip(rows, results, strict=True)),
        ("", {}),
        *((textwrap.fill(remark, width, subsequent_indent="  "), {}) for remark in [wording.LEGEND, *remarks]),
        (wording.text(closing), {"bold": True}),
    ]


def _colour(result: Result) -> dict[str, bool]:
    return {"red": not result.expected, "yellow": result.expected and result.verdict not in PASSES}
