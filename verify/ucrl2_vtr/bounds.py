"""The regret bounds that the proofs support, and the links that lead to them, at λ = 1/B² and ε = 1/√T."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from lemmalab import AtMost
from lemmalab.mdp import MixtureMDP
from lemmalab.mdp.average_reward import gain_and_gaps
from lemmalab.runs.long.cases import first_horizon
from lemmalab.runs.setting import P

from .long_runs import Long

NOT_YET = "no step could add enough to reach the bound"  # why a row of `total_at_most` may be vacuous


@dataclass(frozen=True)
class Sizes:
    """`printed` takes each lemma's own constants as they stand. The radii are always those that Lemma B.1 supports."""

    T: int
    d: int
    D: float
    B: float
    printed: bool = False

    @classmethod
    def of(cls, run: Long, *, printed: bool = False) -> "Sizes":
        return cls(run.T, run.model.d, run.told.D, run.told.B, printed)

    def potential(self, squared_length: float) -> float:
        """Lemma A.5."""
        return 2 * self.d * math.log1p(self.T * squared_length * self.B**2 / self.d)

    @property
    def azuma(self) -> float:
        """Lemma A.4, for steps of size 1."""
        return math.sqrt(2 * self.T * math.log(1 / P))

    def _bernstein(self, sigma: float, size: float) -> float:
        """Lemma B.1's radius, with √λB = 1, where the noise and the features both have at most this size."""
        iota = math.log(4 * self.T**2 / P)
        return 8 * sigma * math.sqrt(self.potential(size**2) / 2 * iota) + 4 * size * iota + 1

    @property
    def beta_1(self) -> float:
        """β̂_T of option 1."""
        return self.D * math.sqrt(self.d * math.log((1 + self.T * (self.D * self.B) ** 2) / P)) + 1

    @property
    def beta_2(self) -> float:
        """β̂_T of option 2."""
        return self._bernstein(1, math.sqrt(self.d))

    def theorem_5_1(self) -> float:
        T, d, D, growth = self.T, self.d, self.D, 1 + self.T * (self.D * self.B) ** 2
        episodes = d * math.log(2 * growth) if self.printed else d * math.log2(2 * growth)  # Lemma A.3
        return 2 * math.sqrt(T) + 6 * self.beta_1 * math.sqrt(d * T * math.log(growth)) + D * (self.azuma + episodes)

    @property
    def episodes_2(self) -> float:
        """Lemma B.2."""
        return max(1, 2 * self.d * math.log1p(self.T * self.d * self.B**2))

    def variances(self) -> float:
        """Lemma B.4, with T under its last root."""
        in_widths = self.D**2 * self.beta_2 * math.sqrt(self.T * self.potential(self.d))
        return self.D**2 / 4 * (self.azuma + self.episodes_2 + 1) + 2 * self.D * self.T + in_widths

    def offsets(self) -> float:
        """Lemma B.5."""
        cap, root = self.D**2 / 4, math.sqrt(self.d)
        beta_tilde, beta_check = self._bernstein(cap, cap), self._bernstein(root, root)
        of_the_second_moment = beta_tilde * math.sqrt(self.T * self.potential(cap if self.printed else cap**2))
        of_the_mean = self.D**2 * beta_check * math.sqrt(self.T * self.potential(self.d))
        return of_the_second_moment + of_the_mean

    def weights(self) -> float:
        """J₁."""
        return self.T * self.D**2 / self.d + self.variances() + (1 if self.printed else 2) * self.offsets()

    def theorem_5_3(self) -> float:
        estimation = 4 * self.beta_2 * math.sqrt(self.weights() * self.potential(self.d))
        return 2 * math.sqrt(self.T) + estimation + self.D * (self.azuma + self.episodes_2)


def worst_loss(model: MixtureMDP) -> float:
    """What the worst policy loses in each step, in the long run."""
    best, _ = gain_and_gaps(model)
    most_forgone, _ = gain_and_gaps(replace(model, rewards=1 - model.rewards))
    return float(best[model.start] - (1 - most_forgone[model.start]))


def total_at_most(
    run: Long, name: str, bound: Callable[[Sizes], float], most: float, *, printed: bool = False
) -> AtMost:
    """No step adds more than `most` to this total, so a bound above T times that could not fail."""
    sizes = Sizes.of(run, printed=printed)
    return AtMost(
        run.total(name),
        bound(sizes),
        trivial=bound(sizes) >= run.T * most,
        informative_at=first_horizon(lambda T: bound(replace(sizes, T=T)) < T * most),
        caveat=run.caveat,
    )


def regret_at_most(run: Long, theorem: Callable[[Sizes], float], *, printed: bool = False) -> AtMost:
    """A bound above the worst policy's regret could not fail."""
    sides = total_at_most(run, "regret", theorem, worst_loss(run.model), printed=printed)
    return replace(sides, figures={"regret": run.total("pseudo_regret")})


def _chain(run: Long, bounds_on_i1: dict[str, float], theorem: float) -> dict[str, float]:
    """Each bound is named for the step that leads to it."""
    sizes, slip = Sizes.of(run), run.T * run.told.epsilon
    rest = 2 * slip + sizes.D * (sizes.azuma + run.total("switches"))
    return {
        "the regret": run.total("regret"),
        "optimism": slip + run.total("promised"),
        "the stopping rule": 2 * slip + run.total("estimation") + run.total("martingale"),
        "Azuma": rest + run.total("estimation"),
        **{name: rest + bound for name, bound in bounds_on_i1.items()},
        "the theorem": theorem,
    }


def chain_of_option_1(run: Long) -> dict[str, float]:
    sizes = Sizes.of(run)
    on_i1 = {
        "the confidence set": run.total("widths"),
        "Cauchy-Schwarz": math.sqrt(run.T * run.total("potential")),
        "the potential lemma": math.sqrt(run.T * sizes.potential(sizes.D**2)),
    }
    return _chain(run, {name: 4 * sizes.beta_1 * widths for name, widths in on_i1.items()}, sizes.theorem_5_1())


def chain_of_option_2(run: Long) -> dict[str, float]:
    sizes = Sizes.of(run)
    on_i1 = {
        "the confidence set": run.total("widths"),
        "Cauchy-Schwarz": math.sqrt(run.total("weights") * run.total("potential")),
        "the potential lemma": math.sqrt(run.total("weights") * sizes.potential(sizes.d)),
        "the variance lemmas": math.sqrt(sizes.weights() * sizes.potential(sizes.d)),
    }
    return _chain(run, {name: 4 * sizes.beta_2 * widths for name, widths in on_i1.items()}, sizes.theorem_5_3())
