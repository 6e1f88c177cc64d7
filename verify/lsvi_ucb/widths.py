"""The widths of a sequence of features, as one step of Algorithm 1 meets them at λ = 1."""

import numpy as np

from lemmalab import AtMost, spaces
from lemmalab.claims.definition import Hypothesis, Input
from lemmalab.maths import Array, inverse_norm, largest_norm

FEATURES: dict[str, Input] = {"features": spaces.vector_sequences(dimension="d", max_length=20)}
H_AND_P: dict[str, Input] = {"H": spaces.integers(1, 5), "p": spaces.reals(1e-3, 1)}
SHORT: dict[str, Hypothesis] = {"‖φ‖ ≤ 1": lambda features: AtMost(largest_norm(features), 1)}
LONG: dict[str, dict[str, Input]] = {"‖φ‖ ≤ 1": {"features": spaces.vector_sequences(dimension="d", max_norm=10)}}


def widths(features: Array, gram0: Array | None = None) -> Array:
    """Each feature's, before it is added."""
    outer = features[:, :, None] * features[:, None, :]
    before = np.concatenate([0 * outer[:1], outer[:-1]]).cumsum(axis=0)
    return np.asarray(inverse_norm(features, (np.eye(features.shape[1]) if gram0 is None else gram0) + before))
