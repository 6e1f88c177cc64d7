"""The time and space of Algorithm 1."""

from lemmalab import AtMost, claim, spaces

from ..common import drawn, each
from . import PAPER
from .counting import Cost, counted_run

SIZES = {"d": spaces.integers(1, 5), "H": spaces.integers(1, 4), "A": spaces.integers(1, 4)}


@claim(
    "lsvi.cost",
    source=f"{PAPER}, the remark after Theorem 3.1, with constants of ours",
    statement=r"\text{operations} \le 14\,d^2 A K T,\quad \text{numbers stored} \le 3(d^2 H + dAT)",
    run=counted_run,
    experiments=[drawn(SIZES | {"episodes": spaces.integers(1, 12)}, refine=0)],
)
def time_and_space(cost: Cost) -> AtMost:
    """Each episode scores every past transition again, at d² operations an action. The number of states never enters.

    The count is of a run of the algorithm as the paper describes it: every sum, product, quotient, root and
    comparison. A step costs at most 14 d²A, and each past transition at most 10 d²A more. The shipped learner groups
    transitions by their next state, and so does less.
    """
    d, H, A, K = cost.model.d, cost.model.H, cost.model.A, len(cost.history)
    return each((cost.operations, 14 * d**2 * A * K * K * H), (cost.stored, 3 * (d**2 * H + d * A * K * H)))
