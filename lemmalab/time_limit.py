"""Stopping code that would never end."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

TICK = 0.05  # seconds
MAX_SECONDS = 10**6  # of a limit that the user sets


class OutOfTime(BaseException):
    """It passes through an `except Exception` in the code that it stops."""


@contextmanager
def watched(is_late: Callable[[], bool] | None) -> Iterator[None]:
    """Raise OutOfTime in the block whenever is_late says so. It needs SIGALRM: on Windows or in a thread it is idle."""
    if not (is_late and hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread()):
        yield
        return

    def interrupt(*_: object) -> None:
        if is_late():
            raise OutOfTime

    handler = signal.signal(signal.SIGALRM, interrupt)
    timer = signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
