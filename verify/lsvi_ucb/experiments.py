"""The runs on which LSVI-UCB's claims are tried."""

from dataclasses import replace
from functools import cache

import numpy as np
from hypothesis import strategies as st

from lemmalab import AtMost, spaces
from lemmalab.claims.definition import Experiment, Hypothesis, Input
from lemmalab.mdp import LinearMDP, episodic_hard_instance
from lemmalab.mdp.assumptions import REPAIRED_ASSUMPTION_B
from lemmalab.mdp.models import NearlyLinearMDP
from lemmalab.mdp.strategies import linear_mdps
from lemmalab.runs.long.cases import STAND_IN
from lemmalab.runs.radius import P, theory_radius

from ..common import SEEDS, all_with, built, fixed, unrefined
from .long_runs import compile_together
from .radii import CALIBRATED_EPISODES, NAMED_MODELS, calibrated_radius

# Radii this small leave most values under the cap, which is where a mistake shows.
SMALL_RADIUS_RUNS: dict[str, Input] = {
    "model": linear_mdps(kinds=["simplex", "tabular", "rotated", "signed"]),
    "beta": lambda model: spaces.reals(0.05, 2 * model.H, log=True),
    "ridge": st.one_of(st.just(1.0), spaces.reals(0.1, 10, log=True).strategy),
    "growth": st.sampled_from([0.0, 0.0, 0.1]),
    "episodes": spaces.integers(2, 40),
    "seed": SEEDS,
}

AT_SMALL_RADII = unrefined("runs at small radii", SMALL_RADIUS_RUNS, effort=0.5)

# Remark C.1 of Wu, Zhou and Gu makes their hard instance a linear MDP.
HARD_INSTANCES = st.builds(
    episodic_hard_instance,
    signs=st.lists(st.sampled_from([1, -1]), min_size=1, max_size=3),
    delta=st.sampled_from([1 / 3, 1 / 4]),
    gap=st.sampled_from([0.25, 0.05]),
    H=st.integers(2, 4),
)
ON_HARD_INSTANCES = replace(
    AT_SMALL_RADII, name="hard instances", inputs=SMALL_RADIUS_RUNS | {"model": HARD_INSTANCES}, effort=0, in_quick=0
)

# The drawn models have at least two of everything but steps.
ONE_FEATURE = LinearMDP(np.ones((1, 1, 1)), np.ones((2, 1, 1)), np.array([[0.25], [0.5]]))
IDENTITIES = [
    AT_SMALL_RADII,
    replace(AT_SMALL_RADII, name="one feature", inputs=SMALL_RADIUS_RUNS | {"model": st.just(ONE_FEATURE)}, effort=0),
    ON_HARD_INSTANCES,
]

# Here the bonus covers the regression's error often enough for the pathwise implications to apply.
AT_MIDDLING_RADII = replace(
    AT_SMALL_RADII,
    name="runs at middling radii",
    inputs=SMALL_RADIUS_RUNS | {"beta": lambda model: spaces.reals(0.3, 3 * model.H, log=True)},
)

SHORT_AT_THE_THEORY_RADIUS = Experiment(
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
    vacuous="in runs this short the theory's bonus alone exceeds the cap H, so none could have failed",
)


def two_factors(shares: list[list[float]], *, angle: float) -> LinearMDP:
    """d = H = 2. An action draws on the factor that pays with this share, so the worst policy loses nearly all."""
    good = np.array(shares)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    mu = np.array([[[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]], [[0.2, 0.3, 0.5], [0.4, 0.4, 0.2]]])
    theta = np.array([[0.98, 0], [0.97, 0]])
    return LinearMDP(np.stack([good, 1 - good], axis=-1) @ turn, turn.T @ mu, theta @ turn)


# A learner that forgets, as with a buffer of limited size, follows the pseudocode in every short run.
LONG_MEMORY = built(
    "4,000 episodes", model=two_factors([[0.9, 0.2], [0.3, 0.7], [0.5, 0.6]], angle=0), beta=2.0, episodes=4000
)


def four_factors() -> LinearMDP:
    """d = 4, H = 3, S = 6 and A = 3. Each action draws mostly on one factor, and factor 0 pays nothing."""
    s, a, i = np.indices((6, 3, 4))
    favourite = np.where(a == 2, 2 + s % 2, a)
    features = np.where(i == favourite, 60.0, 0.0) + (s + 2 * a + i) % 3
    mu = 1.0 + np.einsum("h,i,t->hit", [1, 2, 3], [1, 2, 3, 4], [1, 2, 3, 4, 5, 6]) % 7
    theta = np.array([[0, 0.5, 0.98, 0.9], [0, 0.8, 0.92, 0.98], [0, 0.3, 0.98, 0.96]])
    return LinearMDP(features / features.sum(-1, keepdims=True), mu / mu.sum(-1, keepdims=True), theta)


def compiled(name: str, model: LinearMDP, episodes: int, *, deep_only: bool = False) -> Experiment:
    """Sixteen runs at the theory's radius, in the lightest profile that has them."""
    beta = theory_radius(model.d, model.H, episodes, zeta=model.zeta)
    return Experiment(
        f"{episodes:,} compiled episodes, {name}",
        fixed(model=model, episodes=episodes, beta=beta, engine="compiled"),
        regime="theory",
        effort=0.0053 if deep_only else 0.053,
        refine=0,
        failure_rate=P / 2,
        shared=True,
        in_quick=0,
        deep_only=deep_only,
        together=compile_together,
        stand_in=STAND_IN,
    )


# Ties go to the first action, which is the worst one in the first and the last model.
LARGE_GAPS = two_factors([[0, 0.5, 1], [0.05, 0.6, 0.9], [0.02, 1, 0.4]], angle=0)
LONG_AT_THE_THEORY_RADIUS = [
    compiled("d = H = 2", LARGE_GAPS, 3 * 10**6),
    compiled(
        "d = H = 2, signed features and small gaps",
        two_factors([[0.9, 0.95, 0.02], [1, 0, 0.97], [0.05, 0.8, 0.85]], angle=2),
        3 * 10**6,
    ),
    compiled("d = 4, H = 3", four_factors(), 5 * 10**7, deep_only=True),
]
WITH_AZUMA = all_with(LONG_AT_THE_THEORY_RADIUS, failure_rate=P)  # its event takes the other p/2
AT_THE_THEORY_RADIUS = [
    SHORT_AT_THE_THEORY_RADIUS,
    *LONG_AT_THE_THEORY_RADIUS,
    compiled("the hard instance", NAMED_MODELS["hard instance"], 10**6, deep_only=True),
]


def misspecified(share: float) -> LinearMDP:
    """A share of each step goes to a state of its own, and pays the opposite of its linear reward."""
    h, s, a = np.indices(LARGE_GAPS.r.shape)
    return NearlyLinearMDP.between(LARGE_GAPS, np.eye(3)[(h + s + a) % 3], 1 - LARGE_GAPS.r.round(), share=share)


MISSPECIFIED = [
    compiled("d = H = 2, ζ = 0.009", misspecified(0.005), 2 * 10**5),
    compiled("d = H = 2, ζ = 0.0009", misspecified(0.0005), 4 * 10**6, deep_only=True),
]
BOUNDED_VALUES: dict[str, Hypothesis] = {
    **REPAIRED_ASSUMPTION_B,
    "ours, to keep the values above -H: 4Hζ ≤ 1": lambda model: AtMost(4 * model.H * model.zeta, 1),
}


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
            in_quick=1 if lemma == "optimism" or name == "hard instance" else 0,
            shared=True,
        )
        for name, model in NAMED_MODELS.items()
    ]
