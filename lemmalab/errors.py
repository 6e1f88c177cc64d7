"""The errors that the harness tells apart."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lemmalab import misuse

HARNESS = Path(__file__).parent


class InputError(ValueError):
    """A file or an argument is wrong. The message names the value and what would work."""


class Unreadable(InputError):
    """A file could not be opened, so nothing is known of its content."""


class FaultyLearner(InputError):
    """A learner broke its protocol."""


class LearnerTimedOut(FaultyLearner):
    pass


class CannotJudge(Exception):
    """The subject of a claim does not offer what the claim reads. The verdict is `not-run`.

    With out_of_reach, the learner lacks only the speed for a run so long that the claim could fail. The verdict is then
    `vacuous`, and fails nothing.
    """

    def __init__(self, reason: str, *, missing: str = "", out_of_reach: bool = False) -> None:
        super().__init__(reason)
        self.out_of_reach = out_of_reach
        self.missing = missing  # the member of the protocol, if one is to blame


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Begin the message of any InputError in the block with the file or the name that it is about."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{subject}: {error}") from None


@contextmanager
def writing(path: Path, *, remedy: str = "Choose another --output") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. {remedy}") from None


def described(error: BaseException) -> str:
    """An exception on one line: what it says, its last place in the user's code, and what would have worked."""
    frame = last_own_frame(error)
    words = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    place = f" ({Path(frame.filename).name}, line {frame.lineno})" if frame else ""
    return ". ".join(filter(None, [words + place, misuse.remedy(error)]))


def last_own_frame(error: BaseException) -> traceback.FrameSummary | None:
    """The last that is in a claim's or a learner's code, and not in the harness or in a library."""
    libraries = [HARNESS, *(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib"))]

    def is_own(file: Path) -> bool:
        if any(file.is_relative_to(HARNESS / shipped) for shipped in ("algorithms", "verify")):
            return True
        is_library = "site-packages" in file.parts or any(map(file.is_relative_to, libraries))
        return not (is_library or file.name.startswith(("<frozen", "<string")))

    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((frame for frame in frames if is_own(Path(frame.filename))), None)
