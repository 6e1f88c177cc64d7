"""Algorithm 1, line by line. These hold at any radius, and catch the mistakes that the loose bounds hide."""

import numpy as np

from lemmalab import Equal, claim
from lemmalab.maths import minimum
from lemmalab.runs.supervision import unless_waived

from . import PAPER
from .experiments import IDENTITIES, LONG_MEMORY
from .runs import Run, lsvi_ucb_run


@claim(
    "lsvi.alg1.gram",
    source=f"{PAPER}, Algorithm 1, line 4",
    statement=r"\Lambda_h^k = \lambda I + \sum_{\tau<k} \phi_h^\tau (\phi_h^\tau)^\top",
    run=unless_waived("lsvi.alg1.gram", lsvi_ucb_run),
    experiments=[*IDENTITIES, LONG_MEMORY],
)
def gram_matrix(run: Run) -> Equal:
    """Each step keeps its own record of the directions that it has tried, in every episode before this one."""
    return Equal(run.trace.Lambda, run.Lambda, axes=run.axes("row", "column"))


@claim(
    "lsvi.alg1.weights",
    source=f"{PAPER}, Algorithm 1, line 5",
    statement=r"w_h^k = (\Lambda_h^k)^{-1} \sum_{\tau<k} \phi_h^\tau [r_h^\tau + \max_a Q_{h+1}^k(x_{h+1}^\tau, a)]",
    uses=["lsvi.alg1.gram"],
    run=unless_waived("lsvi.alg1.weights", lsvi_ucb_run),
    experiments=[*IDENTITIES, LONG_MEMORY],
)
def normal_equation(run: Run) -> Equal:
    """The weights are a ridge fit of old transitions to new targets.

    Every past transition is scored again with this episode's Q at the next step, bonus included. That is how
    optimism about later steps reaches the earlier ones.
    """
    return Equal(run.trace.w, run.w, axes=run.axes("coordinate"))


@claim(
    "lsvi.alg1.q",
    source=f"{PAPER}, Algorithm 1, line 6",
    statement=r"Q_h^k(x,a) = \min\{\phi(x,a)^\top w_h^k + \beta_k \|\phi(x,a)\|_{(\Lambda_h^k)^{-1}},\ H\}",
    uses=["lsvi.alg1.gram"],
    run=unless_waived("lsvi.alg1.q", lsvi_ucb_run),
    experiments=[*IDENTITIES, LONG_MEMORY],
)
def fit_plus_bonus(run: Run) -> Equal:
    """A value is the fit, plus a bonus that shrinks as its direction is tried, and never more than H.

    A run in which every value is capped says nothing about the fit or the bonus, and is not counted as evidence.
    """
    expected = minimum(run.fit(run.own_w) + run.bonus, run.model.H)
    return Equal(run.trace.Q, expected, axes=run.axes("state", "action"), trivial=expected == run.model.H)


@claim(
    "lsvi.alg1.greedy",
    source=f"{PAPER}, Algorithm 1, line 8",
    statement=r"Q_h^k(x_h^k, a_h^k) = \max_a Q_h^k(x_h^k, a)",
    run=unless_waived("lsvi.alg1.greedy", lsvi_ucb_run),
    experiments=IDENTITIES,
)
def greedy_action(run: Run) -> Equal:
    """The learner explores only by believing its own optimistic values. Any rule for ties will do."""
    k, h = np.indices(run.played.shape[:2])
    states, actions = run.played[..., 0], run.played[..., 1]
    choices = run.trace.Q[k, h, states]
    return Equal(choices[k, h, actions], choices.max(axis=-1), axes=run.axes(), trivial=np.ptp(choices, axis=-1) == 0)
