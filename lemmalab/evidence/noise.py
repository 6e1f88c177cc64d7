"""Could rounding explain a violation? Both tests watch lhs - rhs while the inputs are moved a little."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from lemmalab.arithmetic.containers import copied, mapped
from lemmalab.claims.measurement import Measurement
from lemmalab.evidence.case import Inputs
from lemmalab.maths import Array

LAST_DIGITS = 2.0**-48  # a relative move of about twenty roundings
MARGIN = 100  # a violation must be this many times the noise
NEIGHBOURS = 6

Measure = Callable[[Inputs], Measurement | None]


def moved(inputs: Inputs, direction: int, size: float, floor: float = 0) -> Inputs:
    """Each real x moves by up to size·max(|x|, floor). Its own bits decide how far, so equal entries stay equal."""

    def move(x: Any) -> Any:
        bits = np.array(x, dtype=float, ndmin=1).view(np.uint64) + np.uint64(direction)
        for odd in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0x9E3779B97F4A7C15):
            bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(odd)
        near = x + size * np.maximum(np.abs(x), floor) * (bits / 2.0**63 - 1).reshape(np.shape(x))
        return near if isinstance(x, np.ndarray) else type(x)(near)

    return mapped(copied(inputs), move)


def input_noise(measure: Measure, inputs: Inputs, seen: Measurement) -> Array:
    """How far each entry moves when the inputs' last digits do.

    A drawn probability vector sums to 1 only to sixteen digits, so even an exact evaluation can mislead by this much.
    """
    excesses = _excesses(measure, inputs, seen, [(direction, LAST_DIGITS, 0) for direction in range(NEIGHBOURS)])
    return np.asarray(np.ptp(excesses, axis=0)) if len(excesses) else np.zeros_like(seen.excess)


def float_noise(measure: Measure, inputs: Inputs, seen: Measurement) -> Array:
    """How far each entry zigzags along a line through the inputs, at any scale.

    A smooth function, a kink or a jump turns a few times at most. Rounding within the function turns at every step.
    """
    noise = np.zeros_like(seen.excess)
    positions = np.sort(np.random.default_rng(0).uniform(-1, 1, 24))
    for size, floor in [*((size, 0) for size in (1e-13, 1e-10, 1e-7, 1e-5, 1e-3, 0.3)), (1e-13, 1), (1e-10, 1)]:
        steps = np.diff(_excesses(measure, inputs, seen, [(1, size * t, floor) for t in positions]), axis=0)
        for entry in np.flatnonzero(seen.violated):
            moves = steps[:, entry][steps[:, entry] != 0]
            turns = np.minimum(abs(moves[1:]), abs(moves[:-1]))[np.diff(np.sign(moves)) != 0]
            if len(turns) >= 6:
                noise[entry] = max(noise[entry], np.sort(turns)[-6])
    return noise


def _excesses(measure: Measure, inputs: Inputs, seen: Measurement, moves: Iterable[tuple[int, float, float]]) -> Array:
    """(moves, entries), without the neighbours where the function is undefined."""
    rows = []
    for move in moves:
        with suppress(Exception):
            near = measure(moved(inputs, *move))
            if near and near.excess.shape == seen.excess.shape and np.isfinite(near.excess).all():
                rows.append(near.excess)
    return np.array(rows).reshape(len(rows), len(seen.excess))
