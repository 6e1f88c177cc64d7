"""Theorem 5.1, as the end of its proof gives it. We have not seen the statement in the main text."""

from lemmalab import AtMost, claim
from lemmalab.mdp.assumptions import MIXTURE_ASSUMPTIONS
from lemmalab.runs.setting import P

from ..common import all_with, links
from . import PAPER
from .bounds import Sizes, chain_of_option_1, regret_at_most
from .long_runs import OF_OPTION_1, Long, long_run

STATEMENT = (
    r"T\rho^* - \sum_t r_t \le 2\sqrt T + 6\hat\beta_T\sqrt{dT\log(1 + TD^2/\lambda)} + D\sqrt{2T\log(1/p)}"
    r" + Dd\,%s(2 + 2TD^2/\lambda),\ \text{with probability } 1 - 2p"
)


@claim(
    "vtr.thm5.1.chain",
    reading="repaired",
    source=f"{PAPER}, the proof of Theorem 5.1, with Lemma A.3 in bits",
    statement=r"\mathrm{Regret} \le T\epsilon + \sum_t (\rho_k - r_t) \le 2T\epsilon + I_1 + I_2 \le \dots",
    hypotheses=MIXTURE_ASSUMPTIONS,
    uses=["vtr.thm5.1.split", "vtr.thm5.1.I1", "vtr.thm5.1.I2", "vtr.A2", "vtr.A3"],
    run=long_run,
    experiments=all_with(OF_OPTION_1, failure_rate=2 * P),
)
def link_by_link(run: Long) -> AtMost:
    """Every link of the proof on one run, with what each loses."""
    return links(chain_of_option_1(run))


@claim(
    "vtr.thm5.1",
    source=f"{PAPER}, Theorem 5.1 as we reconstruct it from the end of its proof",
    statement=STATEMENT % r"\log",
    hypotheses=MIXTURE_ASSUMPTIONS,
    uses=["vtr.thm5.1.chain"],
    run=long_run,
    experiments=all_with(OF_OPTION_1, failure_rate=2 * P),
)
def regret_of_option_1(run: Long) -> AtMost:
    """Optimism leaves only the model's error along the path, and each error shrinks the ellipsoid that allowed it.

    The last term is Lemma A.3, which is false with a natural logarithm. It is far too small a part of the bound for
    that to show. A bound above the worst policy's regret could not fail, and is no evidence.
    """
    return regret_at_most(run, Sizes.theorem_5_1, printed=True)


@regret_of_option_1.repaired(statement=STATEMENT % r"\log_2")
def regret_of_option_1_in_bits(run: Long) -> AtMost:
    """Optimism leaves only the model's error along the path, and each error shrinks the ellipsoid that allowed it.

    This is the bound that follows from the repaired Lemma A.3. One above the worst policy's regret is no evidence.
    """
    return regret_at_most(run, Sizes.theorem_5_1)
