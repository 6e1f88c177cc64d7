"""Each claim, reading and regime as one pytest item."""

import importlib
import inspect
import shlex
import shutil
import sysconfig
from pathlib import Path
from typing import Any

import pytest

from lemmalab.claims.definition import Claim
from lemmalab.claims.result import PASSES, Regime, Result
from lemmalab.evidence.judge import judge
from lemmalab.plugin import RESULT, report_folder, shown
from lemmalab.report import terminal, wording
from lemmalab.runs.supervision import SUPERVISION, TIMED_OUT

_OWNERS = pytest.StashKey[dict[tuple[str, str], tuple[Claim, str]]]()


def items_of(claim: Claim, attribute: str, collector: pytest.Collector) -> list[pytest.Item]:
    """A claim that several files or names hold is collected once, under the first."""
    name, here = claim.function.__name__, f"{collector.nodeid}::{attribute}"
    owners = collector.config.stash.setdefault(_OWNERS, {})
    first, place = owners.setdefault((claim.id.casefold(), claim.reading), (claim, here))
    if first is not claim:
        raise collector.CollectError(
            f"the id {claim.id!r} belongs to both {first.function.__name__} in {first.file.name} and {name} in "
            f"{claim.file.name}; give each claim its own"
        )
    if place != here:
        return []
    return [
        ClaimItem.from_parent(collector, name=f"{name}[{claim.row_id(regime)}]", claim=claim, regime=regime)
        for regime in claim.regimes
    ]


class ClaimItem(pytest.Item):
    """A known erratum is a strict xfail, and an expected `vacuous` or `not-run` is a skip."""

    def __init__(self, *, claim: Claim, regime: Regime | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.claim, self.regime = claim, regime

    def runtest(self) -> None:
        option = self.config.getoption
        profile, SUPERVISION.seconds = option("lab_profile"), option("lab_time_limit")
        drop_each = option("lab_drop_hypotheses") or profile == "deep"
        SUPERVISION.asked.clear()
        result = judge(self.claim, self.regime, profile=profile, seed=option("lab_seed"), drop_each=drop_each)
        result.learners, result.replay = sorted(SUPERVISION.asked), self._replay_command(result)
        self.stash[RESULT] = result.model_dump_json()
        if not result.expected:
            pytest.fail(terminal.failure(result), pytrace=False)
        if result.verdict == "refuted":
            pytest.xfail(f"false as {result.reading}")
        if result.verdict not in PASSES:
            pytest.skip(wording.text(wording.headline(result)))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.claim.file, inspect.unwrap(self.claim.function).__code__.co_firstlineno - 1, self.name

    def _replay_command(self, result: Result) -> str:
        """`lemmalab eval` on the saved instance if there is one, and otherwise this item again."""
        option = self.config.getoption
        example = result.counterexample or result.tightest
        if example and example.file:
            words = [_program("lemmalab"), "eval", shown(report_folder(self.config) / example.file)]
            if not _is_built_in(self.claim):
                words += ["--claims", shown(self.path)]
            if TIMED_OUT in result.reason:
                words.append(f"--time-limit={option('lab_time_limit'):g}")
            words += [f"--algorithm={specification}" for specification in option("lab_algorithm")]
        else:
            words = [_program("pytest"), f"{shown(self.path)}::{self.name}"]
            words += [f"--lab-profile={option('lab_profile')}", f"--lab-seed={option('lab_seed')}"]
            if option("lab_drop_hypotheses"):
                words.append("--lab-drop-hypotheses")
            words += [f"--lab-report={shown(report_folder(self.config) / 'replay')}"]  # keeps this report
            words += [f"--lab-algorithm={specification}" for specification in option("lab_algorithm")]
        return shlex.join(words)


def _program(name: str) -> str:
    """`make verify` runs without activating its environment, so the bare name may be missing or another's."""
    ours = shutil.which(name, path=sysconfig.get_path("scripts"))
    return name if ours in (None, shutil.which(name)) else shown(Path(ours))


def _is_built_in(claim: Claim) -> bool:
    suite = importlib.import_module("lemmalab.verify")
    return claim.file.resolve().is_relative_to(Path(inspect.getfile(suite)).resolve().parent)
