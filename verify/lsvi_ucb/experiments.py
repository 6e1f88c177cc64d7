"""The runs on which LSVI-UCB's claims are tried."""

from dataclasses import replace
from functools import cache

import numpy as np
from hypothesis import strategies as st

from lemmalab import AtMost, spaces
from lemmalab.arithmetic.border import in_floats
from lemmalab.claims.definition import Experiment, Input
from lemmalab.mdp import LinearMDP
from lemmalab.mdp.strategies import linear_mdps

from .radii import CALIBRATED_EPISODES, NAMED_MODELS, P, calibrated_radius, first_uncapped_horizon, theory_radius
from .runs import Run

# Radii this small leave most values under the cap, which is where a mistake shows.
SMALL_RADIUS_RUNS: dict[str, Input] = {
    "model": linear_mdps(kinds=["simplex", "tabular", "rotated", "signed"]),
    "beta": lambda model: spaces.reals(0.05, 2 * model.H, log=True),
    "ridge": st.one_of(st.just(1.0), spaces.reals(0.1, 10, log=True).strategy),
    "growth": st.sampled_from([0.0, 0.0, 0.1]),
    "episodes": spaces.integers(2, 40),
    "seed": spaces.integers(0, 2**16),
}

AT_SMALL_RADII = Experiment("runs at small radii", SMALL_RADIUS_RUNS, effort=0.5, refine=0, shared=True)

# The drawn models have at least two of everything but steps.
ONE_FEATURE = LinearMDP(np.ones((1, 1, 1)), np.ones((2, 1, 1)), np.array([[0.25], [0.5]]))
IDENTITIES = [
    AT_SMALL_RADII,
    replace(AT_SMALL_RADII, name="one feature", inputs=SMALL_RADIUS_RUNS | {"model": st.just(ONE_FEATURE)}, effort=0),
]

# Here the bonus covers the regression's error often enough for the pathwise implications to apply.
AT_MIDDLING_RADII = replace(
    AT_SMALL_RADII,
    name="runs at middling radii",
    inputs=SMALL_RADIUS_RUNS | {"beta": lambda model: spaces.reals(0.3, 3 * model.H, log=True)},
)

AT_THE_THEORY_RADIUS = Experiment(
    "runs at the theory's radius",
    {
        "model": linear_mdps(),
        "episodes": spaces.integers(1, 100),
        "beta": lambda model, episodes: st.just(theory_radius(model.d, model.H, episodes)),
    },
    regime="theory",
    effort=0.25,
    refine=0,
    failure_rate=P / 2,
    shared=True,
    vacuous="at the theory's radius the bonus alone exceeds the cap H, so no run could have failed",
)


@cache
def calibrated(lemma: str) -> list[Experiment]:
    """Runs on each named model, at the radius that was found for this lemma."""
    return [
        Experiment(
            name,
            {
                "model": st.just(model),
                "episodes": st.just(CALIBRATED_EPISODES),
                "beta": st.builds(calibrated_radius, st.just(lemma), st.just(name)),
            },
            regime="calibrated",
            effort=0.16,
            refine=0,
            failure_rate=P,
            in_quick=float(lemma == "optimism" or name == "hard instance"),
            shared=True,
        )
        for name, model in NAMED_MODELS.items()
    ]


def with_a_probability(sides: AtMost, run: Run) -> AtMost:
    """What a lemma that holds on the event of Lemma B.3 adds to its sides."""
    needed = theory_radius(run.model.d, run.model.H, len(run.trace.history))
    covered = run.ridge == 1 and (in_floats(run.beta) == needed).all()
    caveat = "" if covered else f"the lemma itself is about λ = 1 and the theory's radius, here {needed:.4g}"
    horizon = first_uncapped_horizon(in_floats(run.model))
    return replace(sides, informative_at=horizon, caveat=caveat, figures={"regret": run.regret})
