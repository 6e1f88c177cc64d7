# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # 4. Doubling determinants and rare switching
#
# Planning is dear, so UCRL2-VTR keeps one policy until the determinant of its Gram matrix has doubled.
#
# **Question.** How many plans does it make in 10,000 steps, and what does it lose by acting on stale ones?
#
# **Predict.** Nearer to 1,000 plans, to 100, or to 10? How many of them come in the second half of the run?

# %%
import matplotlib.pyplot as plt
import numpy as np

from lemmalab import AtMost, check, claim, maths, mdp, spaces
from lemmalab.algorithms.ucrl2_vtr import UCRL2VTR
from lemmalab.runs import record_steps

model, T, rng = mdp.hard_instance(signs=[1, -1], delta=1 / 3, gap=1 / 4), 10_000, np.random.default_rng(0)
learner = UCRL2VTR(features=model.features, rewards=model.rewards, D=3, B=1.25, epsilon=0.01, rng=rng)
starts = record_steps(learner, model, steps=T, rng=rng).starts
print(f"{len(starts)} plans, {(starts > T / 2).sum()} of them in the second half. They began at {starts.tolist()}")
plt.semilogx(starts, np.arange(1, len(starts) + 1), "o-")
plt.gca().set(xlabel="step", ylabel="plans so far")
plt.show()

# %% [markdown]
# The determinant can grow only like T^d, so it can double only about d·log₂ T times. And a stale plan is nearly as good
# as a fresh one, by Lemma A.6: if the volume has at most doubled, no direction can have changed by much.


# %%
@claim(
    "lesson4.stale",
    inputs={
        "old": spaces.definite_matrices(dimension=2, min_eigenvalue=1, max_eigenvalue=10),
        "phi": spaces.balls(dimension=2, radius=10),
        "x": spaces.balls(dimension=2),
    },
    hypotheses={"at most doubled": lambda old, phi: AtMost(maths.det(old + np.outer(phi, phi)), 2 * maths.det(old))},
    effort=0.2,
)
def stale_widths(old, phi, x):
    return AtMost(maths.inverse_norm(x, old), 2 * maths.inverse_norm(x, old + np.outer(phi, phi)))


print(check(stale_widths))

# %% [markdown]
# ## Break a hypothesis
#
# Never switch, and the stale width can be any number of times too wide.

# %%
print(check(stale_widths, drop_hypotheses=True))

# %% [markdown]
# ## Exercises
#
# Set each answer to the smallest constant that makes the claim true, and run the cell.
#
# **1.** The paper loses a factor 2 to staleness, as above. The worst case is one dimension, where the Gram matrix is a
# number. What is the true factor?

# %%
ANSWER_1 = 2


@claim("lesson4.factor", inputs={"old": spaces.reals(1, 10), "growth": spaces.reals(1, 2)}, effort=0.2)
def stale_in_one_dimension(old, growth):
    return AtMost(1 / maths.sqrt(old), ANSWER_1 / maths.sqrt(growth * old))


print(check(stale_in_one_dimension).mark())

# %% [markdown]
# **2.** After k doublings the determinant is above 2^k, so k ≤ c·ln det. The paper's Lemma A.3, read with natural
# logarithms, takes c = 1, and `lemmalab explain vtr.A3` shows a run that breaks it. What is c?

# %%
ANSWER_2 = 1


@claim("lesson4.count", inputs={"k": spaces.integers(1, 50), "overshoot": spaces.reals(1, 2)}, effort=0.2)
def doublings(k, overshoot):
    return AtMost(k, ANSWER_2 * k * maths.log(2 * overshoot))


print(check(doublings).mark())
