"""Theorem 5.5 and its repair, against the best of all learners."""

from dataclasses import dataclass

from hypothesis import strategies as st

from lemmalab import AtMost, claim, spaces
from lemmalab.claims.definition import Experiment, Hypothesis, Input
from lemmalab.claims.fields import Count, Positive
from lemmalab.maths import Value, sqrt
from lemmalab.runs.long.cases import only_in_floats

from ..common import built, drawn
from . import PAPER
from .bayes import MAX_STEPS, bayes_regret
from .theorem_5_5 import REPAIRED_FACTOR, THRESHOLD, theorems_gap


@dataclass(frozen=True)
class Best:
    """The Bayes-optimal learner's regret, which no learner's mean over θ can be below."""

    d: int
    D: float
    T: int
    gap: float
    regret: float
    exact: bool = True  # or else a lower bound on it

    def at_least(self, bound: Value, chain: dict[str, Value] | None = None) -> AtMost:
        """Every learner pays for the start, so a bound below that is no evidence. An estimate cannot refute."""
        return AtMost(bound, self.regret, trivial=bound <= self.unavoidable, underrated=not self.exact, chain=chain)

    @property
    def claimed(self) -> Value:
        return self.d * sqrt(self.D * self.T) / 2025

    @property
    def repaired(self) -> Value:
        distance = sqrt(2.4 * self.T * self.D) * self.gap / (self.d - 1)
        return self.gap * self.T * (1 / (4 / self.D + 2 * self.gap) - distance * self.D / 2)

    @property
    def unavoidable(self) -> Value:
        """The regret of the learner that knows θ, which is the cost of starting in state 0."""
        mixing = 2 / self.D + self.gap
        return (1 / self.D + self.gap) * (1 - (1 - mixing) ** self.T) / mixing**2


def best_at_any_gap(d: Count, D: Positive, T: Count, share: Positive) -> Best:
    only_in_floats()
    if d == 2 and MAX_STEPS[2] < T:
        from .belief_grid import regret_at_least  # Numba is slow to import

        return Best(d, D, T, share / D, regret_at_least(1 / D, share / D, T), exact=False)
    return Best(d, D, T, share / D, bayes_regret(d, 1 / D, share / D, T))


def best_learner(d: Count, D: Positive, T: Count) -> Best:
    only_in_floats()
    return best_at_any_gap(d, D, T, float(D * theorems_gap(d, D, T)))


def instances(*, least: int = 1, more: dict[str, Input] | None = None) -> list[Experiment]:
    """With T ≥ least·(D - 1) + 1, and as far as the recursion goes in the time."""

    def of(*, d: int, longest: int, effort: float, deep_only: bool = False) -> Experiment:
        inputs: dict[str, Input] = {
            "d": st.just(d),
            "D": spaces.reals(3, min(longest / least, 100)) if longest / least > 3 else st.just(3.0),
            "T": lambda D: spaces.integers(min(int(least * (D - 1)) + 1, longest), longest),
        }
        name = f"d = {d}, up to {longest} steps"
        return drawn(inputs | (more or {}), name=name, effort=effort, refine=0, shared=True, deep_only=deep_only)

    return [
        of(d=2, longest=128, effort=0.06),
        of(d=3, longest=12, effort=0.02),
        of(d=2, longest=512, effort=0, deep_only=True),
        of(d=3, longest=17, effort=0, deep_only=True),
    ]


# The repaired bound is positive only for a gap that T steps cannot tell, and exceeds the start only for T > 156D.
LONG_ENOUGH: dict[str, Input] = {
    "d": st.just(2),
    "D": spaces.reals(3, 6),
    "T": spaces.integers(2000, 10_000),
    "share": lambda D, T: spaces.reals(0.05 * (D / T) ** 0.5, 0.3 * (D / T) ** 0.5),
}
SLOW: dict[str, Hypothesis] = {"D ≥ 3": lambda D: AtMost(3, D)}


@claim(
    "vtr.thm5.5.mean",
    reading="repaired",
    source=f"Ours, the repair of Theorem 5.5 of {PAPER}",
    statement=(
        r"\Delta T\Big[\frac{1}{4\delta + 2\Delta} - \frac{\sqrt{2.4}\,\Delta}{2\delta(d-1)}\sqrt{T/\delta}\Big]"
        r" \le \frac{1}{|\Theta|}\sum_\theta \mathbb{E}_\theta\,\mathrm{Regret}(T)"
    ),
    hypotheses=SLOW | {"2Δ ≤ δ": lambda share: AtMost(share, 1 / 2)},
    uses=["vtr.C2.x1", "vtr.thm5.5.distance", "vtr.hard-instance"],
    run=best_at_any_gap,
    experiments=[
        *instances(more={"share": spaces.reals(0.005, 0.5, log=True)}),
        drawn(LONG_ENOUGH, name="d = 2, on a grid of beliefs", effort=0.02, refine=0),
    ],
)
def mean_regret_at_any_gap(best: Best) -> AtMost:
    """A learner that cannot tell θ loses the gap on every visit to state 0, and it can tell θ only as far as TV allows.

    The right side is the least of any learner: exactly up to 1,000 steps, and bounded from below after that.
    """
    return best.at_least(best.repaired)


@claim(
    "vtr.thm5.5",
    source=f"{PAPER}, Theorem 5.5 as we reconstruct it from its proof",
    statement=r"\frac{d\sqrt{DT}}{2025} \le \frac{1}{|\Theta|}\sum_\theta \mathbb{E}_\theta\,\mathrm{Regret}(T)",
    hypotheses=SLOW | THRESHOLD,
    uses=["vtr.thm5.5.constant", "vtr.hard-instance"],
    run=best_learner,
    experiments=[
        *instances(),
        built("d = 2, 250,000 steps on a grid of beliefs", d=2, D=3.0, T=250_000),
        built("d = 2, a million steps on a grid of beliefs", d=2, D=6.0, T=10**6, deep_only=True),
    ],
)
def lower_bound(best: Best) -> AtMost:
    """A bound for every algorithm can be checked, because one algorithm is best on average, and a recursion finds it.

    Until T is 64,000·D the start in state 0 costs more than the bound, even with θ known. Only longer horizons count,
    where the least regret is bounded from below. vtr.thm5.5.net takes that cost out of the short ones.
    """
    chain = {
        "the least regret": best.regret,
        "without the start": best.regret - best.unavoidable,
        "the repaired proof": best.repaired,
        "its worst case": REPAIRED_FACTOR * best.claimed,
        "the theorem": best.claimed,
    }
    return best.at_least(best.claimed, chain)


@claim(
    "vtr.thm5.5.net",
    source=f"Ours, and stronger than Theorem 5.5 of {PAPER}",
    statement=(
        r"\frac{d\sqrt{DT}}{2025} \le \frac{1}{|\Theta|}\sum_\theta \mathbb{E}_\theta\,\mathrm{Regret}(T)"
        r" - (\text{the regret with } \theta \text{ known})"
    ),
    hypotheses=SLOW | THRESHOLD | {"T > 5(D - 1)": lambda D, T: T > 5 * (D - 1)},
    uses=["vtr.thm5.5"],
    run=best_learner,
    experiments=instances(least=5),
)
def cost_of_not_knowing(best: Best) -> AtMost:
    """Only what is lost through not knowing θ. The gap is too small to learn, so the best is nearly random play."""
    return AtMost(best.claimed, best.regret - best.unavoidable)
