"""Jin, Yang, Wang and Jordan, "Provably Efficient Reinforcement Learning with Linear Function Approximation".

The statements come from a machine transcription of the paper.
"""

PAPER = "Jin, Yang, Wang and Jordan"
