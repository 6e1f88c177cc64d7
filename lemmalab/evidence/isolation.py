"""Judging touches state that the whole process shares: python-flint's precision, the generators and the collector."""

import gc
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from lemmalab.arithmetic.number import LOCK

ALLOCATIONS = 50_000  # between garbage collections. Python's own 700 would spend a twentieth of the time on them


@contextmanager
def isolated(seed: int) -> Iterator[None]:
    """One thread at a time. The generators start from the seed, and are left as they were found."""
    with LOCK:
        states = random.getstate(), np.random.get_state()
        thresholds = gc.get_threshold()
        seed_generators(seed)
        gc.set_threshold(ALLOCATIONS)
        try:
            yield
        finally:
            gc.set_threshold(*thresholds)
            random.setstate(states[0])
            np.random.set_state(states[1])


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)


def state_of_generators() -> object:
    return random.getstate(), repr(np.random.get_state()[2:]), np.random.get_state()[1].tobytes()  # type: ignore[index]
