"""Runs of UCRL2-VTR at the theory's radius, and the strategies that draw them."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import ArrayLike

from lemmalab import spaces
from lemmalab.arithmetic.border import in_floats, recorded
from lemmalab.arithmetic.number import Unsupported, current, using
from lemmalab.claims.definition import Input
from lemmalab.claims.fields import Count, Index, Positive
from lemmalab.errors import InputError
from lemmalab.maths import Array, maximum, norm, sqrt
from lemmalab.mdp import MixtureMDP, diameter, river_swim
from lemmalab.mdp.average_reward import communicates
from lemmalab.mdp.fields import MixtureModel
from lemmalab.mdp.strategies import mixture_mdps
from lemmalab.runs import AverageRewardTrace, record_steps
from lemmalab.runs.environment import streams
from lemmalab.runs.history import StepHistory
from lemmalab.runs.roles import learner_class

from .reference import Reference

P = 0.05  # the failure probability that the radii are built for

AT_THE_THEOREMS_RIDGE: dict[str, Input] = {
    "model": mixture_mdps(),
    "steps": spaces.integers(1, 1000),
    "seed": spaces.integers(0, 2**16),
}
AT_ANY_RIDGE = AT_THE_THEOREMS_RIDGE | {"ridge": spaces.reals(1e-3, 1e4, log=True)}
ON_RIVER_SWIM = AT_THE_THEOREMS_RIDGE | {"model": st.builds(river_swim, states=st.integers(3, 6))}


def stay_or_switch(switch: float, slip: float) -> MixtureMDP:
    """A known kernel in which state 1 pays. The span of u is then near D, which makes the most episodes."""
    kernel = np.array([[[1, 0], [1 - switch, switch]], [[slip, 1 - slip], [1, 0]]])
    return MixtureMDP(kernel[..., None], np.ones(1), np.array([[0.0, 0.0], [1.0, 1.0]]))


ON_TWO_STATES = AT_ANY_RIDGE | {
    "model": st.builds(stay_or_switch, st.sampled_from([1, 0.5, 0.2]), st.sampled_from([0, 0.01, 0.1]))
}


@dataclass(frozen=True)
class Run:
    trace: AverageRewardTrace
    D: float
    ridge: float

    @property
    def d(self) -> int:
        return self.trace.model.d

    @property
    def T(self) -> int:
        return len(self.trace.history)

    @property
    def K(self) -> int:
        return len(self.trace.starts)

    @property
    def features(self) -> Array:
        """(T, d): φ_w(s_t, a_t), with the w of the episode that step t belongs to."""
        episode = np.searchsorted(self.trace.starts, np.arange(1, self.T + 1), side="right") - 1
        phi_w = np.einsum("satd,kt->ksad", self.trace.model.features, self.trace.w)
        return np.asarray(phi_w[episode, self.trace.history[:, 0], self.trace.history[:, 1]])


@dataclass(frozen=True)
class Runner:
    """Runs one option, of the learner under test or of the harness's reference.

    The learner is told the true diameter D and B = ‖θ*‖. It plans to ε = 1/√T, and its ridge defaults to 1/B².
    """

    option: str
    reference: bool = False

    def __call__(
        self,
        model: MixtureModel,
        steps: Count,
        ridge: Annotated[Positive | None, "1/B² if left out"] = None,
        history: StepHistory = (),
        seed: Index = 0,
    ) -> Run:
        if not communicates(model):
            raise InputError("the model's diameter is infinite; UCRL2-VTR needs every state to reach every other")
        D, B = maximum(diameter(model), 1), norm(model.theta)
        lam = 1 / (model.theta**2).sum() if ridge is None else ridge
        told = {
            "features": model.features,
            "rewards": model.rewards,
            "D": D,
            "B": B,
            "epsilon": 1 / sqrt(steps),
            "lam": lam,
        }
        model_rng, learner_rng = streams(seed)

        def record(cls: Any, told: dict[str, Any], model: MixtureMDP, history: ArrayLike) -> AverageRewardTrace:
            learner = cls(**told, option=self.option, p=P, rng=learner_rng)
            return record_steps(learner, model, steps=steps, rng=model_rng, history=history)

        if self.reference:  # it computes in whichever arithmetic is in use, so its run is no mere record
            if current() and (model.P.sum(axis=-1) != 1).any():
                raise Unsupported("the model's probabilities sum to 1 only in floats")
            return Run(record(Reference, told, *in_floats((model, history))), D, lam)
        given = in_floats((told, model, history))
        with using(None):
            trace = record(learner_class("ucrl2-vtr"), *given)
        return Run(recorded(trace), D, lam)
