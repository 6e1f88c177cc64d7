"""The record behind every view. It holds no time or duration, so that equal runs give equal files."""

import platform
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from lemmalab.claims.result import Result

FORMAT = 1
PACKAGES = ("lemmalab", "numpy", "scipy", "hypothesis", "clarabel", "python-flint", "sympy")


class Record(BaseModel):
    format: int = FORMAT
    profile: Annotated[str, Field(pattern=r"^\w+$")]
    seed: int
    partial: bool  # the run stopped before it had judged every selected row
    commit: str | None
    versions: dict[str, str]
    learners: dict[str, dict[str, str]]
    results: list[Result]


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}


def commit(folder: Path) -> str | None:
    """The folder's commit, with "-dirty" after an uncommitted edit, or None outside a repository."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    try:
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
