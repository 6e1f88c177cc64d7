"""Sequences of features, such as one step of Algorithm 1 meets over the episodes."""

from typing import Any

import numpy as np

from lemmalab import AtMost, spaces
from lemmalab.claims.definition import Experiment, Hypothesis, Input
from lemmalab.maths import largest_norm

from ..common import drawn

FEATURES: dict[str, Input] = {"features": spaces.vector_sequences(dimension="d", max_length=20)}
H_AND_P: dict[str, Input] = {"H": spaces.integers(1, 5), "p": spaces.reals(1e-3, 1)}
NORM_AT_MOST_1: dict[str, Hypothesis] = {"‖φ‖ ≤ 1": lambda features: AtMost(largest_norm(features), 1)}
ANY_NORM: dict[str, dict[str, Input]] = {"‖φ‖ ≤ 1": {"features": spaces.vector_sequences(dimension="d", max_norm=10)}}


def short_and_long(more: dict[str, Input]) -> list[Experiment]:
    """The constants are tightest on short sequences. Only long ones test more than that each width is at most 1."""

    def derive(dimension: int, length: int, stream: int, **rest: Any) -> dict[str, Any]:
        features = np.random.default_rng(stream).standard_t(2, (length, dimension))
        return {"features": features / np.linalg.norm(features, axis=1, keepdims=True), **rest}

    sizes = {
        "dimension": spaces.integers(1, 8),
        "length": spaces.integers(400, 1500),
        "stream": spaces.integers(0, 999),
    }
    return [drawn(FEATURES | more), drawn(sizes | more, name="long sequences", derive=derive, effort=0.03, refine=0)]
