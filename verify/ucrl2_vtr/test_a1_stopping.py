"""Lemma A.1 takes for granted that extended value iteration stops."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from hypothesis import strategies as st
from pydantic import Field

from lemmalab import AtMost, claim, spaces
from lemmalab.claims.fields import Count, Positive
from lemmalab.claims.result import Erratum
from lemmalab.claims.spaces.draws import arrays_of
from lemmalab.maths import Array, largest, sqrt
from lemmalab.mdp import MixtureMDP, diameter
from lemmalab.mdp.assumptions import MIXTURE_ASSUMPTIONS
from lemmalab.mdp.fields import MixtureModel
from lemmalab.mdp.strategies import mixture_mdps

from ..common import drawn
from ..quantities import smallest, span
from . import PAPER


@st.composite
def deterministic_models(draw: st.DrawFn) -> MixtureMDP:
    """Known kernels. Action 0 goes round a ring, and action 1 anywhere."""
    S = draw(st.integers(2, 4))
    targets = np.c_[np.roll(np.arange(S), -1), draw(arrays_of(st.integers(0, S - 1), S))].astype(int)
    return MixtureMDP(np.eye(S)[targets][..., None], np.ones(1), draw(arrays_of(st.integers(0, 4), S, 2)) / 4)


@dataclass(frozen=True)
class Sweeps:
    """Of value iteration with the true kernel, which is what the set holds when it holds θ* alone."""

    model: MixtureMDP
    spans: Array  # of Lu - u, before each sweep
    repeats: bool  # whether u has come back to an earlier value, up to a shift
    epsilon: float


def _sweeps(model: MixtureMDP, *, sweeps: int, share: float, epsilon: float = 0) -> Sweeps:
    seen, spans = [0 * model.rewards[:, 0]], []
    for _ in range(sweeps):
        rise = largest(model.rewards + model.P @ seen[-1], axis=1) - seen[-1]
        spans.append(span(rise))
        u = seen[-1] + share * (rise - rise[0])
        if share == 1 and any((u == earlier).all() for earlier in seen):
            return Sweeps(model, np.array(spans), True, epsilon)
        seen.append(u)
    return Sweeps(model, np.array(spans), False, epsilon)


def undamped(model: MixtureModel, epsilon: Positive) -> Sweeps:
    return _sweeps(model, sweeps=100, share=1, epsilon=epsilon)


def damped(model: MixtureModel, sweeps: Annotated[Count, Field(le=10**5)]) -> Sweeps:
    return _sweeps(model, sweeps=sweeps, share=0.5)


@claim(
    "vtr.A1.stops",
    source=f"{PAPER}, the premise of Lemma A.1",
    statement=r"\min_i\, \mathrm{sp}(u^{(i+1)} - u^{(i)}) \le \epsilon,\quad u^{(i+1)} = Lu^{(i)}",
    hypotheses=MIXTURE_ASSUMPTIONS,
    erratum=Erratum(
        kind="missing hypothesis",
        cause="On a periodic model extended value iteration need not stop. It stops if each sweep moves half way.",
        main_result_survives=True,
    ),
    run=undamped,
    experiments=[drawn({"model": deterministic_models(), "epsilon": st.just(0.01)}, refine=0)],
)
def value_iteration_stops(sweeps: Sweeps) -> AtMost:
    """On a cycle the reward is handed round for ever, and the rise never levels out.

    Once the iterate has repeated itself exactly, the least span so far is the least of all. A run that has neither
    stopped nor repeated itself in 100 sweeps is left out.
    """
    least = smallest(sweeps.spans)
    return AtMost(least, sweeps.epsilon, given=sweeps.repeats or least < sweeps.epsilon)


@value_iteration_stops.repaired(
    statement=r"\mathrm{sp}(Lu^{(i)} - u^{(i)}) \le 4D/\sqrt{\pi i},\quad u^{(i+1)} = (u^{(i)} + Lu^{(i)})/2",
    uses=["vtr.A1"],
    run=damped,
    experiments=[
        drawn({"model": models, "sweeps": spaces.integers(30, 200)}, name=name, effort=0.1, refine=0)
        for name, models in {"deterministic models": deterministic_models(), "drawn models": mixture_mdps()}.items()
    ],
)
def damped_iteration_stops(sweeps: Sweeps) -> AtMost:
    """Averaging an iterate with its backup damps every cycle, so the rise levels out at a known rate.

    The rate is that of Cominetti, Soto and Vaisman for a nonexpansive map, with a fixed point of span at most D. An
    optimistic model is only an MDP with more actions. The first span is at most 1, so a larger bound is no evidence.
    """
    bound = 4 * diameter(sweeps.model) / sqrt(math.pi * np.arange(1, len(sweeps.spans)))
    return AtMost(sweeps.spans[1:], bound, axes=[("sweep", 1)], trivial=bound >= 1)
