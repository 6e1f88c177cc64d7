"""Classical inequalities with a named constant whose best value is known, and textbook curves of tightness."""

import math
from functools import partial

import numpy as np
from scipy import special

from lemmalab import AtMost, claim, maths
from lemmalab.spaces import balls, definite_matrices, integers, reals, sequences, simplices, vector_sequences

BEST = {}  # by name: the claim, the best value, and whether the end of a range sets it


def made(function, inputs, **options):
    """Only when a test asks, or pytest would collect it."""
    return claim(function.__name__, inputs=inputs, **options)(function)


def with_constant(stated, best, *, edge=False, hypotheses=None, **inputs):
    def register(function):
        BEST[function.__name__] = (
            partial(made, function, inputs, hypotheses=hypotheses, constants={"c": stated}),
            best,
            edge,
        )

    return register


@with_constant(2, 1 / math.log(2), edge=True, x=reals(0, 1))
def linear_below_logarithm(x, c):
    return AtMost(x, c * maths.log1p(x))


@with_constant(1, 2 / math.e, x=reals(1e-6, 1e9, log=True))
def logarithm_below_a_root(x, c):
    return AtMost(math.log(x), c * math.sqrt(x))


@with_constant(0.5, 2 / math.pi, x=reals(0, 2), hypotheses={"x ≤ π/2": lambda x: AtMost(x, maths.pi / 2)})
def jordan(x, c):
    return AtMost(c * x, np.sin(x))


@with_constant(1, math.e - 2, edge=True, x=reals(-5, 1))
def exponential_below_a_parabola(x, c):
    return AtMost(maths.exp(x), 1 + x + c * x**2)


# The best value is reached only in a limit.


@with_constant(1, 1 / 2, x=reals(-3, 3))
def cosine(x, c):
    return AtMost(1 - c * x**2, math.cos(x))


@with_constant(1, 1 / 6, x=reals(0, 10))
def sine(x, c):
    return AtMost(x - c * x**3, np.sin(x))


@with_constant(1, 1 / 2, x=reals(-20, 20))
def hyperbolic_cosine(x, c):
    return AtMost(np.cosh(x), np.exp(c * x**2))


@with_constant(0.5, 1 / 8, p=reals(0, 1), t=reals(-10, 10))
def hoeffdings_lemma(p, t, c):
    return AtMost(maths.log(1 - p + p * maths.exp(t)) - p * t, c * t**2)


@with_constant(1, 2, p=reals(0.001, 0.999), q=reals(0.001, 0.999))
def pinsker_for_coins(p, q, c):
    return AtMost(c * (p - q) ** 2, special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q))


@with_constant(4, 2, p=simplices(dimension=4, min_entry=1e-6), q=simplices(dimension=4, min_entry=1e-6))
def pinsker(p, q, c):
    return AtMost(np.abs(p - q).sum() ** 2, c * maths.kl(p, q))


@with_constant(3, math.e, n=integers(1, 10**9, log=True))
def compound_interest(n, c):
    return AtMost(maths.exp(n * maths.log1p(1 / n)), c)


@with_constant(5, 3, x=reals(0, 100))
def bennett_above_bernstein(x, c):
    """The constant is in a denominator, and the claim is false as stated."""
    return AtMost(x**2 / (2 + 2 * x / c), (1 + x) * maths.log1p(x) - x)


@with_constant(1, 30 * special.erfcx(30 / math.sqrt(2)) / 2, edge=True, x=reals(0, 30))
def mills_ratio(x, c):
    """Both sides fall far below any tolerance on the way to the limit."""
    return AtMost(x * maths.normal_tail(x), c * maths.exp(-(x**2) / 2))


# Exponents, many variables, and a constant in a hypothesis.


@with_constant(1, 1 / math.e, x=reals(1, 1e6, log=True))
def logarithm_below_a_power(x, c):
    return AtMost(maths.log(x), x**c)


@with_constant(1, 1 / 4, x=reals(0, 1, shape=8))
def popoviciu(x, c):
    return AtMost(x.var(), c * (x.max() - x.min()) ** 2)


@with_constant(3, math.sqrt(6), x=balls(dimension=6))
def one_norm_below_two_norm(x, c):
    return AtMost(np.abs(x).sum(), c * maths.norm(x))


@with_constant(4, math.e, x=reals(1.01, 100), hypotheses={"x ≥ c": lambda x, c: AtMost(c, x)})
def logarithm_above_one(x, c):
    return AtMost(1, maths.log(x))


CURVES = {}  # by name: the claim, the size with its values, the sizes that are held, and the tightness at each value


def with_curve(over, values, tightness, at=None, **inputs):
    def register(function):
        known = [tightness(value) for value in values]
        CURVES[function.__name__] = partial(made, function, inputs), {over: values}, at or {}, known

    return register


@with_curve("d", [2, 16, 1000], lambda d: d**-0.5, x=reals(-1, 1, shape="d"))
def one_norm_below_d_two_norms(x):
    return AtMost(np.abs(x).sum(), len(x) * maths.norm(x))


@with_curve("d", [3, 3000], lambda d: math.log(d) / (d - 1), p=simplices(dimension="d"))
def entropy_below_the_support(p):
    return AtMost(special.entr(p).sum(), len(p) - 1)


@with_curve("n", [1, 10, 10**4], lambda n: sum(t**-0.5 for t in range(1, n + 1)) / (2 * n**0.5), n=integers(1, 100))
def sum_of_inverse_roots(n):
    return AtMost(sum(1 / math.sqrt(t) for t in range(1, n + 1)), 2 * math.sqrt(n))


@with_curve("T", [4, 1000], lambda T: T**-0.5, at={"d": 4}, rows=vector_sequences(dimension="d"))
def triangle_inequality(rows):
    return AtMost(maths.norm(rows.sum(axis=0)), len(rows) ** 1.5)


@with_curve("d", [2, 40], lambda d: 1 / d, A=definite_matrices(dimension="d", max_eigenvalue=10))
def norm_below_d_traces(A):
    return AtMost(np.linalg.eigvalsh(A)[-1], len(A) * np.trace(A))


@with_curve("T", [5, 600], lambda T: sum(1 / t for t in range(1, T + 1)) / (1 + math.log(T)), x=sequences(reals(0, 1)))
def harmonic_sum(x):
    return AtMost((x / np.arange(1, len(x) + 1)).sum(), 1 + math.log(len(x)))
