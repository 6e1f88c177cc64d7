"""Lemma A.2: every episode's ellipsoid holds θ*."""

import numpy as np
from scipy import linalg

from lemmalab import AtMost, claim
from lemmalab.maths import Array
from lemmalab.mdp import MixtureMDP
from lemmalab.mdp.assumptions import MIXTURE_ASSUMPTIONS

from . import PAPER
from .long_runs import Long, compiled_runs, long_run


def distance(theta: Array, center: Array, gram: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("...i,...ij,...j", theta - center, gram, theta - center)))


def rules_something_out(model: MixtureMDP, center: Array, gram: Array, radius: float) -> bool:
    """Whether a valid θ lies outside. It tries the farthest valid ones from θ*, along the ellipsoid's axes."""
    hull = linalg.null_space(model.features.sum(axis=2).reshape(-1, model.d), rcond=1e-8)
    axes = hull @ np.linalg.eigh(hull.T @ gram @ hull).eigenvectors
    for axis in (*axes.T, *-axes.T):
        slopes = model.features @ axis
        if (falling := slopes < -1e-8).any():
            farthest = model.theta + (model.P[falling] / -slopes[falling]).min() * axis
            if distance(farthest, center, gram) > radius:
                return True
    return False


@claim(
    "vtr.A2",
    source=f"{PAPER}, Lemma A.2, with the radius of the proof of Theorem 5.1",
    statement=(
        r"\|\theta^* - \hat\theta_{t_k}\|_{\hat\Sigma_{t_k}} \le \hat\beta_{t_k}"
        r"\ \text{for all } k,\ \text{with probability } 1 - p"
    ),
    hypotheses=MIXTURE_ASSUMPTIONS,
    uses=["vtr.alg1.regression", "vtr.span"],
    run=long_run,
    experiments=compiled_runs(),
)
def coverage(run: Long) -> AtMost:
    """The regression's noise is a martingale, so measured in the data's own norm its error grows only like √(d log t).

    An ellipsoid that holds every valid kernel holds θ* whatever the data, and is no evidence. At the theory's radius
    that lasts for thousands of steps. The first ellipsoid has seen no data, and is no evidence either.
    """
    centers, grams, radii = map(run.member, ("center", "gram", "radius"))
    cuts = [rules_something_out(run.model, *ellipsoid) for ellipsoid in zip(centers, grams, radii, strict=True)]
    totals = run.record.totals
    return AtMost(
        distance(run.model.theta, centers, grams),
        radii,
        axes=["episode"],
        trivial=~np.array(cuts) | (run.member("start") == 1),
        caveat=run.caveat,
        figures={"largest error over radius at any step": totals["coverage"]} if "coverage" in totals else None,
    )
