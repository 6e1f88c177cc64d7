"""Theorem 5.5: its last steps, their repair, and the bound itself against the best of all learners.

We have not seen its statement. The appendix's Δ is ambiguous, and only d/(45κ√(DT)) gives its last line.
"""

from dataclasses import dataclass

from hypothesis import strategies as st

from lemmalab import AtMost, claim, spaces
from lemmalab.claims.definition import Experiment, Hypothesis, Input
from lemmalab.claims.fields import Count, Positive
from lemmalab.claims.result import Erratum
from lemmalab.maths import Value, log, sqrt
from lemmalab.runs.long.cases import only_in_floats

from ..common import built, drawn
from . import PAPER
from .bayes import MAX_STEPS, bayes_regret

CONSTANTS = Erratum(
    kind="wrong step",
    cause=(
        "Under 4Δ ≤ δ the lower bound's last steps give 1/45 for 2/45, and so a bound of 0. Its threshold on T does "
        "not secure 4Δ ≤ δ. Keeping the mismatches in (C.1) gives a larger constant than the printed one."
    ),
    main_result_survives=True,
)


def kappa() -> Value:
    return sqrt(2 * log(2) / 5)


def theorems_gap(d: Value, D: Value, T: Value) -> Value:
    return d / (45 * kappa() * sqrt(D * T))


def gap_and_rate(share: Value) -> Value:
    """Δ(δ - 2Δ)/(5δ(4δ + 2Δ)), in units of Δ/δ, at Δ = share·δ."""
    return (1 - 2 * share) / (5 * (4 + 2 * share))


def shares(largest: float) -> list[Experiment]:
    return [drawn({"share": spaces.reals(0, largest)}, refine=0.01)]


QUARTER: dict[str, Hypothesis] = {"4Δ ≤ δ": lambda share: AtMost(share, 1 / 4)}
TWO_OVER_45 = r"%s\Delta \le \delta \ \Rightarrow\ \frac{2}{45} \le \frac{\delta - 2\Delta}{5(4\delta + 2\Delta)}"


@claim(
    "vtr.thm5.5.two-over-45",
    source=f"{PAPER}, the proof of Theorem 5.5",
    statement=TWO_OVER_45 % 4,
    hypotheses=QUARTER,
    erratum=CONSTANTS,
    experiments=shares(1 / 4),
)
def two_over_45(share: float) -> AtMost:
    """At Δ = δ/4 the right side is 1/45, half of what the text takes. `share` is Δ/δ."""
    return AtMost(2 / 45, gap_and_rate(share))


@two_over_45.repaired(
    statement=TWO_OVER_45 % 22,
    hypotheses={"22Δ ≤ δ": lambda share: AtMost(share, 1 / 22)},
    without={"22Δ ≤ δ": shares(1 / 4)[0].inputs},
    prove=True,
    experiments=shares(1 / 22),
)
def two_over_45_for_a_small_gap(share: float) -> AtMost:
    """The step is right for a gap five and a half times smaller, which takes a horizon 109 times the printed one."""
    return AtMost(2 / 45, gap_and_rate(share))


SIZES: dict[str, Input] = {
    "d": spaces.reals(2, 100, log=True),
    "D": spaces.reals(3, 1000, log=True),
    "T": spaces.reals(1, 1e8, log=True),
}
THRESHOLD: dict[str, Hypothesis] = {"T ≥ 16d²D/2025": lambda d, D, T: AtMost(16 * d**2 * D / 2025, T)}


@claim(
    "vtr.thm5.5.threshold",
    source=f"{PAPER}, the end of the proof of Theorem 5.5",
    statement=r"T \ge 16d^2D/2025 \ \Rightarrow\ 4\Delta \le \delta",
    hypotheses=THRESHOLD,
    erratum=CONSTANTS,
    experiments=[drawn(SIZES, effort=0.4)],
)
def threshold(d: Positive, D: Positive, T: Positive) -> AtMost:
    """The threshold leaves out the κ = √(2 log 2/5) that Δ is divided by. At it, Δ is 0.475δ."""
    return AtMost(4 * theorems_gap(d, D, T), 1 / D)


@threshold.repaired(
    statement=r"T \ge 16d^2D/(2025\kappa^2) \ \Rightarrow\ 4\Delta \le \delta,\quad \kappa^2 = 2\log 2/5",
    hypotheses={"T ≥ 16d²D/(2025κ²)": lambda d, D, T: AtMost(16 * d**2 * D / (2025 * kappa() ** 2), T)},
    prove=True,
)
def threshold_with_kappa(d: Positive, D: Positive, T: Positive) -> AtMost:
    """The horizon must be 3.6 times the printed threshold before the gap is as small as the proof takes it to be."""
    return AtMost(4 * theorems_gap(d, D, T), 1 / D)


@claim(
    "vtr.thm5.5.constant",
    source=f"{PAPER}, the last display of the proof of Theorem 5.5, in units of d√(DT)/2025",
    statement=r"1 \le \frac{45}{\kappa}\Big[\frac{\delta - 2\Delta}{5(4\delta + 2\Delta)} - \frac{1}{45}\Big]",
    hypotheses=QUARTER,
    uses=["vtr.thm5.5.two-over-45", "vtr.thm5.5.threshold", "vtr.eqC1", "vtr.eqC2", "vtr.C2.x1", "vtr.C2.x0"],
    erratum=CONSTANTS,
    experiments=shares(1 / 4),
)
def constant_as_printed(share: float) -> AtMost:
    """What the printed steps really give. At Δ = δ/4 the two terms cancel, and the lower bound is exactly 0."""
    return AtMost(1, 45 / kappa() * (gap_and_rate(share) - 1 / 45))


@constant_as_printed.repaired(
    source=f"Ours, for the repair of Theorem 5.5 of {PAPER}, in units of d√(DT)/2025",
    statement=(
        r"11.67 \le \frac{45}{\kappa}\Big[\frac{\delta}{4\delta + 2\Delta}"
        r" - \frac{\sqrt{2.4}}{90\kappa}\frac{d}{d-1}\Big]\ \text{for } T \ge 16d^2D/2025,\ D \ge 3"
    ),
    hypotheses={"T ≥ 16d²D/2025": lambda reach: AtMost(reach, 1), "d ≥ 2": lambda ratio: AtMost(ratio, 2)},
    uses=["vtr.thm5.5.mean"],
    prove=True,
    experiments=[drawn({"reach": spaces.reals(0, 1), "ratio": spaces.reals(1, 2)}, refine=0.01)],
)
def repaired_constant(reach: float, ratio: float) -> AtMost:
    """With the paper's Δ, its printed threshold and D ≥ 3, the repair gives 11.679 times the paper's bound or more.

    `reach` is the root of the threshold over T, so that Δ/δ is reach/(4κ). `ratio` is d/(d - 1). The first denominator
    and the second term are each largest at the end of their range, and the last link evaluates them there.
    """
    below, largest = (4 + x / (2 * kappa()) for x in (reach, 1))
    second, most = (sqrt(2.4) * x / (90 * kappa()) for x in (ratio, 2))
    return AtMost([below, second, 11.67], [largest, most, 45 / kappa() * (1 / largest - most)], axes=["link"])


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
        floor = None if self.exact else min(bound, 0)
        return AtMost(bound, self.regret, trivial=bound <= self.unavoidable, floor=floor, chain=chain)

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

    def of(d: int, longest: int, effort: float, *, deep_only: bool = False) -> Experiment:
        inputs: dict[str, Input] = {
            "d": st.just(d),
            "D": spaces.reals(3, min(longest / least, 100)) if longest / least > 3 else st.just(3.0),
            "T": lambda D: spaces.integers(min(int(least * (D - 1)) + 1, longest), longest),
        }
        name = f"d = {d}, up to {longest} steps"
        return drawn(inputs | (more or {}), name=name, effort=effort, refine=0, shared=True, deep_only=deep_only)

    return [of(2, 128, 0.06), of(3, 12, 0.02), of(2, 512, 0, deep_only=True), of(3, 17, 0, deep_only=True)]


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
        "its worst case": 11.67 * best.claimed,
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
