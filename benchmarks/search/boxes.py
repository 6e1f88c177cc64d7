"""A problem as the peers see it: a function on the unit cube. It shares no code with lemmalab's own search."""

import inspect
import math
from collections.abc import Callable

import numpy as np
from problems import Problem

from lemmalab import AtMost, Equal
from lemmalab.spaces.matrices import Spectra
from lemmalab.spaces.numbers import Integers, Reals
from lemmalab.spaces.sequences import Sequences
from lemmalab.spaces.vectors import Ball, Simplex


def spread(low: float, high: float, *, log: bool) -> Callable:
    return (lambda u: low * (high / low) ** u) if log else (lambda u: low + (high - low) * u)


def parametrised(space: object, shape: tuple[int, ...]) -> Callable:
    """A map from arrays of this shape with entries in [0, 1] onto the space's values of the same shape."""
    match space:
        case Sequences():
            return parametrised(space.element, shape)
        case Reals():
            real = spread(space.low, space.high, log=space.log)
            return real if shape else lambda u: real(float(u))
        case Integers():
            real = spread(space.low, space.high + 1, log=space.log)
            if shape:
                return lambda u: np.minimum(np.floor(real(u)), space.high).astype(int)
            return lambda u: min(math.floor(real(u)), space.high)
        case Ball():

            def vectors(u: np.ndarray) -> np.ndarray:
                x = 2 * u - 1
                return space.radius * x / np.maximum(1, np.sqrt((x * x).sum(axis=-1, keepdims=True)))

            return vectors
        case Simplex():

            def probabilities(u: np.ndarray) -> np.ndarray:
                weights = u + 1e-300
                shares = weights / weights.sum(axis=-1, keepdims=True)
                return space.min_entry + (1 - shape[-1] * space.min_entry) * shares

            return probabilities
        case Spectra():

            def matrices(u: np.ndarray) -> np.ndarray:
                """A symmetric matrix whose eigenvalues are clipped to their limits."""
                eigenvalues, U = np.linalg.eigh(u + u.swapaxes(-1, -2) - 1)
                eigenvalues = space.low + (space.high - space.low) * np.clip(eigenvalues + 0.5, 0, 1)
                A = U * eigenvalues[..., None, :] @ U.swapaxes(-1, -2)
                return space.base + (A + A.swapaxes(-1, -2)) / 2

            return matrices
    raise TypeError(f"the peers have no coordinates for {space!r}; add a case for it here")


class Box:
    """Every open size is fixed at that of the known violating point."""

    def __init__(self, problem: Problem) -> None:
        self.dimension, self._parts = 0, []
        for name, space in problem.inputs.items():
            shape = np.shape(problem.point[name])
            entries = slice(self.dimension, self.dimension + math.prod(shape))
            self._parts.append((name, entries, shape, parametrised(space, shape)))
            self.dimension = entries.stop
        self._hypotheses = [(test, list(inspect.signature(test).parameters)) for test in problem.hypotheses.values()]

    def values(self, u: np.ndarray) -> dict:
        return {name: value(u[entries].reshape(shape)) for name, entries, shape, value in self._parts}

    def misses(self, values: dict, *, margin: float = 0) -> tuple[np.ndarray, bool]:
        """By how much each equation or inequality fails, and whether all hypotheses hold, the equations to 1e-9.

        A false bool fails by 1. The margin tightens the inequalities in the first result only.
        """
        misses, met = [], True
        for test, names in self._hypotheses:
            match test(**{name: values[name] for name in names}):
                case Equal(lhs=lhs, rhs=rhs):
                    miss = np.ravel(lhs - rhs)
                    holds = np.abs(miss).max() <= 1e-9
                case AtMost(lhs=lhs, rhs=rhs):
                    gap = np.ravel(lhs - rhs)
                    miss, holds = np.maximum(gap + margin, 0), gap.max() <= 0
                case holds:
                    miss = [float(not holds)]
            misses.append(miss)
            met = met and bool(holds)
        return np.concatenate(misses or [[]]), met
