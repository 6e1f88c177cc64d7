"""UCRL2-VTR (Wu, Zhou and Gu, Algorithm 1), with the Hoeffding and the Bernstein option.

This is a reconstruction from a transcription of the paper's appendix; the main text was not available.
docs/findings/ucrl2-vtr.md gives the reason for each choice that the appendix leaves open:
- The first episode is planned at t = 1. While w is constant the regression learns nothing, so then an episode
  ends when the time has doubled.
- If the ellipsoid holds no valid kernel, the nearest valid one is used, with a warning.
- Ties are broken at random, once an episode.
- The estimated mean is clipped on both sides, and option 2's radii are those that Lemma B.1 supports.
"""

import math
import warnings
from copy import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .confidence_set import ConfidenceSet, ValidKernels
from .extended_value_iteration import MAX_SWEEPS, extended_value_iteration

Array = NDArray[np.float64]

ROUNDING = 1e-9  # a determinant that has exactly doubled does not end an episode, whatever its last digits


class EmptyConfidenceSetWarning(RuntimeWarning):
    """The ellipsoid held no valid kernel, so it had lost θ*."""


@dataclass(frozen=True)
class Episode:
    """What is fixed from one switch to the next."""

    start: int  # t_k; steps count from 1
    center: Array  # θ̂, (d,)
    gram: Array  # Σ̂, (d, d)
    radius: float  # β̂
    empty: bool  # whether the ellipsoid missed the valid kernels
    u: Array  # (S,)
    w: Array  # u, centred on its mid-range
    gain: float  # the optimistic gain
    policy: NDArray[np.int64]  # (S,)


@dataclass(frozen=True)
class Variance:
    """Option 2's view of one step."""

    estimate: float  # of the variance of w(s')
    offset: float  # E_t, which bounds that estimate's error
    weight: float  # σ̄², by which the regression divides


class Regression:
    """Weighted ridge regression."""

    def __init__(self, d: int, lam: float) -> None:
        self.Sigma, self.b = lam * np.eye(d), np.zeros(d)

    def add(self, x: Array, y: float, *, variance: float = 1.0) -> None:
        self.Sigma += np.outer(x, x) / variance
        self.b += x * y / variance

    def theta(self) -> Array:
        return np.asarray(np.linalg.solve(self.Sigma, self.b), dtype=float)

    def width(self, x: Array) -> float:
        return math.sqrt(x @ np.linalg.solve(self.Sigma, x))

    def snapshot(self) -> "Regression":
        """A copy that later data leave alone."""
        twin = copy(self)
        vars(twin).update({name: copy(value) for name, value in vars(self).items()})
        return twin


def logdet(Sigma: Array) -> float:
    """Determinants themselves overflow when d is large."""
    return float(np.linalg.slogdet(Sigma).logabsdet)


class UCRL2VTR:
    """Optimism over a value-targeted regression, for linear mixture MDPs with average reward.

    features is (S, A, S, d) and rewards is (S, A). D bounds the diameter, B bounds ‖θ*‖, and p is the failure
    probability. The theorems take epsilon = 1/√T, lam = 1/B² (the default) and radius_factor = 1.
    """

    switching_factor = 2.0  # an episode ends when the determinant has grown by this factor

    def __init__(
        self,
        *,
        features: Array,
        rewards: Array,
        D: float,
        B: float,
        epsilon: float,
        rng: np.random.Generator,
        option: str = "hoeffding",
        p: float = 0.05,
        lam: float | None = None,
        radius_factor: float = 1.0,
        max_sweeps: int = MAX_SWEEPS,
    ) -> None:
        if option not in ("hoeffding", "bernstein"):
            raise ValueError(f"option={option!r} must be 'hoeffding' or 'bernstein'")
        if not 0 < p < 1:
            raise ValueError(f"p={p} must lie in (0, 1)")
        for name, value in {"D": D, "B": B, "epsilon": epsilon, "lam": lam, "radius_factor": radius_factor}.items():
            if value is not None and not 0 < value < math.inf:
                raise ValueError(f"{name}={value} must be positive and finite")
        self.features, self.rewards, self.d = features, rewards, features.shape[-1]
        self.D, self.B, self.epsilon, self.rng, self.option, self.p = D, B, epsilon, rng, option, p
        self.lam, self.radius_factor, self.max_sweeps = 1 / B**2 if lam is None else lam, radius_factor, max_sweeps
        self.valid = ValidKernels(features)
        self.hat = Regression(self.d, self.lam)  # of w(s') on φ_w
        self.tilde = Regression(self.d, self.lam)  # of w(s')² on φ_{w²}, for option 2
        self.t = 1
        self.variance: Variance | None = None  # of the latest step
        self._at_act: tuple[Regression, Regression, float, float] | None = None
        self.episode = self._plan()

    def act(self, state: int) -> int:
        """Start a new episode if it is time, then follow the episode's policy."""
        growth = logdet(self.hat.Sigma) - logdet(self.episode.gram)
        determinant_doubled = growth > math.log(self.switching_factor) + ROUNDING
        stalled = not self.episode.w.any() and self.t >= 2 * self.episode.start
        if determinant_doubled or stalled:
            self.episode = self._plan()
        if self.option == "bernstein":
            self._at_act = self._known()
        return int(self.episode.policy[state])

    def observe(self, state: int, action: int, next_state: int, times: int = 1) -> None:
        """Regress the value of the next state on the feature that predicts it. The step was made this many times."""
        w, phi = self.episode.w, self.features[state, action]
        x = w @ phi  # φ_w(s, a)
        if self.option == "hoeffding":
            self.hat.add(x, w[next_state], variance=1 / times)
        else:
            z = w**2 @ phi  # φ_{w²}(s, a)
            self.variance = self._variance(x, z)
            self.hat.add(x, w[next_state], variance=self.variance.weight / times)
            self.tilde.add(z, w[next_state] ** 2, variance=1 / times)
        self.t += times

    def _plan(self) -> Episode:
        center, gram, radius = self.hat.theta(), self.hat.Sigma.copy(), self._beta_hat()
        plausible = ConfidenceSet(self.valid, center, gram, radius)
        if plausible.empty:
            message = "the confidence ellipsoid holds no valid kernel; planning with the nearest valid one"
            warnings.warn(message, EmptyConfidenceSetWarning, stacklevel=3)
        values = extended_value_iteration(
            self.features, self.rewards, plausible, epsilon=self.epsilon, max_sweeps=self.max_sweeps
        )
        u = values.u
        w = u - (u.max() + u.min()) / 2
        tie = min(1e-7 * (1 + np.ptp(u)), self.epsilon / 100)  # above the solver's error, and far below epsilon
        policy = np.array([self.rng.choice(np.flatnonzero(Q.max() - Q <= tie)) for Q in values.Q])
        return Episode(self.t, center, gram, radius, plausible.empty, u, w, values.gain, policy)

    def _known(self) -> tuple[Regression, Regression, float, float]:
        """Both regressions and their radii. A weight rests on those of the latest `act`, and so not on its outcome."""
        return self.hat.snapshot(), self.tilde.snapshot(), self._beta_check(), self._beta_tilde()

    def _variance(self, x: Array, z: Array) -> Variance:
        """σ̄² is the estimated variance of w(s') plus its possible error E_t, and at least D²/d."""
        D, (hat, tilde, beta_check, beta_tilde) = self.D, self._at_act or self._known()
        second_moment = min(max(float(z @ tilde.theta()), 0), D**2 / 4)
        mean = min(max(float(x @ hat.theta()), -D / 2), D / 2)
        error_of_second_moment = min(D**2 / 4, beta_tilde * tilde.width(z))
        error_of_squared_mean = min(D**2 / 4, D * beta_check * hat.width(x))
        estimate, offset = second_moment - mean**2, error_of_second_moment + error_of_squared_mean
        return Variance(estimate, offset, max(D**2 / self.d, estimate + offset))

    def _beta_hat(self) -> float:
        d, D, t, lam = self.d, self.D, self.t, self.lam
        if self.option == "hoeffding":
            return self._radius(D * math.sqrt(d * math.log((lam + t * D**2) / (self.p * lam))))
        return self._bernstein_radius(sigma=1, R=math.sqrt(d), L=math.sqrt(d))

    def _beta_check(self) -> float:
        return self._bernstein_radius(sigma=math.sqrt(self.d), R=math.sqrt(self.d), L=math.sqrt(self.d))

    def _beta_tilde(self) -> float:
        return self._bernstein_radius(sigma=self.D**2 / 4, R=self.D**2 / 4, L=self.D**2 / 4)

    def _bernstein_radius(self, *, sigma: float, R: float, L: float) -> float:
        """Lemma B.1, for noise of deviation sigma and size R, and features of norm L."""
        d, t = self.d, self.t
        iota = math.log(4 * t**2 / self.p)
        return self._radius(8 * sigma * math.sqrt(d * math.log1p(t * L**2 / (d * self.lam)) * iota) + 4 * R * iota)

    def _radius(self, noise: float) -> float:
        """The ridge's bias is never scaled, so that the first ellipsoid always holds θ*."""
        return self.radius_factor * noise + math.sqrt(self.lam) * self.B
