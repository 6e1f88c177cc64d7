"""Lemma B.3: the regression's noise is small, although the values that it is made of depend on the same data."""

from lemmalab import AtMost, claim, spaces
from lemmalab.claims.fields import Count, NonNegative
from lemmalab.maths import log1p, sqrt
from lemmalab.mdp.assumptions import ASSUMPTION_A, REPAIRED_ASSUMPTION_A
from lemmalab.runs.radius import P, iota, squared_noise

from ..common import built, drawn
from ..parameters import Probability
from . import PAPER
from .concentration import NOISE, C, noise_at_most, noise_with_constant
from .experiments import LONG_AT_THE_THEORY_RADIUS
from .guarantees import with_a_probability
from .long_runs import Long, long_run
from .normalisation import EVER_NOISIER, NORMALISATION_GAP, STRENGTHENED, far_below_zero
from .replay import LIKELY, Replay, replayed

EXPLICIT = (
    r"^2 \le 4H^2\big[\tfrac d2 \log(1+%(k)s) + \log\mathcal{N}_\varepsilon + \log\tfrac{%(union)s}{p}\big]"
    r" + 8d^2H^2,\ \varepsilon = dH/%(k)s"
)


@claim(
    "lsvi.eq13",
    source=f"{PAPER}, (13)",
    statement=NOISE + EXPLICIT % {"k": "k", "union": "2"},
    hypotheses={**ASSUMPTION_A, **LIKELY},
    uses=["lsvi.B2", "lsvi.D4", "lsvi.D6"],
    erratum=NORMALISATION_GAP,
    run=replayed,
    experiments=[built("a value far below zero", regime="theory", **far_below_zero(10**5))],
)
def explicit_noise_bound(plans: Replay) -> AtMost:
    """Lemma D.4 is for values of size at most H, and the learner's may be far below -H."""
    return noise_at_most(plans, squared_noise(plans.model.d, plans.model.H, plans.K, plans.beta[-1], p=P / 2), power=2)


@explicit_noise_bound.repaired(
    source=f"{PAPER}, (13), {STRENGTHENED}, with a union over the steps and one class for all episodes",
    statement=NOISE + EXPLICIT % {"k": "K", "union": "2H"},
    hypotheses=REPAIRED_ASSUMPTION_A,
    uses=["lsvi.B2", "lsvi.B2.targets", "lsvi.D4", "lsvi.D6"],
    run=long_run,
    experiments=LONG_AT_THE_THEORY_RADIUS,
)
def noise_over_one_class(run: Long) -> AtMost:
    """The bound pays for every function that the learner could have built, and so holds for the one that it did.

    Almost all of it is the covering number, though the learner builds only one. The plans that are checked are those
    of ten episodes in each decade.
    """
    d, H = run.model.d, run.model.H
    bound = squared_noise(d, H, run.K, run.beta, p=P / (2 * H))
    return with_a_probability(noise_at_most(run.checkpoints, bound, power=2), run)


@claim(
    "lsvi.B3.constant",
    source=f"{PAPER}, the last step of the proofs of Lemmas B.3 and C.3, with a constant of ours",
    statement=rf"\text{{the right side of (13)}} \le {C**2}\,d^2H^2\chi,\quad \chi = \log(2(c_\beta + 1)dT/p)",
    hypotheses={"ζ ≤ 1": lambda zeta: AtMost(zeta, 1)},
    experiments=[
        drawn(
            {
                "d": spaces.integers(1, 1000, log=True),
                "H": spaces.integers(1, 1000, log=True),
                "K": spaces.integers(1, 10**12, log=True),
                "c": spaces.reals(1e-3, 1e6, log=True),
                "zeta": spaces.reals(0, 1),
                "p": spaces.reals(1e-9, 1, log=True),
            }
        )
    ],
)
def absolute_constant(d: Count, H: Count, K: Count, c: NonNegative, zeta: NonNegative, p: Probability) -> AtMost:
    """The radius enters (13) only inside a logarithm, so one constant serves every c_β, misspecified or not."""
    beta = c * (d * sqrt(iota(d, H, K, p)) + zeta * sqrt(K * d)) * H
    return AtMost(squared_noise(d, H, K, beta, p=p / (2 * H)), (C * d * H) ** 2 * (iota(d, H, K, p) + log1p(c)))


@claim(
    "lsvi.B3",
    source=f"{PAPER}, Lemma B.3",
    statement=NOISE + r" \le C\,dH\sqrt\chi\ \text{for an absolute } C,\ \text{with probability } 1 - p/2",
    hypotheses={**ASSUMPTION_A, **LIKELY},
    uses=["lsvi.eq13", "lsvi.B3.constant"],
    erratum=NORMALISATION_GAP,
    run=replayed,
    experiments=[EVER_NOISIER],
)
def uniform_concentration(plans: Replay) -> AtMost:
    """One toss of a coin decides whether a value far below zero enters the sum, so no constant is large enough."""
    return noise_with_constant(plans, plans.constant, plans.beta[-1])


@uniform_concentration.repaired(
    source=f"{PAPER}, Lemma B.3, {STRENGTHENED}",
    statement=NOISE + rf" \le {C}\,dH\sqrt\chi,\ \text{{with probability }} 1 - p/2",
    hypotheses=REPAIRED_ASSUMPTION_A,
    run=long_run,
    experiments=LONG_AT_THE_THEORY_RADIUS,
)
def concentration_of_bounded_values(run: Long) -> AtMost:
    """However the values depend on the data, they come from a small class, and the noise is small for all of it.

    While every value is capped there is no noise at all. The plans that are checked are those of ten episodes in each
    decade.
    """
    return with_a_probability(noise_with_constant(run.checkpoints, C, run.beta), run)
