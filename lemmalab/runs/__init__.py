"""Learner protocols, and the recorders that turn a learner into a trace."""

from lemmalab.runs.average_reward import AverageRewardTrace, record_steps
from lemmalab.runs.episodic import EpisodicTrace, record_episodes
from lemmalab.runs.protocols import AverageRewardLearner, EpisodicLearner

__all__ = [
    "AverageRewardLearner",
    "AverageRewardTrace",
    "EpisodicLearner",
    "EpisodicTrace",
    "record_episodes",
    "record_steps",
]
