"""How an instance file spells a model."""

from typing import Annotated, Any

from pydantic import PlainValidator

from lemmalab.claims.fields import Index, Numbers, read_arguments
from lemmalab.errors import InputError
from lemmalab.mdp.models import LinearMDP, MixtureMDP

_Kind = Annotated[str, "linear or mixture"]


def _linear(features: Numbers, mu: Numbers, theta: Numbers, start: Index = 0, kind: _Kind = "") -> LinearMDP:
    return LinearMDP(features, mu, theta, start)


def _mixture(features: Numbers, theta: Numbers, rewards: Numbers, start: Index = 0, kind: _Kind = "") -> MixtureMDP:
    return MixtureMDP(features, theta, rewards, start)


def _reader(kind: str, build: Any) -> PlainValidator:
    def read(data: object) -> Any:
        for key, value in data.items() if isinstance(data, dict) else ():
            if key.strip().casefold() == "kind" and str(value).strip().casefold() != kind:
                raise InputError(f"kind={value!r} must be {kind!r} for this claim")
        return build(**read_arguments(build, data))

    return PlainValidator(read)


LinearModel = Annotated[LinearMDP, _reader("linear", _linear)]
MixtureModel = Annotated[MixtureMDP, _reader("mixture", _mixture)]
