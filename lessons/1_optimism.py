# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # 1. Why optimism explores
#
# A lock has H dials, and each dial has three positions. In each episode the learner sets the dials one after another.
# The whole combination pays 1. The first wrong move pays a lure of 0.1, and nothing more can be won in that episode.
# With four dials, random play opens the lock once in 81 episodes.
#
# LSVI-UCB (Jin, Yang, Wang and Jordan) never acts at random. It estimates the value Q of each move by regression, adds
# a bonus that is large for moves that it has rarely tried, and takes the best. The *radius* β sets the size of that
# bonus. Its *regret* is the reward that it has lost so far, compared with a player who knows the combination.
#
# **Question.** Is a bonus enough to open the lock?
#
# **Predict.** In how many of 500 episodes will the lock open with β = 0? With β = 1? With β = 30?

# %%
import matplotlib.pyplot as plt
import numpy as np

from lemmalab import AtMost, check, claim, maths, mdp, spaces
from lemmalab.algorithms.lsvi_ucb import LSVIUCB
from lemmalab.runs import record_episodes

H = 4  # the number of dials, which is the length of an episode; try 2 to 6
K = 500  # the number of episodes; try 100 to 5,000

combination = np.resize([2, 0, 1, 1], H).tolist()
lock = mdp.combination_lock(combination=combination, actions=3)
Q_star = mdp.optimal_q(lock)  # the optimal values, by step, state and action
episodes = np.arange(1, K + 1)


def play(beta):
    learner = LSVIUCB(d=lock.d, H=H, beta=beta)
    return record_episodes(learner, lock, episodes=K, rng=np.random.default_rng(0))


def opened(trace):
    """For each episode, whether the lock opened. State 0 means that every dial so far is right."""
    return trace.history[:, -1, 2] == 0


traces = {beta: play(beta) for beta in (0, 1, 30)}
figure, axes = plt.subplots(1, 3, figsize=(10, 3.2), sharey=True, layout="constrained")
for ax, (beta, trace) in zip(axes, traces.items(), strict=True):
    regret = np.where(opened(trace), 0, 1 - 0.1).cumsum()
    print(f"β = {beta}: the lock opened in {opened(trace).sum()} of {K} episodes, and the regret is {regret[-1]:.0f}.")
    ax.plot(episodes, regret)
    ax.set(title=f"β = {beta}", xlabel="episode")
axes[0].set(ylabel="regret")
plt.show()

# %% [markdown]
# Only the middle learner gets anywhere. The other two lose 0.9 in every episode, but for opposite reasons, which their
# values will show.
#
# ## The two sides of Lemma B.5
#
# The lemma says that if β is large enough, the learner is *optimistic*: Q ≥ Q* for every move in every episode, where
# Q* is the optimal value. We plot both sides for the right move at the first dial, whose optimal value is 1. We also
# plot the learner's value for the best of the wrong moves. Each panel has its own scale.

# %%
figure, axes = plt.subplots(1, 3, figsize=(10, 3.6), layout="constrained")
for ax, (beta, trace) in zip(axes, traces.items(), strict=True):
    first_dial = trace.Q[:, 0, 0]  # by episode and action
    right, wrong = first_dial[:, combination[0]], np.delete(first_dial, combination[0], axis=1).max(axis=1)
    ax.axhline(Q_star[0, 0, combination[0]], color="lightgrey", linewidth=9, label="Q* of the right move")
    ax.semilogx(episodes, right, linewidth=2.5, label="Q of the right move")
    ax.semilogx(episodes, wrong, "--", label="Q of the best wrong move")
    ax.set(title=f"β = {beta}", xlabel="episode", ylabel="value")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
plt.show()

# %% [markdown]
# - With β = 0 the right move is valued at 0, far below Q*. The learner keeps the first lure that it finds, so it never
#   gets the data that would correct the mistake.
# - With β = 1 the right move never falls below Q*. The wrong moves look better at first, but trying them brings their
#   values down. After about 50 episodes they have dropped just below the right move, which then gets its turn.
# - With β = 30 the learner is optimistic too, but Q is capped at H, and here every first move sits at that cap. The tie
#   goes to the first action, which is wrong. This learner needs many more episodes before its bonuses have shrunk.
#
# One lock is only one example. lemmalab can look for a counterexample to the lemma's induction step on many models. The
# *tightness* that it prints is 1 when the two sides touch, and above 1 when the claim is false.

# %%
print(check("lsvi.B5.induction", profile="quick"))

# %% [markdown]
# ## Break a hypothesis
#
# The lemma needs the bonus to cover the regression's error. Here an untried move has a fit of 0 and a bonus of β,
# while its optimal value may be 1. So any β below 1 breaks the lemma. Does it also break the learner?

# %%
shortfalls, openings = {}, {}
for beta in (1, 0.5, 0.05):
    trace = play(beta)
    shortfalls[beta], openings[beta] = max((Q_star - trace.Q).max(), 0), opened(trace).sum()
    print(f"β = {beta}: Q fell short of Q* by at most {shortfalls[beta]:.2f}. The lock opened {openings[beta]} times.")

# %% [markdown]
# With β = 0.5 the lemma is false, and yet the lock opens almost as often as with β = 1. With β = 0.05 the bonus is
# smaller than the lure, and the lock never opens. Optimism is a guarantee that a learner explores enough. A learner
# without that guarantee may do well, but it may also fail for ever.
#
# ## Exercises
#
# Set each answer to the smallest constant that makes the claim true, and run the cell. `AtMost(a, b)` says that a ≤ b,
# and `inputs` gives the ranges in which lemmalab looks for a counterexample.
#
# **1.** A reward r in [0, 1] has been seen n times. Ridge regression estimates it as nr/(n + 1), and the bonus is
# β/√(n + 1). What is the smallest β for which the estimate plus the bonus is always at least r?

# %%
ANSWER_1 = 0.5


@claim("lesson1.radius", inputs={"r": spaces.reals(0, 1), "n": spaces.integers(0, 100)}, effort=0.2)
def bonus_covers_the_bias(r, n):
    return AtMost(r - n * r / (n + 1), ANSWER_1 / maths.sqrt(n + 1))


print(check(bonus_covers_the_bias).mark())

# %% [markdown]
# **2.** The price of optimism is the sum of the bonuses that the learner collects. If each 1/√n is at most
# c(√n − √(n − 1)), then 1 + 1/√2 + … + 1/√n telescopes to at most c√n. What is the smallest such c?

# %%
ANSWER_2 = 3


@claim("lesson1.price", inputs={"n": spaces.integers(1, 10**8, log=True)}, effort=0.1)
def bonuses_sum_to_a_root(n):
    return AtMost(1 / maths.sqrt(n), ANSWER_2 * (maths.sqrt(n) - maths.sqrt(n - 1)))


print(check(bonuses_sum_to_a_root).mark())
