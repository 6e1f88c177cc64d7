"""The runs on which LSVI-UCB's claims are tried."""

from hypothesis import strategies as st

from lemmalab import spaces
from lemmalab.claims.definition import Experiment, Input
from lemmalab.mdp.strategies import linear_mdps

from .radii import CALIBRATED_EPISODES, NAMED_MODELS, P, calibrated_radius, theory_radius

# Radii this small leave most values under the cap, which is where a mistake shows.
SMALL_RADIUS_RUNS: dict[str, Input] = {
    "model": linear_mdps(kinds=["simplex", "tabular", "rotated", "signed"]),
    "beta": lambda model: spaces.reals(0.05, 2 * model.H, log=True),
    "ridge": st.one_of(st.just(1.0), spaces.reals(0.1, 10, log=True).strategy),
    "growth": st.sampled_from([0.0, 0.0, 0.1]),
    "episodes": spaces.integers(2, 40),
    "seed": spaces.integers(0, 2**16),
}

AT_SMALL_RADII = Experiment("runs at small radii", SMALL_RADIUS_RUNS, effort=0.5, refine=0)

AT_THE_THEORY_RADIUS = Experiment(
    "runs at the theory's radius",
    {
        "model": linear_mdps(),
        "episodes": spaces.integers(1, 100),
        "beta": lambda model, episodes: st.just(theory_radius(model.d, model.H, episodes)),
    },
    regime="theory",
    effort=0.25,
    refine=0,
    failure_rate=P / 2,
    vacuous="at the theory's radius every Q is at the cap H, so optimism could not have failed",
)

AT_CALIBRATED_RADII = [
    Experiment(
        name,
        {
            "model": st.just(model),
            "episodes": st.just(CALIBRATED_EPISODES),
            "beta": st.builds(calibrated_radius, st.just(name)),
        },
        regime="calibrated",
        effort=0.25,
        refine=0,
        failure_rate=P,
    )
    for name, model in NAMED_MODELS.items()
]
