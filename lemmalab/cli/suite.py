"""Starting pytest on the installed suite: once for `lemmalab verify`, and once a seed for `lemmalab baseline`."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lemmalab.errors import InputError, writing

PAPERS = ("lsvi_ucb", "ucrl2_vtr")
VERIFY_HELP = """\
Usage: lemmalab verify [lsvi-ucb | ucrl2-vtr] [OPTIONS]

  Check the built-in claims of both papers, or of one, and write a report.
  Exits with 1 if a row fails. A known erratum that is refuted is no failure.

Options:
  --lab-profile quick|default|deep  Seconds, minutes or half an hour.
  --lab-algorithm ROLE=FILE:CLASS   Judge your class as lsvi-ucb or ucrl2-vtr.
  --lab-baseline FILE               Also fail if a verdict or figure has moved.
  --lab-report DIR                  Where to write; reports/latest by default.
  --lab-seed N                      The seed of every draw; 0 by default.
  --lab-drop-hypotheses             Search again without each hypothesis.
  --lab-time-limit SECONDS          For one call of a learner; 20 by default.
  -k TEXT                           Select by id, as in -k lsvi.D2.
  -n 0                              Run on one core.

  Any other argument goes to pytest too: see `pytest --help`. For your own
  claims alone, run pytest on their file."""


def pytest_command(arguments: Sequence[str]) -> list[str]:
    """The first argument may name a paper, unless it names something of the user's."""
    package, first = "lemmalab.verify", arguments[0] if arguments else ""
    if (paper := first.casefold().replace("-", "_")) in PAPERS and not Path(first).exists():
        package, arguments = f"{package}.{paper}", arguments[1:]
    # -P and an empty configuration keep this folder's own verify/, conftest.py and pytest settings out of the run.
    suite = [sys.executable, "-P", "-m", "pytest", "--pyargs", package, "-n", "auto", "--dist", "worksteal"]
    leaving_no_files = ["-p", "no:cacheprovider", "--assert=plain"]
    return [*suite, "-c", os.devnull, "--rootdir", ".", "--noconftest", *leaving_no_files, *arguments]


def run_suite(arguments: Sequence[str]) -> int:
    """The exit status. Ctrl-C reaches pytest too, which must be left to save what it has."""
    child = subprocess.Popen(pytest_command(arguments))
    while child.returncode is None:
        with suppress(KeyboardInterrupt):
            child.wait()
    return child.returncode


def write_baseline(file: Path, *, seeds: int, arguments: Sequence[str], own_claims: Sequence[Path]) -> None:
    """The old file stays unless every seed passes."""
    from lemmalab.report.baseline import baseline_of
    from lemmalab.report.files import write_atomically
    from lemmalab.report.record import Record

    if file.is_dir():
        raise InputError(f"--output={file} is a folder; name a file, such as reports/baseline.json")
    command = [sys.executable, "-m", "pytest", *map(str, own_claims)] if own_claims else pytest_command([])
    records = []
    for seed in range(seeds):
        print(f"seed {seed + 1} of {seeds}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            options = ["--lab-profile=quick", *arguments, f"--lab-seed={seed}", f"--lab-report={folder}"]
            run = subprocess.run([*command, *options], capture_output=True, text=True, errors="replace")
            report = Path(folder, "report.json")
            if run.returncode or not report.exists():
                print(run.stdout, run.stderr, sep="", end="")
                raise InputError(
                    f"the run with --lab-seed={seed} did not pass, so {file} was left as it was. "
                    "Its report was not kept: run pytest with that seed and profile to get one"
                )
            records.append(Record.model_validate_json(report.read_bytes()))
    with writing(file):
        write_atomically(file, baseline_of(records).text())
