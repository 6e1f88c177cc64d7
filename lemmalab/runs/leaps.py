"""What leaping runs have in common. A leap is many steps under one plan, which the learner is fed as counts."""

import inspect
from collections import deque
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from lemmalab.fields import Positive

MAX_LEAPING_HORIZON = 10**12  # docs/reference/runs.md gives the rounding that sets it
MAX_STEPPED_HORIZON = 100_000  # of the one long run that a claim gives a class which cannot leap
STEPPING_SECONDS = 60  # of CPU time, after which that run ends where it is
DEPTH = 5  # of the attributes that are compared

Eta = Annotated[Positive, Field(ge=1e-3, le=1), "a leap ends when a Gram matrix may have grown by 1 + eta"]


def differing_attribute(learner: object, twin: object, other: object) -> str:
    """The name of a number, an array or a collection in which the other learner differs, or nothing.

    The twin was treated just as the learner was. What differs between those two, such as a stopwatch, is passed over.
    A leap makes one call where a run makes many, so this finds what counts the calls.
    """
    own, twins, others = (dict(_state(inspect.unwrap(each), "", DEPTH)) for each in (learner, twin, other))  # type: ignore[arg-type]
    steady = (name for name in own if _is_same(own[name], twins.get(name)))
    return next((name.lstrip(".") for name in steady if not _is_same(own[name], others.get(name))), "")


def _state(value: Any, name: str, depth: int) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Real | np.ndarray):
        yield name, value
    elif isinstance(value, list | tuple | deque | set | Mapping):
        yield name, len(value)
        parts = value.items() if isinstance(value, Mapping) else () if isinstance(value, set) else enumerate(value)
        for key, part in parts if depth else ():
            yield from _state(part, f"{name}[{key!r}]", depth - 1)
    elif depth and not (inspect.isroutine(value) or inspect.isclass(value) or inspect.ismodule(value)):
        slots = (slot for cls in type(value).__mro__ for slot in vars(cls).get("__slots__", ()))
        members = {slot: getattr(value, slot, None) for slot in slots} | dict(getattr(value, "__dict__", {}))
        for key, member in members.items():
            yield from _state(member, f"{name}.{key}", depth - 1)


def _is_same(one: Any, other: Any) -> bool:
    if other is None or np.shape(one) != np.shape(other):
        return False
    return np.asarray(one).dtype.kind not in "biuf" or bool(
        np.allclose(one, other, rtol=1e-9, atol=1e-12, equal_nan=True)
    )
