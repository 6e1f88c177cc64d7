"""The normalisation gap, and the instances that show it. Each meets Assumption A as printed.

Features that are nearly alike can lead to different states only if signed measures magnify their difference. The
regression takes such features for the same, and nothing in the bonus says that it should not.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from lemmalab import AtMost
from lemmalab.claims.definition import Experiment, Hypothesis
from lemmalab.claims.fields import Count, Positive
from lemmalab.claims.result import Erratum
from lemmalab.maths import Value, sqrt
from lemmalab.mdp import LinearMDP, optimal_q, policy_values
from lemmalab.mdp.assumptions import ASSUMPTION_A
from lemmalab.mdp.named import trap
from lemmalab.runs.radius import iota, theory_radius

NORMALISATION_GAP = Erratum(
    kind="missing hypothesis",
    cause=(
        "Assumptions A and B bound only the net mass of signed measures, but the proofs integrate value functions "
        "against them. All holds once those integrals are bounded, as later papers assume."
    ),
    main_result_survives=True,
)
STRENGTHENED = "with the integrals against μ bounded"


def _with_one_action(features: list[Any], kernels: Any, theta: Any, start: int = 0) -> LinearMDP:
    """The features are a triangular matrix, so the measures that give these kernels follow by substitution."""
    phi = np.array(features, dtype=object)
    mu = np.vectorize(Fraction, otypes=[object])(kernels)
    for s in range(len(phi)):
        mu[:, s] = (mu[:, s] - sum(phi[s, i] * mu[:, i] for i in range(s))) / phi[s, s]
    return LinearMDP(phi[:, None], mu, np.array(theta, dtype=float), start)


def _family(name: str, members: list[tuple[float, dict[str, Any]]]) -> Experiment:
    return Experiment(name, {}, members=members, regime="theory", refine=0, in_quick=0)


def _radius(c: float, *, d: int, H: int, K: int) -> tuple[float, float]:
    """c and β = c·dH√ι, with c raised just enough to make β a whole number."""
    unit = d * H * math.sqrt(iota(d, H, K))
    beta = float(math.ceil(c * unit))
    return beta / unit, beta


def look_alike(n: int, *, overrated: bool) -> dict[str, Any]:
    """State 1 looks like state 0, up to 1/n. But 0 leads to 2, and 1 leads to 3, and only one of those pays.

    The adversary starts n episodes in state 0 and n in state 3, and then one in state 1.
    """
    e = Fraction(1, n)
    features = [[1, 0, 0, 0], [1 - e, e, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    kernel, theta = np.eye(4)[[2, 3, 2, 3]], np.eye(4)[2 if overrated else 3]
    model = _with_one_action(features, [kernel, kernel], [theta, theta], start=1)
    episodes = [[[0, 0, 2], [2, 0, 2]], [[3, 0, 3], [3, 0, 3]]]
    return {"model": model, "history": [{"repeat": n, "episode": episode} for episode in episodes]}


def look_alikes(*, overrated: bool) -> Experiment:
    """Against "there is a constant c" in the radius."""
    members = []
    for c in (1, 10, 100):
        n = 10**5 * c**2
        constant, beta = _radius(c, d=4, H=2, K=2 * n + 1)
        members.append((constant, look_alike(n, overrated=overrated) | {"beta": beta}))
    return _family("two states that look alike", members)


def far_below_zero(m: int) -> dict[str, Any]:
    """States 0 and 1 look alike and differ in value. The fit extends that difference to state 2, far below zero.

    State 3 leads there by the toss of a coin, so that value enters the regression's noise.
    """
    e = Fraction(1, m)
    features = [[1, 0, 0, 0], [1 - e, e, 0, 0], [0, 1 - e**2, e**2, 0], [0, 0, 0, 1]]
    kernels = np.array([np.eye(4)] * 3)
    kernels[0, 3] = [0.5, 0, 0.5, 0]  # the coin
    kernels[1, 0] = [0, 0, 0, 1]  # only state 3 pays, at the last step
    history = [
        {"repeat": m**2, "episode": [[0, 0, 0], [0, 0, 3], [3, 0, 3]]},
        {"repeat": m**2, "episode": [[1, 0, 1]] * 3},
        {"repeat": 1, "episode": [[3, 0, 2], [2, 0, 2], [2, 0, 2]]},
    ]
    model = _with_one_action(features, kernels, np.outer([0, 0, 1], [0, 0, 0, 1]))
    return {"model": model, "history": history, "beta": float(math.ceil(theory_radius(4, 3, 2 * m**2 + 2)))}


EVER_NOISIER = _family(
    "a value far below zero",
    [(C, far_below_zero(m) | {"constant": C}) for C, m in [(5.0, 10**4), (20.0, 4 * 10**4), (80.0, 10**5)]],
)


@dataclass(frozen=True)
class Stuck:
    """K episodes on `trap`, with ties to the first action, in closed form.

    After n episodes of action 0 its fit is not negative, and action 1 has 1 - tilt of that fit. Their squared widths
    are 1/(n + 1) and (1 - tilt)²/(n + 1) + tilt², so action 0 stays greedy for as long as tilt·(n + 2) ≤ 2. Nothing
    is random, so the event of Lemma B.3 is certain and the martingale is 0.
    """

    model: LinearMDP
    K: int
    beta: float
    constant: float

    @property
    def regret(self) -> Value:
        action_0 = np.zeros((self.model.H, self.model.S))
        return self.K * (optimal_q(self.model)[0, 0].max() - policy_values(self.model, action_0)[0, 0])

    @property
    def within_the_rate(self) -> AtMost:
        """Theorem 3.1, which is also Theorem 3.2 at ζ = 0."""
        d, H = self.model.d, self.model.H
        return AtMost(self.regret, self.constant * sqrt(d**3 * H**4 * self.K) * iota(d, H, self.K))

    @property
    def bonuses(self) -> Value:
        """At most: each step collects β/√k in episode k."""
        return self.model.H * self.beta * (2 * sqrt(self.K) - 1)


def stuck(tilt: Positive, episodes: Count, beta: Positive, constant: Positive = 1.0) -> Stuck:
    return Stuck(trap(tilt=tilt), episodes, beta, constant)


def _of_the_trap(assumption: Hypothesis) -> Hypothesis:
    return lambda tilt: assumption(trap(tilt=tilt))


IN_THE_TRAP: dict[str, Hypothesis] = {name: _of_the_trap(assumption) for name, assumption in ASSUMPTION_A.items()} | {
    "tilt·(K + 1) ≤ 2": lambda tilt, episodes: AtMost(tilt * (episodes + 1), 2)
}


def _traps(*, against_the_rate: bool) -> Experiment:
    """Against "there is a constant" in the radius, or in the theorem's rate as well."""
    members = []
    for c in (1, 10, 100):
        K = 10**6 * c**2
        constant, beta = _radius(c, d=3, H=2, K=K)
        inputs = {"tilt": 1 / K, "episodes": K, "beta": beta}
        if against_the_rate:
            inputs["constant"] = constant = float(c)
        members.append((constant, inputs))
    return _family("the trap", members)


TRAPS_FOR_ANY_RADIUS = _traps(against_the_rate=False)
TRAPS_FOR_ANY_CONSTANT = _traps(against_the_rate=True)
