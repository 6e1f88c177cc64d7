"""What the store of shared runs keeps."""

from types import SimpleNamespace

import numpy as np
import pytest

from lemmalab import shared
from lemmalab.claims import sharing


@pytest.fixture
def clock(monkeypatch):
    """Empty stores, and a clock that a run moves itself."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(sharing, "time", SimpleNamespace(process_time=lambda: clock.now))
    monkeypatch.setattr(sharing, "_CHEAP", sharing._Kept(most_results=5, most_bytes=10**7))
    monkeypatch.setattr(sharing, "_COSTLY", sharing._Kept(most_results=50, most_bytes=10**7))
    return clock


def counted(clock, *, seconds, entries):
    made = []

    @shared
    def run(seed):
        made.append(seed)
        clock.now += seconds
        return np.zeros(entries)

    return run, made


@pytest.mark.parametrize(("seconds", "entries"), [(1e-4, 1), (0.01, 10**6)], ids=["quick", "large for its time"])
def test_cheap_results_do_not_push_out_a_costly_one(clock, seconds, entries):
    costly, made = counted(clock, seconds=0.01, entries=1000)
    cheap, _ = counted(clock, seconds=seconds, entries=entries)
    costly(0)
    for seed in range(100):
        cheap(seed)
    costly(0)
    assert made == [0]


def test_past_the_limit_the_result_that_was_read_longest_ago_is_made_again(clock):
    run, made = counted(clock, seconds=1, entries=500_000)
    for seed in [0, 1, 0, 2, 0, 1]:
        run(seed)
    assert made == [0, 1, 2, 1]
