"""Algorithm 1, line by line, as reconstructed from the appendix. These hold at any radius.

Each claim reads runs of the learner under test. Most are short, and have a radius well below the theory's, so that the
ellipsoid shapes the plan. Two are long, so that a late fault shows.

`run.w`, `run.u` and `run.offered(…)` are what the learner reported, episode by episode.
`run.rebuilt` is what it should have computed, which the harness rebuilds from the raw history. `run.Q` is the harness's
own optimistic backup of u, and `run.episode` gives each step's episode.

Option 1 ("hoeffding") is the learner of Theorem 5.1, and option 2 ("bernstein") that of Theorem 5.3. `run.told` holds
the learner's arguments, and `run.chosen` the actions that it chose. In a case, `ridge` is λ and `radius_factor` scales
the noise term of the radius. A `history` forces the first steps, each written as [state, action, next state].

`when` says at which step an entry arose, so that the first fault leads the report. Within a step the switch comes
first, then the plan, the action and the weight. `run.times` has each step's number, and `run.starts` each episode's.
"""

import numpy as np
from hypothesis import strategies as st

from lemmalab import AtMost, Equal, Example, Sample, spaces
from lemmalab.maths import in_floats, largest, log, logdet
from lemmalab.mdp.strategies import mixture_mdps

from ..support.cases import SEEDS
from ..support.quantities import smallest, span
from .paper import PAPER
from .support.cases import LONG_RUN_OF_OPTION_2, SHORT_AND_LONG_RUNS, SHORT_RUNS_OF_OPTION_2
from .support.feeding import Fed, fed_both_ways
from .support.inner_maximum import Segment
from .support.long_runs import short_or_long_run
from .support.models import THREE_COINS, TWO_UNKNOWNS, padded, stay_or_switch
from .support.places import ACTION, ELLIPSOID, PLAN, SWITCH, WEIGHT, parts_of_an_ellipsoid
from .support.planning import SOLVER_TOLERANCE
from .support.run import VARIANCE, Run
from .support.short_runs import first_step_by_default, short_run

ALGORITHM = "Algorithm 1 as we reconstruct it"


@PAPER.claim(
    "vtr.alg1.centre",
    ALGORITHM,
    statement=r"w_k = u_k - (\max u_k + \min u_k)/2",
    run=short_or_long_run,
    cases=SHORT_AND_LONG_RUNS,
)
def centred_values(run: Run) -> Equal:
    """Values matter only up to a shift. Centring them halves their size, and with it the regression's noise."""
    middle = (largest(run.u, axis=1) + smallest(run.u)) / 2
    return Equal(
        run.w,
        run.u - middle[:, None],
        axes=["episode", "state"],
        trivial=(span(run.u) == 0)[:, None],
        when=run.starts[:, None] + PLAN,
    )


@PAPER.claim(
    "vtr.alg1.variance",
    f"{ALGORITHM}, option 2",
    statement=r"\bar\sigma_t^2 = \max\{D^2/d,\ [\bar{\mathbb{V}}_t w_k](s_t, a_t) + E_t\}",
    run=short_or_long_run,
    cases=[*SHORT_RUNS_OF_OPTION_2, LONG_RUN_OF_OPTION_2],
)
def variance_weights(run: Run) -> Equal:
    """A step counts for less where the next value may be noisy: by its estimated variance, plus that estimate's error.

    Within a leap, the weights of both sides rest on what was known when it began.
    """
    if run.told.option != "bernstein":
        return Equal(0, 0, given=False)
    return Equal(
        np.transpose([run.offered(f"variance.{part}") for part in VARIANCE]),
        run.rebuilt.variances,
        axes=[run.places, ("quantity", ["the variance estimate", "its offset E_t", "the weight σ̄²"])],
        when=run.times[:, None] + WEIGHT,
        tolerance=run.rounding,
        caveat="lhs is the learner's; a wrong regression moves it too",
    )


@PAPER.claim(
    "vtr.alg1.radius",
    ALGORITHM,
    statement=(
        r"\hat\beta_t = D\sqrt{d\log\tfrac{\lambda + tD^2}{p\lambda}} + \sqrt\lambda B"
        r"\ \text{in option 1, and that of Lemma B.1 in option 2}"
    ),
    run=short_or_long_run,
    cases=SHORT_AND_LONG_RUNS,
)
def radius(run: Run) -> Equal:
    """The radius covers the regression's noise and the ridge's bias. It depends on the step, and not on the data.

    A class that departs from this line is held to its own `episode.radius` by the other claims.
    """
    radii = run.told.radii(run.d)
    return Equal(
        run.offered("episode.radius"),
        [radii.beta_hat(t) for t in run.starts.tolist()],
        axes=[("step", run.starts.tolist())],
        when=run.starts + ELLIPSOID,
        tolerance=run.rounding,
        caveat="lhs is the learner's radius",
    )


@PAPER.claim(
    "vtr.alg1.regression",
    ALGORITHM,
    statement=(
        r"\hat\Sigma_t = \lambda I + \sum_{i<t} \bar\sigma_i^{-2} \phi_{w}\phi_{w}^\top,\quad"
        r" \hat\theta_t = \hat\Sigma_t^{-1} \sum_{i<t} \bar\sigma_i^{-2} \phi_{w} w(s_{i+1}),\quad"
        r" \hat{\mathcal{C}}_t = \{\theta : \|\theta - \hat\theta_t\|_{\hat\Sigma_t} \le \hat\beta_t\}"
    ),
    uses=["vtr.alg1.variance", "vtr.alg1.radius"],
    run=short_or_long_run,
    cases=SHORT_AND_LONG_RUNS,
)
def confidence_ellipsoid(run: Run) -> Equal:
    """The learner never estimates the kernel, only what it does to the values in use. Option 1's weights are all 1.

    A variant's own radius and weights take the place of the paper's on the right side.
    """
    offered = [run.offered(f"episode.{name}").reshape(run.K, -1) for name in ("radius", "center", "gram")]
    return Equal(
        np.hstack(offered),
        [[e.radius, *e.center, *e.gram.flat] for e in run.rebuilt.ellipsoids],
        axes=[("step", run.starts.tolist()), ("quantity", parts_of_an_ellipsoid(run.d))],
        when=run.starts[:, None] + ELLIPSOID,
        tolerance=run.rounding,
        caveat="lhs is the learner's",
    )


@PAPER.claim(
    "vtr.alg1.defaults",
    "the proofs of Theorems 5.1 and 5.3",
    statement=r"\hat\Sigma_1 = I/B^2 \ \text{if } \lambda \text{ is left to the learner}",
    uses=["vtr.alg1.regression"],
    run=first_step_by_default,
    cases=Sample({"model": mixture_mdps(), "option": st.sampled_from(["hoeffding", "bernstein"])}, n=20),
)
def default_ridge(run: Run) -> Equal:
    """The theorems take λ = 1/B². Every other run passes λ in, so only this one sees what a user would get."""
    return Equal(
        run.offered("episode.gram")[0].ravel(),
        run.rebuilt.ellipsoids[0].gram.ravel(),
        axes=[("quantity", parts_of_an_ellipsoid(run.d)[run.d + 1 :])],
        caveat="lhs is the learner's at step 1, when it is not given `lam`",
    )


# A two-state model, padded with zero features to d = 104. Then det Σ̂ starts at 1024¹⁰⁴, which overflows a float.
OVERFLOWING = Example(
    "a determinant beyond the floats",
    {"model": padded(stay_or_switch(1 / 64, 0), 104), "steps": 4, "ridge": 1024.0, "epsilon": 0.25},
)


@PAPER.claim(
    "vtr.alg1.switch",
    ALGORITHM,
    statement=r"t = t_{k+1} \iff \det\hat\Sigma_t > 2\det\hat\Sigma_{t_k},"
    r"\ \text{or } w_k \text{ is constant and } t \ge 2t_k",
    uses=["vtr.alg1.regression"],
    run=short_or_long_run,
    cases=[*SHORT_AND_LONG_RUNS, OVERFLOWING],
)
def switching_rule(run: Run) -> Equal:
    """Planning is dear, so it waits until the data have doubled in volume. A side is 1 where an episode begins.

    The rule for a constant w is ours: the determinant would then never grow. A doubling that is exact to within
    rounding may go either way. A class that has a `switching_factor` is held to that in place of 2.
    """
    t, k = run.times[1:], run.episode[:-1]  # k is the episode of the step, or the leap, before t
    logdets = logdet(run.rebuilt.grams)
    at_starts = logdets[np.searchsorted(run.times, run.starts)]
    beyond = logdets[1:] - at_starts[k] - log(run.departures.switching_factor)
    is_constant = span(run.w) == 0
    due = (beyond > 0) | (is_constant[k] & (t >= 2 * run.starts[k]))
    return Equal(
        np.diff(run.episode),
        due.astype(int),
        axes=[("step", t.tolist())],
        given=(abs(beyond) > run.rounding) & (np.diff(run.times) > 0),
        trivial=~due,
        when=t + SWITCH,
        caveat="lhs is 1 if the learner began an episode, and rhs if it should have; it may declare a switching_factor",
        remark=run.departures.remark,
    )


@PAPER.claim(
    "vtr.alg1.greedy",
    ALGORITHM,
    statement=r"a_t \in \arg\max_a \{r(s_t, a)"
    r" + \max_{\theta \in \hat{\mathcal{C}}_{t_k} \cap \mathcal{B}} \langle\theta, \phi_{u_k}(s_t, a)\rangle\}",
    uses=["vtr.A1"],
    run=short_or_long_run,
    cases=SHORT_AND_LONG_RUNS,
)
def greedy_action(run: Run) -> Equal:
    """The learner explores only by believing its optimistic model. Any rule for ties will do, within ε/10.

    The values are the harness's own backup, in the episodes whose ellipsoid holds θ*.
    """
    choices = run.Q[run.episode, run.states]
    played, best = choices[np.arange(len(choices)), run.chosen], largest(choices, axis=1)
    tie = run.epsilon / 10
    return Equal(
        np.where(best - played <= tie, best, played),
        best,
        axes=[run.places],
        when=run.times + ACTION,
        caveat="lhs is the optimistic value of the action chosen, and rhs that of the best",
        given=run.covered[run.episode],
        trivial=span(choices) <= tie,
        tolerance=SOLVER_TOLERANCE,
    )


# The same toss comes up sixty times, which is further than any valid kernel can explain.
# In THREE_COINS each of three actions tosses a coin for the next state. The biases depend on one unknown at most.
MISLED = Sample(
    {
        "model": st.just(THREE_COINS),
        "radius_factor": spaces.reals(1e-3, 0.1, log=True),
        "ridge": spaces.reals(1e-3, 0.1, log=True),
        "epsilon": st.just(1e-3),
        "steps": st.just(60),
        "history": st.sampled_from([[0, 2, 1], [0, 2, 0], [0, 0, 0]]).map(lambda step: [step] * 60),
    },
    name="histories that no kernel explains",
    n=90,
)


@PAPER.claim(
    "vtr.alg1.empty",
    "a rule where the appendix is silent",
    ours=True,
    statement=(
        r"\hat{\mathcal{C}}_{t_k} \cap \mathcal{B} = \emptyset \iff \text{episode.empty},"
        r"\ \text{and then } u_k \text{ solves the nearest valid model}"
    ),
    uses=["vtr.A1"],
    run=short_run,
    cases=MISLED,
)
def nearest_valid_kernel(run: Run) -> AtMost:
    """An unlucky history can leave no valid kernel in the ellipsoid. The learner says so, and uses the nearest.

    The first quantity is 1 where the flag is wrong. The second is the span of one more backup's rise, against ε. The
    model may have one unknown at most, so that its valid kernels form a segment.
    """
    model, parts, applies = run.model, [], []
    for flag, ellipsoid, u in zip(run.offered("episode.empty"), run.ellipsoids, run.u, strict=True):
        # Of all θ that give a valid kernel, take the nearest to the ellipsoid's centre, in the norm of Σ̂.
        valid = Segment(model.features, ellipsoid.center, ellipsoid.gram, ellipsoid.radius)
        theta, beyond = valid.nearest()  # beyond is positive if even this θ lies outside
        wrong = abs(beyond) > SOLVER_TOLERANCE * ellipsoid.radius**2 and (flag != 0) != (beyond > 0)
        rise = largest(model.rewards + model.features @ theta @ u, axis=1) - u
        parts.append([int(wrong), span(rise)])
        applies.append([True, beyond > 0])
    given = np.array(applies)
    return AtMost(
        parts,
        [0, run.epsilon],
        axes=["episode", ("quantity", ["whether `episode.empty` is wrong", "the span of one more backup's rise"])],
        when=run.starts[:, None] + PLAN,
        given=given,
        trivial=~given[:, 1:],
        tolerance=SOLVER_TOLERANCE,
    )


@PAPER.claim(
    "vtr.leap",
    "what a run in leaps asks of the learner",
    ours=True,
    statement=r"\text{observe}(s, a, s', \text{times} = n) \text{ does what } n \text{ calls do}",
    run=fed_both_ways,
    cases=[
        Sample(
            {
                "model": st.sampled_from([TWO_UNKNOWNS, THREE_COINS]),
                "option": st.sampled_from(["hoeffding", "bernstein"]),
                "part": st.sampled_from([1, 100, 10**4, 10**6]),
                "seed": SEEDS,
            },
            n=20,
        ),
        Example("option 2, which a few draws may miss", {"model": THREE_COINS, "part": 100, "option": "bernstein"}),
        Example("counts beyond 32 bits", {"model": THREE_COINS, "part": 10**8}),
    ],
)
def counts_add_up(fed: Fed) -> Equal:
    """The theorems are judged in leaps, so a count must do to the learner what that many steps would.

    One learner gets each transition's whole count in one call. Another gets it in parts, in a random order. A part is
    a single step, or as many as the smaller cases have vouched for. Neither acts in between, so the weights are frozen.
    """
    caveat = "lhs is after one call for each transition, and rhs after many"
    return Equal(
        fed.at_once, fed.in_parts, axes=[("quantity", fed.names)], tolerance=in_floats(fed.rounding), caveat=caveat
    )
