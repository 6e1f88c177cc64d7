"""Claims that hold with a probability: independent runs, and an exact binomial test of their failures."""

from itertools import cycle
from typing import Any

import numpy as np
from hypothesis import Phase
from scipy import special

from lemmalab.claims.definition import Claim, Experiment
from lemmalab.claims.result import RateTest
from lemmalab.evidence.case import Case
from lemmalab.evidence.drawing import for_each_draw
from lemmalab.evidence.search import try_case

FALSE_ALARM_BUDGET = 1e-4  # for a whole run of the suite
MAX_TESTS = 100  # equal shares, so that a verdict does not depend on which other claims were selected
CONFIDENCE = 0.95


def sample(claim: Claim, experiment: Experiment, *, cases: int, seed: int) -> list[Case]:
    """Hypothesis draws the instances, and each run then gets a fresh seed.

    Hypothesis repeats and steers its own draws, so seeds that came from it would not be independent.
    """
    instances: list[dict[str, Any]] = []
    for_each_draw(experiment.inputs, instances.append, cases=cases, seed=seed, phases=[Phase.generate])
    seeds = np.random.default_rng(seed).integers(2**48, size=cases).tolist()
    return [try_case(claim, experiment, inputs | {"seed": s}) for inputs, s in zip(cycle(instances), seeds)]


def rate_test(*, failures: int, runs: int, allowed: float) -> RateTest:
    """If the failure probability is at most `allowed`, `refutes_at` failures have at most one share of the budget."""
    counts = np.arange(1, runs + 1)
    tails = special.betainc(counts, runs - counts + 1, allowed)  # P(at least this many failures)
    refutes_at = 1 + int((tails > FALSE_ALARM_BUDGET / MAX_TESTS).sum())
    return RateTest(
        allowed=allowed,
        refutes_at=refutes_at,
        upper_bound=_rate_that_reaches(failures + 1, runs),
        detectable=_rate_that_reaches(refutes_at, runs),
    )


def _rate_that_reaches(failures: int, runs: int) -> float:
    """The failure probability that gives at least this many failures 95% of the time."""
    return float(special.betaincinv(failures, runs - failures + 1, CONFIDENCE)) if failures <= runs else 1.0
