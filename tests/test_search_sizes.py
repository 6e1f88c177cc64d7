"""Sizes that grow, large arrays, and a fair share for each size."""

import numpy as np
import pytest

from lemmalab import AtMost, Equal, claim, maths, spaces
from lemmalab.evidence.clock import time_budget
from lemmalab.evidence.judge import judge

R = spaces.reals


def judged(function, inputs, profile="default", **options):
    with time_budget(0):
        return judge(claim("t", inputs=inputs, **options)(function), profile=profile)


def test_growth_that_the_budget_ends_does_not_blame_a_hypothesis():
    """With the draws of this id, some budget is left at the last size, but too little for one evaluation."""
    inputs, first = {"a": spaces.sequences(R(0, 10))}, {"the first is positive": lambda a: a[0] > 0}
    adagrad = claim("T.adagrad", inputs=inputs, hypotheses=first, constants={"c": 3})(
        lambda a, c: AtMost(np.sum(a / np.sqrt(np.cumsum(a))), c * np.sqrt(a.sum()))
    )
    with time_budget(0):
        result = judge(adagrad, profile="quick")
    assert "the budget ran out" in result.reason


def test_a_named_size_grows_to_the_first_that_is_false():
    result = judged(lambda x: AtMost(abs(x).sum(), 2.5 * maths.norm(x)), {"x": spaces.balls(dimension="d")})
    assert (result.verdict, len(result.counterexample.inputs["x"])) == ("refuted", 7)


@pytest.mark.parametrize(
    ("function", "inputs"),
    [
        (lambda x: AtMost(abs(x).sum(), 40 * maths.norm(x)), {"x": spaces.balls(dimension="d")}),
        (lambda p: AtMost(-p @ np.log(p + 1e-300), 5), {"p": spaces.simplices(dimension="n")}),
        (lambda A: AtMost(A.trace(), 20 * np.linalg.eigvalsh(A)[-1]), {"A": spaces.definite_matrices(dimension="d")}),
        (lambda A: AtMost(np.linalg.norm(A, 2), 15 * abs(A).max()), {"A": R(-1, 1, shape=("m", "n"))}),
        (lambda x: AtMost((x / np.arange(1, len(x) + 1)).sum(), 6), {"x": spaces.sequences(R(0, 1))}),
        (lambda x, y: AtMost(x @ y, 70), {"x": spaces.sequences(R(0, 1)), "y": lambda x: R(0, 1, shape=len(x))}),
        (
            lambda X: AtMost(maths.logdet(np.eye(X.shape[1]) + X.T @ X), 25),
            {"X": spaces.vector_sequences(dimension="d")},
        ),
        (lambda x: Equal(x[:10].sum(), x.sum()), {"x": R(0, 1, shape="d")}),
    ],
    ids=["ball", "simplex", "definite", "two-sizes", "sequence", "dependent", "size-and-length", "identity"],
)
def test_every_kind_of_space_grows(function, inputs):
    assert judged(function, inputs).verdict == "refuted"


def test_a_length_that_the_user_gave_is_kept():
    result = judged(lambda x: AtMost(x.sum(), 50), {"x": spaces.sequences(R(0, 1), max_length=40)}, "quick")
    assert (result.verdict, result.ranges[-1]) == ("holds", "the length of x from 1 to 40")


def test_a_cost_that_is_exponential_in_the_size_ends_the_growth_and_the_row_says_where():
    def subsets(x):
        count = 0
        for _ in range(2 ** len(x)):
            count += 1
        return AtMost(x.sum() + 0 * count, 1000)

    result = judged(subsets, {"x": R(0, 1, shape="d")}, "quick")
    d = len(result.tightest.inputs["x"])
    assert (result.verdict, 6 < d < 20) == ("holds", True)
    assert f"the sizes stopped growing at d = {d}, since the budget ran out" in result.reason


def test_a_function_that_breaks_at_a_larger_size_is_judged_on_the_smaller_ones():
    result = judged(lambda x: AtMost(x @ np.ones(8)[: len(x)], 100), {"x": R(0, 1, shape="d")}, "quick")
    assert result.verdict == "holds"
    assert "stopped growing at d = 8, since at the next size it fails" in result.reason


@pytest.mark.parametrize(
    ("function", "space"),
    [
        (lambda x: AtMost(np.linalg.norm(x), 99.9), R(-1, 1, shape=(100, 100))),
        (lambda x: AtMost(np.linalg.eigvalsh(x).sum(), 199), spaces.definite_matrices(dimension=100, max_eigenvalue=2)),
        (lambda x: AtMost(np.linalg.norm(x.sum(axis=0)), 9900), spaces.vector_sequences(dimension=3, max_length=10**4)),
    ],
    ids=["matrix", "definite", "vectors"],
)
def test_a_large_array_is_searched(function, space):
    assert judged(function, {"x": space}, "quick").verdict == "refuted"


def test_a_hypothesis_that_rejects_most_large_cases_does_not_starve_them():
    stable = {"stable": lambda P: max(abs(np.linalg.eigvals(P))) < 1}
    inputs = {"P": R(0.1, 2, shape=("k", "k"))}
    result = judged(lambda P: AtMost(P.trace(), 2.7), inputs, hypotheses=stable)
    assert (result.verdict, len(result.counterexample.inputs["P"]) >= 4) == ("refuted", True)


def test_a_size_that_was_never_reached_is_named():
    small = {"small": lambda x: AtMost(x.sum(), 4.5)}
    result = judged(lambda x: AtMost(x.prod(), 100), {"x": R(1, 2, shape="d")}, "quick", hypotheses=small)
    assert "no case with d = 5 or 6 met the hypotheses" in result.reason


def test_the_sizes_of_a_claim_with_a_failure_rate_grow_too():
    def without_a_union_bound(scales, seed):
        noise = scales * np.random.default_rng(seed).normal(size=len(scales))
        return AtMost(noise.max(), np.sqrt(2 * np.log(1 / 0.05)))

    assert judged(without_a_union_bound, {"scales": R(0, 1, shape="d")}, failure_rate=0.05).verdict == "refuted"


def test_sides_that_vanish_or_tie_at_the_origin_do_not_hide_a_larger_counterexample():
    for function in (
        lambda x: AtMost(abs(x).sum(), 4 * maths.norm(x)),
        lambda x: AtMost(1 + abs(x).sum(), 1 + 4 * maths.norm(x)),
        lambda x: AtMost(abs(x).sum() - 4 * maths.norm(x), 0),
    ):
        assert judged(function, {"x": spaces.balls(dimension="d")}).verdict == "refuted"


def test_a_size_with_the_name_of_an_input_is_that_input():
    inputs = {"x": spaces.balls(dimension="d"), "d": spaces.integers(1, 12)}
    assert judged(lambda x, d: Equal(len(x), d), inputs, "quick").verdict == "holds"
    assert judged(lambda x, d: AtMost(abs(x).sum(), 3), inputs, "quick").verdict == "refuted"
    with pytest.raises(ValueError, match="d names both a size and an input"):
        judged(lambda x, d: Equal(len(x), d), inputs | {"d": R(0, 1)})


def test_a_counterexample_is_shown_at_a_small_size():
    inputs = {"B": spaces.definite_matrices(dimension="d"), "A": lambda B: spaces.matrices_above(B)}
    result = judged(lambda A, B: AtMost(-np.linalg.eigvalsh(A @ A - B @ B)[0], 1), inputs)
    assert len(result.counterexample.inputs["B"]) == 2
