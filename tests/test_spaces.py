"""What each space reaches, and that it stays inside its limits."""

import numpy as np
import pytest
from hypothesis import strategies as st
from support import draws

from lemmalab import spaces
from lemmalab.evidence.drawing import input_sets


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
        (lambda: spaces.reals(0, np.inf), "finite"),
        (lambda: spaces.reals(0, 1, log=True), "positive"),
        (lambda: spaces.reals(0, 1, shape=(0,)), "size 0"),
        (lambda: spaces.reals(0, 1, shape=(1000, 1000)), "at most"),
        (lambda: spaces.integers(0, 1.5), "high=1.5"),
        (lambda: spaces.vector_sequences(dimension=2, max_norm=0), "max_norm=0"),
        (lambda: spaces.definite_matrices(dimension=2, min_eigenvalue=0), "min_eigenvalue=0"),
    ],
)
def test_a_bad_argument_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_the_largest_array_allowed_can_be_drawn():
    assert len(draws(spaces.reals(0, 1, shape=spaces.MAX_ENTRIES), 5)) == 5
