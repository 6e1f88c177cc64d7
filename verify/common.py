"""What the claims of both papers are built from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmalab import AtMost
from lemmalab.claims.definition import Experiment, Input
from lemmalab.maths import Value, largest


def drawn(inputs: Mapping[str, Input], *, name: str = "drawn inputs", **options: Any) -> Experiment:
    """For a claim that is no check on a learner, and so is left out of the quick profile."""
    return replace(Experiment(name, inputs, effort=0.2, refine=0.03, in_quick=0), **options)


def built(name: str, *, deep_only: bool = False, **inputs: object) -> Experiment:
    """One instance, made for the purpose."""
    fixed = {key: st.just(value) for key, value in inputs.items()}
    return Experiment(name, fixed, refine=0, shared=True, in_quick=0, deep_only=deep_only)


def each(*conditions: tuple[Value, Value]) -> AtMost:
    """Several bounds as one comparison. A left side may be an array, whose largest entry counts."""
    lhs, rhs = zip(*conditions, strict=True)
    return AtMost([largest(np.ravel(side)) for side in lhs], list(rhs), axes=["condition"])


def links(chain: Mapping[str, float], *, certain: Sequence[str] = ("Cauchy-Schwarz",)) -> AtMost:
    """Each bound of a proof against the next. The steps named in `certain` could not fail, and are no evidence."""
    bounds, trivial = list(chain.values()), [name in certain for name in chain][1:]
    return AtMost(bounds[:-1], bounds[1:], axes=["link"], trivial=trivial, chain=chain)
