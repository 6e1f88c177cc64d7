"""What UCRL2-VTR is told about a model."""

import inspect
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from lemmalab.arithmetic.containers import Numeric
from lemmalab.claims.fields import AnyCase, Positive
from lemmalab.errors import CannotJudge, InputError
from lemmalab.maths import maximum, norm, sqrt
from lemmalab.mdp import MixtureMDP, diameter
from lemmalab.mdp.average_reward import communicates

P = 0.05  # the failure probability that the radii are built for

Option = Annotated[Literal["hoeffding", "bernstein"], AnyCase]
Ridge = Annotated[Positive | None, "1/B² if left out"]
Accuracy = Annotated[Positive | None, "1/√steps if left out"]


@dataclass(frozen=True)
class Setting(Numeric):
    """What the learner is told, besides the features and the rewards."""

    option: str
    D: float
    B: float
    ridge: float
    epsilon: float
    factor: float = 1.0

    @classmethod
    def of(
        cls, model: MixtureMDP, option: str, steps: int, ridge: Ridge, epsilon: Accuracy, factor: float
    ) -> "Setting":
        """The true diameter, and B = ‖θ*‖."""
        if not communicates(model):
            raise InputError("the model's diameter is infinite; UCRL2-VTR needs every state to reach every other")
        ridge, epsilon = ridge or 1 / (model.theta**2).sum(), epsilon or 1 / sqrt(steps)
        return cls(option, maximum(diameter(model), 1), norm(model.theta), ridge, epsilon, factor)

    def arguments(self, model: MixtureMDP, rng: np.random.Generator) -> dict[str, Any]:
        known = {"features": model.features.view(), "rewards": model.rewards.view(), "D": self.D, "B": self.B}
        return known | {"epsilon": self.epsilon, "option": self.option, "p": P, "lam": self.ridge, "rng": rng}

    def scaling(self, cls: type) -> dict[str, float]:
        """The further argument that scales the radii, which the protocol leaves optional."""
        if self.factor != 1 and not _takes(cls, "radius_factor"):
            raise CannotJudge("the learner does not take `radius_factor`")
        return {} if self.factor == 1 else {"radius_factor": self.factor}


def _takes(cls: type, name: str) -> bool:
    """By name, or through **options that reach a parent which does. Options that reach none may be ignored."""
    for constructor in (vars(parent)["__init__"] for parent in cls.__mro__[:-1] if "__init__" in vars(parent)):
        parameters = inspect.signature(constructor).parameters
        if name in parameters or all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters.values()):
            return name in parameters
    return False
