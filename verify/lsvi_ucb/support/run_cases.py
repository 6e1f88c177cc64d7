"""The runs on which LSVI-UCB's claims are tried. Claims that name the same sample share its runs."""

from dataclasses import replace
from functools import cache
from typing import Any

from hypothesis import strategies as st

from lemmalab import AtMost, Example, Sample, spaces
from lemmalab.mdp import REPAIRED_ASSUMPTION_B, episodic_hard_instance, families
from lemmalab.mdp.strategies import linear_mdps, nearly
from lemmalab.runs import MAX_STEPPED_HORIZON

from ...support.cases import SEEDS, fixed
from .calibration import MODELS, Lemma, calibrated_radius, episodes_on
from .horizons import informative_run, share_of_the_bound
from .models import (
    CONTINUOUS,
    ONE_FEATURE,
    contrasted_mdps,
    in_any_setting,
    slightly_misspecified,
    two_factors,
)
from .radius import Radius

# Short runs at any radius, for the claims that hold on every run.

# Radii this small leave most values under the cap, which is where a mistake shows.
SHORT_RUN_INPUTS: dict[str, Any] = {
    "model": linear_mdps(kinds=["simplex", "tabular", "rotated", "signed"]),
    "beta": lambda model: spaces.reals(0.05, 2 * model.H, log=True),
    "ridge": st.one_of(st.just(1.0), spaces.reals(0.1, 10, log=True).strategy),
    "growth": st.sampled_from([0.0, 0.0, 0.1]),
    "episodes": spaces.integers(2, 40),
    "seed": SEEDS,
}
AT_SMALL_RADII = Sample(SHORT_RUN_INPUTS, name="runs at small radii", n=150)

# Here the bonus covers the regression's error often enough for the pathwise implications to apply.
AT_MIDDLING_RADII = Sample(
    SHORT_RUN_INPUTS | {"beta": lambda model: spaces.reals(0.3, 3 * model.H, log=True)},
    name="runs at middling radii",
    n=150,
)

# Remark C.1 of Wu, Zhou and Gu makes their hard instance a linear MDP.
HARD_INSTANCES = st.builds(
    episodic_hard_instance,
    signs=st.lists(st.sampled_from([1, -1]), min_size=1, max_size=3),
    delta=st.sampled_from([1 / 3, 1 / 4]),
    gap=st.sampled_from([0.25, 0.05]),
    H=st.integers(2, 4),
)
ON_HARD_INSTANCES = Sample(SHORT_RUN_INPUTS | {"model": HARD_INSTANCES}, name="hard instances", n=10, profile="default")
WITH_ONE_FEATURE = Sample(SHORT_RUN_INPUTS | fixed(model=ONE_FEATURE), name="one feature", n=10)
ON_MISSPECIFIED_MODELS = Sample(
    SHORT_RUN_INPUTS | {"model": nearly(linear_mdps()), "beta": spaces.reals(0.05, 3, log=True)},
    name="misspecified runs",
    n=45,
    profile="default",
)

IN_ANY_SETTING = Sample(
    SHORT_RUN_INPUTS | {"model": in_any_setting(linear_mdps())}, name="changing starts and random rewards", n=50
)
CONTINUOUS_MDPS = st.builds(
    families.continuous, d=st.integers(2, 4), H=st.integers(1, 3), A=st.integers(2, 3), instance=SEEDS.strategy
)
ON_CONTINUOUS_MODELS = Sample(
    SHORT_RUN_INPUTS | {"model": st.one_of(CONTINUOUS_MDPS, in_any_setting(CONTINUOUS_MDPS))},
    name="continuous states",
    n=10,
    profile="default",
)
WITH_1100_STATES = Example(
    "1,100 distinct states at a step", {"model": CONTINUOUS, "beta": 1.0, "episodes": 1100}, profile="default"
)
IN_THE_WHOLE_SETTING = [IN_ANY_SETTING, ON_CONTINUOUS_MODELS, WITH_1100_STATES]

# A learner that forgets, as with a buffer of limited size, follows the pseudocode in every short run. The first of
# these has a checkpoint in each episode. A class that cannot leap makes the second one step by step, and not the third.
_LONG = {"model": two_factors([[0.9, 0.2], [0.3, 0.7], [0.5, 0.6]], angle=0), "beta": 2.0}
LONG_RUNS = [
    Example("4,000 episodes", _LONG | {"episodes": 4000}, profile="default"),
    Example(
        "100,000 episodes",
        _LONG | {"episodes": MAX_STEPPED_HORIZON, "engine": "leap"},
        profile="default",
        takes_any_model=True,
    ),
    Example("1e10 episodes", _LONG | {"episodes": 10**10, "engine": "leap"}, profile="default"),
]


# Runs at the theory's radius, for the claims that hold with a probability.

LONGER = spaces.reals(100, 3000, log=True)  # than the theorem needs to say something. Its bound falls by the root


def _in_leaps(name: str, models: Any, n: dict[str, int], failure_rate: float) -> Sample:
    return Sample(
        {"model": models, "longer": LONGER},
        name=name,
        regime="theory",
        n=n,
        failure_rate=failure_rate,
        derive=informative_run,
        towards=share_of_the_bound,
    )


AGAINST_THE_ADVERSARY = contrasted_mdps().map(lambda model: replace(model, start="adversary"))
WITH_RANDOM_REWARDS = contrasted_mdps().map(lambda model: replace(model, random_rewards=True))


@cache
def with_random_rewards(*, failure_rate: float) -> Sample:
    return _in_leaps("random rewards", WITH_RANDOM_REWARDS, {"default": 8, "deep": 60}, failure_rate)


@cache
def long_runs_at_the_theory_radius(*, failure_rate: float) -> list[Sample]:
    """On drawn models, and long enough for the bound of Theorem 3.1 to be well below the worst policy's regret."""
    return [
        _in_leaps("a fixed start", contrasted_mdps(), {"quick": 8, "default": 16, "deep": 180}, failure_rate),
        _in_leaps("against the adversary", AGAINST_THE_ADVERSARY, {"default": 8, "deep": 60}, failure_rate),
        with_random_rewards(failure_rate=failure_rate),
    ]


@cache
def misspecified_at_the_theory_radius(*, failure_rate: float) -> list[Sample]:
    n = {"quick": 8, "default": 30, "deep": 300}
    return [_in_leaps("nearly linear models", slightly_misspecified(), n, failure_rate)]


@cache
def at_the_theory_radius(*, failure_rate: float) -> list[Sample]:
    """The long runs, and short ones, which any class can make."""
    short = Sample(
        {
            "model": linear_mdps(),
            "episodes": spaces.integers(1, 100),
            "beta": lambda model, episodes: st.just(Radius.of_the_theory(model, episodes).beta),
        },
        name="runs at the theory's radius",
        regime="theory",
        n=75,
        takes_any_model=False,
        failure_rate=failure_rate,
        vacuous="in runs this short the theory's bonus alone exceeds the cap H, so none could have failed",
    )
    return [short, *long_runs_at_the_theory_radius(failure_rate=failure_rate)]


# What the repaired readings of Appendix C assume.
REPAIRED_ASSUMPTION_B_AND_SMALL_ZETA = REPAIRED_ASSUMPTION_B | {
    "ours, to keep the values above -H: 4Hζ ≤ 1": lambda model: AtMost(4 * model.H * model.zeta, 1),
}


# Runs at a radius that is near the smallest that works on its model.


@cache
def at_radii_calibrated_for(lemma: Lemma, *, failure_rate: float) -> list[Sample]:
    """Runs on each named model, at the radius that was found for "optimism" or for the "Bellman error"."""
    of_the_model: dict[str, Any] = {
        "episodes": lambda model: st.just(episodes_on(model)),
        "beta": lambda model: st.just(calibrated_radius(lemma, model)),
    }
    return [
        Sample(
            fixed(model=model) | of_the_model,
            name=name,
            regime="calibrated",
            n=48 if model.is_finite else 10,
            failure_rate=failure_rate,
            profile="quick" if model.is_finite and (lemma == "optimism" or name == "hard instance") else "default",
        )
        for name, model in MODELS[lemma].items()
    ]
