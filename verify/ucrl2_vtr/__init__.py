"""Wu, Zhou and Gu, "Nearly Minimax Optimal Regret for Learning Infinite-horizon Average-reward MDPs with Linear
Function Approximation".

The statements come from a machine transcription of the appendix alone, and the algorithm is reconstructed from it.
"""

PAPER = "Wu, Zhou and Gu (a transcription of the appendix)"
