"""The harness's own UCRL2-VTR, on which the errata are replayed: they must not depend on the learner under test.

It shares no code with `algorithms/`. It breaks ties towards the first action, never forces a switch, and iterates
without damping, as printed, for as long as that may stop. It is written in `lemmalab.maths`, so on a model with at
most one unknown the whole run can be repeated in ball arithmetic.
"""

from dataclasses import dataclass

import numpy as np

from lemmalab.arithmetic.border import in_floats
from lemmalab.maths import Array, Indices, largest, log, logdet

from .planning import centred, value_iteration
from .regressions import Regressions

TIE = 1e-6  # values of Q this close are equal


@dataclass(frozen=True)
class Plan:
    start: int
    w: Array  # in floats, for the recorder
    own_w: Array
    policy: Indices
    logdet: float


class Reference:
    def __init__(
        self,
        *,
        features: Array,
        rewards: Array,
        D: float,
        B: float,
        epsilon: float,
        option: str,
        p: float,
        lam: float,
        rng: np.random.Generator,
        as_printed: bool = False,
    ) -> None:
        self.phi, self.r, self.epsilon = features, rewards, epsilon
        self.fits = Regressions(features, D=D, B=B, option=option, p=p, lam=lam, as_printed=as_printed)
        self.episode = self.plan()

    def act(self, state: int) -> int:
        if logdet(self.fits.Sigma) - self.episode.logdet > log(2) + 1e-12:  # an exact doubling does not switch
            self.episode = self.plan()
        return int(self.episode.policy[state])

    def observe(self, state: int, action: int, next_state: int) -> None:
        self.fits.observe(self.episode.own_w, state, action, next_state)

    def plan(self) -> Plan:
        u, Q = value_iteration(self.phi, self.r, self.fits.ellipsoid(), self.epsilon)
        is_best, w = largest(Q, axis=1)[:, None] - Q < TIE, centred(u)
        return Plan(self.fits.t, in_floats(w), w, is_best.argmax(axis=1), logdet(self.fits.Sigma))
