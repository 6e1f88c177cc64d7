"""Lemma A.5: the elliptical potential with each term capped at 1, which needs no bound on the features."""

from typing import Any

import numpy as np

from lemmalab import AtMost, claim, spaces
from lemmalab.claims.definition import Experiment
from lemmalab.claims.fields import Positive
from lemmalab.claims.result import Erratum
from lemmalab.maths import Array, inverse_norm, largest_norm, log1p, minimum

from . import PAPER
from .experiments import AT_ANY_RIDGE
from .runs import Runner

DRAWN = Experiment(
    "drawn inputs",
    {"features": spaces.vector_sequences(dimension="d", max_norm=100), "ridge": spaces.reals(0.01, 1e4, log=True)},
    effort=0.5,
    refine=0.05,
    shared=True,
    in_quick=0.6,
)


def geometric(length: int, ratio: float) -> dict[str, Any]:
    return {"features": np.sqrt(ratio ** np.arange(length))[:, None], "ridge": 1.0}


# Only features that keep outgrowing their own past keep the terms near the cap.
GROWING = Experiment(
    "growing features",
    {"length": spaces.integers(1, 400), "ratio": spaces.reals(1, 3)},
    derive=geometric,
    effort=0.2,
    refine=0.01,
    in_quick=0,
)


def features_of(runner: Runner) -> Experiment:
    def derive(**inputs: Any) -> dict[str, Any]:
        run = runner(**inputs)
        return {"features": run.features, "ridge": run.told.ridge}

    return Experiment("features of runs", AT_ANY_RIDGE, derive=derive, effort=0.03, refine=0, in_quick=0)


def capped_potential(features: Array, ridge: float, *, lag: int) -> AtMost:
    """Term t is measured against the features up to t - lag. L is the largest norm."""
    T, d = features.shape
    A, potential = ridge * np.eye(d), 0.0
    for t, x in enumerate(features):
        if t >= lag:
            A = A + np.outer(features[t - lag], features[t - lag])
        potential += minimum(1, inverse_norm(x, A)) ** 2
    bound = 2 * d * log1p(T * largest_norm(features) ** 2 / (d * ridge))
    return AtMost(potential, bound, trivial=not features.any())


STATEMENT = r"\sum_{t \le T} \min\{1, \|x_t\|_{A_{t-1}^{-1}}\}^2 \le 2d \log\frac{d\lambda + TL^2}{d\lambda}"


@claim(
    "vtr.A5",
    source=f"{PAPER}, Lemma A.5",
    statement=STATEMENT + r",\quad A_t = \lambda I + \sum_{i \le t-1} x_i x_i^\top",
    erratum=Erratum(
        kind="typo",
        cause="A_t is defined by a sum up to t - 1 and then used at t - 1, so it lags by one. The proofs do not lag.",
        main_result_survives=True,
    ),
    experiments=[DRAWN, GROWING, features_of(Runner("hoeffding", reference=True))],
)
def lagging_potential(features: Array, ridge: Positive) -> AtMost:
    """As indexed, the latest feature is not yet in the matrix, so a direction can surprise us twice.

    Squared features that grow like the Fibonacci numbers make every term 1 while the bound grows by only 0.96 a
    step. The saved witness takes 174 steps to overtake it.
    """
    return capped_potential(features, ridge, lag=2)


@lagging_potential.repaired(
    statement=STATEMENT + r",\quad A_t = \lambda I + \sum_{i \le t} x_i x_i^\top",
    experiments=[DRAWN, GROWING, features_of(Runner("hoeffding"))],
)
def capped_elliptical_potential(features: Array, ridge: Positive) -> AtMost:
    """A term of 1 doubles the determinant, which the features' total length keeps polynomial in T."""
    return capped_potential(features, ridge, lag=1)
