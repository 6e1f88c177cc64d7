"""Lemma A.5: the elliptical potential with each term capped at 1, which needs no bound on the features.

`features` holds x_1, …, x_T as rows, `ridge` is λ, and L is the largest norm of a feature. The features are drawn
freely, or grow geometrically, or are those that a run of option 1 met.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lemmalab import AtMost, Curve, Learner, Line, Search, spaces
from lemmalab.fields import Count, Positive
from lemmalab.maths import Array, Value, inverse_norm, largest_norm, log1p, minimum
from lemmalab.mdp import MixtureMDP
from lemmalab.mdp.strategies import mixture_mdps

from ..support.cases import SEEDS
from ..support.potentials import Length, of_doubling_vectors, of_unit_vectors
from .errata import LAGGING_INDEX
from .paper import PAPER
from .support.lines import RUNS, Diameter, of_a_run
from .support.long_runs import long_run_of_option_1, run_of_option_1
from .support.reference_runs import reference_run_of_option_1

DRAWN = Search(
    {"features": spaces.vector_sequences(dimension="d", max_norm=100), "ridge": spaces.reals(0.01, 1e4, log=True)},
    n=190,
    evaluations=1000,
)


def geometric(length: int, ratio: float) -> dict[str, Any]:
    return {"features": np.sqrt(ratio ** np.arange(length))[:, None], "ridge": 1.0}


# Only features that keep outgrowing their own past keep the terms near the cap.
GROWING = Search(
    {"length": spaces.integers(1, 400), "ratio": spaces.reals(1, 3)},
    name="growing features",
    derive=geometric,
    n=60,
    evaluations=200,
    profile="default",
)


def of_the_reference(model: MixtureMDP, steps: int, seed: int, ridge: float) -> dict[str, Any]:
    return {"features": reference_run_of_option_1(model, steps, ridge, seed=seed).features, "ridge": ridge}


def of_the_learner(learner: Learner, model: MixtureMDP, steps: int, seed: int, ridge: float) -> dict[str, Any]:
    return {"features": run_of_option_1(learner, model, steps, ridge, seed=seed).features, "ridge": ridge}


def features_of_runs(derive: Callable[..., dict[str, Any]]) -> Search:
    inputs: dict[str, Any] = {
        "model": mixture_mdps(),
        "steps": spaces.integers(1, 1000),
        "seed": SEEDS,
        "ridge": spaces.reals(1e-3, 1e4, log=True),
    }
    return Search(inputs, name="features of runs", derive=derive, n=10, evaluations=0, profile="default")


def capped_potential(features: Array, ridge: float, *, lag: int) -> Value:
    """The left side. Term t is measured against the features up to t - lag."""
    T, d = features.shape
    added = np.concatenate([[ridge * np.eye(d)], features[:, :, None] * features[:, None, :]])
    grams = added.cumsum(axis=0)  # λI + Σ xxᵀ over the first 0, 1, …, T features
    known = np.maximum(np.arange(1, T + 1) - lag, 0)
    return (minimum(1, inverse_norm(features, grams[known])) ** 2).sum()


def growth(features: Array, ridge: float) -> Value:
    """The most that ln det A can grow. The right side is twice this."""
    (T, d), L = features.shape, largest_norm(features)
    return d * log1p(T * L**2 / (d * ridge))


def worst_doubling(d: Count = 2, T: Length = 10**9) -> AtMost:
    """Features that double the determinant for a while, and then stop growing. Each entry stops at another time."""
    each = math.ceil(T / d)
    counts = np.geomspace(1, each, 200).round()
    potential, log_L_squared = of_doubling_vectors(d, T, np.concatenate([counts, each + 1 - counts]).clip(1))
    return AtMost(potential, 2 * d * np.logaddexp(0, math.log(T / d) + log_L_squared))


def unit_vectors_in_turn(d: Count = 2, T: Length = 10**9) -> AtMost:
    return AtMost(of_unit_vectors(d, T)[0], 2 * d * math.log1p(T / d))


def on_a_run(learner: Learner, seed: int, d: Count = 2, T: Length = 10**9, D: Diameter = 3) -> AtMost:
    """Within a leap, each width is that of its start."""
    run = long_run_of_option_1(learner, **of_a_run(d, D, T, seed))
    return AtMost(run.tally("potential"), 2 * d * log1p(T * largest_norm(run.features) ** 2 / (d * run.lam)))


SIDES = ("potential", "bound")


STATEMENT = r"\sum_{t \le T} \min\{1, \|x_t\|_{A_{t-1}^{-1}}\}^2 \le 2d \log\frac{d\lambda + TL^2}{d\lambda}"


@PAPER.claim(
    "vtr.A5",
    "Lemma A.5",
    statement=STATEMENT + r",\quad A_t = \lambda I + \sum_{i \le t-1} x_i x_i^\top",
    erratum=LAGGING_INDEX,
    cases=[DRAWN, GROWING, features_of_runs(of_the_reference)],
)
def lagging_potential(features: Array, ridge: Positive) -> AtMost:
    """As indexed, the latest feature is not yet in the matrix, so a direction can surprise us twice.

    Squared features that grow like the Fibonacci numbers make every term 1 while the bound grows by only 0.96 a
    step. The saved witness takes 174 steps to overtake it.
    """
    return AtMost(capped_potential(features, ridge, lag=2), 2 * growth(features, ridge), trivial=not features.any())


@lagging_potential.repaired(
    statement=STATEMENT + r",\quad A_t = \lambda I + \sum_{i \le t} x_i x_i^\top",
    cases=[DRAWN, GROWING, features_of_runs(of_the_learner)],
    constants={"potential": 2},
    lines=[
        Line("the worst that we know", worst_doubling, sides=SIDES),
        Line("unit vectors in turn", unit_vectors_in_turn, sides=SIDES),
        Line(RUNS, on_a_run, sides=SIDES),
    ],
    curves=[
        Curve(
            "T",
            [10**3, 10**6, 10**9],
            deep=[10, 100, 10**12],
            shows="Only features that keep growing reach 1/(2 ln 2). A learner's stay near 1/2.",
        ),
        Curve("d", [2, 3, 4], deep=[6, 8], at={"T": 10**6}, shows="The tightness hardly depends on d."),
    ],
)
def capped_elliptical_potential(features: Array, ridge: Positive, potential: float) -> AtMost:
    """A term of 1 doubles the determinant, which the features' total length keeps polynomial in T."""
    return AtMost(
        capped_potential(features, ridge, lag=1), potential * growth(features, ridge), trivial=not features.any()
    )
