"""`PEER_PYTHON benchmarks/peer.py MODEL.npz EPISODES`: rlberry-scool's LSVIUCBAgent, timed in its own environment.

Its `run_lsvi` is wrapped in `numba.njit`, and compiled before the clock starts. It prints its CPU seconds.
"""

import sys
import time

import numba
import numpy as np
from rlberry.envs import FiniteMDP
from rlberry_scool.agents.linear import LSVIUCBAgent, lsvi_ucb

model = np.load(sys.argv[1])
features = model["features"]


class Features:
    def __init__(self, env):
        self.shape = features.shape[-1:]

    def map(self, observation, action):
        return features[observation, action]


def seconds(episodes):
    """The peer knows only kernels that are the same at every step, so it gets the first step's."""
    env = FiniteMDP(model["r"][0], model["P"][0])
    agent = LSVIUCBAgent(env, horizon=len(model["r"]), feature_map_fn=Features, gamma=1.0, reg_factor=1.0, seeder=0)
    agent.set_writer(None)
    began = time.process_time()
    agent.fit(episodes)
    return time.process_time() - began


lsvi_ucb.run_lsvi = numba.njit(lsvi_ucb.run_lsvi)
seconds(2)
print(seconds(int(sys.argv[2])))
