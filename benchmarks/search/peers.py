"""Three general optimisers, each restarted until it finds a violation or has used its CPU time.

They maximise the relative excess (lhs - rhs)/|rhs|, through asinh so that wild values do not derail a line search.
Hypotheses cost a quadratic penalty, whose weight changes at each restart. A peer's best point is projected onto the
hypotheses at ever longer intervals and at the end of each start, and that time is not charged.
"""

import itertools
import math
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import cma
import numpy as np
from boxes import Box
from problems import Problem
from scipy import optimize

EXCESS = 1e-9  # of lhs over rhs, relative to rhs
NOISE = 1e-14  # a smaller difference between two sides that nearly vanish is rounding
PENALTY_WEIGHTS = (1e2, 1e4, 1e1, 1e6)
WORST = 1e3  # the loss where the function has no value


class Finished(Exception):
    """There is a violation, or no time left."""


@dataclass(frozen=True)
class Attempt:
    refuted: bool
    excess: float  # the largest among the points that met the hypotheses
    seconds: float


class Loss:
    """What a peer minimises. It keeps the clock and the record."""

    def __init__(self, problem: Problem, seconds: float) -> None:
        self.problem, self.box = problem, Box(problem)
        self.refuted, self.excess = False, -math.inf
        self.allowed, self.began = seconds, time.process_time()
        self.restart(PENALTY_WEIGHTS[0])

    @property
    def seconds(self) -> float:
        return time.process_time() - self.began

    def restart(self, weight: float) -> None:
        self.weight, self.least, self.to_project = weight, math.inf, None
        self.calls, self.next_projection = 0, 100 * self.box.dimension

    def __call__(self, u: np.ndarray) -> float:
        loss = self._evaluate(u)
        self.calls += 1
        if self.calls >= self.next_projection:
            self.next_projection *= 2
            self.project()
        if self.refuted or self.seconds >= self.allowed:
            raise Finished
        return loss

    def _evaluate(self, u: np.ndarray) -> float:
        values = self.box.values(u)
        try:
            lhs, rhs = map(float, self.problem.sides(**values))
        except (ArithmeticError, np.linalg.LinAlgError):
            return WORST
        excess = (lhs - rhs) / max(abs(rhs), 1e-300)
        if math.isnan(excess):
            return WORST
        loss, met = min(-math.asinh(excess), WORST), True
        if self.problem.hypotheses:
            misses, met = self.box.misses(values)
            loss += self.weight * float(misses @ misses)
            if loss < self.least:
                self.least, self.to_project = loss, None if met else u.copy()
        if met and not 0 < lhs - rhs <= NOISE:
            self.excess = max(self.excess, excess)
            self.refuted = self.excess > EXCESS
        return loss

    def project(self) -> None:
        if self.to_project is None or self.refuted:
            return
        paused = time.process_time()
        nearby = optimize.least_squares(
            lambda u: self.box.misses(self.box.values(u), margin=1e-9)[0],
            self.to_project,
            bounds=(0, 1),
            method="dogbox",
            gtol=1e-15,
            xtol=1e-15,
            max_nfev=20,
        )
        least = self.least
        self._evaluate(nearby.x)
        self.least, self.to_project = least, None
        self.began += time.process_time() - paused


def lbfgs(loss: Loss, n: int, rng: np.random.Generator, restarts: int) -> None:
    """From a uniform start, with differences for gradients. The tolerances suit an excess as small as 1e-9."""
    options = {"ftol": 1e-12, "gtol": 1e-9, "maxfun": 1000 * (n + 1)}
    optimize.minimize(loss, rng.random(n), method="L-BFGS-B", bounds=[(0, 1)] * n, options=options)


def differential_evolution(loss: Loss, n: int, rng: np.random.Generator, restarts: int) -> None:
    """With SciPy's defaults, which end with a polish by L-BFGS-B."""
    optimize.differential_evolution(loss, [(0, 1)] * n, seed=rng)


def cma_es(loss: Loss, n: int, rng: np.random.Generator, restarts: int) -> None:
    """The population doubles at each restart, as in IPOP-CMA-ES."""
    population = (4 + int(3 * math.log(n))) * 2 ** min(restarts, 9)
    options = {"bounds": [0, 1], "popsize": population, "seed": int(rng.integers(1, 2**31)), "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(rng.random(n), 0.25, options)
    while not strategy.stop():
        points = strategy.ask()
        strategy.tell(points, [loss(u) for u in points])


PEERS = {"L-BFGS-B": lbfgs, "Differential evolution": differential_evolution, "CMA-ES": cma_es}


def attempt(peer: Callable, problem: Problem, *, seconds: float, seed: int) -> Attempt:
    rng, loss = np.random.default_rng(seed), Loss(problem, seconds)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            for restarts, weight in enumerate(itertools.cycle(PENALTY_WEIGHTS)):
                loss.restart(weight)
                peer(loss, loss.box.dimension, rng, restarts)
                loss.project()
        except Finished:
            loss.project()
    return Attempt(loss.refuted, loss.excess, loss.seconds)
