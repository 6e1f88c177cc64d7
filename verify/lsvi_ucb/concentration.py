"""The regression's noise, and the bound that Lemmas B.3 and C.3 put on it."""

from lemmalab import AtMost
from lemmalab.maths import Value, inverse_norm, log, sqrt
from lemmalab.runs.radius import iota

from ..quantities import span
from .replay import Replay

C = 6  # the absolute constant, which lsvi.B3.constant checks
NOISE = (
    r"\Big\|\sum_{\tau<k} \phi_h^\tau [V_{h+1}^k(x_{h+1}^\tau) - \mathbb{P}_h V_{h+1}^k(x_h^\tau, a_h^\tau)]"
    r"\Big\|_{(\Lambda_h^k)^{-1}}"
)


def chi(d: int, H: int, K: int, beta: Value) -> Value:
    """ln(2(c + 1)dT/p), where β = c·dH√ι."""
    return iota(d, H, K) + log(1 + beta / (d * H * sqrt(iota(d, H, K))))


def noise_at_most(plans: Replay, bound: Value, *, power: int = 1) -> AtMost:
    """By Lemma C.4 the noise is at most √k times the values' span. Where that is enough, an entry is no evidence."""
    noise = inverse_norm(plans.noise(plans.V_next), plans.Lambda)
    trivial = (span(plans.V_next) * sqrt(plans.k[:, None])) ** power <= bound
    return AtMost(noise**power, bound, axes=plans.axes(), trivial=trivial)


def noise_with_constant(plans: Replay, constant: Value, beta: Value) -> AtMost:
    d, H = plans.model.d, plans.model.H
    return noise_at_most(plans, constant * d * H * sqrt(chi(d, H, plans.K, beta)))
