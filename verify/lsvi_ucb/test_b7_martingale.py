"""Azuma's inequality and (16): the noise of the regret's decomposition is of order H√T."""

from lemmalab import AtMost, claim, spaces
from lemmalab.claims.definition import Input
from lemmalab.claims.fields import Count, Positive
from lemmalab.claims.result import Erratum
from lemmalab.maths import exp, log, sqrt

from ..common import drawn
from ..martingales import Moves, Steps, worst_tail
from ..parameters import Probability, Small
from . import PAPER

SIZES: dict[str, Input] = {"H": spaces.integers(1, 3), "T": spaces.integers(1, 100)}


def of_range_2h(H: int) -> Moves:
    """δ lies in [-H, H], so a step of the martingale has a range of 2H, on whichever side of 0."""
    return tuple((up, 2 * int(H) - up) for up in range(1, 2 * int(H)))


@claim(
    "lsvi.azuma",
    source=f"{PAPER}, the display before (16)",
    statement=r"\mathbb{P}\big(\textstyle\sum \zeta_h^k > t\big) \ge \exp(-t^2 / (2TH^2))",
    erratum=Erratum(kind="typo", cause="Azuma's inequality is printed the wrong way round.", main_result_survives=True),
    experiments=[drawn(SIZES | {"t": lambda H, T: spaces.reals(0.01, 4 * H * T**0.5)}, refine=0, shared=True)],
)
def reversed_tail(H: Small, T: Steps, t: Positive) -> AtMost:
    """As printed it is a lower bound on the tail, which even the heaviest-tailed martingale does not meet."""
    return AtMost(exp(-(t**2) / (2 * T * H**2)), worst_tail(of_range_2h(H), T, t))


@reversed_tail.repaired(
    statement=(
        r"\mathbb{P}\big(\textstyle\sum \zeta_h^k > t\big) \le \exp(-t^2 / (2TH^2))"
        r"\ \text{if each term has a range of } 2H"
    )
)
def azuma(H: Small, T: Steps, t: Positive) -> AtMost:
    """No way of placing fair bets of bounded range gets far from 0 often.

    The left side is exact, for the worst of all martingales with integer steps. The text cites |ζ| ≤ 2H, which gives
    only a quarter of this exponent. It is the range of 2H that gives all of it.
    """
    tail = worst_tail(of_range_2h(H), T, t)
    return AtMost(tail, exp(-(t**2) / (2 * T * H**2)), trivial=tail == 0)


@claim(
    "lsvi.eq16",
    source=f"{PAPER}, (16) and (20)",
    statement=(
        r"\textstyle\sum \zeta_h^k \le \sqrt{2TH^2\log(2/p)} \le 2H\sqrt{T\iota},\ \text{with probability } 1 - p/2"
    ),
    uses=["lsvi.azuma"],
    experiments=[drawn(SIZES | {"d": spaces.integers(1, 10), "p": spaces.reals(1e-4, 1, log=True)}, refine=0.01)],
)
def martingale_term(H: Small, T: Steps, d: Count, p: Probability) -> AtMost:
    """Part 0 is the exact chance that the worst martingale passes the first bound. Part 1 is the second inequality."""
    bound = sqrt(2 * T * H**2 * log(2 / p))
    tail = worst_tail(of_range_2h(H), T, bound)
    rhs = [p / 2, 2 * H * sqrt(T * log(2 * d * T / p))]
    return AtMost([tail, bound], rhs, axes=["part"], trivial=[tail == 0, False])
