"""A run of UCRL2-VTR, however it was made, and the quantities of the proofs on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from lemmalab import CannotJudge, InputError
from lemmalab.maths import Array, Indices, Value, inverse_norm, largest, minimum, needs_floats, solve
from lemmalab.mdp import MixtureMDP, gain_and_gaps

from ...support.quantities import inverse_norm_in_floats
from .bounds import Sizes
from .departures import Departures
from .learner_arguments import Setting
from .places import Places
from .planning import Ellipsoid, backup, mid_range, rules_something_out
from .radii import Radii
from .regressions import Regressions

MAX_GRAM_ENTRIES = 5 * 10**7  # over the steps of a run that is rebuilt
VARIANCE = ("estimate", "offset", "weight")


@dataclass(frozen=True)
class Rebuilt:
    """What Algorithm 1 should have computed, as the harness rebuilds it from the history and each episode's w."""

    grams: Array  # (n, d, d): Σ̂_t, before each step or its leap
    sums: Array  # (n, d): Σ̂_t θ̂_t, likewise
    ellipsoids: list[Ellipsoid]  # at the start of each episode
    variances: Array  # (n, 3): option 2's estimate, offset and weight


@dataclass(frozen=True)
class Run:
    """The plan of each of K episodes, and how often each transition was made under it.

    A run that was recorded step by step lists each step by itself, in order. A run of leaps lists each transition once
    for each leap in which it was made, and takes widths and weights at the leap's start.
    """

    model: MixtureMDP
    told: Setting
    plans: dict[str, Any]  # members of the protocol, such as "episode.w", or the error that says why one is missing
    transitions: Indices  # (n, 3): [state, action, next state]
    counts: Indices  # (n,)
    chosen: Indices  # (n,): the learner's own actions, which a forced history overrides
    tallies: dict[str, Value] = field(default_factory=dict)  # see `tally`
    departures: Departures = field(default_factory=Departures)
    leaps: Indices | None = None  # (n,), in a long run: the step at which the leap began, which may be one step long
    eta: float = 0  # by which a leap may have grown a Gram matrix

    def __post_init__(self) -> None:
        if self.leaps is not None:
            needs_floats()  # its steps are gone, or too many to recheck

    # The sizes.

    @property
    def T(self) -> int:
        return int(self.counts.sum())

    @property
    def K(self) -> int:
        return len(self.starts)

    @property
    def d(self) -> int:
        return self.model.d

    @property
    def D(self) -> float:
        return self.told.D

    @property
    def lam(self) -> float:
        return self.told.ridge

    @property
    def epsilon(self) -> float:
        return self.told.epsilon

    @cached_property
    def theory(self) -> Radii:
        """The radii that the statements are about, even if the learner's were scaled.

        For a variant with its own radius, β̂ is scaled so that the last episode's is the largest that it used.
        """
        radii = replace(self.told.radii(self.d), factor=1)
        if self.departures.own_radius:
            return replace(radii, own=largest(self.offered("episode.radius")) / radii.beta_hat(int(self.starts[-1])))
        return radii

    @cached_property
    def sizes(self) -> Sizes:
        """What the theorems' bounds depend on."""
        own = self.own_weights
        weights = None if own is None else (-largest(-own), self.total(own) / self.T)
        return Sizes(self.theory, self.departures.switching_factor, weights)

    @property
    def remark(self) -> str:
        """How the run, or the bound that applies to it, differs from the paper's."""
        leapt = self.eta > 0
        remarks = {
            f"run in leaps of η = {self.eta:g}, which add up to about that share to the regret on average": leapt,
            "the weights are frozen within a leap": leapt and self.told.option == "bernstein",
            self.departures.remark: bool(self.departures.remark),
            "at its own radius": self.departures.own_radius,
            "with its own weights": self.own_weights is not None,
        }
        return "; ".join(remark for remark, applies in remarks.items() if applies)

    @property
    def caveat(self) -> str:
        return "" if self.told.factor == 1 else "the statement itself is about a radius factor of 1"

    @property
    def rounding(self) -> float:
        """The tolerance of an identity."""
        return self.told.rounding(0 if self.leaps is None else self.T)

    # The plans. Each array has a first axis for the episodes.

    def offered(self, name: str) -> Array:
        """What the learner gave as this member of the protocol. A member of `variance` goes with each transition."""
        if name not in self.plans:
            raise CannotJudge(f"the learner does not offer `{name}`", missing=name)
        if isinstance(values := self.plans[name], Exception):
            raise values
        return np.asarray(values)

    @property
    def starts(self) -> Indices:
        """t_k, counting from 1."""
        return self.offered("episode.start").astype(np.int64)

    @property
    def w(self) -> Array:
        """(K, S): the centred values."""
        return self.offered("episode.w")

    @property
    def u(self) -> Array:
        """(K, S). A backup commutes with a shift, so w serves where the learner offers no u."""
        try:
            return self.offered("episode.u")
        except CannotJudge:
            return self.w

    @property
    def offered_ellipsoids(self) -> list[Ellipsoid]:
        members = [self.offered(f"episode.{name}") for name in ("center", "gram", "radius")]
        return [Ellipsoid(*parts) for parts in zip(*members, strict=True)]

    @cached_property
    def ellipsoids(self) -> list[Ellipsoid]:
        """The learner's own, which a variant may build in its own way; if it offers none, the rebuilt ones."""
        try:
            return self.offered_ellipsoids
        except CannotJudge:
            return self.rebuilt.ellipsoids

    @cached_property
    def covered(self) -> Any:
        """(K,): whether the ellipsoid holds θ*."""
        return np.array([ellipsoid.holds(self.model.theta) for ellipsoid in self.ellipsoids])

    @cached_property
    def rules_out_a_kernel(self) -> Any:
        """(K,): whether the ellipsoid has seen data, and leaves out some valid kernel."""
        episodes = zip(self.starts, self.offered_ellipsoids, strict=True)
        return np.array([start > 1 and rules_something_out(self.model, ellipsoid) for start, ellipsoid in episodes])

    @cached_property
    def Q(self) -> Array:
        """(K, S, A): the harness's optimistic backup of u, over the ellipsoid. It is 0 where θ* was lost."""
        phi, r = self.model.features, self.model.rewards
        episodes = zip(self.ellipsoids, self.u, self.covered, strict=True)
        return np.array([backup(phi, r, ellipsoid)(u) if covered else 0 * r for ellipsoid, u, covered in episodes])

    @property
    def rise(self) -> Array:
        """(K, S): what one more backup would add to u."""
        return np.asarray(largest(self.Q, axis=2) - self.u)

    @property
    def gain(self) -> Array:
        """(K,): the learner's optimistic gain ρ_k; if it offers none, the middle of the rise."""
        try:
            return self.offered("episode.gain")
        except CannotJudge:
            return np.asarray(mid_range(self.rise))

    # The transitions. Each array has an entry for each, and `total` sums one over the steps.

    @property
    def states(self) -> Indices:
        return self.transitions[:, 0]

    @property
    def actions(self) -> Indices:
        return self.transitions[:, 1]

    @property
    def next_states(self) -> Indices:
        return self.transitions[:, 2]

    @cached_property
    def episode(self) -> Indices:
        """The one in which the transition was made."""
        return np.searchsorted(self.starts, self.counts.cumsum(), side="right") - 1

    @property
    def times(self) -> Indices:
        """The step at which it was made, or at which its leap began, counting from 1."""
        return np.arange(1, len(self.transitions) + 1) if self.leaps is None else self.leaps

    @property
    def places(self) -> tuple[str, Sequence[str]]:
        """An axis that names the step, the state and the action."""
        return "step", Places(self.times, self.states, self.chosen)

    @property
    def own_weights(self) -> Array | None:
        """σ̄², if the learner is a variant that has weights of its own."""
        is_weighted = self.told.option == "bernstein" or isinstance(self.plans.get("variance.weight"), np.ndarray)
        return self.offered("variance.weight") if self.departures.own_weights and is_weighted else None

    @property
    def rewards(self) -> Array:
        return np.asarray(self.model.rewards[self.states, self.actions])

    @property
    def features(self) -> Array:
        """(n, d): φ_{w_k}(s, a)."""
        phi_w = np.einsum("satd,kt->ksad", self.model.features, self.w)
        return np.asarray(phi_w[self.episode, self.states, self.actions])

    def expected(self, f: Array) -> Array:
        """[P f_k](s, a), for an f of shape (K, S): its true mean at the next state."""
        return np.asarray((self.model.P[self.states, self.actions] * f[self.episode]).sum(axis=-1))

    def at_state(self, f: Array) -> Array:
        """f_k(s)."""
        return np.asarray(f[self.episode, self.states])

    def at_next_state(self, f: Array) -> Array:
        """f_k(s')."""
        return np.asarray(f[self.episode, self.next_states])

    @property
    def variance(self) -> Array:
        """[𝕍 w_k](s, a): the true variance of the next value."""
        return self.expected(self.w**2) - self.expected(self.w) ** 2

    # Totals over the whole run.

    def total(self, term: Array) -> Value:
        return (self.counts * term).sum()

    @property
    def regret(self) -> Value:
        """Tρ* - Σ r_t."""
        optimal_gains, _ = gain_and_gaps(self.model)
        return self.total(optimal_gains[self.model.start] - self.rewards)

    @property
    def pseudo_regret(self) -> Value:
        """The sum of the optimal policy's advantage over each action played. It has less noise than the regret."""
        _, gaps = gain_and_gaps(self.model)
        return self.total(gaps[self.states, self.actions])

    @property
    def I1(self) -> Value:
        """Σ (P_k w_k - P w_k): how far the optimistic model P_k overrated the next value."""
        optimistic = self.Q[self.episode, self.states, self.actions] - self.rewards
        return self.total(optimistic - self.expected(self.u))

    @property
    def I2(self) -> Value:
        """Σ (P w_k - w_k(s_t))."""
        return self.total(self.expected(self.w) - self.at_state(self.w))

    def tally(self, name: str) -> Value:
        """A total or a maximum that depends on the order of the steps. Norms are those of Σ̂_t⁻¹.

        "widths" is Σ min{σ̄_t, ‖φ_t‖} and "potential" is Σ min{1, ‖φ_t/σ̄_t‖²}.
        "weights" is Σ σ̄_t², and "offsets" is Σ E_t.
        "coverage" is the largest ‖θ* - θ̂_t‖/β̂_t, in the norm of Σ̂_t, at any step or at the start of any leap.
        "variance_error" is the largest error of the variance estimate, over E_t.
        """
        tallies = {
            "widths": lambda: self.total(minimum(self.weights**0.5, self.widths)),
            "potential": lambda: self.total(minimum(1, self.widths**2 / self.weights)),
            "weights": lambda: self.total(self.weights),
            "offsets": lambda: self.total(self._of_the_variance("offset")),
            "coverage": self._coverage,
            "variance_error": self._variance_error,
        }
        return self.tallies[name] if name in self.tallies else tallies[name]()

    def _coverage(self) -> float:
        """Between its own ellipsoids, those of a learner that follows the paper are the rebuilt ones."""
        ratios = [ellipsoid.distance(self.model.theta) / ellipsoid.radius for ellipsoid in self.ellipsoids]
        if not (self.departures.own_radius or self.departures.own_regression):
            away = solve(self.rebuilt.grams, self.rebuilt.sums) - self.model.theta
            errors = np.sqrt(np.einsum("ni,nij,nj->n", away, self.rebuilt.grams, away).clip(0))
            ratios.append((errors / self.told.radii(self.d).beta_hat(self.times.astype(float))).max())
        return float(max(ratios))

    def _variance_error(self) -> float:
        error, offset = np.abs(self._of_the_variance("estimate") - self.variance), self._of_the_variance("offset")
        return float(np.where(error > 1e-12, error / np.maximum(offset, 1e-12), 0).max())

    def _of_the_variance(self, part: str) -> Array:
        """The learner's own; if it offers none, the rebuilt one."""
        try:
            return self.offered(f"variance.{part}")
        except CannotJudge:
            return np.asarray(self.rebuilt.variances[:, VARIANCE.index(part)])

    # What needs the steps, or the leaps, in order.

    @property
    def proof_applies(self) -> bool:
        """Whether every ellipsoid held θ*, and the learner chose every action."""
        return bool(self.covered.all() and np.all(self.chosen == self.transitions[:, 1]))

    @cached_property
    def rebuilt(self) -> Rebuilt:
        """A variant's own radius and weights take the place of the paper's."""
        if (most := MAX_GRAM_ENTRIES // self.d**2) < len(self.transitions):
            raise InputError(f"steps={self.T} must be an integer from 1 to {most:,}, the most that a trace can hold")
        fits = Regressions(self.model.features, self.told.radii(self.d))
        grams, sums, ellipsoids, variances = [], [], [], list[Any]()
        w, starts, own = self.w, set(self.starts.tolist()), self.own_weights
        for i, end in pairwise([0, *(np.flatnonzero(np.diff(self.times)) + 1).tolist(), len(self.transitions)]):
            grams += [fits.Sigma] * (end - i)
            sums += [fits.b] * (end - i)
            if fits.t in starts:
                ellipsoids.append(fits.ellipsoid())
            if self.eta:
                leap = self.transitions[i:end], self.counts[i:end], None if own is None else own[i:end]
                variances.extend(fits.leap(w[self.episode[i]], *leap))
            else:
                s, a, s_next = self.transitions[i]
                variances.append(fits.observe(w[self.episode[i]], s, a, s_next, None if own is None else own[i]))
        if self.departures.own_radius:
            radii = self.offered("episode.radius")
            ellipsoids = [replace(each, radius=radius) for each, radius in zip(ellipsoids, radii, strict=True)]
        return Rebuilt(np.array(grams), np.array(sums), ellipsoids, np.array(variances))

    @property
    def weights(self) -> Array:
        """(n,): σ̄², as rebuilt. Option 1's are all 1."""
        if (own := self.own_weights) is not None:
            return own
        return self.rebuilt.variances[:, 2] if self.told.option == "bernstein" else np.ones(len(self.transitions))

    @cached_property
    def widths(self) -> Array:
        """(n,): ‖φ_{w_k}(s_t, a_t)‖ in the norm of the rebuilt Σ̂_t⁻¹."""
        width = inverse_norm if self.leaps is None else inverse_norm_in_floats
        return np.asarray(width(self.features, self.rebuilt.grams))


def worst_loss(model: MixtureMDP) -> float:
    """What the worst policy loses in each step, in the long run."""
    best, _ = gain_and_gaps(model)
    most_forgone, _ = gain_and_gaps(replace(model, rewards=1 - model.rewards))
    return float(best[model.start] - (1 - most_forgone[model.start]))
