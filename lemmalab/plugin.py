"""The pytest plugin's entry point. Every project with lemmalab installed loads it, so it imports very little."""

import os
import sys
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from lemmalab.report.baseline import Baseline

# Results travel from xdist's workers on the test reports, as JSON text.
RESULT = pytest.StashKey[str]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lemmalab", "checking lemmas")
    group.addoption(
        "--lab-profile",
        choices=("quick", "default", "deep"),
        default="default",
        type=str.casefold,
        help="how many cases to try",
    )
    group.addoption("--lab-seed", type=int, default=0, metavar="N", help="the seed of every draw (default: 0)")
    group.addoption(
        "--lab-drop-hypotheses",
        action="store_true",
        help="search again without each hypothesis in turn (the deep profile always does)",
    )
    group.addoption("--lab-report", metavar="DIR", help="where to write the report (default: reports/latest)")
    group.addoption(
        "--lab-algorithm",
        action="append",
        default=[],
        metavar="ROLE=FILE:CLASS",
        help="judge this class in the role lsvi-ucb or ucrl2-vtr",
    )
    group.addoption("--lab-baseline", metavar="FILE", help="fail if a verdict, tightness or regret has moved from this")
    group.addoption(
        "--lab-time-limit",
        type=float,
        default=20,
        metavar="SECONDS",
        help="stop a learner whose one call takes longer; 0 for no limit (default: 20)",
    )


def pytest_configure(config: pytest.Config) -> None:
    folder = report_folder(config)
    if config.getoption("lab_report") and not next(p for p in (folder, *folder.parents) if p.exists()).is_dir():
        raise pytest.UsageError(f"--lab-report={config.getoption('lab_report')} must be a folder, not a file")
    if not 0 <= config.getoption("lab_time_limit") <= 1e6:
        raise pytest.UsageError(f"--lab-time-limit={config.getoption('lab_time_limit')} must lie in [0, 1e6] seconds")
    if specifications := config.getoption("lab_algorithm"):
        from lemmalab.errors import InputError
        from lemmalab.runs.roles import learners_replaced, load_learners

        stack = ExitStack()
        config.add_cleanup(stack.close)
        try:
            stack.enter_context(learners_replaced(load_learners(specifications)))
        except InputError as error:
            raise pytest.UsageError(f"--lab-algorithm: {error}") from None
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(config), "lemmalab-reporter")


def report_folder(config: pytest.Config) -> Path:
    given = config.getoption("lab_report")
    return config.invocation_params.dir / Path(given).expanduser() if given else config.rootpath / "reports" / "latest"


def shown(path: Path) -> str:
    """A path as the user would type it, and never one that looks like an option."""
    relative = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return f".{os.sep}{relative}" if relative.startswith("-") else relative


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> list[pytest.Item] | None:
    definition = sys.modules.get("lemmalab.claims.definition")  # loaded already, if there is any claim
    if definition is None or not (claims := definition.claims_under(name, obj)):
        return None
    from lemmalab.pytest_items import items_of

    return [item for claim in claims for item in items_of(claim, name, collector)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
    report = yield
    if call.when == "call" and RESULT in item.stash:
        report.lemmalab_result = item.stash[RESULT]
        report.lemmalab_position = item.session.items.index(item)
    elif hasattr(item, "claim") and report.failed:  # the harness itself broke, and the row is missing
        report.lemmalab_lost = True
    return report


def _baseline(config: pytest.Config) -> "Baseline | None":
    """It is read before the run, so that a wrong file costs no time."""
    if not (given := config.getoption("lab_baseline")):
        return None
    from lemmalab.errors import InputError
    from lemmalab.report.baseline import read_baseline
    from lemmalab.report.wording import text

    try:
        return read_baseline(config.invocation_params.dir / Path(given).expanduser())
    except InputError as error:
        raise pytest.UsageError(text(f"--lab-baseline: {error}")) from None


class Reporter:
    """Gathers the results of a run. If there are none, it writes and prints nothing."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.results: dict[int, str] = {}
        self.failures: dict[int, pytest.TestReport] = {}
        self.baseline = _baseline(config)
        self.crashed = False
        self.summary: list[tuple[str, dict[str, bool]]] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "lemmalab_result"):
            self.results[report.lemmalab_position] = report.lemmalab_result
            if report.failed:
                self.failures[report.lemmalab_position] = report
        self.crashed |= report.failed and hasattr(report, "lemmalab_lost")
        self.crashed |= report.when not in ("setup", "call", "teardown")  # xdist's word for a dead worker

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.crashed |= report.failed

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if self.results:
            from lemmalab.claims.result import Result
            from lemmalab.pytest_summary import conclude, lead_with_root_causes

            ended_early = exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) or session.shouldfail
            results = {position: Result.model_validate_json(text) for position, text in sorted(self.results.items())}
            lead_with_root_causes(self.config, results, self.failures)
            partial = bool(self.crashed or ended_early)
            self.summary = conclude(session, list(results.values()), self.baseline, partial=partial)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.summary:
            terminalreporter.section("lemmalab")
        for line, style in self.summary:
            terminalreporter.line(line, **style)
