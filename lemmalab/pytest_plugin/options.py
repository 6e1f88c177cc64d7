"""The plugin's options. Every project with lemmalab installed loads this, so it imports very little."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from lemmalab.errors import InputError
from lemmalab.time_limit import MAX_SECONDS
from lemmalab.words import folded

if TYPE_CHECKING:
    from lemmalab.claims.learners import Learner
    from lemmalab.pytest_plugin.own_model import OwnModel
    from lemmalab.report.baseline import Baseline

PROFILES = ("quick", "default", "deep")
BASELINE: "pytest.StashKey[Baseline]" = pytest.StashKey()
LEARNERS: "pytest.StashKey[dict[str, Learner]]" = pytest.StashKey()  # by role
MODEL: "pytest.StashKey[OwnModel]" = pytest.StashKey()

OPTIONS: dict[str, dict[str, Any]] = {  # `lemmalab verify --help` shows them too
    "--lab-profile": {
        "choices": PROFILES,
        "type": folded,
        "help": "How hard to search. For the built-in papers, quick takes under a minute, default a few minutes, "
        "and deep about half an hour.",
    },
    "--lab-algorithm": {
        "action": "append",
        "default": [],
        "metavar": "ROLE=FILE:CLASS",
        "help": "Check your class in place of a paper's own learner. ROLE is that learner's name, and FILE:CLASS is "
        "like mine.py:MyLearner. `lemmalab copy` writes a file to start from.",
    },
    "--lab-model": {
        "metavar": "MODEL",
        "help": "Run the learner on your model: a JSON file, FILE.py:NAME, or a family such as simplex:d=3 or "
        "gymnasium:FrozenLake-v1.",
    },
    "--lab-baseline": {
        "metavar": "FILE",
        "help": "Also fail if a verdict, a tightness or a regret has changed since this baseline or report.",
    },
    "--lab-drop-hypotheses": {
        "action": "store_true",
        "help": "Find out whether each hypothesis is needed, by searching again without it. The deep profile always "
        "does.",
    },
    "--lab-sharpen": {
        "action": "store_true",
        "help": "Find the best value of each constant that a claim names. The deep profile always does.",
    },
    "--lab-report": {"metavar": "DIR", "help": "Write the report in this folder. The default is reports/latest."},
    "--lab-seed": {"type": int, "default": 0, "metavar": "N", "help": "Draw other cases. The default is 0."},
    "--lab-time-budget": {
        "type": float,
        "metavar": "SECONDS",
        "help": "End each search after this long, and report what it covered. The default is 20 in the quick profile, "
        "60 in the default one and 600 in the deep one, and 0 means no limit.",
    },
    "--lab-time-limit": {
        "type": float,
        "default": 20,
        "metavar": "SECONDS",
        "help": "Stop a learner if one call of it takes longer than this. The default is 20, and 0 means no limit.",
    },
}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("lemmalab", "checking lemmas")
    for flag, option in OPTIONS.items():
        group.addoption(flag, **option)


def read_options(config: pytest.Config) -> None:
    """Before the run, so that a wrong one costs no time."""
    option = config.option
    for flag, seconds in (("--lab-time-limit", option.lab_time_limit), ("--lab-time-budget", option.lab_time_budget)):
        if not 0 <= (seconds or 0) <= MAX_SECONDS:
            raise pytest.UsageError(f"{flag}={seconds} must lie in [0, {MAX_SECONDS:,}] seconds")
    if option.lab_baseline:
        with _naming("--lab-baseline"):
            _read_baseline(config)
    option.lab_profile = option.lab_profile or "default"
    if option.lab_report:
        from lemmalab.report.files import check_report_folder

        with _naming("--lab-report"):
            check_report_folder(report_folder(config))
    if option.lab_algorithm:
        with _naming("--lab-algorithm"):
            config.stash[LEARNERS] = _read_learners(config)
    if option.lab_model is not None:
        from lemmalab.pytest_plugin.own_model import OwnModel

        with _naming("--lab-model"):
            config.stash[MODEL] = OwnModel(option.lab_model, _folders(config))


def _folders(config: pytest.Config) -> list[Path]:
    """Where a paper of the user's may be. The first is the current folder."""
    paths = (_path(config, argument.partition("::")[0]) for argument in config.args)
    return [config.invocation_params.dir, *(path if path.is_dir() else path.parent for path in paths)]


def _read_learners(config: pytest.Config) -> dict[str, "Learner"]:
    from lemmalab.claims.learners import learners_named
    from lemmalab.claims.papers import judged_roles, papers_with_role

    folders, option = _folders(config), config.option
    return learners_named(
        option.lab_algorithm, lambda name: judged_roles(papers_with_role(name, folders)), seconds=option.lab_time_limit
    )


def _read_baseline(config: pytest.Config) -> None:
    """Its figures can be compared only in its own profile, so the run must go at least as deep."""
    from lemmalab.report.baseline import read_baseline

    baseline = config.stash[BASELINE] = read_baseline(_path(config, config.option.lab_baseline))
    profile = config.option.lab_profile or max("default", baseline.profile, key=PROFILES.index)
    if PROFILES.index(profile) < PROFILES.index(baseline.profile):
        raise InputError(
            f"it holds the figures of the {baseline.profile} profile, which a {profile} run cannot compare. "
            f"Use --lab-profile={baseline.profile}, or make a baseline in the {profile} profile"
        )
    config.option.lab_profile = profile


@contextmanager
def _naming(option: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        from lemmalab.report.wording import text

        raise pytest.UsageError(text(f"{option}: {error}")) from None


def _path(config: pytest.Config, given: str) -> Path:
    return config.invocation_params.dir / Path(given).expanduser()


def report_folder(config: pytest.Config) -> Path:
    """A report that serves as the baseline is kept, and the new one goes into a folder within it."""
    option = config.option
    folder = _path(config, option.lab_report) if option.lab_report else config.rootpath / "reports" / "latest"
    own = (folder.resolve(), (folder / "report.json").resolve())
    return (
        folder / "compared" if option.lab_baseline and _path(config, option.lab_baseline).resolve() in own else folder
    )


def shown(path: Path) -> str:
    """A path as the user would type it, and never one that looks like an option."""
    relative = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return f".{os.sep}{relative}" if relative.startswith("-") else relative
