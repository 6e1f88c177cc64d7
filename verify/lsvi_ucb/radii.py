"""The radii at which LSVI-UCB is judged: the one that the proof supports, and calibrated ones for each named model."""

import json
import math
from pathlib import Path

import numpy as np

from lemmalab.mdp import LinearMDP, combination_lock, episodic_hard_instance, episodic_river_swim

P = 0.05  # the paper's p

NAMED_MODELS = {
    "combination lock": combination_lock(combination=[2, 0, 1, 1], actions=3, slip=0.2),
    "RiverSwim": episodic_river_swim(states=3, H=4),
    "hard instance": episodic_hard_instance(signs=[1, -1, 1], delta=1 / 3, gap=1 / 4, H=3),
}
CALIBRATED_EPISODES = 120
CALIBRATION_FILE = Path(__file__).with_name("calibration.json")


def calibrated_radius(lemma: str, name: str) -> float:
    """Found once, with the shipped learner, by `calibrate.py`. It is never fitted to the learner under test."""
    return float(json.loads(CALIBRATION_FILE.read_bytes())["radii"][lemma][name])


def theory_radius(d: int, H: int, K: int, *, p: float = P) -> float:
    """The β at which Lemma B.4 holds with probability 1 - p/2, for λ = 1. docs/claims.md derives it.

    β bounds the value class whose covering number it pays for, so it is a fixed point. The map is increasing and
    logarithmic, so iterating from above stays above it.
    """
    beta = 1e6 * d * H
    for _ in range(20):
        log_det = d / 2 * math.log1p(K)
        log_cover = d * math.log1p(8 * K**1.5 / math.sqrt(d)) + d**2 * math.log1p(8 * (beta * K / H) ** 2 / d**1.5)
        noise = math.sqrt(4 * H**2 * (log_det + log_cover + math.log(2 * H / p)) + 8 * d**2 * H**2)
        beta = 4 * H * math.sqrt(d) + noise
    return beta


def first_uncapped_horizon(model: LinearMDP) -> int:
    """The least K at which the theory's bonus can be under the cap H. A width is at least ‖φ‖/√K."""
    shortest = float(np.linalg.norm(model.features, axis=-1).min())
    K = 1
    while (needed := math.floor((theory_radius(model.d, model.H, K) * shortest / model.H) ** 2) + 1) > K:
        K = needed
    return K
