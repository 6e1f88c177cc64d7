"""The steps of the proof of Lemma B.4: the error of the weights in three terms, and the constant of the radius."""

from dataclasses import dataclass

import numpy as np

from lemmalab import AtMost, Equal, claim, spaces
from lemmalab.claims.fields import Positive
from lemmalab.maths import Array, inverse_norm, largest, log, log1p, solve, sqrt
from lemmalab.mdp import optimal_q
from lemmalab.mdp.assumptions import ASSUMPTION_A, REPAIRED_ASSUMPTION_A
from lemmalab.runs.supervision import unless_waived

from ..common import built, drawn
from . import PAPER
from .experiments import AT_SMALL_RADII
from .normalisation import NORMALISATION_GAP, STRENGTHENED, look_alike
from .policies import one_step_later, true_weights
from .replay import LIKELY, Replay, replayed
from .runs import Run, lsvi_ucb_run


@dataclass(frozen=True)
class Terms:
    """For the optimal policy. Vectors are (K, H, d)."""

    error: Array  # w - w^π
    q: list[Array]  # q₁, q₂ and q₃
    noise: Array  # Λ q₂
    p1: Array  # (K, H, S, A): P(V - V^π)

    @classmethod
    def of(cls, run: Run) -> "Terms":
        V_policy = one_step_later(largest(optimal_q(run.model), axis=-1))
        w_policy = true_weights(run.model, V_policy)
        noise = run.noise(run.V_next)
        p1 = np.einsum("hsat,kht->khsa", run.model.P, run.V_next - V_policy)
        q1 = solve(run.Lambda, -run.ridge * w_policy)
        q2 = solve(run.Lambda, noise)
        q3 = solve(run.Lambda, run.summed(p1[..., None]))
        return cls(run.trace.w - w_policy, [q1, q2, q3], noise, p1)


@claim(
    "lsvi.B4.identity",
    source=f"{PAPER}, the proof of Lemma B.4, with q₂ centred on the learner's values as in Lemma C.5",
    statement=r"w_h^k - w_h^\pi = q_1 + q_2 + q_3",
    uses=["lsvi.alg1.weights", "lsvi.prop2.3"],
    run=unless_waived("lsvi.alg1.weights", lsvi_ucb_run),
    experiments=[AT_SMALL_RADII],
)
def three_terms(run: Run) -> Equal:
    """The weights err by the ridge's pull, by the noise, and by the error that the next step hands down.

    The text centres q₂ on the policy's values, which counts q₃ twice. That is a slip: its later lines do not.
    """
    terms = Terms.of(run)
    return Equal(terms.error, sum(terms.q), axes=run.axes("coordinate"))


def each_term_is_bounded(run: Run) -> AtMost:
    """p₂ is what is left of the error, so a fault in the identity shows here too. It needs V ≥ -H, as the text does."""
    terms, H = Terms.of(run), run.model.H
    first, second = run.fit(terms.q[0]), run.fit(terms.q[1])
    p2 = run.fit(terms.error) - first - second - terms.p1
    of_a_bias = 2 * H * sqrt(run.model.d * run.ridge) * run.width
    of_the_noise = inverse_norm(terms.noise, run.Lambda)[..., None, None] * run.width
    return AtMost(
        np.abs(np.stack([first, second, p2], axis=-1)),
        np.stack([of_a_bias, of_the_noise, of_a_bias], axis=-1),
        axes=run.axes("state", "action", "term"),
        given=np.asarray((run.V_next >= -H).all(axis=-1))[..., None, None, None],
        trivial=[False, True, False],  # the second is Cauchy-Schwarz, which touches and says nothing of slack
    )


@claim(
    "lsvi.B4.split",
    source=f"{PAPER}, the proof of Lemma B.4",
    statement=(
        r"|\phi^\top q_1|,\ |p_2| \le 2H\sqrt{d\lambda}\,\|\phi\|_{\Lambda^{-1}},\quad"
        r" |\phi^\top q_2| \le \|\Lambda q_2\|_{\Lambda^{-1}} \|\phi\|_{\Lambda^{-1}}"
    ),
    hypotheses={**ASSUMPTION_A, **LIKELY},
    uses=["lsvi.B4.identity", "lsvi.B1"],
    erratum=NORMALISATION_GAP,
    run=replayed,
    experiments=[built("two states that look alike", **look_alike(1000, overrated=True), beta=10.0)],
)
def bias_terms(plans: Replay) -> AtMost:
    """Both bias terms are integrals against μ, and are as large as its signed masses."""
    return each_term_is_bounded(plans)


@bias_terms.repaired(
    source=f"{PAPER}, the proof of Lemma B.4, {STRENGTHENED}",
    hypotheses=REPAIRED_ASSUMPTION_A,
    run=unless_waived("lsvi.alg1.weights", lsvi_ucb_run),
    experiments=[AT_SMALL_RADII],
)
def each_term(run: Run) -> AtMost:
    """Each term is a multiple of the width: two of at most 2H√(dλ) from the ridge, and the noise's own norm."""
    return each_term_is_bounded(run)


@claim(
    "lsvi.eq14",
    source=f"{PAPER}, (14), with a choice of ours for the constant",
    statement=r"c'\sqrt{\iota + \log(c_\beta + 1)} \le c_\beta\sqrt\iota,\quad c_\beta = c' + c'^2/\log 2",
    hypotheses={"ι ≥ log 2": lambda iota: AtMost(log(2), iota)},
    without={"ι ≥ log 2": {"iota": spaces.reals(1e-6, 100, log=True)}},
    experiments=[drawn({"c": spaces.reals(1e-3, 1e3, log=True), "iota": spaces.reals(0.6932, 100, log=True)})],
)
def radius_absorbs_its_logarithm(c: Positive, iota: Positive) -> AtMost:
    """A larger radius makes a larger class to cover, but only through a logarithm, so the circle closes."""
    c_beta = c + c**2 / log(2)
    return AtMost(c * sqrt(iota + log1p(c_beta)), c_beta * sqrt(iota))
