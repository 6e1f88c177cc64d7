"""The proof of Theorem 5.1, step by step. Those without a probability hold at any radius, while θ* is in the set."""

from dataclasses import replace

from lemmalab import AtMost, claim
from lemmalab.maths import log1p, minimum, sqrt
from lemmalab.mdp.assumptions import MIXTURE_ASSUMPTIONS
from lemmalab.mdp.average_reward import gain_and_gaps
from lemmalab.runs.supervision import unless_waived

from ..common import links
from ..quantities import span
from . import PAPER
from .bounds import Sizes
from .experiments import FREE_OPTION_1, FREE_OPTION_2
from .long_runs import OF_OPTION_1, Long, long_run
from .runs import Run, by_the_book, ucrl2_vtr_run
from .terms import Terms


@claim(
    "vtr.thm5.1.split",
    source=f"{PAPER}, the proofs of Theorems 5.1 and 5.3, where it is printed as an equality",
    statement=r"T\rho^* - \sum_t r_t \le 2T\epsilon + I_1 + I_2",
    uses=["vtr.optimism", "vtr.A1", "vtr.alg1.greedy"],
    run=unless_waived("vtr.alg1.greedy", ucrl2_vtr_run),
    experiments=[*FREE_OPTION_1, *FREE_OPTION_2],
)
def regret_in_two_terms(run: Run) -> AtMost:
    """In the optimistic model each step earns the gain. What is lost is that model's error I₁, and a telescope I₂.

    Either side may be negative, so tightness is 1 less the margin for each step.
    """
    terms = Terms(run)
    optimal_gains, _ = gain_and_gaps(run.model)
    return AtMost(
        (optimal_gains[run.model.start] - terms.rewards).sum(),
        2 * run.T * run.told.epsilon + terms.estimation.sum() + terms.drift.sum(),
        scale=run.T,
        given=terms.proof_applies,
        trivial=(run.gain >= run.model.rewards.max() - 1e-6).all(),
        tolerance=terms.tolerance,
    )


@claim(
    "vtr.thm5.1.I1",
    source=f"{PAPER}, the proof of Theorem 5.1",
    statement=(
        r"I_1 \le \sum_t \min\{D, 4\hat\beta\|\phi_t\|\} \le 4\hat\beta\sum_t \min\{1, \|\phi_t\|\}"
        r" \le 4\hat\beta\sqrt{T\textstyle\sum_t \min\{1, \|\phi_t\|^2\}}"
        r" \le 6\hat\beta\sqrt{dT\log(1 + \tfrac{TD^2}{d\lambda})}"
    ),
    uses=["vtr.det-ratio", "vtr.A6", "vtr.A5", "vtr.span", "vtr.feature-norm"],
    run=by_the_book,
    experiments=FREE_OPTION_1,
)
def estimation_term(run: Run) -> AtMost:
    """Two points of one ellipsoid differ along φ by a few radii times its width, and the widths sum to about √T.

    Norms are those of Σ̂_t⁻¹, and β̂ is the last episode's. Link 1 needs D ≤ 4β̂, as the text says. Only the first and
    the last link count as evidence: the other two are bound to touch.
    """
    terms, D, d = Terms(run), run.told.D, run.model.d
    beta, capped = terms.radii[-1], minimum(1, terms.widths)
    bounds = {
        "I₁": terms.estimation.sum(),
        "the confidence set": minimum(D, 4 * beta * terms.widths).sum(),
        "the cap": 4 * beta * capped.sum(),
        "Cauchy-Schwarz": 4 * beta * sqrt(run.T * (capped**2).sum()),
        "the potential lemma": 6 * beta * sqrt(d * run.T * log1p(run.T * D**2 / (d * run.told.ridge))),
    }
    applies = terms.proof_applies
    given = [applies, applies and 4 * beta >= D, applies, applies]
    sides = links(bounds, certain=["the cap", "Cauchy-Schwarz"])
    return replace(sides, given=given, tolerance=terms.tolerance, chain=None)


@claim(
    "vtr.thm5.1.I2.telescope",
    source=f"{PAPER}, the proofs of Theorems 5.1 and 5.3",
    statement=r"I_2 \le \sum_t [\mathbb{P}w_k(s_t,a_t) - w_k(s_{t+1})] + D\,K(T)",
    uses=["vtr.span"],
    run=ucrl2_vtr_run,
    experiments=[*FREE_OPTION_1, *FREE_OPTION_2],
)
def telescope(run: Run) -> AtMost:
    """Within an episode the values cancel from step to step. Its two ends are left, which differ by at most D."""
    terms = Terms(run)
    flat = not span(run.trace.w).any()
    return AtMost(terms.drift.sum() - terms.noise.sum(), run.told.D * run.K, given=terms.proof_applies, trivial=flat)


@claim(
    "vtr.thm5.1.I2",
    source=f"{PAPER}, the proof of Theorem 5.1",
    statement=r"I_2 \le D\sqrt{2T\log(1/p)} + D\,K(T),\ \text{with probability } 1 - p",
    hypotheses=MIXTURE_ASSUMPTIONS,
    uses=["vtr.thm5.1.I2.telescope", "vtr.A4"],
    run=long_run,
    experiments=OF_OPTION_1,
)
def martingale_term(run: Long) -> AtMost:
    """What the telescope leaves is a martingale with steps of at most D. It is negative as often as not."""
    sizes = Sizes.of(run)
    bound = sizes.D * (sizes.azuma + run.total("switches"))
    return AtMost(run.total("martingale"), bound, trivial=bound >= run.T * sizes.D)
