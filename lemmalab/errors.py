"""The errors that the harness tells apart."""

import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """A file or an argument is wrong. The message names the value and what would work."""


class CannotJudge(Exception):
    """The subject of a claim does not offer what the claim reads. The verdict is `not-run`."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The nearest known words as a question, or nothing."""
    by_fold = {name.casefold(): name for name in known}
    near = get_close_matches(word[:200].casefold(), by_fold, n=3)
    return f" Did you mean {' or '.join(by_fold[name] for name in near)}?" if near else ""


def described(error: BaseException) -> str:
    """An exception on one line, with the last place outside NumPy that it came through."""
    frames = traceback.extract_tb(error.__traceback__)
    frame = next((frame for frame in reversed(frames) if "numpy" not in Path(frame.filename).parts), frames[-1])
    return f"{type(error).__name__}: {error} ({Path(frame.filename).name}, line {frame.lineno})"
