"""What Algorithm 1 should compute from a raw history: both regressions, option 2's weights, and the radii."""

import numpy as np

from lemmalab.maths import Array, Value, inverse_norm, log, log1p, maximum, minimum, solve, sqrt

from .planning import Ellipsoid


class Regressions:
    """Of w(s') on φ_w, in Sigma and b; and for option 2, of w(s')² on φ_{w²}.

    as_printed clips option 2's estimates only from above, and has the smaller logarithms of the text in its radii.
    """

    def __init__(
        self,
        features: Array,
        *,
        D: float,
        B: float,
        option: str,
        p: float,
        lam: float,
        factor: float = 1,
        as_printed: bool = False,
    ) -> None:
        self.phi, self.d = features, features.shape[-1]
        self.D, self.B, self.option, self.p, self.lam, self.factor = D, B, option, p, lam, factor
        self.as_printed = as_printed
        self.Sigma = self.Sigma_2 = lam * np.eye(self.d)
        self.b = self.b_2 = np.zeros(self.d)
        self.t = 1

    def observe(self, w: Array, state: int, action: int, next_state: int) -> list[Value]:
        """Option 2 gives back its variance estimate, offset and weight."""
        x = w @ self.phi[state, action]
        weighted, variance = x, []
        if self.option == "bernstein":
            z = w**2 @ self.phi[state, action]
            estimate, offset, weight = self._variance(x, z)
            weighted, variance = x / weight, [estimate, offset, weight]
            self.Sigma_2, self.b_2 = self.Sigma_2 + np.outer(z, z), self.b_2 + z * w[next_state] ** 2
        self.Sigma, self.b = self.Sigma + np.outer(weighted, x), self.b + weighted * w[next_state]
        self.t += 1
        return variance

    def _variance(self, x: Array, z: Array) -> tuple[Value, Value, Value]:
        d, D, t, lam, cap = self.d, self.D, self.t, self.lam, self.D**2 / 4
        iota = self._iota
        beta_check = self._radius(8 * d * sqrt(self._growth * iota) + 4 * sqrt(d) * iota)
        growth_2 = log1p(t * (cap if self.as_printed else cap**2) / (d * lam))
        beta_tilde = self._radius(2 * D**2 * sqrt(d * growth_2 * iota) + D**2 * iota)
        mean, second = x @ solve(self.Sigma, self.b), z @ solve(self.Sigma_2, self.b_2)
        if not self.as_printed:
            mean, second = maximum(mean, -D / 2), maximum(second, 0)
        estimate = minimum(second, cap) - minimum(mean, D / 2) ** 2
        offset = minimum(cap, beta_tilde * inverse_norm(z, self.Sigma_2))
        offset += minimum(cap, D * beta_check * inverse_norm(x, self.Sigma))
        return estimate, offset, maximum(D**2 / d, estimate + offset)

    def ellipsoid(self) -> Ellipsoid:
        d, D, t, lam = self.d, self.D, self.t, self.lam
        if self.option == "hoeffding":
            noise = D * sqrt(d * log((lam + t * D**2) / (self.p * lam)))
        else:
            iota = self._iota
            noise = 8 * sqrt(d * self._growth * iota) + 4 * sqrt(d) * iota
        return Ellipsoid(solve(self.Sigma, self.b), self.Sigma, self._radius(noise))

    @property
    def _iota(self) -> Value:
        """ln(4t²/p)."""
        return log(4 * self.t**2) - log(self.p)

    @property
    def _growth(self) -> Value:
        return log1p(self.t / (4 * self.lam if self.as_printed else self.lam))

    def _radius(self, noise: Value) -> Value:
        return self.factor * noise + sqrt(self.lam) * self.B
