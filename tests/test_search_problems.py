"""The search's benchmark is sound: a stored point shows each of its statements to be false."""

import sys
from pathlib import Path

import numpy as np
import pytest

from lemmalab.spaces.matrices import Spectra
from lemmalab.spaces.numbers import Integers, Reals
from lemmalab.spaces.sequences import Sequences
from lemmalab.spaces.vectors import Ball, Simplex

sys.path.append(str(Path(__file__).parents[1] / "benchmarks" / "search"))

import kept_aside
import tuning
from boxes import Box

PROBLEMS = tuning.PROBLEMS | {f"kept-aside-{i}": problem for i, problem in enumerate(kept_aside.PROBLEMS.values(), 1)}


def lies_in(space, value):
    value = np.asarray(value)
    if value.ndim != len(space.sizes):
        return False
    if any(isinstance(size, int) and size != n for size, n in zip(space.sizes, value.shape, strict=True)):
        return False
    match space:
        case Sequences():
            return space.min_length <= len(value) <= space.max_length and all(lies_in(space.element, x) for x in value)
        case Reals():
            return space.low <= value.min() and value.max() <= space.high
        case Integers():
            return value.dtype.kind == "i" and space.low <= value <= space.high
        case Ball():
            return np.linalg.norm(value) <= space.radius + 1e-12
        case Simplex():
            return value.min() >= space.min_entry and abs(value.sum() - 1) < 1e-12
        case Spectra():
            least, *_, largest = np.linalg.eigvalsh(value - space.base)
            return (value == value.T).all() and space.low - 1e-12 <= least and largest <= space.high + 1e-12


def in_the_spaces(problem, values):
    return all(lies_in(space, values[name]) for name, space in problem.inputs.items())


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_stored_point_is_a_counterexample(name):
    problem = PROBLEMS[name]
    assert in_the_spaces(problem, problem.point)
    _, hypotheses_hold = Box(problem).misses(problem.point)
    assert hypotheses_hold
    lhs, rhs = problem.sides(**problem.point)
    assert lhs - rhs > 1e-6 * abs(rhs)


@pytest.mark.parametrize("name", [name for name, problem in PROBLEMS.items() if problem.twin])
def test_the_true_twin_holds_at_the_stored_point_or_excludes_it(name):
    twin = PROBLEMS[name].twin
    lhs, rhs = twin.sides(**twin.point)
    assert lhs - rhs <= 1e-12 * abs(rhs) or not in_the_spaces(twin, twin.point)


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_peers_coordinates_stay_in_the_spaces(name):
    box = Box(PROBLEMS[name])
    for u in np.zeros(box.dimension), np.ones(box.dimension), np.random.default_rng(0).random(box.dimension):
        assert in_the_spaces(PROBLEMS[name], box.values(u))
