# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # 1. Why optimism explores
#
# A lock has four dials of three positions. Only the whole combination pays 1. Any wrong move pays a lure of 0.1 and
# ends all hope for that episode. Random play opens the lock once in 81 episodes.
#
# **Question.** LSVI-UCB never acts at random. It only adds a bonus of radius β to its values. Can it open the lock?
#
# **Predict.** In 300 episodes, how often will it open with β = 0? With β = 1? With β = 30?

# %%
import matplotlib.pyplot as plt
import numpy as np

from lemmalab import AtMost, check, claim, maths, mdp, spaces
from lemmalab.algorithms.lsvi_ucb import LSVIUCB
from lemmalab.runs import record_episodes

lock = mdp.combination_lock(combination=[2, 0, 1, 1], actions=3)


def play(beta, episodes=300):
    learner = LSVIUCB(d=lock.d, H=lock.H, beta=beta)
    return record_episodes(learner, lock, episodes=episodes, rng=np.random.default_rng(0))


for beta in (0, 1, 30):
    opened = play(beta).history[:, -1, 2] == 0  # still in state 0 after the last dial
    print(f"β = {beta}: opened in {opened.sum()} of 300 episodes")
    plt.plot(opened.cumsum(), label=f"β = {beta}")
plt.gca().set(xlabel="episode", ylabel="times opened")
plt.legend()
plt.show()

# %% [markdown]
# With no bonus it keeps the first lure that it finds. With a bonus, an untried move looks better than the lure, and the
# backward pass tells the earlier dials so. With a huge bonus every value sits at the cap, and nothing is preferred.
#
# The proof needs one fact, Lemma B.5: the values never fall below the optimal ones. Then a move that is given up cannot
# have been the best. Here is that check, on drawn models.

# %%
print(check("lsvi.B5.induction", profile="quick"))

# %% [markdown]
# ## Break a hypothesis
#
# The lemma needs the bonus to cover the regression's error. A ridge fit shrinks a reward of 1, seen n times, to
# n/(n + 1), and an untried move has a fit of 0. Take a radius too small for that.

# %%
for beta in (1, 0.5, 0.05):
    trace = play(beta)
    shortfall = max((mdp.optimal_q(lock) - trace.Q).max(), 0)
    print(f"β = {beta}: Q fell short of Q* by {shortfall:.2f}; opened {(trace.history[:, -1, 2] == 0).sum()} times")

# %% [markdown]
# ## Exercises
#
# Set each answer to the smallest constant that makes the claim true, and run the cell.
#
# **1.** A reward r in [0, 1] has been seen n times. Its fit is nr/(n + 1), and its bonus β/√(n + 1). Which β is always
# optimistic?

# %%
ANSWER_1 = 0.5


@claim("lesson1.radius", inputs={"r": spaces.reals(0, 1), "n": spaces.integers(0, 100)}, effort=0.2)
def bonus_covers_the_bias(r, n):
    return AtMost(r - n * r / (n + 1), ANSWER_1 / maths.sqrt(n + 1))


print(check(bonus_covers_the_bias).mark())

# %% [markdown]
# **2.** Optimism is paid for by the bonuses collected. If each 1/√n is at most c(√n − √(n − 1)), then
# 1 + 1/√2 + … + 1/√n telescopes to at most c√n. For which c is that always so?

# %%
ANSWER_2 = 3


@claim("lesson1.price", inputs={"n": spaces.integers(1, 10**8, log=True)}, effort=0.1)
def bonuses_sum_to_a_root(n):
    return AtMost(1 / maths.sqrt(n), ANSWER_2 * (maths.sqrt(n) - maths.sqrt(n - 1)))


print(check(bonuses_sum_to_a_root).mark())
