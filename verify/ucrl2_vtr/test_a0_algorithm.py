"""Algorithm 1, line by line, as reconstructed from the appendix. These hold at any radius."""

import numpy as np

from lemmalab import AtMost, Equal, claim
from lemmalab.maths import largest, log, logdet
from lemmalab.runs.average_reward import VARIANCE
from lemmalab.runs.supervision import unless_waived

from ..quantities import span
from . import PAPER
from .experiments import BOTH_OPTIONS, MISLED, OPTION_2, OVERFLOWING
from .inner_maximum import Segment
from .planning import SOLVER_TOLERANCE, centred
from .runs import Run, ucrl2_vtr_run

ALGORITHM = f"{PAPER}, Algorithm 1 as we reconstruct it"
# The second regression's Gram matrix grows like D⁴t, so two sound solves differ by more than 1e-9.
GRAM_TOLERANCE = 1e-7


@claim(
    "vtr.alg1.centre",
    source=ALGORITHM,
    statement=r"w_k = u_k - (\max u_k + \min u_k)/2",
    run=unless_waived("vtr.alg1.centre", ucrl2_vtr_run),
    experiments=BOTH_OPTIONS,
)
def centred_values(run: Run) -> Equal:
    """Values matter only up to a shift. Centring them halves their size, and with it the regression's noise."""
    return Equal(run.trace.w, centred(run.u), axes=["episode", "state"], trivial=(span(run.u) == 0)[:, None])


@claim(
    "vtr.alg1.variance",
    source=f"{ALGORITHM}, option 2",
    statement=r"\bar\sigma_t^2 = \max\{D^2/d,\ [\bar{\mathbb{V}}_t w_k](s_t, a_t) + E_t\}",
    run=unless_waived("vtr.alg1.variance", ucrl2_vtr_run),
    experiments=OPTION_2,
)
def variance_weights(run: Run) -> Equal:
    """A step counts for less where the next value may be noisy: by its estimated variance, plus that estimate's error.

    The parts are 0: the estimate, 1: the offset E_t, and 2: the weight. Steps count from 1.
    """
    if run.told.option != "bernstein":
        return Equal(0, 0, given=False)
    offered = np.transpose([run.trace.member(f"variance.{part}") for part in VARIANCE])
    caveat = (
        "lhs is the learner's. Part 0 is the estimate, 1 the offset and 2 the weight; a wrong regression moves them"
    )
    return Equal(offered, run.rebuilt.variances, axes=[("step", 1), "part"], tolerance=GRAM_TOLERANCE, caveat=caveat)


@claim(
    "vtr.alg1.regression",
    source=ALGORITHM,
    statement=(
        r"\hat\Sigma_t = \lambda I + \sum_{i<t} \bar\sigma_i^{-2} \phi_{w}\phi_{w}^\top,\quad"
        r" \hat\theta_t = \hat\Sigma_t^{-1} \sum_{i<t} \bar\sigma_i^{-2} \phi_{w} w(s_{i+1}),\quad"
        r" \hat{\mathcal{C}}_t = \{\theta : \|\theta - \hat\theta_t\|_{\hat\Sigma_t} \le \hat\beta_t\}"
    ),
    uses=["vtr.alg1.variance"],
    run=unless_waived("vtr.alg1.regression", ucrl2_vtr_run),
    experiments=BOTH_OPTIONS,
)
def confidence_ellipsoid(run: Run) -> Equal:
    """The learner never estimates the kernel, only what it does to the values in use. Option 1's weights are all 1.

    Entry 0 is the radius, the next d are the centre, and the rest are the Gram matrix, row by row.
    """
    offered = [run.trace.member(f"episode.{name}").reshape(run.K, -1) for name in ("radius", "center", "gram")]
    rebuilt = [[e.radius, *e.center, *e.gram.flat] for e in run.rebuilt.ellipsoids]
    caveat = "lhs is the learner's. Entry 0 is the radius; then come the centre and the Gram matrix"
    return Equal(np.hstack(offered), rebuilt, axes=["episode", "entry"], tolerance=GRAM_TOLERANCE, caveat=caveat)


@claim(
    "vtr.alg1.switch",
    source=ALGORITHM,
    statement=r"t = t_{k+1} \iff \det\hat\Sigma_t > 2\det\hat\Sigma_{t_k},"
    r"\ \text{or } w_k \text{ is constant and } t \ge 2t_k",
    uses=["vtr.alg1.regression"],
    run=unless_waived("vtr.alg1.switch", ucrl2_vtr_run),
    experiments=[*BOTH_OPTIONS, OVERFLOWING],
)
def switching_rule(run: Run) -> Equal:
    """Planning is dear, so it waits until the data have doubled in volume. A side is 1 where an episode begins.

    The rule for a constant w is ours: the determinant would then never grow. A doubling that is exact to within
    rounding may go either way. Steps count from 1.
    """
    t, k = np.arange(2, run.T + 1), run.episode[:-1]  # k is the episode of the step before t
    t_k = run.trace.starts[k]
    logdets = logdet(np.array(run.rebuilt.grams))
    beyond = logdets[t - 1] - logdets[t_k - 1] - log(2)
    is_constant = span(run.trace.w) == 0
    due = (beyond > 0) | (is_constant[k] & (t >= 2 * t_k))
    switched = np.diff(run.episode)
    return Equal(switched, due.astype(int), axes=[("step", 2)], given=abs(beyond) > GRAM_TOLERANCE, trivial=~due)


@claim(
    "vtr.alg1.greedy",
    source=ALGORITHM,
    statement=r"a_t \in \arg\max_a \{r(s_t, a)"
    r" + \max_{\theta \in \hat{\mathcal{C}}_{t_k} \cap \mathcal{B}} \langle\theta, \phi_{u_k}(s_t, a)\rangle\}",
    uses=["vtr.A1"],
    run=unless_waived("vtr.alg1.greedy", ucrl2_vtr_run),
    experiments=BOTH_OPTIONS,
)
def greedy_action(run: Run) -> Equal:
    """The learner explores only by believing its optimistic model. Any rule for ties will do, within ε/10.

    The values are the harness's own backup, in the episodes whose ellipsoid holds θ*. Steps count from 1.
    """
    choices = run.Q[run.episode, run.states]
    played, best = choices[np.arange(run.T), run.trace.chosen], largest(choices, axis=1)
    tie = run.told.epsilon / 10
    return Equal(
        np.where(best - played <= tie, best, played),
        best,
        axes=[("step", 1)],
        given=run.covered[run.episode],
        trivial=span(choices) <= tie,
        tolerance=SOLVER_TOLERANCE,
    )


@claim(
    "vtr.alg1.empty",
    source="Our own rule, where the appendix is silent",
    statement=(
        r"\hat{\mathcal{C}}_{t_k} \cap \mathcal{B} = \emptyset \iff \text{episode.empty},"
        r"\ \text{and then } u_k \text{ solves the nearest valid model}"
    ),
    uses=["vtr.A1"],
    run=unless_waived("vtr.alg1.empty", ucrl2_vtr_run),
    experiments=[MISLED],
)
def nearest_valid_kernel(run: Run) -> AtMost:
    """An unlucky history can leave no valid kernel in the ellipsoid. The learner says so, and uses the nearest.

    Part 0 is 1 where the flag is wrong. Part 1 is the span of one more backup's rise, against ε. The model may have
    one unknown at most.
    """
    model, parts, empty = run.model, [], []
    for flag, ellipsoid, u in zip(run.trace.member("episode.empty"), run.ellipsoids, run.u, strict=True):
        theta, beyond = Segment(model.features, ellipsoid.center, ellipsoid.gram, ellipsoid.radius).nearest()
        wrong = abs(beyond) > SOLVER_TOLERANCE * ellipsoid.radius**2 and (flag != 0) != (beyond > 0)
        rise = largest(model.rewards + model.features @ theta @ u, axis=1) - u
        parts.append([int(wrong), span(rise)])
        empty.append([True, beyond > 0])
    given = np.array(empty)
    return AtMost(
        parts,
        [0, run.told.epsilon],
        axes=["episode", "part"],
        given=given,
        trivial=~given[:, 1:],
        caveat="part 0 is 1 where episode.empty is wrong, and part 1 is the span of one more backup's rise",
        tolerance=SOLVER_TOLERANCE,
    )
