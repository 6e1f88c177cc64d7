"""The gap and the horizon of Theorem 5.5.

We have not seen its statement. The appendix's Δ is ambiguous, and only d/(45κ√(DT)) gives its last line.
"""

from lemmalab import AtMost
from lemmalab.claims.definition import Hypothesis
from lemmalab.maths import Value, log, sqrt

REPAIRED_FACTOR = 11.67  # the repaired proof gives at least this many times the theorem's bound

THRESHOLD: dict[str, Hypothesis] = {"T ≥ 16d²D/2025": lambda d, D, T: AtMost(16 * d**2 * D / 2025, T)}


def kappa() -> Value:
    return sqrt(2 * log(2) / 5)


def theorems_gap(d: Value, D: Value, T: Value) -> Value:
    return d / (45 * kappa() * sqrt(D * T))
