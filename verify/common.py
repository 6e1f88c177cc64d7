"""What the claims of both papers are built from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmalab import AtMost, spaces
from lemmalab.claims.definition import Experiment, Input
from lemmalab.claims.result import Regime
from lemmalab.maths import Value, largest

SEEDS = spaces.integers(0, 2**16)


def drawn(inputs: Mapping[str, Input], *, name: str = "drawn inputs", **options: Any) -> Experiment:
    """For a claim that is no check on a learner, and so is left out of the quick profile."""
    return replace(Experiment(name, inputs, effort=0.2, refine=0.03, in_quick=0), **options)


def fixed(**values: object) -> dict[str, Input]:
    """Inputs that are the same in every case."""
    return {name: st.just(value) for name, value in values.items()}


def built(
    name: str, *, regime: Regime | None = None, in_quick: float = 0, deep_only: bool = False, **inputs: Any
) -> Experiment:
    """One instance, made for the purpose."""
    return Experiment(
        name, fixed(**inputs), regime=regime, refine=0, shared=True, in_quick=in_quick, deep_only=deep_only
    )


def unrefined(name: str, inputs: Mapping[str, Input], *, effort: float, **options: Any) -> Experiment:
    """Cases that claims share, with no search beyond them, so that one run of a learner serves them all."""
    return Experiment(name, inputs, effort=effort, refine=0, shared=True, **options)


def all_with(experiments: Sequence[Experiment], **changes: Any) -> list[Experiment]:
    return [replace(experiment, **changes) for experiment in experiments]


def each(*conditions: tuple[Value, Value]) -> AtMost:
    """Several bounds as one comparison. A left side may be an array, whose largest entry counts.

    Write x ≥ 0 as 1 - x ≤ 1, since tightness is a ratio and needs a right side that is not 0.
    """
    lhs, rhs = zip(*conditions, strict=True)
    return AtMost([largest(np.ravel(side)) for side in lhs], list(rhs), axes=["condition"])


def links(chain: Mapping[str, float], *, certain: Sequence[str] = ("Cauchy-Schwarz",)) -> AtMost:
    """Each bound of a proof against the next. The steps named in `certain` could not fail, and are no evidence."""
    bounds, steps = list(chain.values()), list(chain)[1:]
    trivial = [step in certain for step in steps]
    return AtMost(bounds[:-1], bounds[1:], axes=["link"], trivial=trivial, chain=chain)
