"""Each claim, reading and regime as one pytest item."""

import inspect
import shlex
import sys
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from lemmalab.claims.claim import Claim
from lemmalab.claims.learners import Learner, role_in
from lemmalab.claims.places import SUITE, place_of, suite_folder
from lemmalab.claims.result import PASSES, Regime, Result
from lemmalab.errors import CannotJudge
from lemmalab.evidence.clock import time_budget
from lemmalab.evidence.judge import judge, not_run
from lemmalab.evidence.pictures import add_picture
from lemmalab.evidence.slack.constants import Sharpened
from lemmalab.evidence.slack.rows import add_slack
from lemmalab.pytest_plugin.options import BASELINE, LEARNERS, MODEL, report_folder, shown
from lemmalab.pytest_plugin.standing import AboutAPaper
from lemmalab.report import terminal, wording
from lemmalab.report.baseline import changes, compare, row_of

ROWS = pytest.StashKey[list[str]]()  # the names of all that were collected, whether or not they are selected
_SHARPENED = pytest.StashKey[Sharpened]()


class Refusal(pytest.Item):
    """Something that cannot be judged, and must not pass in silence."""

    def __init__(self, *, message: str = "", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.message = message

    @classmethod
    def of(cls, session: pytest.Session, name: str, message: str) -> "Refusal":
        return cls.from_parent(session, name=(name := wording.text(name)), nodeid=f"lemmalab::{name}", message=message)

    def runtest(self) -> None:
        pytest.fail(wording.text(self.message), pytrace=False)

    def reportinfo(self) -> tuple[Path, int | None, str]:
        return self.path, None, self.name


class RowItem(pytest.Item):
    """row is its name in a baseline, and place is where it was collected."""

    def __init__(self, *, row: str, place: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.row, self.place = row, place
        self.config.stash.setdefault(ROWS, []).append(row)


class VanishedRow(RowItem, Refusal):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.extra_keyword_matches.add(self.place.partition("::")[0])
        self.message = (
            f"{self.row} is in the baseline, but was not collected: it was removed or renamed, or its file was "
            "skipped. If you meant that, run `lemmalab baseline` again"
        )


class ClaimItem(RowItem):
    """A known erratum is a strict xfail, and an expected `vacuous` or `not-run` is a skip."""

    def __init__(self, *, claim: Claim, regime: Regime | None, name: str, parent: pytest.Collector) -> None:
        row, file = wording.name_of(claim.id, claim.reading, regime), place_of(parent.path, parent.config.rootpath)
        # Left to work out the node's id, pytest takes the brackets for part of the name, and --lf never finds it.
        super().__init__(name=name, parent=parent, nodeid=f"{parent.nodeid}::{name}", row=row, place=f"{file}::{name}")
        self.claim, self.regime = claim, regime
        self._result: Result | None = None
        for mark in _marks_of(claim):
            if mark.name in ("parametrize", "usefixtures"):
                raise parent.CollectError(
                    f"{claim.id}: pytest.mark.{mark.name} has no effect on a claim. "
                    "Make the parameter one of its inputs, or make a claim for each value in a loop"
                )
            self.own_markers.append(mark)
            self.keywords[mark.name] = mark

    @cached_property
    def _about_the_learner(self) -> Claim:
        """One Learner serves a role for the whole run, so that a class which hangs is waited for once."""
        learners = self.config.stash.setdefault(LEARNERS, {})
        if self.claim.learner and (role := self.claim.learner.role).name not in learners:
            learners[role.name] = Learner(role, seconds=self.config.option.lab_time_limit)
        return self.claim.with_learner(learners)

    def _judged(self, profile: str, *, drop_each: bool = False) -> Result:
        claim, model = self._about_the_learner, self.config.stash.get(MODEL, None)
        try:
            claim = model.in_place(claim, self.regime) if model else claim
        except CannotJudge as lack:
            return not_run(claim, self.regime, str(lack))
        return judge(claim, self.regime, profile=profile, seed=self.config.option.lab_seed, drop_each=drop_each)

    def runtest(self) -> None:
        with time_budget(self.config.option.lab_time_budget, say=self._say):
            self._judge_and_report()

    def _say(self, line: str) -> None:
        """At once, and from a worker too, although pytest captures what a test prints."""
        capture = self.config.pluginmanager.get_plugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            print(f"\n{line}", file=sys.stderr, flush=True)

    def _judge_and_report(self) -> None:
        option = self.config.option
        drop_each = option.lab_drop_hypotheses or option.lab_profile == "deep"
        result = self._judged(option.lab_profile, drop_each=drop_each)
        add_slack(
            result,
            self._about_the_learner,
            profile=option.lab_profile,
            seed=option.lab_seed,
            sharpened=option.lab_sharpen or option.lab_profile == "deep",
            with_curves=result.expected and option.lab_profile != "quick" and self.regime == self.claim.regimes[0],
            earlier=self.config.stash.setdefault(_SHARPENED, {}),
        )
        add_picture(result, self._about_the_learner)
        result.replay = self._replay_command(result)
        self._compare(result, measure_again=result.expected)
        self._result = result
        if result.changes or not result.expected:
            pytest.fail(terminal.failure(result), pytrace=False)
        if result.verdict == "refuted":  # pytest.xfail would format a traceback, which is slow and never shown
            raise pytest.xfail.Exception(f"false as {result.reading}", pytrace=False)
        if result.verdict not in PASSES:
            pytest.skip(wording.text(wording.headline(result)))

    def _compare(self, result: Result, *, measure_again: bool) -> None:
        """With the baseline. If its profile is lighter, the row is judged in that one too, for the figures."""
        baseline, option = self.config.stash.get(BASELINE, None), self.config.option
        if baseline is None or (before := baseline.rows.get(self.row)) is None:
            return
        is_alike, had_passed = baseline.profile == option.lab_profile, set(before.verdicts) <= set(PASSES)
        if is_alike or (had_passed and result.verdict not in PASSES):
            result.compared = compare(before, row_of([result]), figures=is_alike)
            result.changes = changes(result.compared)
        elif measure_again:
            lighter = judge(self._about_the_learner, self.regime, profile=baseline.profile, seed=option.lab_seed)
            result.rate_tests += lighter.rate_tests
            result.compared = compare(before, row_of([lighter]))
            result.changes = [f"{change}, in the {baseline.profile} profile" for change in changes(result.compared)]

    def attach_result(self, report: Any) -> None:
        """Put the row on the report that ends it."""
        if report.when == "teardown" or (report.when == "setup" and report.passed):
            return
        result, is_xfail = self._result, hasattr(report, "wasxfail")
        report.lemmalab_skipped = result is None
        if result is None and report.skipped:
            why = report.wasxfail if is_xfail else report.longrepr[2].removeprefix("Skipped: ")
            result = not_run(self.claim, self.regime, f"pytest skipped it: {why}")
            self._compare(result, measure_again=False)
            if result.changes:
                report.when, report.outcome, report.longrepr = "call", "failed", terminal.failure(result)
                vars(report).pop("wasxfail", None)
        if result is None:  # the harness itself broke
            report.lemmalab_lost = True
            return
        result.expected |= is_xfail
        result.place = self.place
        report.lemmalab_paper = AboutAPaper.of(self._about_the_learner).model_dump_json()
        report.lemmalab_result, report.lemmalab_position = result.model_dump_json(), self.session.items.index(self)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.claim.file, self.claim.definition.__code__.co_firstlineno - 1, self.name

    def _replay_command(self, result: Result) -> str:
        """`lemmalab eval` on the saved instance if there is one, and otherwise this item again."""
        option, folder = self.config.option, report_folder(self.config)
        example = result.counterexample or result.tightest
        classes = [given for given in option.lab_algorithm if role_in(given) in result.learners]
        if example and example.file:
            words = ["lemmalab", "eval", shown(folder / example.file)]
            if not self.claim.file.resolve().is_relative_to(suite_folder()):
                words += ["--claims", shown(self.path)]
            if result.timed_out:
                words.append(f"--time-limit={option.lab_time_limit:g}")
            words += [f"--algorithm={specification}" for specification in classes]
        else:
            words = ["pytest", *self._selector()]
            words += [f"--lab-profile={option.lab_profile}", f"--lab-seed={option.lab_seed}"]
            if option.lab_drop_hypotheses:
                words.append("--lab-drop-hypotheses")
            if option.lab_model:
                words.append(f"--lab-model={option.lab_model}")
            if option.lab_time_budget is not None:
                words.append(f"--lab-time-budget={option.lab_time_budget:g}")
            if option.lab_sharpen:
                words.append("--lab-sharpen")
            words += [f"--lab-report={shown(folder / 'replay')}"]  # keeps this report
            words += [f"--lab-algorithm={specification}" for specification in classes]
        return shlex.join(words)

    def _selector(self) -> list[str]:
        """Outside its checkout, the installed suite is named as a module, and not by its path on this machine."""
        if self.path.is_relative_to(Path.cwd()) and not self.path.is_relative_to(sys.prefix):
            return [f"{shown(self.path)}::{self.name}"]
        if not (file := self.path.resolve()).is_relative_to(suite_folder()):
            return [f"{shown(self.path)}::{self.name}"]
        module = ".".join([SUITE, *file.relative_to(suite_folder()).with_suffix("").parts])
        return ["--pyargs", f"{module}::{self.name}"]


def _marks_of(claim: Claim) -> list[Any]:
    """Those above @claim, those below it, and those of the classes that it is written in."""
    function = claim.definition
    holders: list[object] = [claim, claim.function]
    namespace = function.__globals__
    for name in function.__qualname__.split(".")[:-1]:
        if inspect.isclass(outer := namespace.get(name)):
            holders.append(outer)
            namespace = vars(outer)
    stored = (getattr(holder, "pytestmark", []) for holder in holders)
    return [getattr(mark, "mark", mark) for own in stored for mark in (own if isinstance(own, list) else [own])]
