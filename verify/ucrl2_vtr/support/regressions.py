"""What Algorithm 1 should compute from a raw history: both regressions, and option 2's weights."""

from collections.abc import Callable

import numpy as np

from lemmalab.maths import Array, Indices, Value, inverse_norm, maximum, minimum, solve

from ...support.quantities import inverse_norm_in_floats
from .planning import Ellipsoid
from .radii import Radii


class Regressions:
    """Of w(s') on φ_w, in Sigma and b; and for option 2, of w(s')² on φ_{w²}.

    With the radii as printed, option 2's estimates are also clipped as printed, which is only from above.
    Otherwise the mean is clipped below at `lowest_mean` times D.
    """

    def __init__(self, features: Array, radii: Radii, lowest_mean: float = -0.5) -> None:
        self.phi, self.radii, self.lowest_mean = features, radii, lowest_mean
        self.Sigma = self.Sigma_2 = radii.lam * np.eye(radii.d)
        self.b = self.b_2 = np.zeros(radii.d)
        self.t = 1

    def observe(self, w: Array, state: int, action: int, next_state: int, weight: Value = None) -> list[Value]:
        """Option 2 gives back its variance estimate, offset and weight. A variant's own weight replaces that one."""
        x, variance = w @ self.phi[state, action], []
        if self.radii.option == "bernstein":
            z = w**2 @ self.phi[state, action]
            variance = list(self._variance(x, z, inverse_norm))
            weight = variance[2] if weight is None else weight
            self.Sigma_2, self.b_2 = self.Sigma_2 + np.outer(z, z), self.b_2 + z * w[next_state] ** 2
        weighted = x if weight is None else x / weight
        self.Sigma, self.b = self.Sigma + np.outer(weighted, x), self.b + weighted * w[next_state]
        self.t += 1
        return variance

    def leap(self, w: Array, transitions: Indices, counts: Indices, weights: Value = None) -> Array:
        """The same for each transition of a leap. All their weights rest on what was known when it began."""
        phi, y = self.phi[transitions[:, 0], transitions[:, 1]], w[transitions[:, 2]]
        x, variances = w @ phi, np.empty((len(counts), 0))
        if self.radii.option == "bernstein":
            z = w**2 @ phi
            variances = np.transpose(self._variance(x, z, inverse_norm_in_floats))
            weights = variances[:, 2] if weights is None else weights
            self.Sigma_2, self.b_2 = self.Sigma_2 + z.T * counts @ z, self.b_2 + z.T * counts @ y**2
        weighted = x.T * (counts if weights is None else counts / weights)
        self.Sigma, self.b = self.Sigma + weighted @ x, self.b + weighted @ y
        self.t += int(counts.sum())
        return variances

    def _variance(self, x: Array, z: Array, width: Callable[[Array, Array], Value]) -> tuple[Value, Value, Value]:
        radii, D = self.radii, self.radii.D
        cap = D**2 / 4
        mean, second = x @ solve(self.Sigma, self.b), z @ solve(self.Sigma_2, self.b_2)
        if not radii.as_printed:
            mean, second = maximum(mean, self.lowest_mean * D), maximum(second, 0)
        estimate = minimum(second, cap) - minimum(mean, D / 2) ** 2
        offset = minimum(cap, radii.beta_tilde(self.t) * width(z, self.Sigma_2))
        offset += minimum(cap, D * radii.beta_check(self.t) * width(x, self.Sigma))
        return estimate, offset, maximum(D**2 / radii.d, estimate + offset)

    def ellipsoid(self) -> Ellipsoid:
        return Ellipsoid(solve(self.Sigma, self.b), self.Sigma, self.radii.beta_hat(self.t))
