"""Floats that round up, or down. A result that rounding decided then changes, even where it is flat in the inputs."""

import ctypes
import ctypes.util
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

CANDIDATES = (0x400, 0x800, 0x400000, 0x800000, 0x100, 0x200)  # C's FE_UPWARD and FE_DOWNWARD on x86, Arm and Windows


@cache
def _library() -> Any:
    return ctypes.CDLL(ctypes.util.find_library("m") or "ucrtbase")


@contextmanager
def rounding(mode: int) -> Iterator[None]:
    before = _library().fegetround()
    _library().fesetround(mode)
    try:
        yield
    finally:
        _library().fesetround(before)


@cache
def directed_modes() -> list[int]:
    """Those of the candidates that do round up or down here. There are none where the C library cannot be reached."""
    tiny, modes = 1e-30, dict[int, int]()
    try:
        for mode in CANDIDATES:
            with rounding(mode):
                direction = (1 + tiny > 1) - (-1 - tiny < -1)
            modes.setdefault(direction, mode)
    except (OSError, AttributeError):
        return []
    return [mode for direction, mode in modes.items() if direction]
