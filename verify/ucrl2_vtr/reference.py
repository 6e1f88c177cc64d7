"""The harness's own UCRL2-VTR, on which the errata are replayed: they must not depend on the learner under test.

It shares no code with `algorithms/`. It solves one cone program in θ itself for every backup, breaks ties towards
the first action, never forces a switch, and iterates without damping, as printed, for as long as that may stop.
"""

import math
from dataclasses import dataclass

import clarabel
import numpy as np
from scipy import sparse

from lemmalab.maths import Array, Indices, inverse_norm, logdet, solve

UNDAMPED_SWEEPS, MAX_SWEEPS = 50, 5000


@dataclass(frozen=True)
class Plan:
    start: int
    w: Array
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
        if logdet(self.Sigma[0]) - self.episode.logdet > math.log(2) + 1e-12:  # an exact doubling does not switch
            self.episode = self.plan()
        return int(self.episode.policy[state])

    def observe(self, state: int, action: int, next_state: int) -> None:
        D, moments = self.D, np.array([self.episode.w, self.episode.w**2])
        x = moments @ self.phi[state, action]
        weight = np.ones(2)
        if self.option == "bernstein":
            _, beta_check, beta_tilde = self.radii()
            mean, square = np.clip((x * solve(self.Sigma, self.b)).sum(axis=1), [-D / 2, 0], [D / 2, D**2 / 4])
            E = np.minimum(D**2 / 4, inverse_norm(x, self.Sigma) * [D * beta_check, beta_tilde]).sum()
            weight[0] = 1 / max(D**2 / self.d, square - mean**2 + E)
        self.Sigma += np.einsum("m,mi,mj->mij", weight, x, x)
        self.b += (weight * moments[:, next_state])[:, None] * x
        self.t += 1

    def radii(self) -> tuple[float, float, float]:
        """β̂, β̌ and β̃."""
        d, D, t, lam, bias = self.d, self.D, self.t, self.lam, math.sqrt(self.lam) * self.B
        if self.option == "hoeffding":
            return D * math.sqrt(d * math.log((lam + t * D**2) / (self.p * lam))) + bias, math.nan, math.nan
        L = math.log(4 * t**2 / self.p)
        return (
            8 * math.sqrt(d * math.log(1 + t / lam) * L) + 4 * math.sqrt(d) * L + bias,
            8 * d * math.sqrt(math.log(1 + t / lam) * L) + 4 * math.sqrt(d) * L + bias,
            2 * D**2 * math.sqrt(d * math.log(1 + t * D**4 / (16 * d * lam)) * L) + D**2 * L + bias,
        )

    def plan(self) -> Plan:
        best = InnerMaximum(self.phi, solve(self.Sigma, self.b)[0], self.Sigma[0], self.radii()[0])
        u = np.zeros(len(self.r))
        for sweep in range(MAX_SWEEPS):
            Q = self.r + np.apply_along_axis(best, -1, np.einsum("satd,t->sad", self.phi, u))
            step = Q.max(axis=1) - u
            if step.max() - step.min() < self.epsilon:
                policy = (Q.max(axis=1, keepdims=True) - Q < 1e-6).argmax(axis=1)
                return Plan(self.t, u - (u.max() + u.min()) / 2, policy, logdet(self.Sigma[0]))
            u = u + (step - step.min()) * (1 if sweep < UNDAMPED_SWEEPS else 0.5)
        raise ArithmeticError(f"the reference's value iteration did not stop in {MAX_SWEEPS} sweeps")


class InnerMaximum:
    """x ↦ max ⟨θ, x⟩, over the θ that lie in the ellipsoid and make every row of the kernel a distribution."""

    def __init__(self, features: Array, center: Array, gram: Array, radius: float) -> None:
        d = len(center)
        masses = np.unique(features.sum(axis=2).reshape(-1, d).round(12), axis=0)
        entries = np.unique(features.reshape(-1, d), axis=0)
        entries = entries[entries.any(axis=1)]
        root = np.linalg.cholesky(gram).T / radius
        A = np.vstack([masses, -entries, np.zeros(d), root])
        b = np.concatenate([np.ones(len(masses)), np.zeros(len(entries)), [1], root @ center])
        cones = [
            clarabel.ZeroConeT(len(masses)),
            clarabel.NonnegativeConeT(len(entries)),
            clarabel.SecondOrderConeT(d + 1),
        ]
        settings = clarabel.DefaultSettings()
        settings.verbose = settings.presolve_enable = False
        self.solver = clarabel.DefaultSolver(
            sparse.csc_array((d, d)), np.ones(d), sparse.csc_array(A), b, cones, settings
        )

    def __call__(self, x: Array) -> float:
        if not x.any():
            return 0.0
        self.solver.update(q=-x)
        solution = self.solver.solve()
        if str(solution.status) not in ("Solved", "AlmostSolved"):
            raise ArithmeticError(f"the reference's cone program ended as {solution.status}")
        return float(x @ solution.x)
