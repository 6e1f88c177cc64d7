"""The runs on which UCRL2-VTR's claims are tried."""

from functools import partial

from hypothesis import strategies as st

from lemmalab import spaces
from lemmalab.claims.definition import Experiment, Input
from lemmalab.mdp import hard_instance, river_swim
from lemmalab.mdp.strategies import mixture_mdps

from ..common import SEEDS, built, fixed, unrefined
from .models import (
    EQUAL_REWARDS,
    NEAR_TIES,
    OVERSHOOTING,
    PERIODIC,
    THREE_COINS,
    TWO_UNKNOWNS,
    one_unknown,
    padded,
    stay_or_switch,
)

AT_THE_THEOREMS_RIDGE: dict[str, Input] = {
    "model": mixture_mdps(),
    "steps": spaces.integers(1, 1000),
    "seed": SEEDS,
}
AT_ANY_RIDGE = AT_THE_THEOREMS_RIDGE | {"ridge": spaces.reals(1e-3, 1e4, log=True)}
ON_RIVER_SWIM = AT_THE_THEOREMS_RIDGE | {"model": st.builds(river_swim, states=st.integers(3, 6))}
ON_TWO_STATES = AT_ANY_RIDGE | {
    "model": st.builds(stay_or_switch, st.sampled_from([1, 0.5, 0.2]), st.sampled_from([0, 0.01, 0.1]))
}


def at_small_radii(option: str, smallest: float) -> list[Experiment]:
    """At the theory's radius the ellipsoid holds every valid kernel, and a mistake in it would change nothing."""
    inputs: dict[str, Input] = {
        "model": mixture_mdps(),
        "option": st.just(option),
        "radius_factor": spaces.reals(smallest, 100 * smallest, log=True),
        "ridge": spaces.reals(0.1, 10, log=True),
        "epsilon": spaces.reals(1e-3, 0.1, log=True),
        "steps": spaces.integers(2, 120),
        "seed": SEEDS,
    }
    return [
        unrefined(f"{option} at small radii", inputs, effort=0.2),
        unrefined(f"{option}, one unknown", inputs | {"model": one_unknown()}, effort=0.1),
    ]


BEYOND_THE_CLIPS = unrefined(
    "estimates beyond their clips",
    {
        "model": st.just(OVERSHOOTING),
        "option": st.just("bernstein"),
        "ridge": st.just(1e-7),
        "history": st.tuples(st.integers(0, 2), st.integers(0, 2)).map(
            lambda to: [[0, 0, to[0]], [1, 0, to[1]], [2, 0, 0]]
        ),
        "steps": st.just(3),
    },
    effort=0.15,
)
MISLED = unrefined(
    "histories that no kernel explains",
    {
        "model": st.just(THREE_COINS),
        "radius_factor": spaces.reals(1e-3, 0.1, log=True),
        "ridge": spaces.reals(1e-3, 0.1, log=True),
        "epsilon": st.just(1e-3),
        "steps": st.just(60),
        "history": st.sampled_from([[0, 2, 1], [0, 2, 0], [0, 0, 0]]).map(lambda step: [step] * 60),
    },
    effort=0.3,
)
LEARNING = unrefined(
    "the hard instance",
    fixed(model=hard_instance(signs=[1, -1], delta=0.4, gap=0.3), radius_factor=0.4, steps=150) | {"seed": SEEDS},
    effort=0.1,
)

# On two states every plan asks about the same directions, so a planner that keeps an answer too long shows it here.
ALONG_A_FACE = unrefined(
    "an ellipsoid that moves along the valid kernels' edge",
    fixed(model=TWO_UNKNOWNS, radius_factor=0.03, epsilon=1e-3, steps=150)
    | {"ridge": st.sampled_from([1 / 16, 1.0]), "seed": SEEDS},
    effort=0.2,
)

# In a free run no step is forced.
FREE_OPTION_1 = [*at_small_radii("hoeffding", 1e-2), LEARNING]
FREE_OPTION_2 = at_small_radii("bernstein", 1e-3)

one_run = partial(built, in_quick=1)  # these check the learner, so the quick profile has them

OPTION_2 = [
    BEYOND_THE_CLIPS,
    *FREE_OPTION_2,
    one_run("bernstein at the theory's radius", model=river_swim(states=3), option="bernstein", steps=20),
]
BOTH_OPTIONS = [
    *FREE_OPTION_1,
    *OPTION_2,
    one_run("actions a quarter of ε apart", model=NEAR_TIES, steps=100, ridge=1 / 64, epsilon=1 / 128),
    one_run("a slow chain, for thousands of sweeps", model=stay_or_switch(1 / 512, 1 / 1024), steps=2, epsilon=1e-3),
    one_run("a periodic chain", model=PERIODIC, steps=30),
    one_run("equal rewards, so that w is constant", model=EQUAL_REWARDS, steps=20),
]
OVERFLOWING = one_run(
    "a determinant beyond the floats", model=padded(stay_or_switch(1 / 64, 0), 104), steps=4, ridge=1024.0, epsilon=0.25
)
