"""Three changes to LSVI-UCB. Each says which lines it departs from; the guarantees bind it all the same.

pytest verify/lsvi_ucb --lab-algorithm lsvi-ucb=algorithms/variants.py:StepCapped
"""

import math
from typing import ClassVar

import numpy as np

from .lsvi_ucb import LSVIUCB, Array


class StepCapped(LSVIUCB):
    """No value can exceed the number of steps left, so cap it there. Optimism survives."""

    departs_from: ClassVar = {"lsvi.alg1.q": "Q is capped at H - h + 1"}

    def q_values(self, h: int, features: Array) -> Array:
        return np.minimum(super().q_values(h, features), self.H - h)  # steps run from 0 here


class RarelySwitching(LSVIUCB):
    """Plan again only when some step's determinant has doubled. Stale widths are wider, and optimism survives."""

    departs_from: ClassVar = {
        "lsvi.alg1.gram": "Λ is that of the latest switch",
        "lsvi.alg1.weights": "w is that of the latest switch",
        "lsvi.alg1.q": "the bonus uses that Λ",
    }

    def plan(self) -> None:
        growth = np.linalg.slogdet(self._gram).logabsdet - np.linalg.slogdet(self.Lambda).logabsdet
        if self.k == 0 or growth.max() > math.log(2):
            super().plan()
        else:
            self.k += 1
            self.beta = self._checked_radius(self.k)


class BonusOnlyWhenActing(LSVIUCB):
    """Fit the plain values, and add the bonus only to choose an action, as a bandit algorithm would.

    It looks harmless, and it loses optimism: an early step no longer hears what is unexplored further on.
    """

    departs_from: ClassVar = {"lsvi.alg1.weights": "the targets leave out the bonus"}

    def _weighted_targets(self, h: int) -> Array:
        beta, self.beta = self.beta, 0
        targets = super()._weighted_targets(h)
        self.beta = beta
        return targets
