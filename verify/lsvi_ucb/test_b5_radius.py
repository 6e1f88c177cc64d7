"""The price of the constant: one model, from a radius that is far too small up to the theory's."""

from lemmalab import AtMost, claim
from lemmalab.runs.radius import theory_radius

from ..common import SEEDS, drawn, fixed
from . import PAPER
from .long_runs import Long, reference_run
from .radii import NAMED_MODELS

LOCK, EPISODES = NAMED_MODELS["combination lock"], 1000
RADII = [0.02, 0.1, 0.5, 1.0, 2.0, 3.0, 4.0, 6.0, 12.0, 24.0, 64.0, round(theory_radius(LOCK.d, LOCK.H, EPISODES), 1)]


@claim(
    "lsvi.B5.radius",
    source=f"{PAPER}, the proof of Lemma B.5, on whole runs of the harness's compiled Algorithm 1",
    statement=r"\text{Lemma B.4's inequality held throughout} \ \Rightarrow\ Q_h^k \ge Q_h^* \ \text{throughout}",
    uses=["lsvi.B5.induction"],
    run=reference_run,
    experiments=[
        drawn(
            fixed(model=LOCK, episodes=EPISODES, beta=beta) | {"seed": SEEDS},
            name=f"a combination lock at β = {beta:g}",
            regime="calibrated",
            effort=0.04,
            refine=0,
            shared=True,
        )
        for beta in RADII
    ],
)
def optimism_at_any_radius(run: Long) -> AtMost:
    """Optimism needs far less than the bonus that covers every error, and that needs far less than the theory's.

    A radius that is too small settles for a lure, and one that is too large keeps every value at the cap. The figures
    give the share of capped values, the share of runs in which each lemma failed, and the regret, at each radius.
    """
    error, shortfall = run.record.worst.get("bellman_error"), run.record.worst.get("shortfall")
    covered = error is None or not error.ratio > 1
    figures = {
        "radius": run.beta,
        "share capped": run.total("capped"),
        "regret": run.regret,
        "share failing Lemma B.4": not covered,
        "share failing optimism": shortfall is not None and bool(shortfall.value > 0),
    }
    if shortfall is None:  # no value could have fallen short
        return AtMost(0, 0, scale=1, given=covered, trivial=True, figures=figures)
    return AtMost(shortfall.value, 0, scale=shortfall.bonus, given=covered, figures=figures)
