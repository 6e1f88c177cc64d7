"""`python benchmarks/studies.py`: the first two tables of docs/findings/lsvi-ucb.md, in about two minutes."""

import math

import numpy as np

from lemmalab.mdp import families, optimal_q
from lemmalab.report.terminal import columns
from lemmalab.sweeps.fits import margin
from lemmalab.verify.lsvi_ucb.compiled.engine import compiled_lsvi
from lemmalab.verify.lsvi_ucb.support.radius import theory_growth, theory_radius

SEEDS, SETTLING = range(40), 100


def least_radius(model, episodes, check, *, unchecked=0):
    """At which the check passes in 95% of the runs, to 2%. The bisection takes a larger radius to do no worse."""
    low, high = 0.02, 200
    while high > 1.02 * low:
        beta = math.sqrt(low * high)
        runs = compiled_lsvi(model, episodes=episodes, seeds=SEEDS, beta=beta, unchecked=unchecked)
        failures = sum(run.peaks.get(check, 0) > 1 for run in runs)
        low, high = (low, beta) if failures <= 0.05 * len(runs) else (beta, high)
    return high


def price_of_the_constant():
    model = families.simplex()
    first = (optimal_q(model) / np.linalg.norm(model.features, axis=-1)).max()
    yield ["K", "the theory's", "Lemma B.4", "optimism", "episode 1 alone", f"after episode {SETTLING}"]
    for K in (300, 100_000):
        radii = [theory_radius(model.d, model.H, K), least_radius(model, K, "bellman_error")]
        radii += [least_radius(model, K, "optimism"), first, least_radius(model, K, "optimism", unchecked=SETTLING)]
        yield [f"{K:,}", *(f"{beta:.3g}" for beta in radii)]


def mean(values, form):
    return f"{np.mean(values):{form}} ± {margin(np.array(values)):{form}}"


def regret_against_zeta(K=300_000, beta=3.0):
    yield ["ζ", f"β = {beta:g}", f"β = {beta:g} + 2Hζ√(dk)"]
    for zeta in (0, 0.01, 0.03, 0.1, 0.3, 1):
        model = families.nearly_linear(zeta=zeta)
        growths = 0, theory_growth(model.d, model.H, zeta)
        runs = (compiled_lsvi(model, episodes=K, seeds=range(8), beta=beta, growth=growth) for growth in growths)
        yield [f"{zeta:g}", *(mean([run.totals["regret"] / K for run in own], ".5f") for own in runs)]


if __name__ == "__main__":
    for study in (price_of_the_constant, regret_against_zeta):
        print(study.__name__.replace("_", " "), *columns(list(study())), "", sep="\n", flush=True)
