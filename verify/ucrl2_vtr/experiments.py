"""The runs on which UCRL2-VTR's claims are tried."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from lemmalab import spaces
from lemmalab.claims.definition import Experiment, Input
from lemmalab.claims.spaces.draws import arrays_of
from lemmalab.mdp import MixtureMDP, hard_instance, river_swim
from lemmalab.mdp.strategies import mixture_mdps

AT_THE_THEOREMS_RIDGE: dict[str, Input] = {
    "model": mixture_mdps(),
    "steps": spaces.integers(1, 1000),
    "seed": spaces.integers(0, 2**16),
}
AT_ANY_RIDGE = AT_THE_THEOREMS_RIDGE | {"ridge": spaces.reals(1e-3, 1e4, log=True)}
ON_RIVER_SWIM = AT_THE_THEOREMS_RIDGE | {"model": st.builds(river_swim, states=st.integers(3, 6))}


def stay_or_switch(switch: float, slip: float) -> MixtureMDP:
    """A known kernel in which state 1 pays. The span of u is then near D, which makes the most episodes."""
    kernel = np.array([[[1, 0], [1 - switch, switch]], [[slip, 1 - slip], [1, 0]]])
    return MixtureMDP(kernel[..., None], np.ones(1), np.array([[0.0, 0.0], [1.0, 1.0]]))


ON_TWO_STATES = AT_ANY_RIDGE | {
    "model": st.builds(stay_or_switch, st.sampled_from([1, 0.5, 0.2]), st.sampled_from([0, 0.01, 0.1]))
}


@st.composite
def one_unknown(draw: st.DrawFn) -> MixtureMDP:
    """Two states, and one unknown that tilts every coin. Its numbers are dyadic, so a backup can be certified."""
    heads = draw(arrays_of(st.sampled_from([0.5, 0.25, 0.75]), 2, 3))
    tilt = draw(arrays_of(st.sampled_from([0.25, -0.25, 0.125, 0.0]), 2, 3))
    features = np.stack([np.stack([-tilt, tilt], axis=-1), np.stack([1 - heads, heads], axis=-1)], axis=-1)
    rewards = draw(arrays_of(st.sampled_from([0, 0.125, 0.25]), 2, 3)) + np.array([[0], [0.75]])
    return MixtureMDP(features, np.array([draw(st.sampled_from([0.5, -0.75, 0.0])), 1]), rewards)


def padded(model: MixtureMDP, d: int) -> MixtureMDP:
    """The same model, with features that are always 0 up to dimension d."""
    more = (0, d - model.d)
    return MixtureMDP(np.pad(model.features, [(0, 0)] * 3 + [more]), np.pad(model.theta, more), model.rewards)


def just(name: str, **inputs: object) -> Experiment:
    return Experiment(name, {key: st.just(value) for key, value in inputs.items()}, refine=0, shared=True)


def at_small_radii(option: str, smallest: float) -> list[Experiment]:
    """At the theory's radius the ellipsoid holds every valid kernel, and a mistake in it would change nothing."""
    inputs: dict[str, Input] = {
        "model": mixture_mdps(),
        "option": st.just(option),
        "radius_factor": spaces.reals(smallest, 100 * smallest, log=True),
        "ridge": spaces.reals(0.1, 10, log=True),
        "epsilon": spaces.reals(1e-3, 0.1, log=True),
        "steps": spaces.integers(2, 120),
        "seed": spaces.integers(0, 2**16),
    }
    general = Experiment(f"{option} at small radii", inputs, effort=0.2, refine=0, shared=True)
    return [
        general,
        replace(general, name=f"{option}, one unknown", inputs=inputs | {"model": one_unknown()}, effort=0.1),
    ]


# The unknown barely shows in states 0 and 1, and rules state 2, so early estimates overshoot every clip there.
TILTS = np.outer([-1 / 512, 1 / 512, 1 / 8], [1, 1, -2])
OVERSHOOTING = replace(
    just("estimates beyond their clips"),
    inputs={
        "model": st.just(
            MixtureMDP(np.stack([TILTS, 0 * TILTS + 1 / 3], -1)[:, None], np.array([0, 1]), np.c_[[0, 0.5, 1]])
        ),
        "option": st.just("bernstein"),
        "ridge": st.just(1e-7),
        "history": st.tuples(st.integers(0, 2), st.integers(0, 2)).map(
            lambda to: [[0, 0, to[0]], [1, 0, to[1]], [2, 0, 0]]
        ),
        "steps": st.just(3),
    },
    effort=0.15,
)

# Action 1 confines the unknown to [-1, 1], and a run of one outcome under action 2 calls for ±4. Action 0 is a known
# coin, which a run of tails contradicts whatever the unknown.
COINS = np.array([[[[-tilt, 1 - heads], [tilt, heads]] for tilt, heads in [(0, 0.75), (0.5, 0.5), (0.125, 0.5)]]] * 2)
MISLED = replace(
    just("histories that no kernel explains"),
    inputs={
        "model": st.just(MixtureMDP(COINS, np.array([0, 1]), np.array([[0, 0, 0], [1, 1, 1]]))),
        "radius_factor": spaces.reals(1e-3, 0.1, log=True),
        "ridge": spaces.reals(1e-3, 0.1, log=True),
        "epsilon": st.just(1e-3),
        "steps": st.just(60),
        "history": st.sampled_from([[0, 2, 1], [0, 2, 0], [0, 0, 0]]).map(lambda step: [step] * 60),
    },
    effort=0.3,
)

FREE_OPTION_2 = at_small_radii("bernstein", 1e-3)  # with no forced steps
OPTION_2 = [
    OVERSHOOTING,
    *FREE_OPTION_2,
    just("bernstein at the theory's radius", model=river_swim(states=3), option="bernstein", steps=20),
]
LEARNING = replace(
    just("the hard instance"),
    inputs={
        "model": st.just(hard_instance(signs=[1, -1], delta=0.4, gap=0.3)),
        "radius_factor": st.just(0.4),
        "steps": st.just(150),
        "seed": spaces.integers(0, 2**16),
    },
    effort=0.1,
)
NEAR_TIES = MixtureMDP(np.full((2, 8, 2, 1), 0.5), np.ones(1), np.array([[0], [0.75]]) + np.arange(8) / 512)
FREE_OPTION_1 = [*at_small_radii("hoeffding", 1e-2), LEARNING]
BOTH_OPTIONS = [
    *FREE_OPTION_1,
    *OPTION_2,
    just("actions a quarter of ε apart", model=NEAR_TIES, steps=100, ridge=1 / 64, epsilon=1 / 128),
    just("a slow chain, for thousands of sweeps", model=stay_or_switch(1 / 512, 1 / 1024), steps=2, epsilon=1e-3),
    just("a periodic chain", model=MixtureMDP(np.eye(3)[[1, 2, 0], None, :, None], np.ones(1), np.eye(3, 1)), steps=30),
    just(
        "equal rewards, so that w is constant", model=replace(stay_or_switch(1, 0), rewards=np.ones((2, 2))), steps=20
    ),
]
OVERFLOWING = just(
    "a determinant beyond the floats", model=padded(stay_or_switch(1 / 64, 0), 104), steps=4, ridge=1024.0, epsilon=0.25
)


def coin(*, rise: float, tilt: float) -> MixtureMDP:
    """State 0 is left with probability `rise`. State 1 pays for tossing a coin of unknown bias, or is left."""
    features = np.zeros((2, 2, 2, 2))
    features[0, :, :, 1], features[1, 0], features[1, 1, 0, 1] = [1 - rise, rise], [[-tilt, 0.5], [tilt, 0.5]], 1
    return MixtureMDP(features, np.array([0.0, 1]), np.array([[0.0, 0], [1, 0]]))
