"""Starting pytest on the installed suite: once for `lemmalab verify`, and once a seed for `lemmalab baseline`."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from lemmalab.errors import InputError


def pytest_command(arguments: Sequence[str]) -> list[str]:
    # -P and an empty configuration keep this folder's own verify/, conftest.py and pytest settings out of the run.
    suite = [sys.executable, "-P", "-m", "pytest", "--pyargs", "lemmalab.verify", "-n", "auto", "--dist", "worksteal"]
    leaving_no_files = ["-p", "no:cacheprovider", "--assert=plain"]
    return [*suite, "-c", os.devnull, "--rootdir", ".", "--noconftest", *leaving_no_files, *arguments]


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
                raise InputError(f"the run with --lab-seed={seed} did not pass, so {file} was left as it was")
            records.append(Record.model_validate_json(report.read_bytes()))
    try:
        write_atomically(file, baseline_of(records).text())
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}") from None
