"""The harness's own UCRL2-VTR, on which the errata are replayed: they must not depend on the learner under test.

It shares no code with `algorithms/`. It breaks ties towards the first action, never forces a switch, and iterates
without damping, as printed, for as long as that may stop. It is written in `lemmalab.maths`, so on a model with at
most one unknown the whole run can be repeated in ball arithmetic.
"""

import math
from dataclasses import dataclass

import numpy as np

from lemmalab.arithmetic.border import in_floats
from lemmalab.maths import Array, Indices, inverse_norm, largest, log, logdet, maximum, minimum, solve, sqrt

from .inner_maximum import inner_maximum

UNDAMPED_SWEEPS, MAX_SWEEPS = 50, 5000


@dataclass(frozen=True)
class Plan:
    start: int
    w: Array  # in floats, for the recorder
    moments: Array  # w and w²
    policy: Indices
    logdet: float


class Reference:
    def __init__(
        self,
        *,
        features: Array,
        rewards: Array,
        D: float,
        B: float,
        epsilon: float,
        option: str,
        p: float,
        lam: float,
        rng: np.random.Generator,
    ) -> None:
        self.phi, self.r, self.d = features, rewards, features.shape[-1]
        self.D, self.B, self.epsilon, self.option, self.p, self.lam = D, B, epsilon, option, p, lam
        self.Sigma, self.b = np.tile(lam * np.eye(self.d), (2, 1, 1)), np.zeros((2, self.d))  # for w, and for w²
        self.t = 1
        self.episode = self.plan()

    def act(self, state: int) -> int:
        if logdet(self.Sigma[0]) - self.episode.logdet > log(2) + 1e-12:  # an exact doubling does not switch
            self.episode = self.plan()
        return int(self.episode.policy[state])

    def observe(self, state: int, action: int, next_state: int) -> None:
        D, moments = self.D, self.episode.moments
        x = moments @ self.phi[state, action]
        variance = 1
        if self.option == "bernstein":
            _, beta_check, beta_tilde = self.radii()
            estimates = (x * solve(self.Sigma, self.b)).sum(axis=1)
            mean, square = minimum(maximum(estimates, [-D / 2, 0]), [D / 2, D**2 / 4])
            E = minimum(D**2 / 4, inverse_norm(x, self.Sigma) * [D * beta_check, beta_tilde]).sum()
            variance = maximum(D**2 / self.d, square - mean**2 + E)
        weighted = x / np.array([[variance], [1]])
        self.Sigma = self.Sigma + weighted[:, :, None] * x[:, None, :]
        self.b = self.b + weighted * moments[:, next_state, None]
        self.t += 1

    def radii(self) -> tuple[float, float, float]:
        """β̂, β̌ and β̃."""
        d, D, t, lam, bias = self.d, self.D, self.t, self.lam, sqrt(self.lam) * self.B
        if self.option == "hoeffding":
            return D * sqrt(d * log((lam + t * D**2) / (self.p * lam))) + bias, math.nan, math.nan
        L = log(4 * t**2) - log(self.p)
        return (
            8 * sqrt(d * log(1 + t / lam) * L) + 4 * sqrt(d) * L + bias,
            8 * d * sqrt(log(1 + t / lam) * L) + 4 * sqrt(d) * L + bias,
            2 * D**2 * sqrt(d * log(1 + t * D**4 / (16 * d * lam)) * L) + D**2 * L + bias,
        )

    def plan(self) -> Plan:
        best = inner_maximum(self.phi, solve(self.Sigma, self.b)[0], self.Sigma[0], self.radii()[0])
        u = np.zeros(len(self.r))
        for sweep in range(MAX_SWEEPS):
            Q = self.r + np.array([[best(u @ phi) for phi in by_action] for by_action in self.phi])
            V = largest(Q, axis=1)
            step = V - u
            if largest(step) + largest(-step) < self.epsilon:
                policy, w = (V[:, None] - Q < 1e-6).argmax(axis=1), u - (largest(u) - largest(-u)) / 2
                return Plan(self.t, in_floats(w), np.array([w, w**2]), policy, logdet(self.Sigma[0]))
            u = u + (step + largest(-step)) * (1 if sweep < UNDAMPED_SWEEPS else 0.5)
        raise ArithmeticError(f"the reference's value iteration did not stop in {MAX_SWEEPS} sweeps")
