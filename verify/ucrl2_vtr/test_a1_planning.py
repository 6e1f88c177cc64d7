"""Lemma A.1, and what the proofs take from it: optimism, and a span of at most D."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from hypothesis import strategies as st

from lemmalab import AtMost, claim, spaces
from lemmalab.arithmetic.border import in_floats
from lemmalab.claims.definition import Experiment
from lemmalab.claims.fields import Count, Index, Positive, shaped
from lemmalab.errors import InputError
from lemmalab.maths import Array, largest
from lemmalab.mdp import MixtureMDP, gain_and_bias, optimal_policy
from lemmalab.mdp.fields import MixtureModel
from lemmalab.mdp.strategies import mixture_mdps
from lemmalab.runs.history import StepHistory
from lemmalab.runs.setting import Accuracy, Option, Ridge

from ..quantities import smallest, span
from . import PAPER
from .experiments import ALONG_A_FACE, BOTH_OPTIONS
from .planning import SOLVER_TOLERANCE, Ellipsoid, mid_range, value_iteration
from .runs import Run, ucrl2_vtr_run


@claim(
    "vtr.A1",
    source=f"{PAPER}, Lemma A.1",
    statement=r"\mathrm{sp}(Lu - u) \le \epsilon,\quad \min(Lu - u) \le \tilde\rho \le \max(Lu - u)",
    run=ucrl2_vtr_run,
    experiments=[*BOTH_OPTIONS, ALONG_A_FACE],
)
def stopping_rule(run: Run) -> AtMost:
    """When one more backup L would raise every value by nearly the same amount, that amount is the gain.

    Both the greedy policy's gain and the best gain of any model in the set lie between the least and the largest
    rise, which gives (A.1) and (A.2). Part 0 is the rise's span against ε. Parts 1 and 2 place the gain that the
    learner reports. L is the harness's own backup, in the episodes whose ellipsoid holds θ*.
    """
    rise, gain = run.rise, run.gain
    lhs = np.transpose([span(rise), smallest(rise), gain])
    rhs = np.transpose([0 * gain + run.told.epsilon, gain, largest(rise, axis=1)])
    return AtMost(
        lhs,
        rhs,
        axes=["episode", "part"],
        given=run.covered[:, None],
        caveat="part 0 is the span of one more backup's rise, against ε; parts 1 and 2 place the reported gain",
        trivial=[False, True, True],  # the last two touch whenever the rise is level, which says nothing of slack
        tolerance=SOLVER_TOLERANCE * max(1, in_floats(largest(span(run.u)))),
    )


@dataclass(frozen=True)
class Gains:
    model: MixtureMDP
    optimistic: Array  # one for each ellipsoid
    covered: Array  # whether it holds θ*
    epsilon: float
    figures: dict[str, float] | None = None


def optimistic_gains(
    model: MixtureModel,
    steps: Annotated[Count | None, "for a run"] = None,
    option: Option = "hoeffding",
    ridge: Ridge = None,
    epsilon: Accuracy = None,
    radius_factor: Positive = 1.0,
    history: StepHistory = (),
    seed: Index = 0,
    center: Annotated[Array | None, shaped("d")] = None,
    gram: Annotated[Array | None, shaped("d", "d")] = None,
    radius: Annotated[Positive | None, "of the ellipsoid"] = None,
) -> Gains:
    """Those of a run's episodes, or the one that the harness's own planner finds for a given ellipsoid."""
    if steps is not None and center is None and gram is None and radius is None:
        run = ucrl2_vtr_run(model, steps, option, ridge, epsilon, radius_factor, history, seed)
        return Gains(run.model, run.gain, run.covered, run.told.epsilon, {"regret": run.regret})
    if steps is not None or center is None or gram is None or radius is None or epsilon is None:
        raise InputError("give either steps, for a run, or all of center, gram, radius and epsilon")
    if len(center) != model.d:
        raise InputError(f"center has {len(center)} entries, and must have the model's d={model.d}")
    plausible = Ellipsoid(center, gram, radius)
    u, Q = value_iteration(model.features, model.rewards, plausible, epsilon)
    gain = mid_range(largest(Q, axis=1) - u)
    return Gains(model, np.array([gain]), np.array([plausible.holds(model.theta)]), epsilon)


def centres(model: MixtureMDP, radius: float) -> st.SearchStrategy[Array]:
    """Near enough to θ* that the ellipsoid holds it: no eigenvalue of the Gram matrix is above 100."""
    return spaces.balls(dimension=model.d, radius=radius / 11).strategy.map(lambda offset: model.theta + offset)


ELLIPSOIDS = Experiment(
    "drawn ellipsoids",
    {
        "model": mixture_mdps(),
        "gram": lambda model: spaces.definite_matrices(dimension=model.d, min_eigenvalue=1, max_eigenvalue=100),
        "radius": spaces.reals(1e-2, 3, log=True),
        "center": centres,
        "epsilon": st.sampled_from([1e-3, 0.1]),
    },
    effort=0.2,
    refine=0,
    in_quick=0,
)


@claim(
    "vtr.optimism",
    source=f"{PAPER}, the proof of Theorem 5.1",
    statement=r"\theta^* \in \hat{\mathcal{C}}_{t_k} \ \Rightarrow\ \rho^* \le \rho_k + \epsilon",
    uses=["vtr.A1"],
    run=optimistic_gains,
    experiments=[*BOTH_OPTIONS, ELLIPSOIDS],
)
def optimism(gains: Gains) -> AtMost:
    """The true model is among those from which the planner may choose, so the plan promises at least its gain.

    This holds on every run, at any radius. A promise of the largest reward could not have fallen short.
    """
    model = gains.model
    best = gain_and_bias(model, optimal_policy(model))[0].max()
    return AtMost(
        best + 0 * gains.optimistic,
        gains.optimistic + gains.epsilon,
        axes=["episode"],
        given=gains.covered,
        trivial=gains.optimistic + gains.epsilon >= model.rewards.max(),
        figures=gains.figures,
    )


@claim(
    "vtr.span",
    source=f"{PAPER}, the proof of Theorem 5.1",
    statement=r"\theta^* \in \hat{\mathcal{C}}_{t_k} \ \Rightarrow\ \max u_k - \min u_k \le D",
    uses=["vtr.A1"],
    run=ucrl2_vtr_run,
    experiments=BOTH_OPTIONS,
)
def span_below_the_diameter(run: Run) -> AtMost:
    """From any state the true model reaches the best one in D steps, and each step forgoes a reward of at most 1."""
    spans = span(run.u)
    return AtMost(
        spans, run.told.D, axes=["episode"], given=run.covered, trivial=spans == 0, tolerance=SOLVER_TOLERANCE
    )
