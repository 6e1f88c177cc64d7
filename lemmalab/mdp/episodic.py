"""Exact values of an episodic model, by backward induction."""

import numpy as np
from numpy.typing import ArrayLike

from lemmalab.maths import Array
from lemmalab.mdp.models import LinearMDP, checked_policy


def optimal_q(model: LinearMDP) -> Array:
    """Q*, of shape (H, S, A)."""
    Q, V = np.empty(model.r.shape, dtype=np.result_type(model.P, model.r)), np.zeros(model.S)
    for h in reversed(range(model.H)):
        Q[h] = model.r[h] + model.P[h] @ V
        V = Q[h].max(axis=-1)
    return Q


def policy_values(model: LinearMDP, policy: ArrayLike) -> Array:
    """V^π, of shape (H, S), for the policy that plays policy[h][s]."""
    actions, states = checked_policy(policy, (model.H, model.S), model.A), np.arange(model.S)
    V = np.zeros((model.H + 1, model.S), dtype=np.result_type(model.P, model.r))
    for h in reversed(range(model.H)):
        V[h] = model.r[h, states, actions[h]] + model.P[h, states, actions[h]] @ V[h + 1]
    return V[:-1]
