"""Recording a learner on a linear mixture MDP in leaps: many steps under one policy, which it is fed as counts."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from lemmalab.errors import CannotJudge, InputError
from lemmalab.maths import Array, Indices
from lemmalab.mdp.average_reward import ROUNDING
from lemmalab.mdp.models import MixtureMDP
from lemmalab.runs.average_reward import AverageRewardTrace, Members
from lemmalab.runs.environment import checked_action, offered
from lemmalab.runs.leaps import MAX_LEAPING_HORIZON
from lemmalab.runs.long_run import Progress, silent
from lemmalab.runs.transition_counts import Chain, Distributions

MAX_STATES = 50  # a leap costs S³ for each binary digit of its length
MAX_CONDITION = 1e14  # of a Gram matrix with its diagonal scaled to 1; widths are then good to about 1%
KEPT_ENTRIES = 10**5  # S³, over the chains that are kept for policies which may return


class _Growth:
    """The recorder's own Gram matrices, which decide how long a leap may be.

    They are those of φ_w, with the learner's weights, and of φ_{w²} if it has weights.
    """

    def __init__(self, model: MixtureMDP, ridge: float) -> None:
        self._model, self._grams = model, np.array([ridge * np.eye(model.d)] * 2)
        self._precisions = np.array([1.0, 0])  # the most that a step counted for in each, in the latest leap

    def begin(self, w: Array, policy: Array) -> None:
        self._w, (self._states, actions) = np.array([w, w**2]), policy.nonzero()
        self._shares = policy[self._states, actions]
        roots = np.linalg.cholesky(self._grams)
        self._whitened = np.linalg.solve(roots, self._features(self._states, actions).mT)

    def expected(self, visits: Array) -> float:
        """By what share a matrix would grow with these visits to the states, in the direction where it grows most."""
        added = self._whitened * (visits[self._states] * self._shares) @ self._whitened.mT
        return float((np.linalg.eigvalsh(added)[:, -1] * self._precisions).max())

    def add(self, states: Indices, actions: Indices, counts: Indices, weights: list[Any]) -> None:
        precisions = np.array([(1, 0) if weight is None else (1 / weight, 1) for weight in weights]).T
        x, self._precisions = self._features(states, actions), precisions.max(axis=1)
        self._grams += x.mT * (counts * precisions)[:, None] @ x

    def condition(self) -> float:
        """The larger of their condition numbers. The sizes of the coordinates do not matter to rounding."""
        sizes = np.sqrt(self._grams.diagonal(0, 1, 2))
        eigenvalues = np.linalg.eigvalsh(self._grams / sizes[:, None] / sizes[..., None])
        return float((eigenvalues[:, -1] / np.maximum(eigenvalues[:, 0], 1e-300)).max())

    def _features(self, states: Indices, actions: Indices) -> Array:
        return np.asarray((self._w @ self._model.features[states, actions]).swapaxes(0, 1))


def record_leaps(
    learner: Any,
    model: MixtureMDP,
    *,
    steps: int,
    rng: np.random.Generator,
    ridge: float,
    eta: float,
    samples: int = 1,
    stops: Sequence[int] = (),
    progress: Progress = silent,
) -> AverageRewardTrace:
    """Run an AverageRewardLearner whose `observe` takes `times`, for exactly this many steps.

    Before each leap it is asked to act in every state, `samples` times, and the frequencies of its answers are the
    leap's policy. The leap is so short that the time, and in expectation each Gram matrix, grows by at most 1 + eta.
    A leap also ends at each of the stops.
    """
    if not (isinstance(steps, int | np.integer) and 1 <= steps <= MAX_LEAPING_HORIZON):
        raise InputError(f"steps={steps!r} must be an integer from 1 to {MAX_LEAPING_HORIZON:,}")
    if model.S > MAX_STATES:
        raise InputError(f"the model has {model.S:,} states, and leaps take at most {MAX_STATES}; use another engine")
    members, growth, rows = Members(learner, model), _Growth(model, ridge), list[tuple[int, ...]]()
    P = np.where(model.P > ROUNDING, model.P, 0)
    P /= P.sum(axis=-1, keepdims=True)

    @lru_cache(1 + KEPT_ENTRIES // model.S**3)
    def under(policy: bytes) -> tuple[Chain, Distributions]:
        """The chain of states, and the action given both ends of a step."""
        moves = np.frombuffer(policy).reshape(model.S, model.A, 1) * P
        return Chain(moves.sum(axis=1)), Distributions(moves.swapaxes(1, 2))

    done, state, ends = 0, int(model.start), sorted({int(steps), *(int(stop) for stop in stops if 0 < stop < steps)})
    while done < steps:
        policy = _policy(learner, model, state, samples)
        members.after_act(done + 1)
        chain, actions_taken = under(policy.tobytes())
        growth.begin(offered("episode.w", members.latest("episode.w")), policy)
        n = _length(chain, state, growth, eta=eta, longest=min(int(eta * done), ends[0] - done))
        moves, state = chain.counts(state, n, rng)
        counts = actions_taken.split(moves, rng)
        (states, next_states, actions), made, weights = counts.nonzero(), counts[counts > 0], []
        for s, a, s_next, times in np.transpose([states, actions, next_states, made]).tolist():
            learner.observe(s, a, s_next, times=times)
            members.after_observe()
            weights.append(members.latest("variance.weight"))
            rows.append((s, a, s_next, times, done + 1))
        growth.add(states, actions, made, weights)
        if growth.condition() > MAX_CONDITION:
            reason = f"a Gram matrix's condition number passes {MAX_CONDITION:.0e}, where rounding may decide the run"
            raise CannotJudge(f"{reason}; on this model, stop by about {done:.0e} steps", out_of_reach=True)
        done += n
        ends = ends[1:] if done == ends[0] else ends
        progress(n)
    table = np.array(rows)
    return AverageRewardTrace(model, table[:, :3], table[:, 1], members.whole(len(rows)), table[:, 3], table[:, 4])


def _policy(learner: Any, model: MixtureMDP, state: int, samples: int) -> Array:
    """(S, A). The current state is asked about first, as it would be in a run without leaps."""
    policy, act = np.zeros((model.S, model.A)), learner.act
    for s in [*range(state, model.S), *range(state)] * samples:
        policy[s, checked_action(act(s), model.A)] += 1 / samples
    return policy


def _length(chain: Chain, state: int, growth: _Growth, *, eta: float, longest: int) -> int:
    """The longest power of two that is within eta, lengthened at its own rate of growth. It is at least 1."""
    level = longest.bit_length() - 1
    while level > 0:
        if (grown := growth.expected(chain.visits(state, level))) <= eta:
            return min(longest, int(2**level * eta / max(grown, eta / 2)))
        level -= max(1, int(math.log2(grown / eta) / 2))
    return 1
