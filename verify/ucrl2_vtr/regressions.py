"""What Algorithm 1 should compute from a raw history: both regressions, option 2's weights, and the radii."""

import numpy as np

from lemmalab.maths import Array, Value, inverse_norm, log, log1p, maximum, minimum, solve, sqrt

from .planning import Ellipsoid


class Regressions:
    """Of w(s') on φ_w, in Sigma and b; and for option 2, of w(s')² on φ_{w²}.

    as_printed clips option 2's estimates only from above, and has the smaller logarithms of the text in its radii.
    """

    as_printed = False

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
        beta_check = self._radius(8 * d * sqrt(self._growth * L) + 4 * sqrt(d) * L)
        growth_2 = log1p(t * (cap if self.as_printed else cap**2) / (d * lam))
        beta_tilde = self._radius(2 * D**2 * sqrt(d * growth_2 * L) + D**2 * L)
        mean, second = x @ solve(self.Sigma, self.b), z @ solve(self.Sigma_2, self.b_2)
        if not self.as_printed:
            mean, second = maximum(mean, -D / 2), maximum(second, 0)
        estimate = minimum(second, cap) - minimum(mean, D / 2) ** 2
        offset = minimum(cap, beta_tilde * inverse_norm(z, self.Sigma_2))
        offset += minimum(cap, D * beta_check * inverse_norm(x, self.Sigma))
        return [estimate, offset, maximum(D**2 / d, estimate + offset)]

    def ellipsoid(self) -> Ellipsoid:
        d, D, t, lam = self.d, self.D, self.t, self.lam
        if self.option == "hoeffding":
            noise = D * sqrt(d * log((lam + t * D**2) / (self.p * lam)))
        else:
            L = log(4 * t**2) - log(self.p)
            noise = 8 * sqrt(d * self._growth * L) + 4 * sqrt(d) * L
        return Ellipsoid(solve(self.Sigma, self.b), self.Sigma, self._radius(noise))

    @property
    def _growth(self) -> Value:
        return log1p(self.t / (4 * self.lam if self.as_printed else self.lam))

    def _radius(self, noise: Value) -> Value:
        return self.factor * noise + sqrt(self.lam) * self.B
