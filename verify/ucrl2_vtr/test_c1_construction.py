"""Section C.1 and Remark C.1: the hard instance is what the lower bound says it is."""

import itertools
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from hypothesis import strategies as st
from pydantic import Field

from lemmalab import AtMost, Equal, claim, spaces
from lemmalab.claims.definition import Input
from lemmalab.claims.fields import Integer, Positive, Real
from lemmalab.maths import Array, largest_norm, norm, sqrt
from lemmalab.mdp import (
    LinearMDP,
    MixtureMDP,
    diameter,
    episodic_hard_instance,
    gain_and_bias,
    hard_instance,
    optimal_policy,
)

from ..common import drawn, each
from . import PAPER
from .neighbours import sign_vectors

CORNERS = np.array([[0, 1], [1, 0], [1, 1]])  # of the functions into [0, 1]


@dataclass(frozen=True)
class Construction:
    delta: float
    gap: float
    kernel: Array  # (2, A, 2), from its definition
    mixture: MixtureMDP
    linear: LinearMDP


def construction(delta: Positive, gap: Positive, signs: Annotated[list[Integer], Field(max_length=10)]) -> Construction:
    mixture = hard_instance(signs=signs, delta=delta, gap=gap)
    linear = episodic_hard_instance(signs=signs, delta=delta, gap=gap, H=1)
    actions = np.array(list(itertools.product((-1, 1), repeat=len(signs))))
    from_state_0 = delta + actions @ signs * gap / len(signs)
    from_state_1 = 0 * from_state_0 + 1 - delta
    rise = np.array([from_state_0, from_state_1])
    return Construction(delta, gap, np.stack([1 - rise, rise], axis=-1), mixture, linear)


INSTANCES: dict[str, Input] = {
    "delta": spaces.reals(0.01, 0.99),
    "gap": lambda delta: spaces.reals(0.001 * min(delta, 1 - delta), min(delta, 1 - delta)),
    "signs": st.integers(1, 6).flatmap(sign_vectors),
}
DRAWN = drawn(INSTANCES, refine=0, shared=True)


@claim(
    "vtr.hard-instance.algebra",
    source=f"{PAPER}, sections C.1 and C.2",
    statement=(
        r"\langle\phi, \tilde\theta\rangle = \mathbb{P}_\theta,\quad \|\tilde\theta\| = 1 + \Delta,\quad"
        r" (d-1)\alpha^2 + \beta^2 = 1,\quad \rho^* = \tfrac{\delta + \Delta}{2\delta + \Delta}"
    ),
    prove=True,
    experiments=[
        drawn(
            {
                "n": spaces.reals(1, 1000, log=True),
                "delta": spaces.reals(0.001, 0.5),
                "gap": spaces.reals(0.001, 0.5),
                "match": spaces.reals(-1, 1),
            },
            refine=0,
        )
    ],
)
def identities_of_the_construction(n: Positive, delta: Positive, gap: Positive, match: Real) -> Equal:
    """α and β are chosen so that the text's bound on the length of the features is 1, and ‖θ̃‖ is 1 + Δ.

    Here n is d - 1, and ⟨a, θ⟩ is match·Δ. The entries are the kernel from both states, the two norms, stationarity,
    and both Bellman equations with a bias of 1/(2δ + Δ), of which an action loses the share (1 - match)Δ.
    """
    alpha, beta = sqrt(gap / (n * (1 + gap))), sqrt(1 / (1 + gap))
    gain, bias, rise = (delta + gap) / (2 * delta + gap), 1 / (2 * delta + gap), delta + match * gap
    pairs = [
        (alpha * match * gap / alpha + beta * delta / beta, rise),
        (beta * (1 - delta) / beta, 1 - delta),
        (n * (gap / n / alpha) ** 2 + 1 / beta**2, (1 + gap) ** 2),
        (n * alpha**2 + beta**2, 1),
        ((1 - gain) * (delta + gap), gain * delta),
        (rise * bias + (1 - match) * gap * bias, gain),
        (1 + (1 - delta) * bias, gain + bias),
    ]
    return Equal(*zip(*pairs, strict=True), axes=["identity"])


@claim(
    "vtr.hard-instance",
    source=f"{PAPER}, sections C.1 and C.2",
    statement=(
        r"\text{a mixture with } \|\phi_F\| \le 1,\ B = 1 + \Delta,\ D = 1/\delta,\ "
        r"\rho^* = \mu(x_1) = \tfrac{\delta + \Delta}{2\delta + \Delta}"
    ),
    uses=["vtr.hard-instance.algebra"],
    run=construction,
    experiments=[DRAWN],
)
def a_valid_mixture(hard: Construction) -> Equal:
    """Two states, and an action for each corner of a cube. Only the best action's slight edge tells θ.

    The general solvers find the diameter and the gain, which is also the stationary mass of state 1. The entries are
    the kernel's largest error, the longest φ_F or 1, ‖θ̃‖, the diameter and the gain.
    """
    model, delta, gap = hard.mixture, hard.delta, hard.gap
    longest = largest_norm(np.einsum("ft,satd->fsad", CORNERS, model.features))
    gain = gain_and_bias(model, optimal_policy(model))[0][0]
    found = [np.abs(model.P - hard.kernel).max(), max(longest, 1), norm(model.theta), diameter(model), gain]
    return Equal(found, [0, 1, 1 + gap, 1 / delta, (delta + gap) / (2 * delta + gap)], axes=["property"])


@claim(
    "vtr.remarkC1",
    source=f"{PAPER}, Remark C.1",
    statement=r"\langle\psi, \mu\rangle = \mathbb{P}_\theta,\quad \langle\psi, \xi\rangle = r,\quad \dim = d + 1",
    uses=["vtr.hard-instance"],
    run=construction,
    experiments=[DRAWN],
)
def also_a_linear_mdp(hard: Construction) -> AtMost:
    """θ can move from the mixture's weights into the measures, so LSVI-UCB's claims are tried on this instance too.

    Conditions 0 and 1 are the kernel and the rewards. The others are Assumption A of Jin, Yang, Wang and Jordan, with
    its repair: the features, ξ, and the integrals of ±1 against μ.
    """
    model, root = hard.linear, sqrt(hard.linear.d)
    integrals = np.array([[1, 1], [1, -1]]) @ model.mu[0].T
    return each(
        (1 + np.abs(model.P[0] - hard.kernel), 1),
        (1 + np.abs(model.r[0] - hard.mixture.rewards), 1),
        (norm(model.features), 1),
        (norm(model.theta), root),
        (norm(integrals), root),
    )
