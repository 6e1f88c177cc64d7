"""How much the determinant grows within an episode, which the proof of Theorem 5.1 takes from the switching rule."""

import numpy as np

from lemmalab import AtMost, claim
from lemmalab.claims.result import Erratum
from lemmalab.maths import det, exp, logdet
from lemmalab.runs.supervision import unless_waived

from ..common import built
from . import PAPER
from .experiments import BOTH_OPTIONS
from .models import stay_or_switch
from .runs import Run, Runner, ucrl2_vtr_run


@claim(
    "vtr.det-ratio",
    source=f"{PAPER}, the proof of Theorem 5.1",
    statement=r"\det\hat\Sigma_{t_{k+1}} \le 2\det\hat\Sigma_{t_k}",
    erratum=Erratum(
        kind="wrong step",
        cause="An episode ends once the determinant has more than doubled. The proof needs the bound only until then.",
        main_result_survives=True,
    ),
    run=Runner("hoeffding", reference=True),
    experiments=[built("stay or switch", model=stay_or_switch(1, 0), steps=6, ridge=1.0)],
)
def across_an_episode(run: Run) -> AtMost:
    """This is false at the end of every episode, since that is what ends it."""
    at_starts = det(np.array([ellipsoid.gram for ellipsoid in run.rebuilt.ellipsoids]))
    return AtMost(at_starts[1:] / at_starts[:-1], 2, axes=["episode"])


@across_an_episode.repaired(
    statement=r"\det\hat\Sigma_t \le 2\det\hat\Sigma_{t_k} \ \text{for } t_k \le t < t_{k+1}",
    uses=["vtr.alg1.switch"],
    run=unless_waived("vtr.alg1.switch", ucrl2_vtr_run),
    experiments=BOTH_OPTIONS,
)
def within_an_episode(run: Run) -> AtMost:
    """Until the switch the data have at most doubled in volume, so by Lemma A.6 a stale width is within √2."""
    logdets = logdet(np.array(run.rebuilt.grams))
    growth = logdets - logdets[run.trace.starts[run.episode] - 1]
    is_first = np.isin(np.arange(1, run.T + 1), run.trace.starts)
    return AtMost(exp(growth), 2, axes=[("step", 1)], trivial=is_first, tolerance=1e-7)
