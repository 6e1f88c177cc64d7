"""How often a Markov chain makes each transition in n steps, drawn exactly in about log₂ n operations.

A stretch of 2h steps from a to b is two stretches of h steps. They meet at m with a probability in proportion to
Pʰ[a, m] Pʰ[m, b], and given their ends all stretches are independent. So it is enough to know how many stretches there
are of each pair of ends, and to halve them all at once, down to single steps. The chain may be periodic or reducible.
"""

import numpy as np

from lemmalab.maths import Array, Indices
from lemmalab.runs.environment import next_state


class Distributions:
    """Distributions along the last axis, in proportion to some weights."""

    def __init__(self, weights: Array) -> None:
        # NumPy gives the last outcome whatever rounding leaves over, which in 1e12 draws is something.
        # So the likeliest comes last, and an impossible one is never drawn.
        order, totals = weights.argsort(axis=-1), weights.sum(axis=-1, keepdims=True)
        self._sorted = np.take_along_axis(weights, order, axis=-1) / np.where(totals > 0, totals, 1)
        firsts = np.arange(0, weights.size, weights.shape[-1]).reshape(totals.shape)
        self._back = firsts + order.argsort(axis=-1)

    def split(self, counts: Indices, rng: np.random.Generator) -> Indices:
        """How many of each count have each outcome."""
        return np.asarray(rng.multinomial(counts, self._sorted).take(self._back))


class Chain:
    """Level j is about stretches of 2ʲ steps. Each is computed when it is first needed."""

    def __init__(self, P: Array) -> None:
        self._powers, self._visits, self._midpoints = [P], [np.eye(len(P))], list[Distributions]()
        self._cumulative = list[list[list[float]]]()  # the distribution function of a stretch's end, by its start

    def visits(self, start: int, level: int) -> Array:
        """The expected number of steps that are taken from each state, among the first 2 ** level."""
        while len(self._powers) <= level:
            P, visits = self._powers[-1], self._visits[-1]
            square = P @ P
            self._powers.append(square / square.sum(axis=1, keepdims=True))  # or each level would double the rounding
            self._visits.append(visits + P @ visits)
        return np.asarray(self._visits[level][start])

    def counts(self, start: int, steps: int, rng: np.random.Generator) -> tuple[Indices, int]:
        """The transitions by state and next state, and the last state."""
        top, state = steps.bit_length() - 1, start
        self.visits(start, top)
        self._midpoints += [Distributions(P[:, None] * P.T) for P in self._powers[len(self._midpoints) : top]]
        self._cumulative += [P.cumsum(axis=1).tolist() for P in self._powers[len(self._cumulative) : top + 1]]
        stretches = np.zeros(self._powers[0].shape, dtype=np.int64)
        for level in range(top, -1, -1):
            if level < top:
                by_midpoint = self._midpoints[level].split(stretches, rng)  # by a, b and m
                stretches = by_midpoint.sum(axis=1) + by_midpoint.sum(axis=0).T
            if steps >> level & 1:
                end = next_state(self._cumulative[level][state], rng.random())
                stretches[state, end] += 1
                state = end
        return stretches, state
