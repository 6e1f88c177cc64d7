"""Section 2 and Appendix A: what a linear MDP is."""

from typing import Annotated

import numpy as np

from lemmalab import AtMost, Equal, claim, spaces
from lemmalab.claims.definition import Hypothesis, Input
from lemmalab.claims.fields import shaped
from lemmalab.claims.result import Erratum
from lemmalab.maths import Array
from lemmalab.mdp import LinearMDP
from lemmalab.mdp.fields import NearlyLinearModel
from lemmalab.mdp.strategies import linear_mdps, nearly

from ..common import drawn, each
from ..parameters import Vector
from . import PAPER
from .policies import ANY_LINEAR, PolicyValues, evaluated


def meets_assumption_a(features: Array, mu: Array, theta: Array) -> AtMost:
    """Conditions 0 to 2: each row is a distribution. 3: rewards lie in [0, 1]. 4 to 6: the squared norms."""
    P, r, d = features @ mu, features @ theta, len(theta)
    mass = P.sum(axis=-1)
    return each(
        (1 - P, 1),
        (mass, 1),
        (2 - mass, 1),
        (np.abs(2 * r - 1), 1),
        (np.square(features).sum(axis=-1), 1),
        (np.square(theta).sum(), d),
        (np.square(mu.sum(axis=-1)).sum(), d),
    )


def are_distributions(rows: Array) -> AtMost:
    return each((1 - rows, 1), (1 + np.abs(rows.sum(axis=-1) - 1), 1))


@claim(
    "lsvi.ex2.1",
    source=f"{PAPER}, Example 2.1",
    statement=r"\phi(x,a) = e_{(x,a)},\ \mu_h = \mathbb{P}_h,\ \theta_h = r_h \ \text{meet Assumption A}",
    hypotheses={
        "each row is a distribution": lambda kernel: are_distributions(kernel),
        "rewards lie in [0, 1]": lambda rewards: AtMost(np.abs(2 * rewards - 1), 1),
    },
    without={"rewards lie in [0, 1]": {"rewards": lambda kernel: spaces.reals(0, 2, shape=len(kernel))}},
    experiments=[
        drawn(
            {
                "kernel": spaces.sequences(spaces.simplices(dimension="S"), max_length=12),
                "rewards": lambda kernel: spaces.reals(0, 1, shape=len(kernel)),
            },
            refine=0,
        )
    ],
)
def tabular_is_linear(kernel: Annotated[Array, shaped("d", "S")], rewards: Vector) -> AtMost:
    """Give each state and action a coordinate of its own, and any finite MDP is linear.

    The d measures each have mass 1, so ‖μ(S)‖ is √d exactly. That is where the normalisation comes from.
    """
    return meets_assumption_a(np.eye(len(kernel)), kernel, rewards)


def on_the_simplex(lowest: float) -> dict[str, Input]:
    return {
        "features": spaces.sequences(spaces.simplices(dimension="d"), max_length=4),
        "mu": lambda features: spaces.sequences(
            spaces.simplices(dimension="S"), min_length=features.shape[1], max_length=features.shape[1]
        ),
        "theta": spaces.reals(lowest, 1, shape="d"),
    }


SIMPLEX: dict[str, Hypothesis] = {
    "the features lie in the simplex": lambda features: are_distributions(features),
    "each measure is a distribution": lambda mu: are_distributions(mu),
    "‖θ‖_∞ ≤ 1": lambda theta: AtMost(np.abs(theta), 1),
}
Features = Annotated[Array, shaped(None, "d")]
Measures = Annotated[Array, shaped("d", "S")]
SIMPLEX_STATEMENT = r"\phi(x,a) \in \Delta_d,\ \mu_h^{(i)} \in \Delta_{\mathcal{S}},\ %s \ \text{meet Assumption A}"


@claim(
    "lsvi.ex2.2",
    source=f"{PAPER}, Example 2.2",
    statement=SIMPLEX_STATEMENT % r"\|\theta_h\|_\infty \le 1",
    hypotheses=SIMPLEX,
    erratum=Erratum(
        kind="missing hypothesis",
        cause="A negative entry of θ gives a negative reward. The example needs θ in [0, 1]^d.",
        main_result_survives=True,
    ),
    experiments=[drawn(on_the_simplex(-1), refine=0)],
)
def simplex_features(features: Features, mu: Measures, theta: Vector) -> AtMost:
    """A feature is a mixture of d latent factors, each with its own reward and next-state law.

    As printed a factor's reward may be negative, which the model forbids: φ = 1 and θ = -1.
    """
    return meets_assumption_a(features, mu, theta)


@simplex_features.repaired(
    statement=SIMPLEX_STATEMENT % r"\theta_h \in [0,1]^d",
    hypotheses=SIMPLEX | {"θ ≥ 0": lambda theta: AtMost(1 - theta, 1)},
    without={"θ ≥ 0": on_the_simplex(-1)},
    experiments=[drawn(on_the_simplex(0), refine=0)],
)
def simplex_features_and_rewards(features: Features, mu: Measures, theta: Vector) -> AtMost:
    """A feature is a mixture of d latent factors, each with its own reward in [0, 1] and next-state law."""
    return meets_assumption_a(features, mu, theta)


EXACTLY_LINEAR: dict[str, Hypothesis] = {"the model is linear: ζ = 0": lambda model: AtMost(1 + model.zeta, 1)}
NEARLY_LINEAR: dict[str, dict[str, Input]] = {name: {"model": nearly(linear_mdps())} for name in EXACTLY_LINEAR}


@claim(
    "lsvi.prop2.3",
    source=f"{PAPER}, Proposition 2.3",
    statement=r"Q_h^\pi(x,a) = \phi(x,a)^\top w_h^\pi,\quad w_h^\pi = \theta_h + \int V_{h+1}^\pi\,d\mu_h",
    hypotheses=EXACTLY_LINEAR,
    without=NEARLY_LINEAR,
    run=evaluated,
    experiments=[ANY_LINEAR],
)
def values_are_linear(values: PolicyValues) -> Equal:
    """Whatever comes next, it reaches this step only through d integrals. So every policy's Q is linear in φ."""
    return Equal(values.Q, values.fit, axes=["step", "state", "action"])


def alone(model: NearlyLinearModel) -> LinearMDP:
    return model


@claim(
    "lsvi.propA1",
    source=f"{PAPER}, Proposition A.1",
    statement=r"\phi(x,a)^\top \mu_h(\mathcal{S}) = 1,\quad \phi(x,a)^\top \mu_h(\mathcal{B}) \ge 0",
    hypotheses=EXACTLY_LINEAR,
    without=NEARLY_LINEAR,
    run=alone,
    experiments=[drawn({"model": ANY_LINEAR.inputs["model"]}, effort=0.1, refine=0)],
)
def features_on_a_hyperplane(model: LinearMDP) -> AtMost:
    """Probabilities sum to 1, so the features lie on one affine hyperplane, and cannot fill a ball as a bandit's may.

    The worst set B holds the states of negative mass. A linear model that fails this is refused when it is built, so
    it can fail here only for a misspecified one.
    """
    total = np.einsum("sad,hd->hsa", model.features, model.mu.sum(axis=-1))
    masses = model.features @ model.mu[:, None]
    return each((total, 1), (2 - total, 1), (1 - np.minimum(masses, 0).sum(axis=-1), 1))
