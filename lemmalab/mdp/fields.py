"""How an instance file spells a model."""

import reprlib
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator

from lemmalab.claims.instances import FORMAT, check_format, read_json
from lemmalab.errors import InputError, about, described
from lemmalab.fields import READERS, Index, Numbers, entry, read_arguments, read_array
from lemmalab.loading import import_file
from lemmalab.maths import Array
from lemmalab.mdp.by_name import built_in_families, model_named
from lemmalab.mdp.continuous import ContinuousLinearMDP
from lemmalab.mdp.models import LinearMDP, MixtureMDP, NearlyLinearMDP
from lemmalab.words import folded

_Kind = Annotated[str, "linear or mixture"]
_OptionalNumbers = Annotated[Array | None, PlainValidator(read_array)]
_Start = Annotated[Any, "a state, a distribution, a sequence or 'adversary'"]


def _episodic(
    features: Numbers,
    mu: Numbers,
    theta: Numbers,
    start: _Start = 0,
    kind: _Kind = "",
    kernel: _OptionalNumbers = None,
    rewards: _OptionalNumbers = None,
    random_rewards: bool = False,
    continuous: bool = False,
) -> LinearMDP:
    if kernel is None and rewards is None:
        return (ContinuousLinearMDP if continuous else LinearMDP)(
            features, mu, theta, start, random_rewards=random_rewards
        )
    if kernel is None or rewards is None:
        raise InputError("a nearly linear model needs both kernel[h][s][a][s'] and rewards[h][s][a]")
    if continuous:
        raise InputError("a continuous model must be linear; leave out `kernel` and `rewards`, or `continuous`")
    return NearlyLinearMDP(features, mu, theta, start, random_rewards=random_rewards, kernel=kernel, rewards=rewards)


def _mixture(features: Numbers, theta: Numbers, rewards: Numbers, start: Index = 0, kind: _Kind = "") -> MixtureMDP:
    return MixtureMDP(features, theta, rewards, start)


_BUILDERS: dict[str, Any] = {"linear": _episodic, "mixture": _mixture}
_REFUSED = {
    NearlyLinearMDP: "this claim is about a linear model, without `kernel` and `rewards`",
    ContinuousLinearMDP: "this claim is about a finite model, without `continuous`",
}


def _reader(kind: str, *refused: type) -> PlainValidator:
    """It reads a model's data, or the name of a family with its sizes."""

    def read(data: object) -> Any:
        model = model_named(data, built_in_families(kind)) if isinstance(data, str) else None
        if (given := getattr(model, "kind", entry(data, "kind"))) is not None and folded(given) != kind:
            raise InputError(f"kind={given!r} must be {kind!r} for this claim")
        if model is None:
            model = _built(_BUILDERS[kind], data)
        if isinstance(model, refused):
            raise InputError(_REFUSED[type(model)])
        return model

    return PlainValidator(read)


def _built(build: Any, data: object) -> Any:
    """A model may have a note and a format, in a file of its own and pasted into an instance file alike."""
    check_format(data, newest=FORMAT)
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if folded(key) not in ("format", "note")}
    return build(**read_arguments(build, data))


def read_model(path: Path) -> LinearMDP | MixtureMDP:
    """A file that holds a model alone, or an instance file with one among its inputs."""
    with about(path):
        data = read_json(path, newest=FORMAT)
        for outer in ("inputs", "model"):
            data = entry(data, outer) or data
        if not isinstance(data, dict) or not entry(data, "features"):
            raise InputError(
                "must hold a 'linear' or 'mixture' model, with `features`, or be an instance file with one. "
                "A linear model has features[s][a][d], mu[h][d][s'] and theta[h][d]. A mixture has "
                "features[s][a][s'][d], theta[d] and rewards[s][a]. For tables of probabilities and rewards, write "
                "MODEL = lemmalab.mdp.LinearMDP.tabular(P, r) in a Python file, and give FILE.py:MODEL"
            )
        kind = folded(entry(data, "kind") or ("linear" if entry(data, "mu") else "mixture"))
        if kind not in _BUILDERS:
            raise InputError(f"kind={reprlib.repr(kind)} must be 'linear' or 'mixture'")
        model: LinearMDP | MixtureMDP = _built(_BUILDERS[kind], data)
    return model


def model_defined_in(file: Path, name: str) -> Any:
    """A model, or a function of nothing that gives one."""
    if (found := getattr(import_file(file), name, None)) is None:
        raise InputError(f"{file.name} has no {name!r}; name a model that it defines, as in {file.name}:MODEL")
    try:
        return found() if callable(found) else found
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{file.name}:{name} raised {described(error)}") from None


EpisodicModel = Annotated[LinearMDP, _reader("linear")]
NearlyLinearModel = Annotated[LinearMDP, _reader("linear", ContinuousLinearMDP)]
LinearModel = Annotated[LinearMDP, _reader("linear", ContinuousLinearMDP, NearlyLinearMDP)]
MixtureModel = Annotated[MixtureMDP, _reader("mixture")]

READERS.update({kind: partial(_built, build) for kind, build in _BUILDERS.items()})
