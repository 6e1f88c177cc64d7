"""The radii at which LSVI-UCB is judged: the one that the proof supports, and calibrated ones for each named model."""

import json
import math
from pathlib import Path

import numpy as np

from lemmalab.mdp import LinearMDP, combination_lock, episodic_hard_instance, episodic_river_swim
from lemmalab.runs.radius import theory_radius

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


def first_uncapped_horizon(model: LinearMDP) -> int:
    """The least K at which the theory's bonus can be under the cap H. A width is at least ‖φ‖/√K."""
    shortest = float(np.linalg.norm(model.features, axis=-1).min())
    K = 1
    while (needed := math.floor((theory_radius(model.d, model.H, K) * shortest / model.H) ** 2) + 1) > K:
        K = needed
    return K
