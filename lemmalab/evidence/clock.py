"""The time budget of one search, and word of its progress. Nothing else in the search looks at the time."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass

from lemmalab.errors import InputError
from lemmalab.time_limit import MAX_SECONDS, OutOfTime, watched

FIRST_WORD, NEXT_WORD = 10, 20  # seconds until a search says how far it is
GRACE = 0.1  # the share of the budget by which one evaluation may overrun before it is interrupted
TIDYING = 0.5  # the share of the budget after which a counterexample is no longer made simpler or surer


def _to_standard_error(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class _Settings:
    seconds: float | None = None
    say: Callable[[str], None] = _to_standard_error


_SETTINGS: ContextVar[_Settings | None] = ContextVar("time budget", default=None)


@contextmanager
def time_budget(seconds: float | None, *, say: Callable[[str], None] = _to_standard_error) -> Iterator[None]:
    """For each search in the block. None leaves it to the profile, and 0 means no limit."""
    if seconds is not None and not (isinstance(seconds, int | float) and 0 <= seconds <= MAX_SECONDS):
        raise InputError(
            f"the time budget {seconds!r} must be a number of seconds up to {MAX_SECONDS:,}, or 0 for no limit"
        )
    token = _SETTINGS.set(_Settings(seconds, say))
    try:
        yield
    finally:
        _SETTINGS.reset(token)


class Clock:
    """It counts the evaluations of one search, and remembers whether the time cut anything short."""

    def __init__(
        self, name: str = "", seconds: float = math.inf, say: Callable[[str], None] = _to_standard_error
    ) -> None:
        self.seconds, self._name, self._say = seconds, name, say
        self._start, self._next_word, self._share = time.monotonic(), FIRST_WORD, 1.0
        self.evaluations = 0
        self.ran_out = False

    @classmethod
    def of_a_search(cls, name: str, *, default_seconds: float) -> "Clock":
        """With the user's time budget, if there is one. A budget of 0 is no limit."""
        settings = _SETTINGS.get() or _Settings()
        return cls(name, (default_seconds if settings.seconds is None else settings.seconds) or math.inf, settings.say)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    def cuts_short(self, share: float = 1.0) -> bool:
        """Whether this share of the budget is spent. If so, the row will say that work was left undone."""
        self._speak()
        late = self.elapsed > share * self.seconds
        self.ran_out |= late
        return late

    def stop_if_late(self) -> None:
        """Within a block `until`."""
        if self.cuts_short(self._share):
            raise OutOfTime

    def tick(self) -> None:
        """Likewise, before each evaluation."""
        if self.evaluations:
            self.stop_if_late()
        self.evaluations += 1

    @contextmanager
    def until(self, share: float = 1.0) -> Iterator[None]:
        """Leave the block at the first tick after this share of the budget, or within an evaluation that goes on."""
        outer, self._share = self._share, min(share, self._share)
        try:
            with self._interrupted_at((self._share + 1) / 2 + GRACE):  # one endless evaluation leaves time for others
                yield
        finally:
            self._share = outer

    def for_another(self, share: float) -> AbstractContextManager[None]:
        """The same, counted from now."""
        return self.until(self.elapsed / self.seconds + share)

    def at_most(self, share: float) -> AbstractContextManager[None]:
        """For work that has no ticks, and that may go on after the budget."""
        return self._interrupted_at(self.elapsed / self.seconds + share)

    @contextmanager
    def _interrupted_at(self, share: float) -> Iterator[None]:
        with suppress(OutOfTime), watched((lambda: self.cuts_short(share)) if self.seconds < math.inf else None):
            yield

    def _speak(self) -> None:
        if self.seconds < math.inf and (elapsed := self.elapsed) >= self._next_word:
            self._next_word = int(elapsed) + NEXT_WORD
            done = f"{self.evaluations:,} evaluations in {elapsed:.0f} s"
            self._say(f"{self._name}: still working; {done}, of a time budget of {self.seconds:g} s")

    @property
    def remarks(self) -> list[str]:
        if not self.ran_out:
            return []
        return [f"the time budget of {self.seconds:g} s cut the search short, at {self.evaluations:,} evaluations"]
