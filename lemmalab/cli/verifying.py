"""Starting pytest on the installed suite."""

import hashlib
import os
import subprocess
import sys
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lemmalab.claims.places import SUITE, suite_folder
from lemmalab.errors import InputError
from lemmalab.loading import cache_folder
from lemmalab.words import as_name, suggestion

VERIFY_HELP = """\
Usage: lemmalab verify [{papers}] [OPTIONS]

  Check the built-in papers, or one of them, and write a report.

  Exits with 1 if a check fails, or if nothing could be checked. A known error
  of a paper is expected to be refuted, so it does not count as a failure.

Options:
{options}
  -k TEXT
      Run only the claims whose id contains this text. `lemmalab list` shows the
      ids.
  -v  Print every row, in place of the short summary.
  -n 0
      Use one core, in place of all.

  Any other argument goes to pytest: see `pytest --help`. To check claims of
  your own, run pytest on their file. It takes the same options."""


def papers() -> dict[str, str]:
    """The installed papers' folders, by name."""
    return {as_name(file.parent.name): file.parent.name for file in sorted(suite_folder().glob("*/paper.py"))}


def verify_help() -> str:
    from lemmalab.pytest_plugin.options import OPTIONS  # pytest is slow to import

    entries = []
    for flag, option in OPTIONS.items():
        value = option.get("metavar") or "|".join(option.get("choices", ()))
        entries += [f"  {flag} {value}".rstrip(), textwrap.indent(textwrap.fill(option["help"], 74), " " * 6)]
    return VERIFY_HELP.format(papers=" | ".join(papers()), options="\n".join(entries))


def pytest_command(arguments: Sequence[str]) -> list[str]:
    """The first argument may name a paper, unless it names something of the user's."""
    package, first = SUITE, arguments[0] if arguments else ""
    if (paper := papers().get(as_name(first))) and not Path(first).exists():
        package, arguments = f"{package}.{paper}", arguments[1:]
    elif first and not first.startswith(("-", "@", SUITE)) and not Path(first.partition("::")[0]).exists():
        raise InputError(
            f"{first!r} is neither a paper nor a file. The papers are {' and '.join(papers())}."
            f"{suggestion(first, papers())} To select claims by id, write -k before it"
        )
    from lemmalab.pytest_plugin.options import OPTIONS  # pytest is slow to import

    for flag in (argument.partition("=")[0] for argument in arguments):
        if flag.startswith("--") and f"--lab-{flag[2:]}" in OPTIONS:
            raise InputError(f"{flag} is spelt --lab-{flag[2:]} here, since `verify` takes the options of pytest")
    # -P and an empty configuration keep this folder's own verify/, conftest.py and pytest settings out of the run.
    suite = [
        sys.executable,
        "-P",
        "-m",
        "pytest",
        "--pyargs",
        package,
        "-c",
        os.devnull,
        "--rootdir",
        ".",
        "--noconftest",
    ]
    words = " ".join([*arguments, os.environ.get("PYTEST_ADDOPTS", "")])
    parallel = [] if "no:xdist" in words else ["-n", "auto", "--dist", "worksteal"]
    # What --lf needs is kept for each folder, but outside it.
    memory = cache_folder() / "pytest" / hashlib.sha256(os.fsencode(Path.cwd())).hexdigest()[:12]
    remembering = [] if "no:cacheprovider" in words else ["-o", f"cache_dir={memory}"]
    return [*suite, *parallel, *remembering, "--assert=plain", *arguments]


def run_suite(arguments: Sequence[str]) -> int:
    """The exit status. Ctrl-C reaches pytest too, which must be left to save what it has."""
    child = subprocess.Popen(pytest_command(arguments))
    while child.returncode is None:
        with suppress(KeyboardInterrupt):
            child.wait()
    return child.returncode
