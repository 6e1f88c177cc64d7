"""What each space reaches, and that it stays inside its limits."""

import numpy as np
import pytest
from hypothesis import strategies as st
from support import draws

from lemmalab import spaces
from lemmalab.evidence.certify.simplify import ROUNDINGS
from lemmalab.evidence.search.drawing import input_sets
from lemmalab.spaces.base import MAX_ENTRIES


def test_reals_reach_both_ends_and_every_tenth_between():
    values = np.array(draws(spaces.reals(-3, 7), 400))
    assert (values.min(), values.max()) == (-3, 7)
    assert np.histogram(values, bins=10)[0].min() >= 5


def test_log_reals_reach_every_order_of_magnitude():
    values = np.array(draws(spaces.reals(1e-4, 1e4, log=True), 300))
    assert values.min() >= 1e-4
    assert values.max() <= 1e4
    assert set(np.floor(np.log10(values))) >= set(range(-4, 4))


def test_a_named_size_is_shared_and_varies():
    inputs = {"x": spaces.reals(0, 1, shape=("d", 2)), "A": spaces.definite_matrices(dimension="d")}
    cases = draws(input_sets(inputs))
    assert all(case["A"].shape == (len(case["x"]),) * 2 for case in cases)
    assert {len(case["x"]) for case in cases} == {1, 2, 3, 4, 5, 6}


def test_sequences_reach_the_boundary_tiny_norms_repeats_and_full_rank():
    sequences = draws(spaces.vector_sequences(dimension=3, max_norm=2))
    norms = np.concatenate([np.linalg.norm(rows, axis=1) for rows in sequences])
    assert norms.max() == pytest.approx(2, abs=1e-12)
    assert ((norms > 0) & (norms < 1e-3)).any()
    assert any(len(np.unique(rows, axis=0)) < len(rows) for rows in sequences)
    assert {np.linalg.matrix_rank(rows) for rows in sequences} >= {1, 2, 3}


def test_definite_matrices_are_ill_conditioned_and_do_not_commute():
    matrices = spaces.definite_matrices(dimension=3, min_eigenvalue=1).strategy
    pairs = draws(st.tuples(matrices, matrices))
    eigenvalues = np.array([np.linalg.eigvalsh(A) for A, _ in pairs])
    assert eigenvalues.min() == pytest.approx(1)
    assert (eigenvalues[:, -1] / eigenvalues[:, 0]).max() > 500
    assert np.mean([not np.allclose(A @ B, B @ A) for A, B in pairs]) > 0.3


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: spaces.reals(2, 1), "low=2"),
        (lambda: spaces.reals(np.inf, np.inf), "finite"),
        (lambda: spaces.reals(0, 1, log=True), "positive"),
        (lambda: spaces.reals(0, 1, shape=(0,)), "size 0"),
        (lambda: spaces.reals(0, 1, shape=(1000, 1001)), "at most"),
        (lambda: spaces.integers(0, 1.5), "high=1.5"),
        (lambda: spaces.vector_sequences(dimension=2, max_norm=0), "max_norm=0"),
        (lambda: spaces.definite_matrices(dimension=2, min_eigenvalue=0), "min_eigenvalue=0"),
        (lambda: spaces.integers(0, 9, log=True), "low=0"),
        (lambda: spaces.balls(dimension=2, radius=-1), "radius=-1"),
        (lambda: spaces.simplices(dimension=4, min_entry=0.3), "min_entry=0.3"),
        (lambda: spaces.matrices_above([[1, 2], [3, 4]]), "symmetric"),
        (lambda: spaces.sequences(st.floats()), "must be a space"),
        (lambda: spaces.sequences(spaces.reals(0, 1), min_length=5, max_length=2), "min_length=5"),
    ],
)
def test_a_bad_argument_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_the_largest_array_allowed_can_be_drawn():
    assert len(draws(spaces.reals(0, 1, shape=MAX_ENTRIES), 5)) == 5


def test_reals_about_zero_reach_tiny_magnitudes_as_a_whole():
    sizes = [np.abs(x).max() for x in draws(spaces.reals(-1, 1, shape=10), 300)]
    assert {-1, -3, -6, -9} <= {int(np.floor(np.log10(size))) for size in sizes if size}


def test_simplices_reach_corners_the_centre_and_tiny_entries():
    laws = np.array(draws(spaces.simplices(dimension=3), 300))
    assert (laws.max(), np.ptp(laws, axis=1).min()) == (1, 0)
    assert ((laws > 0) & (laws < 1e-9)).any()


def test_ordered_matrices_differ_by_every_rank():
    inputs = {"B": spaces.definite_matrices(dimension=3), "A": lambda B: spaces.matrices_above(B)}
    gaps = [np.linalg.eigvalsh(case["A"] - case["B"]) for case in draws(input_sets(inputs), 200)]
    assert {int((gap > 1e-8).sum()) for gap in gaps} == {0, 1, 2, 3}


def between(values, low, high, slack):
    return bool(np.all((low - slack <= values) & (values <= high + slack)))


BASE = np.array([[2, 1], [1, 3.0]])
MEMBERSHIP = {
    "reals": (spaces.reals(-2, 0.77, shape=(2, 3)), lambda x, e: between(x, -2, 0.77, 0)),
    "log": (spaces.reals(1e-7, 33, log=True), lambda x, e: between(x, 1e-7, 33, 0)),
    "integers": (spaces.integers(7, 10**9, log=True), lambda n, e: type(n) is int and 7 <= n <= 10**9),
    "ball": (spaces.balls(dimension="d", radius=3), lambda x, e: between(x @ x, 0, 9, e)),
    "simplex": (
        spaces.simplices(dimension=4, min_entry=0.01),
        lambda p, e: between(p, 0.01, 1, e) and between(p.sum(), 1, 1, e),
    ),
    "definite": (
        spaces.definite_matrices(dimension=3, min_eigenvalue=1, max_eigenvalue=50),
        lambda A, e: (A == A.T).all() and between(np.linalg.eigvalsh(A), 1, 50, e),
    ),
    "above": (spaces.matrices_above(BASE, max_gap=5), lambda A, e: between(np.linalg.eigvalsh(A - BASE), 0, 5, e)),
    "laws": (spaces.sequences(spaces.simplices(dimension=3), max_length=5), lambda P, e: between(P.sum(1), 1, 1, e)),
    "counts": (spaces.sequences(spaces.integers(2, 9)), lambda x, e: x.dtype.kind == "i" and between(x, 2, 9, 0)),
    "matrices": (
        spaces.sequences(spaces.definite_matrices(dimension=2, max_eigenvalue=2), max_length=3),
        lambda A, e: between(np.linalg.eigvalsh(A), 1e-3, 2, e),
    ),
}


@pytest.mark.parametrize("zoom", [False, True])
@pytest.mark.parametrize("name", MEMBERSHIP)
def test_a_chart_passes_through_its_start_and_never_leaves_the_space(name, zoom):
    (space, inside), rng = MEMBERSHIP[name], np.random.default_rng(0)
    for start in draws(space, 25):
        chart = space.chart(start, zoom=zoom)
        assert chart.value(chart.origin) == pytest.approx(start, rel=1e-6, abs=1e-9)
        n = len(chart.origin)
        for u in (rng.random(n), rng.integers(2, size=n).astype(float), np.zeros(n), np.ones(n), np.full(n, 0.5)):
            assert np.shape(chart.value(u)) == np.shape(start)
            assert inside(chart.value(u), 1e-12)


@pytest.mark.parametrize("name", MEMBERSHIP)
def test_every_value_has_a_short_rounding_and_none_leaves_the_space(name):
    space, inside = MEMBERSHIP[name]
    for value in draws(space, 15):
        roundings = [near for rounding in ROUNDINGS if (near := space.rounded(value, rounding)) is not None]
        assert all(inside(near, 1e-13) for near in roundings)
        assert any(near == pytest.approx(value, rel=1e-3, abs=1e-3 * np.abs(value).max()) for near in roundings)
