"""Rewrites calibration.json: `python -m lemmalab.verify.lsvi_ucb.calibrate`, with the shipped learner unchanged.

For each named model the radius starts where the first episode is just optimistic, and rises by 2% after any run that
is not, until 300 fresh runs in a row are. A radius that fails 5% of runs would get that far with probability 2e-7.
"""

import itertools
import json
import math

import numpy as np

from lemmalab.claims.measurement import compare
from lemmalab.mdp import LinearMDP, optimal_q
from lemmalab.report.files import write_atomically

from .radii import CALIBRATED_EPISODES, CALIBRATION_FILE, NAMED_MODELS
from .test_b5_optimism import optimism

CLEAN_RUNS = 300
STEP = 1.02


def calibrate(model: LinearMDP, *, episodes: int = CALIBRATED_EPISODES, clean_runs: int = CLEAN_RUNS) -> float:
    seeds = itertools.count()
    beta = float((optimal_q(model) / np.linalg.norm(model.features, axis=-1)).max())
    while True:
        beta = math.ceil(1000 * STEP * beta) / 1000
        runs = (optimism(model, beta, episodes=episodes, seed=next(seeds)) for _ in range(clean_runs))
        if all(compare(sides).status != "violated" for sides in runs):
            return beta


if __name__ == "__main__":
    radii = {name: calibrate(model) for name, model in NAMED_MODELS.items()}
    text = json.dumps({"episodes": CALIBRATED_EPISODES, "clean_runs": CLEAN_RUNS, "radii": radii}, indent=2)
    write_atomically(CALIBRATION_FILE, text + "\n")
    print(text)
