"""Lemma C.2 and its (D.9): how often any learner is in each state."""

import math
from typing import Annotated

import numpy as np

from lemmalab import AtMost, Equal, claim, spaces
from lemmalab.claims.definition import Experiment, Hypothesis, Input
from lemmalab.claims.fields import NonNegative, shaped
from lemmalab.claims.result import Erratum
from lemmalab.maths import Array

from ..common import drawn
from ..parameters import Horizon, Probability
from . import PAPER
from .visits import visits

Tilts = Annotated[Array, shaped(None)]

VALID: dict[str, Hypothesis] = {
    "Δ ≤ 1 - δ, and each tilt lies in [-1, 1]": lambda delta, gap, tilts: AtMost([gap + delta, *np.abs(tilts)], 1),
    "2Δ ≤ δ": lambda delta, gap: AtMost(2 * gap, delta),
    "(1 - δ)/δ ≤ T/5": lambda delta, steps: AtMost((1 - delta) / delta, steps / 5),
}


def learners(largest_delta: float) -> list[Experiment]:
    inputs: dict[str, Input] = {
        "delta": spaces.reals(0.02, largest_delta),
        "gap": lambda delta: spaces.reals(0, min(delta / 2, 1 - delta)),
        "tilts": spaces.sequences(spaces.reals(-1, 1), max_length=6),
        "steps": lambda delta: spaces.integers(math.floor(5 * (1 - delta) / delta) + 1, 400, log=True),
    }
    return [drawn(inputs, shared=True, refine=0.02)]


@claim(
    "vtr.eqD9",
    source=f"{PAPER}, (D.9)",
    statement=(
        r"\mathbb{E}N_1 = \mathbb{E}N_0 + \delta^{-1}\sum_a \langle a,\theta\rangle\,\mathbb{E}N_0^a - \psi_\theta"
    ),
    experiments=learners(0.99),
)
def flow_balance(delta: Probability, gap: NonNegative, tilts: Tilts, steps: Horizon) -> Equal:
    """What flows into state 1 flows out again, but for the last step."""
    seen = visits(delta, gap, tilts, steps)
    return Equal(seen.N1 + seen.psi, seen.N0 + seen.tilted / delta)


@claim(
    "vtr.C2.x1",
    source=f"{PAPER}, Lemma C.2, first part",
    statement=r"\mathbb{E}N_1 \le \tfrac T2 + \tfrac{1}{2\delta}\sum_a \langle a,\theta\rangle\,\mathbb{E}N_0^a",
    hypotheses=VALID,
    uses=["vtr.eqD9"],
    experiments=learners(0.99),
)
def visits_to_the_good_state(delta: Probability, gap: NonNegative, tilts: Tilts, steps: Horizon) -> AtMost:
    """A learner is in the paying state half the time, and more only as far as its actions agree with θ."""
    seen = visits(delta, gap, tilts, steps)
    return AtMost(seen.N1, steps / 2 + seen.tilted / (2 * delta))


@claim(
    "vtr.C2.x0",
    source=f"{PAPER}, Lemma C.2, second part",
    statement=r"\mathbb{E}N_0 \le 4T/5",
    hypotheses=VALID,
    uses=["vtr.eqD9"],
    erratum=Erratum(
        kind="missing hypothesis",
        cause="(D.11) drops a term whose sign turns for a large δ. Lemma C.4 assumes δ ≤ 1/3, which is enough.",
        main_result_survives=True,
    ),
    experiments=learners(0.99),
)
def visits_to_the_poor_state(delta: Probability, gap: NonNegative, tilts: Tilts, steps: Horizon) -> AtMost:
    """With δ above 5/6 the hypotheses allow T = 1, and the one step is spent in state 0."""
    return AtMost(visits(delta, gap, tilts, steps).N0, 4 * steps / 5)


@visits_to_the_poor_state.repaired(
    statement=r"\mathbb{E}N_0 \le 4T/5 \ \text{for } \delta \le 1/3",
    hypotheses=VALID | {"δ ≤ 1/3": lambda delta: AtMost(delta, 1 / 3)},
    without={"δ ≤ 1/3": learners(0.99)[0].inputs},
    experiments=learners(1 / 3),
)
def visits_to_the_poor_state_of_a_slow_chain(
    delta: Probability, gap: NonNegative, tilts: Tilts, steps: Horizon
) -> AtMost:
    """Even the worst action leaves state 0 half as readily as state 1 is left, so state 1 gets its share."""
    return AtMost(visits(delta, gap, tilts, steps).N0, 4 * steps / 5)
