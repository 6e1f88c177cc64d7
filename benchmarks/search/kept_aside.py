"""False statements like those of tuning.py, for measuring the search. Do not read them while you work on it.

All 48 problems were written before any optimiser was run on them. They were sorted by kind, and within a kind by the
SHA-256 of their names, and every fourth was put here.
"""

import itertools
import math

import numpy as np
from problems import collecting
from scipy import linalg, special

from lemmalab import Equal
from lemmalab.spaces import reals, sequences, simplices

PROBLEMS = {}
problem = collecting(PROBLEMS)


# Smooth but ill-conditioned, or with many peaks.


@problem("smooth", A=reals(-1, 1, shape=(8, 8)), at={"A": linalg.hadamard(8, dtype=float)}, true_with={"c": 4096})
def largest_determinant(A, *, c=4000):
    """Entries in [-1, 1] allow a determinant of 8⁴, and no more (Hadamard, 1893)."""
    return np.linalg.det(A), c


# Kinks: a side is the largest or least of many terms.


@problem("kinks", A=reals(-1, 1, shape=(8, 8)), at={"A": np.eye(8, k=1)}, true_with={"c": 0.9397})
def nilpotent_numerical_radius(A, *, c=0.939):
    """A nilpotent contraction of order 8 has numerical radius at most cos(π/9) (Haagerup and de la Harpe, 1992)."""
    N = np.triu(A, 1)
    return np.linalg.eigvalsh(N + N.T)[-1] / 2, c * np.linalg.norm(N, 2)


MARKOV_POWERS = np.vander(np.cos(np.linspace(0, np.pi, 141)), 8, increasing=True)


@problem(
    "kinks",
    a=reals(-1, 1, shape=8),
    at={"a": np.array([0, -7, 0, 56, 0, -112, 0, 64]) / 128},
    true_with={"c": 49 + 1e-9},
)
def markovs_derivative(a, *, c=48.5):
    """In degree 7, p'(1) ≤ 49 max |p| (Markov), even over Chebyshev's extrema alone (Duffin and Schaeffer, 1941)."""
    return np.arange(8) @ a, c * np.abs(MARKOV_POWERS @ a).max()


# Sparse corners: most entries are 0, at an end, or equal to each other.


@problem(
    "corners",
    A=reals(-1, 1, shape=(6, 6)),
    at={"A": np.column_stack([(np.eye(6) - 0.999 * np.tri(6, k=-1))[:, :5], np.ones(6)])},
    true_with={"c": 32},
)
def growth_under_partial_pivoting(A, *, c=30):
    """Gaussian elimination with row exchanges can double the entries at every step (Wilkinson, 1961)."""
    return np.abs(linalg.lu(A)[2]).max(), c * np.abs(A).max()


# Plateaus: equality along a family, with the violation off it.


FLIPS = np.bitwise_count(np.bitwise_xor.outer(np.arange(16), np.arange(16)))


@problem("plateaus", f=reals(0, 2, shape=16), at={"f": np.repeat([0.9, 1.1], 8)}, true_with={"rho": 0.577})
def hypercontractivity(f, *, rho=0.585):
    """On the cube, ‖T_ρ f‖₄ ≤ ‖f‖₂ just when ρ² ≤ 1/3 (Bonami, 1970). Constants give equality for every ρ."""
    noise = ((1 - rho) / 2) ** FLIPS * ((1 + rho) / 2) ** (4 - FLIPS)
    return ((noise @ f) ** 4).mean(), (f**2).mean() ** 2


@problem("plateaus", p=simplices(dimension=16), at={"p": np.bincount([0, 5, 6, 15]) / 4}, true_with={"c": 1})
def ingletons_inequality(p, *, c=0):
    """Ingleton's inequality for ranks fails for entropies. Three more terms repair it (Zhang and Yeung, 1998)."""
    joint = p.reshape(2, 2, 2, 2)

    def H(*groups):
        others = (tuple(i for i, name in enumerate("ABCD") if name not in group) for group in groups)
        return sum(special.entr(joint.sum(axis=axes)).sum() for axes in others)

    repair = c * (2 * H("AB", "AC", "BC") - H("A", "B", "C") - 3 * H("ABC")) if c else 0
    return H("A", "B", "CD", "ABC", "ABD"), H("AB", "AC", "AD", "BC", "BD") + repair


# Structured matrices: of low rank, nearly singular, or symmetric under permutations.


def kahans_matrix(cosine=0.95):
    rows, columns = (1 - cosine**2) ** (np.arange(5) / 2), 0.9999 ** np.arange(5)
    return rows[:, None] * (np.eye(5) - cosine * np.tri(5, k=-1).T) * columns


@problem("matrices", A=reals(-1, 1, shape=(5, 5)), at={"A": kahans_matrix()}, true_with={"c": 10.82})
def pivoted_qr_reveals_rank(A, *, c=6):
    """The last pivot can far exceed the least singular value (Kahan, 1966), by up to √(4ⁿ + 6n - 1)/3 times."""
    R, _ = linalg.qr(A, mode="r", pivoting=True)
    return abs(R[-1, -1]), c * np.linalg.svd(A, compute_uv=False)[-1] + 1e-12


# Hypotheses that are hard to meet.


@problem(
    "hypotheses",
    P=sequences(simplices(dimension=5), min_length=5, max_length=5),
    hypotheses={"columns sum to 1": lambda P: Equal(P.sum(axis=0), 1)},
    at={"P": (np.eye(5)[[3, 2, 1, 4, 0]] + np.eye(5)[[3, 4, 2, 1, 0]]) / 2},
    true_with={"P": sequences(simplices(dimension=4), min_length=4, max_length=4)},
)
def doubly_stochastic_spectra(P):
    """Perfect and Mirsky's polygons hold all eigenvalues up to order 4, but not 5 (Mashreghi and Rivard, 2007)."""
    roots = np.linalg.eigvals(P)
    roots = roots[np.argsort(roots.real)[:-1]]  # all but the eigenvalue 1
    half_angles = np.pi / np.arange(3, len(P) + 1)[:, None]
    gauges = np.abs(roots) * np.cos(np.angle(roots) % (2 * half_angles) - half_angles) / np.cos(half_angles)
    return gauges.min(axis=0).max(), 1


PERMUTATIONS = np.array(list(itertools.permutations(range(5))))


@problem(
    "hypotheses",
    A=reals(0, 1, shape=(5, 5)),
    hypotheses={
        "rows sum to 1": lambda A: Equal(A.sum(axis=1), 1),
        "columns sum to 1": lambda A: Equal(A.sum(axis=0), 1),
    },
    at={"A": np.full((5, 5), 0.2)},
    true_with={"c": 0.0384},
)
def least_permanent(A, *, c=0.03841):
    """Van der Waerden's bound n!/nⁿ on a doubly stochastic matrix's permanent (Egorychev, 1981; Falikman, 1981)."""
    return c, A[np.arange(5), PERMUTATIONS].prod(axis=1).sum()


# Sizes left open: the statement is false only from some larger size.


@problem(
    "sizes",
    choices=sequences(reals(0, 0.999), min_length=2, max_length=40),
    at={"choices": (np.repeat([0, 1, 0, 2], [1, 1, 8, 8]) + 0.5) / np.arange(1, 19)},
)
def index_plus_matching_number(choices):
    """Aouchiche and Hansen's λ₁ + μ ≥ √(n - 1) + 1 fails for a tree of 19 vertices (Wagner, 2021)."""
    n = len(choices) + 1
    adjacency, matched = np.zeros((n, n)), set()
    for child in range(n - 1, 0, -1):  # matching greedily from the leaves is best in a tree
        parent = int(choices[child - 1] * child)
        adjacency[child, parent] = adjacency[parent, child] = 1
        if matched.isdisjoint((child, parent)):
            matched |= {child, parent}
    return math.sqrt(n - 1) + 1, np.linalg.eigvalsh(adjacency)[-1] + len(matched) / 2


# Information theory, probability, learning and optimisation.


@problem(
    "applied",
    given_0=simplices(dimension=4),
    given_1=simplices(dimension=4),
    at={"given_0": np.array([0.1, 0.9, 0, 0]), "given_1": np.array([0.4, 0.6, 0, 0])},
    true_with={"c": 0.6316},
)
def information_and_maximal_correlation(given_0, given_1, *, c=0.6):
    """Erkip and Cover's I(U; Y) ≤ ρ² I(U; X) fails on this channel (Anantharam, Gohari, Kamath and Nair, 2013)."""

    def information(joint):
        return sum(special.entr(p).sum() for p in (joint.sum(axis=0), joint.sum(axis=1))) - special.entr(joint).sum()

    with_input = np.column_stack([given_0, given_1]) / 2
    return information(with_input @ [[2 / 3, 1 / 3, 0], [0, 1 / 2, 1 / 2]]), c * information(with_input) + 1e-12


CURVATURES = 0.505 + 0.495 * np.cos(np.linspace(0, np.pi, 161))


@problem(
    "applied",
    steps=reals(1, 100, shape=8, log=True),
    at={"steps": 1 / CURVATURES[10::20]},
    true_with={"c": 0.386},
)
def best_step_sizes(steps, *, c=0.388):
    """At condition number 100, eight gradient steps shrink the error to 0.38607 at best (Young, 1953)."""
    return c, np.abs((1 - np.outer(CURVATURES, steps)).prod(axis=1)).max()
