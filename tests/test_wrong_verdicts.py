"""Ordinary claims that are easy to misjudge, by cause."""

import math
import random
import threading
from collections import deque
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy import integrate, special, stats

from lemmalab import AtMost, Equal, check, claim, maths, spaces
from lemmalab.arithmetic.balls import Balls

R, N = spaces.reals, spaces.integers
X = {"x": R(0, 1)}
MATRICES = dict.fromkeys("AB", spaces.definite_matrices(dimension=2))
LAWS = dict.fromkeys("pq", spaces.simplices(dimension=2))
GENERATOR = np.random.default_rng(0)
RIGHT_ANGLE = math.cos(math.pi / 2)

TRUE, FALSE = {"holds", "proved"}, {"refuted"}
NO_ALARM, NO_PASS = TRUE | {"undecided", "vacuous"}, FALSE | {"undecided", "vacuous"}


def judged(function, inputs, **options):
    return check(claim("t", inputs=inputs, **options)(function), profile="quick").results[0]


def sorts_its_input(x):
    x.sort()
    return True


def imports_within(x):
    from math import cos

    return AtMost(0.4, (1 - cos(x)) / x**2)


CASES = {
    # Our numbers behave as Python's and NumPy's do.
    "Python's truth values add": (FALSE, lambda a, b: AtMost((a > 2) + (b > 2), 1), dict.fromkeys("ab", N(0, 5))),
    "NumPy's do not": (TRUE, lambda x: AtMost(1 * ((x[0] > 0) + (x[1] > 0)), 1), {"x": R(0, 1, shape=2)}),
    "a count as exponent": (TRUE, lambda n: AtMost(n, 2 ** sum(k <= n for k in range(80))), {"n": N(1, 79)}),
    "isscalar": (FALSE, lambda x: AtMost(2 * x if np.isscalar(x) else x, x), X),
    "digits": (FALSE, lambda n: AtMost(f"{n:b}".count("1"), 4), {"n": N(1, 99)}),
    "digits of a needle": (NO_PASS, lambda n: AtMost(int(str(n) == "777"), 0), {"n": N(1, 1000)}),
    "logical and": (TRUE, lambda x: Equal(np.logical_and(x + 1, x + 2) * x, x), X),
    "arange": (FALSE, lambda n: AtMost(maths.exp(-np.arange(n + 1).sum()), 1e9 * maths.exp(-n * n)), {"n": N(1, 20)}),
    "a test of the type": (NO_PASS, lambda x: AtMost(2 * x if type(x) is float else x, x), X),
    "the other way round": (NO_ALARM, lambda x: AtMost(x if type(x) is float else 2 * x + 1, x), X),
    # Helpers check their domain.
    "eigenvalues of a product": (NO_ALARM, lambda A, B: AtMost(0, maths.eigenvalues(A @ B)), MATRICES),
    "logdet of a product": (NO_ALARM, lambda A, B: Equal(maths.logdet(A @ B), maths.logdet(B @ A)), MATRICES),
    "coins": (TRUE, lambda p, q: AtMost(2 * (p - q) ** 2, maths.kl(p, q)), {"p": R(0, 1), "q": R(0.01, 0.99)}),
    "several coins": (NO_ALARM, lambda p, q: AtMost(0, maths.kl(p, q)), dict.fromkeys("pq", R(0.1, 0.9, shape=3))),
    # Rounding and overflow make no counterexample.
    "a rounded end": (TRUE, lambda x: AtMost(1, math.floor(maths.log(x))), {"x": R(math.e, 10)}),
    "a constant that is 0": (NO_ALARM, lambda x: AtMost(x * np.cos(np.pi / 2), 0), X),
    "one from elsewhere": (NO_ALARM, lambda x: AtMost(x * RIGHT_ANGLE, 0), X),
    "its square": (NO_ALARM, lambda x: AtMost(x * math.cos(math.pi / 2) ** 2, 0), X),
    "one that is folded": (NO_ALARM, lambda x: AtMost(x * (0.1 + 0.2 - 0.3), 0), X),
    "cancellation": (NO_ALARM, imports_within, {"x": R(1e-12, 1, log=True)}),
    "NumPy's exp": (NO_ALARM, lambda x: AtMost(1, (np.exp(float(x)) - 1) / x), {"x": R(1e-20, 1, log=True)}),
    "one less a cdf": (TRUE, lambda x: AtMost(stats.norm.pdf(x) / (x + 1 / x), 1 - stats.norm.cdf(x)), {"x": R(1, 5)}),
    "the same in the tail": (
        NO_ALARM,
        lambda x: AtMost(stats.norm.pdf(x) / (2 * x), 1 - special.ndtr(x)),
        {"x": R(1, 30)},
    ),
    "a solver's error": (TRUE, lambda x: Equal(integrate.quad(math.sqrt, 0, x)[0], x**1.5 / 1.5), X),
    "int64": (TRUE, lambda n: Equal(np.sum(2 ** np.arange(n)), 2**n - 1), {"n": N(1, 100)}),
    "int64 through range": (NO_ALARM, lambda n: AtMost(2 ** (n - 1), np.prod(range(1, n + 1))), {"n": N(1, 40)}),
    "int64 through len": (NO_ALARM, lambda x: AtMost(x, (9 ** np.arange(len(x))).min()), {"x": R(0, 1, shape=30)}),
    "an overflow to infinity": (
        NO_ALARM,
        lambda x: AtMost(special.gamma(x + 1) / 1e300, 2 * x * (special.gamma(x) / 1e300)),
        {"x": R(100, 171)},
    ),
    "an underflow to infinity": (NO_ALARM, lambda x: AtMost(-np.log(stats.norm.sf(x)), x * x), {"x": R(2, 60)}),
    # A violation counts at any scale.
    "a Gaussian tail": (FALSE, lambda x: AtMost(stats.norm.sf(x), maths.exp(-x * x / 1.8)), {"x": R(0, 30)}),
    "a true one": (TRUE, lambda x: AtMost(stats.norm.sf(x), math.exp(-x * x / 2)), {"x": R(8, 30)}),
    "an exact one": (FALSE, lambda x: AtMost(maths.normal_tail(x), maths.exp(-x * x / 1.99)), {"x": R(0, 90)}),
    "tiny throughout": (FALSE, lambda x: AtMost(2e-15 * math.exp(x), 1e-15), X),
    "below the floats": (FALSE, lambda x: AtMost(maths.exp(-x), maths.exp(-2 * x)), {"x": R(800, 900)}),
    "an infinite divergence": (FALSE, lambda p, q: AtMost(maths.kl(p, q), 1000 * abs(p - q).sum()), LAWS),
    "an infinite side": (FALSE, lambda x: AtMost(1 if x < 0.5 else math.inf, 10), X),
    "a step at a power of two": (
        FALSE,
        lambda n: AtMost(math.floor(math.log2(n)) + 1, math.ceil(math.log2(n))),
        {"n": N(2, 9)},
    ),
    # Steps that the function means are no rounding, and rounding at a step is no violation.
    "a ceiling with many steps": (
        FALSE,
        lambda x: AtMost(math.ceil(x * math.log(x)) - x * math.log(x), 0.9),
        {"x": R(10, 1e4)},
    ),
    "a remainder": (FALSE, lambda x: AtMost(math.sqrt(x) % 0.01, 0.009), {"x": R(1, 1000)}),
    "the floor of a logarithm": (TRUE, lambda k: Equal(math.floor(maths.log(3**k) / maths.log(3)), k), {"k": N(1, 12)}),
    "its ceiling": (FALSE, lambda k: AtMost(k + 1, math.ceil(maths.log(5**k) / maths.log(5))), {"k": N(3, 3)}),
    "the floor of a root": (TRUE, lambda n: Equal(math.floor((n**3) ** (1 / 3)), n), {"n": N(1, 1000)}),
    "the same in floats": (NO_ALARM, lambda n: Equal(math.floor(math.pow(n**3, 1 / 3)), n), {"n": N(1, 1000)}),
    # A function need not be pure.
    "NumPy's generator": (FALSE, lambda n: AtMost(np.random.rand(), 0.9), {"n": N(1, 1000)}),
    "Python's generator": (FALSE, lambda x: AtMost(random.random(), 0.9), X),
}


@pytest.mark.parametrize("name", CASES)
def test_the_verdict_is_right(name):
    allowed, function, inputs = CASES[name]
    result = judged(function, inputs, prove=True)
    assert result.verdict in allowed, result.reason


def test_a_refuted_row_shows_no_tightness_that_speaks_for_the_claim():
    result = judged(lambda x: AtMost(0, x - 0.1), X)
    assert (result.verdict, result.tightness) == ("refuted", None)


def test_a_disagreement_shows_both_values():
    result = judged(lambda x: AtMost(2 * x if type(x) is float else x, x), {"x": R(3, 3)})
    assert result.verdict == "undecided"
    assert "floats give lhs = 6 and rhs = 3, but rigorous arithmetic gives lhs = 3" in result.reason
    unproved = judged(lambda x: AtMost(x / 2 if type(x) is float else x, 3), {"x": R(3, 3)}, prove=True)
    assert "floats give lhs = 1.5 and rhs = 3, but its formula gives lhs = 3" in unproved.reason


@pytest.mark.parametrize(("bound", "wrong"), [(1.01, "refuted"), (0.99, "holds")])
def test_a_mistake_in_our_arithmetic_is_no_wrong_verdict(monkeypatch, bound, wrong):
    unary = Balls.unary
    monkeypatch.setattr(Balls, "unary", lambda self, name, a: unary(self, name, a) * (2 if bound > 1 else 0))
    assert judged(lambda x: AtMost(1e-12 * np.tanh(x), 1e-12 * bound * x), X).verdict != wrong


def test_a_hypothesis_that_differs_on_symbols_does_not_narrow_a_proof():
    narrow = {"h": lambda x: AtMost(x, 1 if type(x) is float else 0.1)}
    assert judged(lambda x: AtMost(1e-30, (x - 0.123) ** 2), X, hypotheses=narrow, prove=True).verdict != "proved"


def test_the_sign_of_a_constant_is_not_guessed():
    past = {"past 3": lambda x: AtMost(3 + maths.maximum(1e-14, 0), x)}
    result = judged(lambda x: AtMost(maths.log1p(x - 3), x - 3 - 1e-26), {"x": R(2.5, 9)}, hypotheses=past, prove=True)
    assert (result.verdict, result.certificate) == ("refuted", "interval")


def test_an_end_that_a_hypothesis_rounds_is_no_counterexample():
    past = {"x ≥ e": lambda x: AtMost(math.e, x)}
    assert judged(lambda x: AtMost(1, np.floor(np.log(x))), {"x": R(1, 9)}, hypotheses=past, prove=True).verdict in TRUE


def test_a_tiny_failure_counts_towards_a_rate():
    def noise(s, seed):
        return AtMost(np.random.default_rng(seed).normal() * s, 0)

    assert judged(noise, {"s": R(1e-12, 1e-10)}, failure_rate=0.01).verdict == "refuted"


def test_a_search_that_saw_almost_nothing_does_not_hold():
    huge = {"x": st.lists(st.floats(1, 2), min_size=1000, max_size=1000).map(np.array)}
    assert judged(lambda x: AtMost(x.mean(), 1.1), huge).verdict in NO_PASS
    only_zero = {"zero": lambda x: not x.any()}
    result = judged(lambda x: AtMost(x.sum(), 1), {"x": R(0, 1, shape=9)}, hypotheses=only_zero)
    assert (result.verdict, "too few" in result.reason) == ("vacuous", True)
    rare = {"rare": lambda n: n % 997 == 0}
    assert [judged(lambda n, c=c: AtMost(n, c), {"n": N(0, 999)}, hypotheses=rare).verdict for c in (9, 999)] == [
        "refuted",
        "holds",
    ]


@pytest.mark.parametrize("space", [R(1, 2, shape=2), st.lists(st.integers(0, 9), min_size=2).map(deque)])
def test_each_call_gets_its_own_inputs(space):
    def writes(x):
        x[0] = x[1]
        return True

    assert judged(lambda x: AtMost(x[0], x[1]), {"x": space}, hypotheses={"h": writes}).verdict == "refuted"


@pytest.mark.parametrize(
    "draw", [lambda: np.random.rand(), lambda: np.random.default_rng().random(), lambda: GENERATOR.random()]
)
@pytest.mark.parametrize("space", [R(0, 1), N(0, 1)])
def test_a_function_that_draws_is_never_proved(draw, space):
    result = judged(lambda x: AtMost(x + (draw() < 1e-9), 1), {"x": space}, prove=True)
    assert (result.verdict, result.remark) == ("holds", "not proved, since it draws random numbers")


def test_the_users_generators_are_left_as_they_were():
    np.random.seed(1)
    judged(lambda x: AtMost(np.random.rand(), 2), X)
    assert np.random.rand() == np.random.RandomState(1).rand()


def test_threads_do_not_disturb_each_other():
    def verdict(c):
        one = judged(lambda x: AtMost((np.exp(x) - 1 - x) / x**2, c), {"x": R(1e-130, 1e-120, log=True)}, effort=0.1)
        found.append((c, one.verdict, one.certificate))

    found = []
    threads = [threading.Thread(target=verdict, args=[c]) for c in (0.4999, 0.5001) * 2]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert sorted(found) == [(0.4999, "refuted", "interval")] * 2 + [(0.5001, "holds", None)] * 2


def test_a_verdict_says_what_it_covers():
    shown = repr(check(claim("t", inputs={"T": R(1, 1e12, log=True)}, prove=True)(lambda T: AtMost(np.log(T), 30))))
    assert "covers T in [1, 1e12]" in shown
    assert "on an edge: T = 1e12, the upper end" in shown
    vectors = judged(lambda x: AtMost(abs(x).sum(), 1000), {"x": spaces.balls(dimension="d")})
    d = len(vectors.tightest.inputs["x"])
    assert (vectors.ranges[-1], vectors.edges) == (f"d from 1 to {d}", [f"d = {d}, the largest that was tried"])
    assert f"the sizes stopped growing at d = {d:,}" in vectors.reason
    inside = judged(lambda x: AtMost(x * (1 - x), 1), {"x": R(1e-9, 1 - 1e-9)})
    assert (inside.ranges, inside.edges) == (["x in [1e-9, 0.999999999]"], [])


@pytest.mark.parametrize(
    ("sides", "words"),
    [
        (lambda n: AtMost(2 ** (n + 1), 2**n), "lhs = 3.59539e+308, rhs = 1.79769e+308"),
        (lambda n: AtMost(Fraction(2, 3**n), Fraction(1, 3**n)), "lhs = 5.35"),
        (lambda n: AtMost(math.inf, n), "lhs = inf, rhs = 1024"),
    ],
)
def test_a_side_beyond_the_floats_is_shown_as_it_is(sides, words):
    assert words in repr(check(claim("t", inputs={"n": N(1024, 1024)})(sides)))


def test_overflow_and_maths_are_mentioned_only_where_they_apply():
    tiny = {"x": R(1e-20, 1, log=True)}
    assert "maths.log for math.log" in judged(lambda x: AtMost(0.5, math.log(1 + x) / x), tiny).reason
    assert "maths" not in judged(imports_within, tiny).reason
    assert "overflow" not in repr(check(claim("t", inputs=X)(lambda x: AtMost(math.sin(x), 0.5)), profile="quick"))
    assert "overflow" in judged(lambda n: AtMost(1, np.prod(range(1, n + 1))), {"n": N(1, 40)}).reason


@pytest.mark.parametrize("of_a_matrix", [maths.logdet, maths.det, np.linalg.det, np.linalg.norm])
def test_rounding_is_seen_past_a_function_of_a_whole_matrix(of_a_matrix):
    def cancels(x):
        least = np.sort([of_a_matrix([[3, 1], [1, 1]]), 1 / 9 - 1e-12 * math.sin(x)])[0]
        return AtMost((least + 1e9) - 1e9, least)

    assert check(claim("t", inputs={"x": R(0, 1)})(cancels), profile="quick").verdict != "refuted"
