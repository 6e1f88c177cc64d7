"""Exact gain, bias and diameter, by linear solves and policy iteration. Periodic and multichain models are fine."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csgraph

from lemmalab.maths import Array, Indices, solve
from lemmalab.mdp.models import MixtureMDP, checked_policy

ROUNDING = 1e-12  # a probability this small is 0: ⟨φ, θ⟩ rarely cancels exactly
IMPROVEMENT = 1e-10  # policy iteration keeps an action unless another is better by this share
MAX_ITERATIONS = 10_000


def gain_and_bias(model: MixtureMDP, policy: ArrayLike) -> tuple[Array, Array]:
    """The gain and the bias from each state, of the policy that plays policy[s]. The bias averages to 0."""
    actions, states = checked_policy(policy, (model.S,), model.A), np.arange(model.S)
    P, r = model.P[states, actions], model.rewards[states, actions]
    limit = _limiting_matrix(P)
    gain = limit @ r
    return gain, np.asarray(solve(np.eye(model.S) - P + limit, r - gain))


def optimal_policy(model: MixtureMDP) -> Indices:
    """A policy with the largest gain from every state: improve the gain, and where that ties, the bias."""
    policy = model.rewards.argmax(axis=1)
    for _ in range(MAX_ITERATIONS):
        gain, bias = gain_and_bias(model, policy)
        next_gain = model.P @ gain
        better = _improved(policy, next_gain)
        if (better == policy).all():
            better = _improved(policy, np.where(_best(next_gain), model.rewards + model.P @ bias, -np.inf))
        if (better == policy).all():
            return better
        policy = better
    raise ArithmeticError("policy iteration did not settle: the model is too ill-conditioned")


def gain_and_gaps(model: MixtureMDP) -> tuple[Array, Array]:
    """The optimal gain from each state, and the optimal policy's advantage over each (s, a)."""
    gain, bias = gain_and_bias(model, optimal_policy(model))
    return gain, (gain + bias)[:, None] - model.rewards - model.P @ bias


def communicates(model: MixtureMDP) -> bool:
    edges = model.P.max(axis=1) > ROUNDING
    return bool(csgraph.connected_components(edges, connection="strong")[0] == 1)


def diameter(model: MixtureMDP) -> float:
    """The largest, over pairs of states, of the least expected time from one to the other. It may be infinite."""
    if not communicates(model):
        return math.inf
    return max(_travel_times(model.P, goal).max(keepdims=True).item() for goal in range(model.S))  # type: ignore[no-any-return]


def _travel_times(P: Array, goal: int) -> Array:
    """Policy iteration for a shortest path, from a policy that may always get one step nearer to the goal."""
    states = np.arange(len(P))
    hops = csgraph.shortest_path((P.max(axis=1) > ROUNDING).T.astype(float), unweighted=True, indices=goal)
    policy = (P * (hops[None, :] < hops[:, None])[:, None, :]).sum(axis=-1).argmax(axis=1)
    moving = states != goal
    for _ in range(MAX_ITERATIONS):
        times = solve(np.eye(len(P)) - moving[:, None] * P[states, policy], moving)
        better = np.where(moving, _improved(policy, -(P @ times)), policy)
        if (better == policy).all():
            return np.asarray(times)
        policy = better
    raise ArithmeticError("policy iteration did not settle: the model is too ill-conditioned")


def _best(values: Array) -> NDArray[np.bool_]:
    top = values.max(axis=1, keepdims=True)
    return np.asarray(values >= top - IMPROVEMENT * np.maximum(1, np.abs(top)))


def _improved(policy: Indices, values: Array) -> Indices:
    return np.where(_best(values)[np.arange(len(policy)), policy], policy, values.argmax(axis=1))


def _limiting_matrix(P: Array) -> Array:
    """The Cesàro limit of the powers of P: each closed class's stationary law, weighted by the chance to end there."""
    edges = P > ROUNDING
    count, labels = csgraph.connected_components(edges, connection="strong")
    limit, transient = np.zeros_like(P), np.ones(len(P), dtype=bool)
    for inside in (labels == label for label in range(count)):
        if not edges[np.ix_(inside, ~inside)].any():
            block, n = np.ix_(inside, inside), int(inside.sum())
            limit[block] = solve((np.eye(n) - P[block] + 1).T, np.ones(n))
            transient[inside] = False
    staying = P[np.ix_(transient, transient)]
    if transient.any():
        limit[transient] = solve(np.eye(len(staying)) - staying, (P[transient] @ limit).T).T
    return limit
