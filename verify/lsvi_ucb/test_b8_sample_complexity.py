"""The remark that turns Theorem 3.1 into a sample complexity."""

import math

from lemmalab import AtMost, claim
from lemmalab.claims.definition import Experiment
from lemmalab.claims.fields import Count, Positive
from lemmalab.claims.result import Erratum
from lemmalab.maths import Value, maximum, minimum, sqrt
from lemmalab.mdp.assumptions import REPAIRED_ASSUMPTION_A
from lemmalab.runs.radius import iota, theory_radius

from . import PAPER, bounds
from .experiments import WITH_AZUMA
from .long_runs import Long, long_run
from .normalisation import STRENGTHENED

REWARD = 1 / 2  # of the good chain
EPSILON = 1 / 4


def share_of_good_episodes(d: int, H: int, K: int, beta: Value) -> Value:
    """At most, on d separate chains with one-hot features, of which one pays 1/2 at its first step. It needs β ≥ H.

    After n plays a chain is rated at most 1/2 + Hβ/√(n + 1), and a poor one at least min{H, Hβ√(n + 1)/(n + H)}. Some
    poor chain is played at most K/(d - 1) times, and the good one's last play had to match its rating.
    """
    n = K / (d - 1)
    rival = minimum(H, H * beta * sqrt(n + 1) / (n + H))
    return minimum(1, (H * beta / maximum(rival - REWARD, 1e-9)) ** 2 / K)


def _printed_episodes(d: int, H: int, K: int, constant: Value) -> Value:
    return constant * d**3 * H**3 * iota(d, H, K) ** 2 / EPSILON**2


def _chains(C: int) -> dict[str, float]:
    d, H, K = 4 * (C + 1), 10**5 * C, 1
    for _ in range(10):  # K is on both sides, through ι, so iterate to just above the fixed point
        K = math.ceil(1.001 * _printed_episodes(d, H, K, C))
    return {"d": d, "H": H, "episodes": K, "constant": float(C)}


@claim(
    "lsvi.pac",
    source=f"{PAPER}, the sample complexity after Theorem 3.1, at β = dH√ι",
    statement=(
        r"K = C d^3H^3\iota^2/\varepsilon^2 \ \Rightarrow\ \text{a random episode's policy is }\varepsilon"
        r"\text{-optimal with probability } 1/(C + 1)"
    ),
    hypotheses={
        "K ≥ C·d³H³ι²/ε², at ε = 1/4": lambda d, H, episodes, constant: AtMost(
            _printed_episodes(d, H, episodes, constant), episodes
        ),
        "d ≥ 2": lambda d: AtMost(2, d),
    },
    uses=["lsvi.thm3.1"],
    erratum=Erratum(
        kind="wrong step",
        cause="The regret over K is √(d³H⁴/K), so the sample complexity is one factor H short.",
        main_result_survives=True,
    ),
    experiments=[
        Experiment("separate chains", {}, members=[(C, _chains(C)) for C in (1, 10, 100)], regime="theory", in_quick=0)
    ],
)
def one_h_short(d: Count, H: Count, episodes: Count, constant: Positive) -> AtMost:
    """The bonuses of H steps add up, and hide a gap of 1/2 until each of d chains has had about d²H⁴ι plays.

    With the printed number of episodes and a large H, all chains are played about equally. The right side is an upper
    bound on the chance of success, in closed form, so this can refute the remark but not confirm it.
    """
    return AtMost(1 / (constant + 1), share_of_good_episodes(d, H, episodes, d * H * sqrt(iota(d, H, episodes))))


@one_h_short.repaired(
    source=f"{PAPER}, the sample complexity after Theorem 3.1, with one more H, and {STRENGTHENED}",
    statement=(
        r"K = (2 + 2\sqrt2\,c)^2 d^3H^4\iota^2/\varepsilon^2 \ \Rightarrow\ "
        r"\mathbb{E}_{k \le K} [V^*(x_1) - V^{\pi_k}(x_1)] \le \varepsilon,\ \text{with probability } 1 - p"
    ),
    hypotheses=REPAIRED_ASSUMPTION_A,
    run=long_run,
    experiments=WITH_AZUMA,
)
def sample_complexity(run: Long) -> AtMost:
    """A random episode's policy loses the regret over K on average, so it is 2ε-optimal at least half the time.

    ε is the accuracy for which the run's own K is enough. Both sides are multiplied by K.
    """
    d, H = run.model.d, run.model.H

    def epsilon_times(K: int) -> float:
        c = theory_radius(d, H, K) / (d * H * math.sqrt(iota(d, H, K)))
        return float((2 + 2 * math.sqrt(2) * c) * math.sqrt(d**3 * H**4 * K) * iota(d, H, K))

    return bounds.regret_at_most(run, epsilon_times(run.K), epsilon_times)
