"""Lemmas A.3 and B.2: the number of episodes is logarithmic in the horizon.

The printed readings run the harness's reference, and the repaired ones the learner under test.
"""

from functools import partial

import numpy as np

from lemmalab import AtMost, claim, spaces
from lemmalab.arithmetic.border import in_floats
from lemmalab.claims.definition import Experiment, Hypothesis, Input
from lemmalab.claims.result import Erratum
from lemmalab.maths import log, log1p, maximum, sqrt
from lemmalab.mdp import MixtureMDP
from lemmalab.mdp.assumptions import MIXTURE_ASSUMPTIONS

from . import PAPER
from .experiments import AT_ANY_RIDGE, AT_THE_THEOREMS_RIDGE, ON_RIVER_SWIM, ON_TWO_STATES
from .runs import Run, Runner


def something_to_learn(model: MixtureMDP, steps: int) -> bool:
    """Otherwise value iteration stops at u = 0 and Σ never grows: any later episode is one that our learner forces."""
    return bool(np.ptp(model.rewards.max(axis=1)) >= 1 / sqrt(steps))


WITHOUT_FORCED_SWITCHES: dict[str, Hypothesis] = {
    **MIXTURE_ASSUMPTIONS,
    "ours, to leave out forced switches: the states' best rewards span at least 1/√T": something_to_learn,
}


SHORT: dict[str, Input] = {"steps": spaces.integers(20, 100), "ridge": spaces.reals(0.01, 1, log=True)}


def runs(*, effort: float, in_quick: float) -> list[Experiment]:
    theory = partial(Experiment, regime="theory", effort=effort, refine=0, in_quick=0)
    return [
        theory("runs at λ = 1/B²", AT_THE_THEOREMS_RIDGE),
        theory("runs at any λ", AT_ANY_RIDGE),
        theory("runs on two states", ON_TWO_STATES),
        theory("runs on RiverSwim", ON_RIVER_SWIM, effort=effort / 10),
        theory("short runs", ON_TWO_STATES | SHORT, effort=0, in_quick=in_quick),
    ]


def episodes_at_most(run: Run, bound: float) -> AtMost:
    """A run that never switched is no evidence about doubling, so a learner that never does cannot pass."""
    lost = np.ptp(in_floats(run.trace.w), axis=1).max() > in_floats(run.told.D) * (1 + 1e-6)
    caveat = "w spans more than D here, so the confidence set had lost θ* or the planner is wrong" if lost else ""
    return AtMost(run.K, bound, trivial=bound >= run.T or run.K == 1, caveat=caveat)


@claim(
    "vtr.A3",
    source=f"{PAPER}, Lemma A.3",
    statement=r"K(T) \le d \log\frac{2\lambda + 2TD^2}{\lambda}",
    hypotheses=MIXTURE_ASSUMPTIONS,
    erratum=Erratum(
        kind="convention",
        cause="The proof counts doublings, so its logarithm is to base 2. Read as a natural one it is too small.",
        main_result_survives=True,
    ),
    run=Runner("hoeffding", reference=True),
    experiments=runs(effort=0.05, in_quick=0),
)
def episodes_of_option_1(run: Run) -> AtMost:
    """Each episode doubles a determinant that can grow only polynomially.

    With natural logarithms the bound is false: on two states with d = D = λ = 1, the sixth episode begins at
    step 156, where the bound is ln 314 = 5.75.
    """
    return episodes_at_most(run, run.model.d * log(2 + 2 * run.T * run.told.D**2 / run.told.ridge))


@episodes_of_option_1.repaired(
    statement=r"K(T) \le d \log_2\frac{2\lambda + 2TD^2}{\lambda}",
    hypotheses=WITHOUT_FORCED_SWITCHES,
    uses=["vtr.alg1.switch", "vtr.alg1.centre", "vtr.span"],
    run=Runner("hoeffding"),
    experiments=runs(effort=0.07, in_quick=1),
)
def episodes_of_option_1_in_bits(run: Run) -> AtMost:
    """Each episode doubles a determinant that can grow only polynomially, so the count is a logarithm to base 2.

    The growth is bounded because |w| ≤ D/2, which holds while the confidence set contains θ*. The text leaves that
    event unstated, and so do we: a violation on a run that lost θ* is reported, with that caveat.
    """
    return episodes_at_most(run, run.model.d * log(2 + 2 * run.T * run.told.D**2 / run.told.ridge) / log(2))


@claim(
    "vtr.B2",
    source=f"{PAPER}, Lemma B.2",
    statement=r"K(T) \le 2d \log(1 + Td/\lambda)",
    hypotheses=MIXTURE_ASSUMPTIONS,
    erratum=Erratum(
        kind="missing hypothesis",
        cause="The first episode needs no doubling, and a large λ takes the bound below 1. λ = 1/B² never does.",
        main_result_survives=True,
    ),
    run=Runner("bernstein", reference=True),
    experiments=runs(effort=0.05, in_quick=0),
)
def episodes_of_option_2(run: Run) -> AtMost:
    """Weights of at least D²/d take D out of the determinant's growth, and so out of the count.

    There is always one episode, but with d = T = 1 and λ = 2 the bound is 2 ln 1.5 = 0.81.
    """
    return episodes_at_most(run, 2 * run.model.d * log1p(run.T * run.model.d / run.told.ridge))


@episodes_of_option_2.repaired(
    statement=r"K(T) \le \max\{1,\ 2d \log(1 + Td/\lambda)\}",
    hypotheses=WITHOUT_FORCED_SWITCHES,
    uses=["vtr.alg1.switch", "vtr.alg1.centre", "vtr.span"],
    run=Runner("bernstein"),
    experiments=runs(effort=0.07, in_quick=1),
)
def episodes_of_option_2_at_least_one(run: Run) -> AtMost:
    """Weights of at least D²/d take D out of the determinant's growth, and so out of the count.

    A large λ touches the bound with a single episode, so the tightness is that of the runs that switched.
    """
    return episodes_at_most(run, maximum(1, 2 * run.model.d * log1p(run.T * run.model.d / run.told.ridge)))
