"""A run of LSVI-UCB: its plans at some checkpoints, with the transition counts up to each.

Every way of making a run gives this one type, so a lemma is written once.
- `step_by_step.py` runs the learner under test, with a checkpoint in each episode.
- `replay.py` works out the one plan that Algorithm 1 makes after a given history.
- `long_runs.py` runs the learner under test for up to billions of episodes, with about ten checkpoints in each decade.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypedDict

import numpy as np

from lemmalab import CannotJudge, InputError, Learner
from lemmalab.maths import Array, Indices, Value, in_floats, inverse_norm, maximum, needs_floats, solve
from lemmalab.mdp import LinearMDP, optimal_q
from lemmalab.runs import Checkpoints, Plans

from ...support.quantities import inverse_norm_in_floats
from .counts import Counts
from .radius import Radius

BLOCK = 10**7  # numbers: widths are solved for about this many at a time


def widths(features: Array, Lambda: Array, norm: Callable[[Array, Array], Value] = inverse_norm) -> Array:
    """(n, H, S, A): ‖φ(s, a)‖ in the norm of Λ⁻¹, where Lambda is (n, H, d, d)."""
    grams, at_once = Lambda.reshape(-1, 1, 1, *Lambda.shape[2:]), 1 + BLOCK // features.size
    blocks = [norm(features, grams[first : first + at_once]) for first in range(0, len(grams), at_once)]
    return np.concatenate(blocks).reshape(*Lambda.shape[:2], *features.shape[:2])


class Remarks(TypedDict):
    caveat: str
    remark: str
    figures: dict[str, float]


@dataclass(frozen=True)
class OnlyFloats:
    """Marks a run that is too long to recheck rigorously. A recheck stops when it reaches this."""

    def __post_init__(self) -> None:
        needs_floats()


@dataclass(frozen=True)
class Run:
    """Arrays begin with the n checkpoints, and then the H steps. Steps count from 0."""

    only_floats: OnlyFloats | None = field(default=None, kw_only=True)
    model: LinearMDP
    radius: Radius  # the one that the learner was given
    ridge: float
    K: int  # episodes in all, with any that were fed to the learner
    counts: Counts  # of the data that each plan rests on
    plans: Plans
    played: Indices  # (n, H, 2): the state and action at each step of a checkpoint's episode
    totals: dict[str, float] = field(default_factory=dict)  # sums over all episodes, by their names in `lemmalab run`
    regret_curve: tuple[Indices, Array] | None = None  # of a long run: some episodes, and the regret up to each
    only_first_step: bool = False  # a replay plays no further, so `played` means nothing after it
    constant: float = 1.0  # at which a claim that "there is a constant" is tried
    seen: Counts | None = None  # all the data up to each checkpoint, if a plan may rest on less
    departures: tuple[str, ...] = ()  # the lines of Algorithm 1 that the learner says it changes
    eta: float = 0.0  # of its leaps, if it was made in leaps

    @classmethod
    def of(cls, kept: Checkpoints, learner: Learner, radius: Radius, ridge: float, **more: Any) -> "Run":
        """From what a recorder kept. A learner that offers `episodes_fitted` says how much of the data it used."""
        model, plans, rows = kept.model, kept.plans, kept.seen.rows
        shape = (*model.r.shape, model.S)
        counts = seen = Counts.of(kept.seen, shape, episodes=kept.episodes)
        if "episodes_fitted" in plans:
            fitted = plans["episodes_fitted"].astype(np.int64)
            if (np.diff(fitted) < 0).any():
                raise InputError("the learner's episodes_fitted went down; a plan may not rest on less than the last")
            if not np.isin(fitted, rows[:, 0]).all():
                raise CannotJudge("the learner's plan rests on part of a leap", out_of_reach=True)
            counts = Counts.of(kept.seen, shape, episodes=fitted)
        own, played = rows[np.isin(rows[:, 0], kept.episodes)], np.empty((len(seen), model.H, 2), np.int64)
        played[np.searchsorted(kept.episodes, own[:, 0]), own[:, 1]] = own[:, 2:4]
        more |= {"seen": None if counts is seen else seen, "departures": tuple(learner.departures())}
        return cls(model, radius, ridge, kept.K, counts, plans, played, **more)

    # The episodes

    @cached_property
    def k(self) -> Indices:
        """(n,): the number of each checkpoint's episode, from 1."""
        return (self.seen or self.counts).episodes + 1

    @cached_property
    def given_beta(self) -> Array:
        """(n, 1, 1, 1): the radius that the learner was given, for the episode in which it made each fit."""
        return np.reshape(self.radius(self.counts.episodes + 1), (-1, 1, 1, 1))

    @cached_property
    def beta(self) -> Array:
        """The same, unless the learner says that it changes the radius or line 6, and offers its own `beta`."""
        may_differ = {"lsvi.alg1.radius", "lsvi.alg1.q"} & set(self.departures)
        if may_differ and "beta" in self.plans and self.uses_its_own_beta.all():
            return self.plans["beta"].reshape(-1, 1, 1, 1)
        return self.given_beta

    @cached_property
    def uses_its_own_beta(self) -> Any:
        """(n,): whether the learner's attribute `beta` gives its values, as far as they are below the steps left."""
        expected = self.fit(self.w) + self.plans["beta"].reshape(-1, 1, 1, 1) * self.own_width
        ours, theirs = (np.minimum(in_floats(Q), self.steps_left) for Q in (expected, self.Q))
        return np.isclose(ours, theirs, rtol=1e-6, atol=1e3 * self.rounding).all(axis=(1, 2, 3))

    @property
    def rounding(self) -> float:
        """The tolerance of a solve with Λ, whose condition number may reach K/λ. It is the usual one until 1e5."""
        return max(1e-9, 1e-14 * self.K / in_floats(self.ridge))

    @property
    def steps_left(self) -> Indices:
        """(H, 1, 1): the paper's H + 1 - h."""
        return np.arange(self.model.H, 0, -1)[:, None, None]

    @property
    def was_played(self) -> Any:
        """(H,): whether each step was."""
        return np.arange(self.model.H) < (1 if self.only_first_step else self.model.H)

    def as_played(self, values: Value) -> Array:
        """(n, H): the entries of an (n, H, S, A) array at the states and actions that were played."""
        n, h = np.indices(self.played.shape[:2])
        return np.asarray(np.broadcast_to(values, self.Q.shape)[n, h, self.played[..., 0], self.played[..., 1]])

    # The learner's values

    @property
    def Q(self) -> Array:
        """(n, H, S, A)."""
        return self.plans.Q

    @property
    def V(self) -> Array:
        """(n, H, S, 1): max_a Q."""
        return np.asarray(self.Q.max(axis=-1, keepdims=True))

    @cached_property
    def V_next(self) -> Array:
        """(n, H, S): max_a Q at the following step, which is 0 after the last."""
        V = self.V[..., 0]
        return np.concatenate([V[:, 1:], np.zeros_like(V[:, :1])], axis=1)

    # What the counts give, whatever the learner made of them

    @cached_property
    def Lambda(self) -> Array:
        """(n, H, d, d): λI + Σ φφᵀ over the earlier episodes."""
        return self.counts.gram_matrices(self.model.features, self.ridge)

    @cached_property
    def width(self) -> Array:
        """(n, H, S, A): ‖φ(s, a)‖ in the norm of Λ⁻¹."""
        return widths(self.model.features, self.Lambda, self._norm)

    @property
    def _norm(self) -> Callable[[Array, Array], Value]:
        return inverse_norm_in_floats if self.only_floats else inverse_norm

    def norm_of(self, vectors: Array) -> Value:
        """(n, H): the norms in Λ⁻¹ of vectors of shape (n, H, d)."""
        return self._norm(vectors, self.Lambda)

    def summed(self, of_pairs: Value = 0, of_next_states: Value = 0) -> Array:
        """(n, H, d): Σ φ·[f(s, a) + g(s')] over the earlier episodes. f is (n, H, S, A), and g is (n, H, S)."""
        shape = (len(self.counts), *self.model.r.shape)
        f, g = np.broadcast_to(of_pairs, shape), np.broadcast_to(of_next_states, shape[:-1])
        return self.counts.summed(self.model.features, f, g)

    @cached_property
    def reward_noise(self) -> Value:
        """(n, H, d): Σ φ [the reward paid - r] over the earlier episodes, which is 0 unless rewards are random."""
        return self.counts.reward_noise(self.model.features)

    @property
    def weighted_targets(self) -> Array:
        """(n, H, d): Σ φ [the reward paid + V_next(s')] over the earlier episodes."""
        return np.asarray(self.summed(self.model.r, self.V_next) + self.reward_noise)

    @cached_property
    def noise(self) -> Array:
        """(n, H, d): Σ φ [V_next(s') - P V_next] over the earlier episodes."""
        return self.summed(-self.expected(self.V_next), self.V_next)

    def expected(self, V_next: Array) -> Array:
        """(n, H, S, A): P V_next, for values of shape (n, H, S)."""
        return np.stack([self.model.expected_next(h, V_next[:, h]) for h in range(self.model.H)], axis=1)

    def fit(self, w: Array) -> Array:
        """(n, H, S, A): ⟨φ(s, a), w⟩, for weights of shape (n, H, d)."""
        return np.asarray(np.einsum("sad,khd->khsa", self.model.features, w))

    # The learner's own regression. The guarantees are about this one, which a variant may keep in its own way. For a
    # learner that offers only Q values, the one from the counts stands in.

    @cached_property
    def w(self) -> Array:
        """(n, H, d)."""
        try:
            return self.plans.w
        except CannotJudge:
            return np.asarray(solve(self.Lambda, self.weighted_targets))

    @cached_property
    def own_width(self) -> Array:
        """(n, H, S, A)."""
        try:
            return widths(self.model.features, self.plans.Lambda, self._norm)
        except CannotJudge:
            return self.width

    @property
    def bonus(self) -> Array:
        """(n, H, S, A): the radius times the learner's own width."""
        return self.beta * self.own_width

    @property
    def bonus_added(self) -> Array:
        """The same, unless the learner says that it changes line 6. It is then whatever its Q adds to its fit."""
        if "lsvi.alg1.q" not in self.departures:
            return self.bonus
        added, is_capped = self.Q - self.fit(self.w), in_floats(self.Q) >= self.steps_left
        return np.where(is_capped, maximum(added, self.bonus), added)

    # The truth

    @property
    def Q_star(self) -> Array:
        """(H, S, A)."""
        return optimal_q(self.model)

    @cached_property
    def backup(self) -> Array:
        """(n, H, S, A): r + P V_next, which the regression estimates."""
        return np.asarray(self.model.r + self.expected(self.V_next))

    @cached_property
    def bellman_error(self) -> Array:
        """(n, H, S, A): how far the learner's fit is from the backup."""
        return np.asarray(np.abs(self.fit(self.w) - self.backup))

    # The whole run

    @property
    def regret(self) -> float:
        return self.total("regret")

    def total(self, name: str) -> float:
        if name not in self.totals:
            raise CannotJudge(f"only a run in leaps keeps the total `{name}`", out_of_reach=True)
        return self.totals[name]

    @property
    def stretch(self) -> float:
        """How many times Lemma D.2's bound the squared widths may sum to. It is 1 for Algorithm 1, in leaps too."""
        return self.totals.get("stretch", 1.0)

    @property
    def inflation(self) -> float:
        """The most by which a radius of the learner's own exceeded the one that it was given, and at least 1."""
        return self.totals.get("inflation", 1.0)

    # For the report

    def axes(self, *inner: str) -> list[Any]:
        """Names for the axes of a comparison, so that a violation is located by its episode, counted from 0."""
        return [("episode", (self.k - 1).tolist()), "step", *inner]

    def in_time(self, *inner: str) -> dict[str, Any]:
        """The axes, and when each entry arose, so that the first fault of a run is the one that is shown."""
        return {"axes": self.axes(*inner), "when": (self.k - 1).reshape(-1, 1, *[1] * len(inner))}

    def remarks(self, *totals: str) -> Remarks:
        """The regret and these other totals as figures, and what a reader should know of how the run was made."""
        needed = in_floats(Radius.of_the_theory(self.model, self.K)(self.K))
        is_covered = self.ridge == 1 and np.isclose(in_floats(self.radius(self.K)), needed, rtol=1e-12)
        caveat = "" if is_covered else f"the lemma itself is about λ = 1 and the theory's radius, here {needed:.4g}"
        remark = f"in leaps, with η = {self.eta:g}, which adds up to about that share to the regret" if self.eta else ""
        figures = {name: in_floats(self.total(name)) for name in ("regret", *totals)}
        return {"caveat": caveat, "remark": remark, "figures": figures}
