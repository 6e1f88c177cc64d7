"""Two things that we need of Hypothesis and that it has no setting for."""

import itertools

from hypothesis import strategies as st
from support import draws

from lemmalab.loading import import_file


def test_importing_a_module_does_not_change_the_draws(pytester):
    before = draws(st.integers(0, 10**9), 400)
    import_file(pytester.makepyfile(literals=f"NUMBERS = {list(range(123_456_000, 123_456_100))}"))
    assert draws(st.integers(0, 10**9), 400) == before
    assert not any(123_456_000 <= n < 123_456_100 for n in before)


def test_most_draws_are_fresh_rather_than_near_copies():
    rows = draws(st.lists(st.integers(0, 10**6), min_size=20, max_size=20), 200)
    near_copies = [len(set(a) - set(b)) <= 5 for a, b in itertools.pairwise(rows)]
    assert 0 < sum(near_copies) < 0.5 * len(near_copies)
