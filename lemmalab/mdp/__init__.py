"""Finite models, their validators, exact solvers and named instances. Hypothesis strategies are in `strategies`."""

from lemmalab.mdp.assumptions import validate
from lemmalab.mdp.average_reward import diameter, gain_and_bias, optimal_policy
from lemmalab.mdp.episodic import optimal_q, policy_values
from lemmalab.mdp.models import LinearMDP, MixtureMDP
from lemmalab.mdp.named import (
    combination_lock,
    episodic_hard_instance,
    episodic_river_swim,
    hard_instance,
    river_swim,
)

__all__ = [
    "LinearMDP",
    "MixtureMDP",
    "combination_lock",
    "diameter",
    "episodic_hard_instance",
    "episodic_river_swim",
    "gain_and_bias",
    "hard_instance",
    "optimal_policy",
    "optimal_q",
    "policy_values",
    "river_swim",
    "validate",
]
