"""False statements from the literature, on which the search may be tuned. Each function gives (lhs, rhs).

Some were conjectured or published as they stand. The others are theorems or records with a constant made slightly too
strong: the docstring gives the known fact, and the keyword gives the constant that is claimed here.
"""

import itertools
import math

import numpy as np
from problems import collecting
from scipy import linalg, special
from scipy.spatial.distance import pdist, squareform

from lemmalab import AtMost, Equal
from lemmalab.spaces import definite_matrices, integers, reals, sequences, simplices, vector_sequences

PROBLEMS = {}
problem = collecting(PROBLEMS)


def icosahedron():
    corners = np.array([np.roll([0, a, b * (1 + 5**0.5) / 2], k) for a in (1, -1) for b in (1, -1) for k in range(3)])
    return corners / np.linalg.norm(corners[0])


# Smooth but ill-conditioned, or with many peaks.


@problem(
    "smooth",
    n=integers(1, 2000),
    x=reals(0, 3.14),
    at={"n": 2000, "x": math.pi / 2001},
    true_with={"c": 1.852},
)
def gibbs_overshoot(n, x, *, c=1.85):
    """The partial sums of the sawtooth's Fourier series rise to Si(π) = 1.85194 (Gronwall, 1912)."""
    k = np.arange(1, n + 1)
    return (np.sin(k * x) / k).sum(), c


LOBATTO_NODES = np.concatenate([[-1], special.roots_jacobi(28, 1, 1)[0], [1]])
LOBATTO_SPREAD = np.exp(np.log(pdist(LOBATTO_NODES[:, None])).mean())


@problem("smooth", x=reals(-1, 1, shape=30), at={"x": LOBATTO_NODES}, true_with={"c": 1 + 1e-12})
def fekete_points(x, *, c=0.9999):
    """Points of an interval have the largest product of distances at the Lobatto nodes (Stieltjes, 1885)."""
    return (pdist(x[:, None]) ** (1 / 435)).prod(), c * LOBATTO_SPREAD


@problem("smooth", a=reals(-1, 1, shape=6), at={"a": linalg.invhilbert(6)[0] / 8000}, true_with={"c": 36})
def polynomial_at_an_end(a, *, c=35.9):
    """A quintic has p(0)² ≤ 36 ∫₀¹ p², by its expansion in Legendre polynomials. The form is Hilbert's matrix."""
    whole_hilbert = 27720 // (1 + np.add.outer(np.arange(6), np.arange(6)))
    return 27720 * a[0] ** 2, c * (a @ whole_hilbert @ a)


@problem(
    "smooth",
    bits=sequences(integers(0, 1), min_length=21, max_length=21),
    at={"bits": np.repeat(np.arange(11) % 2, [2, 7, 2, 2, 1, 1, 1, 1, 1, 2, 1])},
    true_with={"c": 26},
)
def low_autocorrelation(bits, *, c=27):
    """Golay's merit factor problem: by enumeration, the least sidelobe energy of 21 signs is 26."""
    signs = 2 * bits - 1
    return c, (np.correlate(signs, signs, "full")[:20] ** 2).sum()


@problem("smooth", x=reals(-2, 2, shape=(13, 3)), at={"x": np.vstack([np.zeros(3), 1.082 * icosahedron()])})
def lennard_jones_cluster(x, *, c=44.3):
    """Thirteen atoms bind with an energy of 44.3268 as a centred icosahedron (Hoare and Pal, 1971)."""
    attraction = (pdist(x, "sqeuclidean") + 1e-12) ** -3
    return 4 * (attraction - attraction**2).sum(), c


# Kinks: a side is the largest or least of many terms.


@problem("kinks", turns=reals(0, 1, shape=5), at={"turns": np.array([0, 1, 4, 14, 16]) / 21}, true_with={"c": 2})
def turans_power_sums(turns, *, c=2.05):
    """Of the first 20 power sums of five unit numbers, one reaches 2. A difference set is extreme (Andersson)."""
    angles = 2 * np.pi * np.outer(np.arange(1, 21), turns)
    return c, np.hypot(np.cos(angles).sum(axis=1), np.sin(angles).sum(axis=1)).max()


def snub_cube():
    t = 1.839286755214161  # t³ = t² + t + 1
    turns = (np.diag(s) @ P for s in itertools.product([1, -1], repeat=3) for P in itertools.permutations(np.eye(3)))
    return np.array([turn @ [1 / t, 1 / t**2, 1] for turn in turns if np.linalg.det(turn) > 0])


@problem("kinks", x=reals(-1, 1, shape=(24, 3)), at={"x": snub_cube()}, true_with={"c": 0.7443})
def tammes_problem(x, *, c=0.74):
    """On a sphere, 24 points lie furthest apart as a snub cube, at a distance of 0.74421 (Robinson, 1961)."""
    directions = x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-300)
    return pdist(directions).min(), c


TRIPLES = np.array(list(itertools.combinations(range(8), 3))).T


def heilbronn_record():
    r = math.sqrt(13)
    half = np.array([[0, 0], [(1 + r) / 6, 0], [1, (7 - r) / 18], [(5 - r) / 6, (7 - r) / 9]])
    return np.vstack([half, 1 - half])


@problem("kinks", x=reals(0, 1, shape=(8, 2)), at={"x": heilbronn_record()})
def heilbronn_triangles(x, *, c=0.072):
    """Eight points of a square can keep every triangle's area at (√13 - 1)/36 (Comellas and Yebra, 2002)."""
    first, second, third = x[TRIPLES]
    u, v = second - first, third - first
    return np.abs(u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]).min() / 2, c


def petersen_lines():
    pairs = [set(pair) for pair in itertools.combinations(range(5), 2)]
    seidel = np.array([[(-1, 1, 0)[len(a & b)] for a in pairs] for b in pairs])
    return np.linalg.eigh(seidel)[1][:, 5:]


@problem(
    "kinks",
    x=reals(-1, 1, shape=(10, 5)),
    hypotheses={"no vector is near 0": lambda x: AtMost(0.01, (x**2).sum(axis=1))},
    at={"x": petersen_lines()},
    true_with={"c": 0.333333},
)
def equiangular_lines(x, *, c=0.335):
    """Ten lines in five dimensions have a coherence of at least 1/3 (Welch, 1974), and Petersen's graph attains it."""
    return c, np.abs(1 - pdist(x, "cosine")).max()


# Sparse corners: most entries are 0, at an end, or equal to each other.


TEN_SIGNS = np.array([(1, *signs) for signs in itertools.product([1.0, -1.0], repeat=9)])


@problem("corners", a=reals(-1, 1, shape=10), at={"a": np.repeat([1.0, 0.0], [2, 8])}, true_with={"c": 0.7071})
def khintchines_constant(a, *, c=0.708):
    """E|Σ ±aᵢ| ≥ ‖a‖/√2, with equality at two equal weights (Szarek, 1976)."""
    return c * np.linalg.norm(a), np.abs(TEN_SIGNS @ a).mean()


@problem(
    "corners",
    x=reals(-1, 1, shape=7),
    at={"x": np.array([-1.0, -1, -1, 0, 1, 1, 1])},
    true_with={"x": reals(-1, 1, shape=5)},
)
def products_of_differences(x):
    """Σᵢ Πⱼ (xᵢ - xⱼ) ≥ 0, over j ≠ i, holds for three or five numbers and for no more (Lax and Lax, 1978)."""
    terms = (np.subtract.outer(x, x) + np.eye(len(x))).prod(axis=1)
    return np.maximum(-terms, 0).sum(), np.maximum(terms, 0).sum()


THREE_TOSSES = np.array([[math.comb(3, k) * t**k * (1 - t) ** (3 - k) for k in range(4)] for t in np.arange(41) / 40])
TOSS_ENTROPIES = special.entr(THREE_TOSSES).sum(axis=1)


@problem(
    "corners",
    p=simplices(dimension=41),
    at={"p": np.bincount([0, 20, 40], [15, 8, 15]) / 38},
    true_with={"c": 0.865},
)
def binomial_channel(p, *, c=0.8649):
    """Three tosses of a coin tell at most ln(19/8) = 0.864997 about its bias, and the best prior has three atoms."""
    return special.entr(p @ THREE_TOSSES).sum() - p @ TOSS_ENTROPIES, c


PALEY = np.isin(np.subtract.outer(np.arange(97), np.arange(97)) % 97, np.arange(1, 97) ** 2 % 97).astype(float)


@problem(
    "corners",
    p=simplices(dimension=97),
    at={"p": np.isin(np.arange(97), [0, 1, 3, 4, 12, 36]) / 6},
    true_with={"c": 0.83334},
)
def clique_of_a_paley_graph(p, *, c=0.82):
    """The form's maximum is 1 - 1/ω (Motzkin and Straus, 1965), and this graph's clique number ω is 6."""
    return p @ PALEY @ p, c


NINE_SIGNS = np.array([(1, *signs) for signs in itertools.product([1.0, -1.0], repeat=8)])


@problem("corners", a=reals(0, 1, shape=9), at={"a": np.repeat([1.0, 0.0], [6, 3])}, true_with={"c": 7 / 32})
def rademacher_tail(a, *, c=0.22):
    """Hitczenko and Kwapień's P(|Σ ±aᵢ| ≥ ‖a‖) ≥ 7/32, proved by Hollom and Portier, is sharp at six equal weights."""
    return c, (np.abs(NINE_SIGNS @ a) >= (1 - 1e-9) * np.linalg.norm(a)).mean()


# Plateaus: equality along a family, with the violation off it.


@problem("plateaus", X=reals(-1, 1, shape=(3, 3)), at={"X": 1 - 2 * np.eye(3)}, true_with={"p": 2})
def hlawkas_inequality(X, *, p=2.75):
    """Hlawka's inequality holds for the Euclidean norm, but not this one. Any norm has equality at x + y + z = 0."""
    total = X.sum(axis=0)
    pairs, singles = (np.linalg.norm(rows, p, axis=1).sum() for rows in (total - X, X))
    return pairs, singles + np.linalg.norm(total, p)


@problem(
    "plateaus",
    A=reals(0, 1, shape=(6, 6)),
    at={"A": np.kron([[0.95, 0, 0.5], [0, 0.95, 0.5], [0.5, 0.5, 0.5]], np.ones((2, 2)))},
    true_with={"tails": 0},
)
def triangle_with_a_tail(A, *, tails=1):
    """Random colourings have the fewest one-colour triangles (Goodman, 1959), but not with a tail (Sidorenko, 1989)."""
    red = (A + A.T) / 2
    density = sum((np.diag(W @ W @ W) / 36 * W.mean(axis=1) ** tails).mean() for W in (red, 1 - red))
    return 2.0 ** -(2 + tails), density


@problem("plateaus", a=reals(0.001, 10), b=reals(0.001, 10), at={"a": 0.35, "b": 0.385}, true_with={"r": 2})
def exchanged_exponents(a, b, *, r=2.73):
    """Cîrtoaje (2009) proved this for r = 2, and saw that it needs r ≤ e. Both sides agree along a = b."""
    return a ** (r * b) + b ** (r * a), a ** (r * a) + b ** (r * b)


@problem("plateaus", a=reals(-1, 1, shape=8), at={"a": np.array([1.0, 1, 0, -1, 0, 0, 0, 0])}, true_with={"p": 4})
def majorant_property(a, *, p=3):
    """Making the coefficients positive raises an even norm, but may lower the third (Hardy and Littlewood, 1935)."""
    signed, positive = (np.abs(np.fft.fft([a, np.abs(a)], 128)) ** p).mean(axis=1)
    return signed, positive


# Structured matrices: of low rank, nearly singular, or symmetric under permutations.


@problem(
    "matrices",
    weights=reals(0, 1, shape=66),
    at={"weights": (pdist(icosahedron()) < 1.1).astype(float)},
    true_with={"c": 3.4642},
)
def fourth_eigenvalue(weights, *, c=3.05):
    """With loops, the icosahedron has λ₄ = 1 + √5, above n/4 (Linz, 2023). Nikiforov's bound is n/(2√3)."""
    return np.linalg.eigvalsh(squareform(weights) + np.eye(12))[-4], c


@problem(
    "matrices",
    A=reals(-1, 1, shape=(5, 5)),
    B=reals(-1, 1, shape=(5, 5)),
    at={"A": np.diag([1.0, 0, 0, 0], 1), "B": np.diag([1.0, 0, 0, 0], -1)},
    true_with={"c": 2},
)
def norm_of_a_commutator(A, B, *, c=1.999):
    """The constant 2 is sharp, at pairs that live in a plane (Böttcher and Wenzel, 2008)."""
    return ((A @ B - B @ A) ** 2).sum(), c * (A**2).sum() * (B**2).sum()


@problem(
    "matrices",
    A=reals(-1, 1, shape=(3, 3)),
    B=reals(-1, 1, shape=(3, 3)),
    at={"A": np.diag([1.0, 0, 0]), "B": np.outer([1, 0, 0], [1, 0.02, 0])},
    true_with={"c": 1.4143},
)
def continuity_of_the_modulus(A, B, *, c=1.41):
    """The map A ↦ |A| has the Lipschitz constant √2 in the Frobenius norm (Araki and Yamagami, 1981)."""
    _, s, V = np.linalg.svd([A, B])
    first, second = V.swapaxes(1, 2) * s[:, None] @ V
    return np.linalg.norm(first - second), c * np.linalg.norm(A - B) + 1e-12


@problem(
    "matrices",
    A=reals(-1, 1, shape=(4, 4)),
    B=reals(-1, 1, shape=(4, 4)),
    at={"A": np.diag([1.0, 0, 0, 0]), "B": np.outer([1, 0, 0, 0], [0.414, 0.91, 0, 0])},
    true_with={"c": 1.0987},
)
def sum_below_sum_of_moduli(A, B, *, c=1.098):
    """Lee conjectured the constant √((1 + √2)/2) = 1.09868, and Lin and Zhang proved it. Rank one attains it."""
    _, s, V = np.linalg.svd([A, B])
    moduli = V.swapaxes(1, 2) * s[:, None] @ V
    return np.linalg.norm(A + B), c * np.linalg.norm(moduli.sum(axis=0))


def five_factors(count=5):
    factor = definite_matrices(dimension=5, min_eigenvalue=0.001, max_eigenvalue=3)
    return sequences(factor, min_length=count, max_length=count)


@problem(
    "matrices",
    A=five_factors(),
    at={"A": np.array([1.002 * np.eye(5) + np.add.outer(y, y) for y in np.eye(5) / 2 - 0.1])},
    true_with={"A": five_factors(3)},
)
def noncommutative_means(A):
    """Recht and Ré's conjecture holds for three factors, and fails for five (Lai and Lim, 2020; De Sa, 2020)."""
    n = len(A)
    sums = [np.eye(5)]  # for each subset of the factors, the sum of their products in every order
    for subset in range(1, 2**n):
        sums.append(sum(A[i] @ sums[subset - 2**i] for i in range(n) if subset & 2**i))
    return np.linalg.norm(sums[-1], 2) / math.factorial(n), np.linalg.norm(A.mean(axis=0), 2) ** n


# Hypotheses that are hard to meet.


COSINES = np.cos(np.outer(np.linspace(0, np.pi, 65), np.arange(1, 7)))


def fejers_coefficients():
    window = np.sin(np.pi * np.arange(1, 8) / 8)
    return 2 * np.correlate(window, window, "full")[7:] / (window @ window)


@problem(
    "hypotheses",
    a=reals(-2, 2, shape=6),
    hypotheses={"the polynomial is nowhere negative": lambda a: bool((1 + COSINES @ a >= 0).all())},
    at={"a": 0.9999 * fejers_coefficients()},
    true_with={"c": 1.8478},
)
def nonnegative_cosine_polynomial(a, *, c=1.84):
    """If 1 + Σ aₖ cos kθ ≥ 0 in degree 6, then a₁ ≤ 2 cos(π/8) (Fejér). The grid holds the nodes that prove it."""
    return a[0], c


@problem(
    "hypotheses",
    x=reals(-1, 1, shape=(6, 2)),
    hypotheses={"diameter at most 1": lambda x: AtMost(pdist(x, "sqeuclidean"), 1)},
    at={"x": np.array([[0, 0], [0.4999, 0.4024], [0.3437, 0.939], [0, 0.9999], [-0.3437, 0.939], [-0.4999, 0.4024]])},
    true_with={"c": 0.675},
)
def largest_small_hexagon(x, *, c=0.674):
    """A hexagon of diameter 1 can have an area of 0.674981, which is more than the regular one (Graham, 1975)."""
    centred = x - x.mean(axis=0)
    u, v = centred[np.argsort(np.arctan2(centred[:, 1], centred[:, 0]))].T
    return (u @ np.roll(v, -1) - v @ np.roll(u, -1)) / 2, c


def amplitude(state, alpha, beta):
    return np.array([np.cos(alpha), np.sin(alpha)]) @ state @ np.array([np.cos(beta), np.sin(beta)])


def hardys_experiment():
    sine = math.sqrt((math.sqrt(5) - 1) / 2)
    state = np.array([[0, sine], [sine, -math.sqrt(1 - sine**2)]]) / math.sqrt(1 + sine**2)
    return {"state": state, "a": np.array([0, math.asin(sine)]), "b": np.array([0, math.asin(sine)])}


@problem(
    "hypotheses",
    state=reals(-1, 1, shape=(2, 2)),
    a=reals(-2, 2, shape=2),
    b=reals(-2, 2, shape=2),
    hypotheses={
        "a unit vector": lambda state: Equal((state**2).sum(), 1),
        "first impossible outcome": lambda state, a, b: Equal(amplitude(state, a[0], b[0]), 0),
        "second impossible outcome": lambda state, a, b: Equal(amplitude(state, a[1], b[0] + np.pi / 2), 0),
        "third impossible outcome": lambda state, a, b: Equal(amplitude(state, a[0] + np.pi / 2, b[1]), 0),
    },
    at=hardys_experiment(),
    true_with={"c": 0.09017},
)
def hardys_paradox(state, a, b, *, c=0.09):
    """Two qubits show the outcome that local realism forbids with a chance of up to (5√5 - 11)/2 (Hardy, 1993)."""
    return amplitude(state, a[1], b[1]) ** 2, c


INWARD_NORMALS = np.array([[0, 1], [math.sqrt(3) / 2, -0.5], [-math.sqrt(3) / 2, -0.5]])
INRADIUS = 1 / math.sqrt(12)


@problem(
    "hypotheses",
    centres=reals(-0.6, 0.6, shape=(3, 2)),
    r=reals(0, 0.3, shape=3),
    hypotheses={
        "inside the triangle": lambda centres, r: AtMost(r[:, None], INRADIUS + centres @ INWARD_NORMALS.T),
        "no overlap": lambda centres, r: AtMost(r[[0, 0, 1]] + r[[1, 2, 2]], pdist(centres)),
    },
    at={
        "centres": np.vstack([[0, 0], 4 / 3 * INRADIUS * INWARD_NORMALS[:2]]),
        "r": 0.9999 * INRADIUS / np.array([1, 3, 3]),
    },
    true_with={"c": 0.10186},
)
def malfattis_circles(centres, r, *, c=0.1005):
    """In an equilateral triangle, Malfatti's circles give 0.10048 and greed gives 11/108 (Lob and Richmond, 1930)."""
    return r @ r, c


# Sizes left open: the statement is false only from some larger size.


@problem(
    "sizes",
    A=reals(-1, 1, shape=("n", "n")),
    at={"A": linalg.polar(1 / (0.5 - np.subtract.outer(np.arange(8), np.arange(8))))[0]},
    true_with={"A": reals(-1, 1, shape=(2, 2))},
)
def triangular_truncation(A, *, c=1.48):
    """Keeping the upper triangle can raise the norm by a factor of order ln n (Kwapień and Pełczyński, 1970)."""
    return np.linalg.norm(np.triu(A), 2), c * np.linalg.norm(A, 2)


@problem(
    "sizes",
    z=vector_sequences(dimension=2),
    at={"z": 0.9 * np.array([[math.cos(t), math.sin(t)] for t in 2 * np.pi * np.arange(9) / 9])},
    true_with={"c": 0.3183},
)
def longest_partial_sum(z, *, c=0.32):
    """Some subset of plane vectors has a sum of 1/π of their total length, and no more is sure (Bledsoe, 1970)."""
    angles = np.arctan2(z[:, 1], z[:, 0])
    edges = np.sort(np.concatenate([angles + np.pi / 2, angles - np.pi / 2]) % (2 * np.pi))
    between = (edges + np.append(edges[1:], edges[0] + 2 * np.pi)) / 2
    half_planes = np.cos(np.subtract.outer(between, angles)) > 0
    return c * np.linalg.norm(z, axis=1).sum(), np.linalg.norm(half_planes @ z, axis=1).max()


@problem(
    "sizes",
    p=simplices(dimension="n"),
    at={"p": np.repeat([0.72, 0.01], [1, 28])},
    true_with={"p": simplices(dimension=21)},
)
def variance_of_surprise(p, *, c=3.5):
    """On n symbols the variance of ln p is below 1 + ln²(n - 1)/4, and comes near it (Reeb and Wolf, 2015)."""
    surprise = -np.log(np.maximum(p, 1e-300))
    return p @ (surprise - p @ surprise) ** 2, c


@problem("sizes", a=reals(0, 1, shape="n"), at={"a": np.arange(1, 51) ** -0.7}, true_with={"c": 4})
def hardys_averages(a, *, c=2.3):
    """The sharp constant is 4 (Hardy, 1920), and finite sums approach it very slowly."""
    means = np.cumsum(a) / np.arange(1, len(a) + 1)
    return means @ means, c * (a @ a)


@problem("sizes", prizes=sequences(integers(1, 40)), at={"prizes": np.full(15, 16)}, true_with={"c": 1 / 13})
def sum_below_its_mean_plus_one(prizes, *, c=0.38):
    """For n lotteries of mean 1, Feige (2006) proved P(sum < n + 1) ≥ 1/13. His example tends to 1/e."""
    chances = np.eye(1, len(prizes) + 1)[0]  # of the sums from 0 to n
    for prize in prizes.tolist():
        won = chances[:-prize] / prize
        chances = chances * (1 - 1 / prize)
        chances[prize:] += won
    return c, chances.sum()


# Information theory, probability, learning and optimisation.


@problem(
    "applied",
    slopes=reals(1, 25, shape=3),
    knots=reals(0, 5, shape=2),
    start=reals(-5, 5),
    at={"slopes": np.array([25.0, 1, 25]), "knots": np.array([1.0, 2]), "start": 3.3},
    true_with={"knots": reals(100, 200, shape=2)},
)
def heavy_ball_converges(slopes, knots, start):
    """Polyak's tuning converges on quadratics, but cycles on a convex function (Lessard, Recht and Packard, 2016)."""
    (left, middle, right), (first, second) = slopes.tolist(), sorted(knots.tolist())
    x = previous = start
    for _ in range(200):
        gradient = left * x + (middle - left) * max(x - first, 0) + (right - middle) * max(x - second, 0)
        x, previous = x - gradient / 9 + 4 / 9 * (x - previous), x
    return abs(x) + abs(previous), 0.5


@problem(
    "applied",
    x=reals(0.01, 1, shape=2),
    y=reals(-1, 1, shape=2),
    p=reals(1e-6, 0.5, log=True),
    at={"x": np.array([1, 0.1]), "y": np.ones(2), "p": 1e-3},
    true_with={"x": reals(1, 1, shape=2)},
)
def more_data_never_hurts(x, y, p):
    """The risk of least squares can rise with the sample (Loog, Viering and Mey, 2019). That of a mean cannot."""

    def risk(n):
        k = np.arange(n + 1)
        counts = np.column_stack([k, n - k])
        slopes = counts @ (x * y) / (counts @ x**2)
        return special.binom(n, k) * p**k * (1 - p) ** (n - k) @ (np.outer(slopes, x) - y) ** 2 @ [p, 1 - p]

    return risk(11), risk(10) + 1e-12


@problem("applied", n=integers(1, 300), p=reals(0.01, 0.99), at={"n": 296, "p": 124 / 296}, true_with={"c": 0.4098})
def berry_esseen_for_coins(n, p, *, c=0.409):
    """The constant is at least 0.40973 (Esseen, 1956), and for binomial laws it is no more (Schulz, 2016)."""
    heads, deviation = np.arange(n + 1), math.sqrt(n * p * (1 - p))
    exact, normal = special.bdtr(heads, n, p), special.ndtr((heads - n * p) / deviation)
    distance = max((exact - normal).max(), (normal - np.append(0, exact[:-1])).max())
    return distance, c * (p**2 + (1 - p) ** 2) / deviation


@problem(
    "applied",
    A=reals(0.1, 2, shape=(3, 3)),
    at={"A": np.array([[1.0, 1, 1], [1, 1, 2], [1, 2, 2]])},
    true_with={"A": reals(0.1, 2, shape=(3, 2))},
)
def admm_with_three_blocks(A):
    """ADMM converges with two blocks, but can diverge on Ax = 0 with three (Chen, He, Ye and Yuan, 2016)."""
    gram, zeros = A.T @ A, np.zeros(A.shape)
    new = np.block([[np.tril(gram), zeros.T], [A, np.eye(3)]])
    old = np.block([[-np.triu(gram, 1), A.T], [zeros, np.eye(3)]])
    return np.abs(np.linalg.eigvals(np.linalg.solve(new, old))).max(), 1.001
