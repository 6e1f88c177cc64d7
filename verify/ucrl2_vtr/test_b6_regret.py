"""Theorem 5.3, with the constants that its proof gives. We have not seen the statement in the main text."""

import numpy as np

from lemmalab import AtMost, claim
from lemmalab.maths import log1p, minimum
from lemmalab.mdp.assumptions import MIXTURE_ASSUMPTIONS
from lemmalab.runs.setting import P
from lemmalab.runs.supervision import unless_waived

from ..common import all_with, links
from . import PAPER
from .bounds import Sizes, chain_of_option_2, regret_at_most, total_at_most
from .experiments import FREE_OPTION_2
from .long_runs import OF_OPTION_2, Long, long_run_of_option_2
from .runs import Run, ucrl2_vtr_run
from .terms import Terms

AS_SUPPORTED = "at the larger radii that Lemma B.1 supports and with K(T) from Lemma B.2"
OUT_OF_REACH = all_with(
    OF_OPTION_2, failure_rate=5 * P, vacuous="the trivial bound is smaller at every horizon that we can run"
)


@claim(
    "vtr.thm5.3.weight",
    source=f"{PAPER}, the proof of Theorem 5.3",
    statement=(
        r"|\bar{\mathbb{V}}_t w_k - \mathbb{V}w_k| \le E_t \ \Rightarrow\ "
        r"\mathbb{V}w_k \le \bar\sigma_t^2 \le D^2/d + \mathbb{V}w_k + 2E_t"
    ),
    uses=["vtr.alg1.variance"],
    run=unless_waived("vtr.alg1.variance", ucrl2_vtr_run),
    experiments=FREE_OPTION_2,
)
def weight_follows_the_variance(run: Run) -> AtMost:
    """A weight is at least the true variance, which the radius needs, and not much more, which the regret needs."""
    estimate, offset, weight = (run.trace.member(f"variance.{name}") for name in ("estimate", "offset", "weight"))
    variance = Terms(run).variance
    return AtMost(
        np.transpose([variance, weight]),
        np.transpose([weight, run.told.D**2 / run.model.d + variance + 2 * offset]),
        axes=[("step", 1), "inequality"],
        given=(np.abs(estimate - variance) <= offset)[:, None],
    )


def weights_at_most(run: Long, *, printed: bool) -> AtMost:
    """An estimate is at most D²/4 and its offset at most D²/2."""
    return total_at_most(run, "weights", Sizes.weights, run.told.D**2 * max(1 / run.model.d, 3 / 4), printed=printed)


WEIGHTS = r"J_1 = \sum_t \bar\sigma_t^2 \le TD^2/d + (\text{Lemma B.4}) + %s(\text{Lemma B.5})"


@claim(
    "vtr.thm5.3.J1",
    source=f"{PAPER}, the proof of Theorem 5.3, {AS_SUPPORTED}",
    statement=WEIGHTS % "",
    hypotheses=MIXTURE_ASSUMPTIONS,
    uses=["vtr.thm5.3.weight", "vtr.B3", "vtr.B4", "vtr.B5"],
    run=long_run_of_option_2,
    experiments=OUT_OF_REACH,
)
def sum_of_the_weights(run: Long) -> AtMost:
    """The line before has twice the sum of the E_t, and this one has it once. No run comes near enough to tell."""
    return weights_at_most(run, printed=True)


@sum_of_the_weights.repaired(statement=WEIGHTS % "2")
def sum_of_the_weights_in_full(run: Long) -> AtMost:
    """The weights sum to their floor, the true variances and twice the errors. vtr.thm5.3.weight checks each step."""
    return weights_at_most(run, printed=False)


@claim(
    "vtr.thm5.3.J2",
    source=f"{PAPER}, the proof of Theorem 5.3, with the min and the square that its display lacks",
    statement=r"J_2 = \sum_t \min\{1, \|\phi_{w_k}/\bar\sigma_t\|_{\hat\Sigma_t^{-1}}^2\} \le 2d\log(1 + T/\lambda)",
    hypotheses=MIXTURE_ASSUMPTIONS,
    uses=["vtr.A5", "vtr.feature-norm", "vtr.span"],
    run=ucrl2_vtr_run,
    experiments=FREE_OPTION_2,
)
def weighted_potential(run: Run) -> AtMost:
    """A weight of at least D²/d scales each feature to a length of at most √d, so D drops out of the logarithm."""
    terms, bound = Terms(run), 2 * run.model.d * log1p(run.T / run.told.ridge)
    potential = minimum(1, terms.widths**2 / run.rebuilt.variances[:, 2]).sum()
    return AtMost(potential, bound, given=terms.proof_applies, trivial=bound >= run.T or not terms.widths.any())


@claim(
    "vtr.thm5.3.chain",
    reading="repaired",
    source=f"{PAPER}, the proof of Theorem 5.3, with its lemmas repaired",
    statement=r"\mathrm{Regret} \le 2T\epsilon + I_1 + I_2,\quad I_1 \le 4\hat\beta_T\sqrt{J_1J_2} \le \dots",
    hypotheses=MIXTURE_ASSUMPTIONS,
    uses=["vtr.thm5.1.split", "vtr.thm5.1.I2", "vtr.thm5.3.J1", "vtr.thm5.3.J2", "vtr.det-ratio", "vtr.B2"],
    run=long_run_of_option_2,
    experiments=all_with(OF_OPTION_2, failure_rate=5 * P),
)
def option_2_link_by_link(run: Long) -> AtMost:
    """Every link of the proof on one run, with what each loses.

    Cauchy-Schwarz is no evidence, and neither are the variance lemmas while the largest possible weights meet them.
    """
    out_of_reach = ["the variance lemmas"] if weights_at_most(run, printed=False).trivial else []
    return links(chain_of_option_2(run), certain=["Cauchy-Schwarz", *out_of_reach])


THEOREM = (
    r"T\rho^* - \sum_t r_t \le 2\sqrt T + 4\hat\beta_T\sqrt{%s \cdot 2d\log(1 + T/\lambda)} + D\sqrt{2T\log(1/p)}"
    r" + D\,K(T),\ \text{with probability } 1 - 5p"
)


@claim(
    "vtr.thm5.3",
    source=f"{PAPER}, Theorem 5.3 as we reconstruct it from its proof, {AS_SUPPORTED}",
    statement=THEOREM % r"(\text{the printed } J_1)",
    hypotheses=MIXTURE_ASSUMPTIONS,
    uses=["vtr.thm5.3.chain", "vtr.thm5.3.rate"],
    run=long_run_of_option_2,
    experiments=OUT_OF_REACH,
)
def regret_of_option_2(run: Long) -> AtMost:
    """Weighting by the variance trades a factor √D for large constants, which take billions of steps to earn back."""
    return regret_at_most(run, Sizes.theorem_5_3, printed=True)


@regret_of_option_2.repaired(statement=THEOREM % r"(\text{the repaired } J_1)")
def regret_of_option_2_in_full(run: Long) -> AtMost:
    """Weighting by the variance trades a factor √D for large constants, which take billions of steps to earn back.

    A bound above the worst policy's regret could not fail, and is no evidence.
    """
    return regret_at_most(run, Sizes.theorem_5_3)
