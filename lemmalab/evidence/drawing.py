"""Hypothesis, run so that the seed alone decides what it draws."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any
from unittest import mock

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

from lemmalab.claims.definition import Input, call_by_name
from lemmalab.claims.spaces import Space


@st.composite
def input_sets(draw: st.DrawFn, inputs: Mapping[str, Input]) -> dict[str, Any]:
    """One value for each input, in order, so that a later one may depend on the earlier."""
    values: dict[str, Any] = {}
    for name, given in inputs.items():
        space = given if isinstance(given, Space | st.SearchStrategy) else call_by_name(given, values)
        values[name] = draw(space.strategy if isinstance(space, Space) else space)
    return values


def for_each_draw(
    inputs: Mapping[str, Input],
    visit: Callable[[dict[str, Any]], object],
    *,
    cases: int,
    seed: int,
    phases: Sequence[Phase],
) -> None:
    """Call visit as the body of a Hypothesis test. No profile, database or environment variable has a say."""

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=cases,
        phases=phases,
        database=None,
        deadline=None,
        derandomize=False,
        backend="hypothesis",
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(input_sets(inputs))
    def test(values: dict[str, Any]) -> None:
        visit(values)

    # Hypothesis mixes in literals from whichever of the project's modules happen to be imported, and has no setting
    # against it. The draws would then depend on which tests a worker ran before, and on any edit to a learner.
    with mock.patch.multiple(providers, create=True, _get_local_constants=Constants, CONSTANTS_CACHE={}):
        test()
