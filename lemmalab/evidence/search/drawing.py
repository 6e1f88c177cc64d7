"""Hypothesis, run so that the seed alone decides what it draws."""

import inspect
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import lru_cache
from typing import Any
from unittest import mock

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.control import current_build_context
from hypothesis.errors import StopTest
from hypothesis.internal.conjecture import providers
from hypothesis.internal.conjecture.data import Status
from hypothesis.internal.conjecture.engine import ConjectureRunner
from hypothesis.internal.constants_ast import Constants

from lemmalab.claims.cases import Drawn, Input
from lemmalab.claims.claim import by_name
from lemmalab.errors import InputError
from lemmalab.evidence.isolation import seed_generators
from lemmalab.spaces.base import Space
from lemmalab.spaces.numbers import Integers

MAX_EXHAUSTED = 10_000
OVERRUNS = 20  # cases too large for Hypothesis's buffer, for each that fits, at which we give up: they are slow


class _TooLarge(BaseException):
    """Passes through Hypothesis, which would take an Exception for a failure of the test."""


def space_of(given: Input, earlier: Mapping[str, Any]) -> Space | st.SearchStrategy[Any]:
    return given if isinstance(given, Space | st.SearchStrategy) else by_name(given)(earlier)


def tied_to(name: str, inputs: Mapping[str, Input]) -> set[str]:
    """The inputs that must be drawn along with this one, since the space of one is a function of another."""
    dependent = {own: given for own, given in inputs.items() if not isinstance(given, Space | st.SearchStrategy)}
    groups = [{own, *inspect.signature(given).parameters} for own, given in dependent.items()]
    tied = {name}
    for _ in groups:
        tied = tied.union(*(group for group in groups if group & tied))
    return tied


@st.composite
def input_sets(draw: st.DrawFn, inputs: Mapping[str, Input]) -> dict[str, Any]:
    """One value for each input, in order, so that a later one may depend on the earlier."""
    values: dict[str, Any] = {}
    for name, given in inputs.items():
        if not isinstance(space := space_of(given, values), Space | st.SearchStrategy):
            raise InputError(
                f"the function for the input {name} gave {space!r:.40}, and must give a space to draw from, "
                "such as spaces.reals(0, 1)"
            )
        values[name] = draw(space.strategy if isinstance(space, Space) else space)
    return values


def every_case(inputs: Mapping[str, Input]) -> list[dict[str, Any]] | None:
    """If all the inputs are integers, and their combinations are few."""
    finite = [space for space in inputs.values() if isinstance(space, Integers) and not space.is_unbounded]
    ranges = [range(space.low, space.high + 1) for space in finite]
    if len(ranges) < len(inputs) or math.prod(own.stop - own.start for own in ranges) > MAX_EXHAUSTED:
        return None
    return [dict(zip(inputs, values, strict=True)) for values in itertools.product(*ranges)]


def for_each_draw(
    inputs: Mapping[str, Input],
    visit: Callable[[dict[str, Any]], object],
    *,
    cases: int,
    seed: int,
    phases: Sequence[Phase],
) -> int:
    """Call visit as the body of a Hypothesis test. No profile, database or environment variable has a say.

    Gives the number of draws that Hypothesis began and abandoned, as too large or as filtered out.
    """
    strategy = input_sets(inputs)
    begun = visited = overruns = 0

    @st.composite
    def counted(draw: st.DrawFn) -> dict[str, Any]:
        nonlocal begun, overruns
        if overruns >= OVERRUNS * max(visited, 1):
            raise _TooLarge
        begun += 1
        try:
            return draw(strategy)
        except StopTest:
            overruns += current_build_context().data.status == Status.OVERRUN
            raise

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
    @hypothesis.given(counted())
    def test(values: dict[str, Any]) -> None:
        nonlocal visited
        visited += 1
        seed_generators(seed + visited)  # Hypothesis gives every case the same global generators
        visit(values)

    with _no_local_literals(), _fewer_near_copies(), suppress(_TooLarge):
        test()
    return begun - visited


@lru_cache(maxsize=128)
def drawn(source: Drawn, *, cases: int, seed: int) -> list[dict[str, Any]]:
    """Unsteered draws, which claims may share."""
    values: list[dict[str, Any]] = []
    for_each_draw(source.inputs, values.append, cases=cases, seed=seed, phases=[Phase.generate])
    return values


# Hypothesis has no setting for either of these. Should a release rename what they patch, they do nothing, and
# tests/test_drawing.py says so.


def _no_local_literals() -> AbstractContextManager[object]:
    """Hypothesis mixes in literals from whichever of the project's modules happen to be imported.

    The draws would then depend on which tests a worker ran before, and on any edit to a learner.
    """
    return mock.patch.multiple(providers, create=True, _get_local_constants=Constants, CONSTANTS_CACHE={})


def _fewer_near_copies() -> AbstractContextManager[object]:
    """Hypothesis follows each fresh draw with about five near copies, which find equal values but share its sizes.

    Fifty runs would then see ten models. Copying only one draw in ten keeps both uses.
    """
    mutate, turn = getattr(ConjectureRunner, "generate_mutations_from", None), itertools.count(1)

    def now_and_then(runner: ConjectureRunner, data: object) -> None:
        if mutate and next(turn) % 10 == 0:
            mutate(runner, data)

    return mock.patch.object(ConjectureRunner, "generate_mutations_from", now_and_then, create=True)
