"""The seven baselines of Wu, Zhou and Gu's Appendix E. They are tabular, and know the rewards but not the features.

We did not see the papers that define them. Each docstring says how far its rule is a reconstruction.
"""

from .ee_q_learning import EEQLearning
from .epsilon_greedy import EpsilonGreedyQLearning
from .optimistic_q_learning import OptimisticQLearning
from .random_actions import RandomActions
from .scal import SCAL
from .tsde import TSDE
from .ucrl2 import UCRL2

__all__ = ["SCAL", "TSDE", "UCRL2", "EEQLearning", "EpsilonGreedyQLearning", "OptimisticQLearning", "RandomActions"]
