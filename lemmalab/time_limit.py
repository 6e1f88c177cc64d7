"""Stopping code that would never end."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial


class OutOfTime(BaseException):
    """It passes through an `except Exception` in the code that it stops."""


@contextmanager
def time_limit(seconds: float | None) -> Iterator[Callable[[], object]]:
    """Raise OutOfTime in the block after this long, unless the function that it yields has restarted the clock.

    It needs SIGALRM, so on Windows or in a thread it does nothing.
    """
    if not (seconds and hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread()):
        yield lambda: None
        return

    def interrupt(*_: object) -> None:
        raise OutOfTime

    handler = signal.signal(signal.SIGALRM, interrupt)
    restart = partial(signal.setitimer, signal.ITIMER_REAL, seconds, 0.1)  # it repeats, should the code swallow it
    timer = restart()
    try:
        yield restart
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
