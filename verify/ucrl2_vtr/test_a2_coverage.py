"""Lemma A.2 and its (D.2): every episode's ellipsoid holds θ*."""

import math
from fractions import Fraction
from typing import Annotated

import numpy as np
from pydantic import Field

from lemmalab import AtMost, claim, spaces
from lemmalab.claims.fields import Count
from lemmalab.claims.result import Erratum
from lemmalab.maths import Value, log, sqrt
from lemmalab.mdp.assumptions import MIXTURE_ASSUMPTIONS

from ..common import drawn
from ..parameters import Probability
from . import PAPER
from .long_runs import OF_OPTION_1, Long, long_run
from .planning import distance


@claim(
    "vtr.A2",
    source=f"{PAPER}, Lemma A.2, with the radius of the proof of Theorem 5.1",
    statement=(
        r"\|\theta^* - \hat\theta_{t_k}\|_{\hat\Sigma_{t_k}} \le \hat\beta_{t_k}"
        r"\ \text{for all } k,\ \text{with probability } 1 - p"
    ),
    hypotheses=MIXTURE_ASSUMPTIONS,
    uses=["vtr.alg1.regression", "vtr.span", "vtr.feature-norm"],
    run=long_run,
    experiments=OF_OPTION_1,
)
def coverage(run: Long) -> AtMost:
    """The regression's noise is a martingale, so measured in the data's own norm its error grows only like √(d log t).

    An ellipsoid that holds every valid kernel holds θ* whatever the data, and is no evidence. At the theory's radius
    that lasts for thousands of steps. The first ellipsoid has seen no data, and is no evidence either.
    """
    centers, grams, radii = map(run.member, ("center", "gram", "radius"))
    totals = run.record.totals
    return AtMost(
        distance(run.model.theta, centers, grams),
        radii,
        axes=["episode"],
        trivial=~np.array(run.cuts),
        caveat=run.caveat,
        figures={"largest error over radius at any step": totals["coverage"]} if "coverage" in totals else None,
    )


DISPLAY = (
    r"\|\theta^* - \hat\theta_t\|_{\hat\Sigma_t} \le D\sqrt{%s\log\tfrac{\lambda + tD^2}{\delta\lambda}}"
    r" + \sqrt\lambda B,\ \text{with probability } 1 - \delta"
)


@claim(
    "vtr.eqD2",
    source=f"{PAPER}, (D.2)",
    statement=DISPLAY % "",
    erratum=Erratum(
        kind="typo",
        cause="The radius in (D.2) lacks the d that the proof of Theorem 5.1 has under its root.",
        main_result_survives=True,
    ),
    experiments=[
        drawn(
            {"arms": spaces.integers(1, 2000), "delta": spaces.reals(0.01, 0.5)}, regime="theory", refine=0, effort=0.1
        )
    ],
)
def radius_without_d(arms: Annotated[Count, Field(le=10**4)], delta: Probability) -> AtMost:
    """Each coordinate adds its own noise to the error, so a radius with no d in it loses θ* once d is large.

    The left side is the exact chance of that, after 2·arms steps. In either of two states, arm i leads to the one that
    pays with probability 1/2 + 0.8θ_i, and θ is 0, so D = 2 and λ = B = 1. An untried arm is always among the greedy
    ones, and we let ties go to it. Each episode then plays a new arm twice, which takes its entry of Σ to 2.28. If the
    two tosses agree, they add 0.64/2.28 to the squared error, which starts at 1.
    """
    n = int(arms)
    radius = 2 * sqrt(log((1 + 4 * (2 * n + 1)) / delta)) + 1
    most = math.floor((radius**2 - 1) * 228 / 64)  # agreeing pairs that the ellipsoid can bear, at 0.64/2.28 each
    chance: Value = Fraction(sum(math.comb(n, m) for m in range(most + 1, n + 1)), 2**n)
    return AtMost(chance, delta, trivial=most >= n)


@radius_without_d.repaired(
    statement=DISPLAY % "d",
    hypotheses=MIXTURE_ASSUMPTIONS,
    uses=["vtr.span", "vtr.feature-norm"],
    run=long_run,
    experiments=OF_OPTION_1,
)
def radius_with_d(run: Long) -> AtMost:
    """With d restored, the set holds θ* at every step, and not only where an episode begins.

    The left side is the largest error over the radius. A run that never rules out a valid kernel is no evidence.
    """
    return AtMost(run.total("coverage"), 1, trivial=not any(run.cuts), caveat=run.caveat)
