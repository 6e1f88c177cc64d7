"""What Algorithm 1 should compute from a raw history: both regressions, option 2's weights, and the radii."""

import numpy as np

from lemmalab.maths import Array, Value, inverse_norm, log, log1p, maximum, minimum, solve, sqrt

from .planning import Ellipsoid


class Regressions:
    """Of w(s') on φ_w, in Sigma and b; and for option 2, of w(s')² on φ_{w²}."""

    def __init__(
        self, features: Array, *, D: float, B: float, option: str, p: float, lam: float, factor: float = 1
    ) -> None:
        self.phi, self.d = features, features.shape[-1]
        self.D, self.B, self.option, self.p, self.lam, self.factor = D, B, option, p, lam, factor
        self.Sigma = self.Sigma_2 = lam * np.eye(self.d)
        self.b = self.b_2 = np.zeros(self.d)
        self.t = 1

    def observe(self, w: Array, state: int, action: int, next_state: int) -> list[Value]:
        """Option 2 gives back its variance estimate, offset and weight."""
        x, variance = w @ self.phi[state, action], []
        if self.option == "bernstein":
            z = w**2 @ self.phi[state, action]
            variance = self._variance(x, z)
            self.Sigma_2, self.b_2 = self.Sigma_2 + np.outer(z, z), self.b_2 + z * w[next_state] ** 2
        weighted = x / variance[2] if variance else x
        self.Sigma, self.b = self.Sigma + np.outer(weighted, x), self.b + weighted * w[next_state]
        self.t += 1
        return variance

    def _variance(self, x: Array, z: Array) -> list[Value]:
        d, D, t, lam, cap = self.d, self.D, self.t, self.lam, self.D**2 / 4
        L = log(4 * t**2) - log(self.p)
        beta_check = self._radius(8 * d * sqrt(log1p(t / lam) * L) + 4 * sqrt(d) * L)
        beta_tilde = self._radius(2 * D**2 * sqrt(d * log1p(t * D**4 / (16 * d * lam)) * L) + D**2 * L)
        mean = minimum(maximum(x @ solve(self.Sigma, self.b), -D / 2), D / 2)
        estimate = minimum(maximum(z @ solve(self.Sigma_2, self.b_2), 0), cap) - mean**2
        offset = minimum(cap, beta_tilde * inverse_norm(z, self.Sigma_2))
        offset += minimum(cap, D * beta_check * inverse_norm(x, self.Sigma))
        return [estimate, offset, maximum(D**2 / d, estimate + offset)]

    def ellipsoid(self) -> Ellipsoid:
        d, D, t, lam = self.d, self.D, self.t, self.lam
        if self.option == "hoeffding":
            noise = D * sqrt(d * log((lam + t * D**2) / (self.p * lam)))
        else:
            L = log(4 * t**2) - log(self.p)
            noise = 8 * sqrt(d * log1p(t / lam) * L) + 4 * sqrt(d) * L
        return Ellipsoid(solve(self.Sigma, self.b), self.Sigma, self._radius(noise))

    def _radius(self, noise: Value) -> Value:
        return self.factor * noise + sqrt(self.lam) * self.B
