# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # 2. The elliptical potential
#
# LSVI-UCB describes each move by a feature vector φ of length at most 1, in d dimensions. It keeps a *Gram matrix* Λ,
# which is the identity plus φφᵀ for every feature that it has played. The *width* of a feature is √(φᵀΛ⁻¹φ). It is near
# 1 in a new direction and near 0 in a familiar one, and the bonus of lesson 1 is β times the width.
#
# The regret is bounded by the bonuses collected, so we need to know how large the widths can be in total. The sum of
# their squares is called the *elliptical potential*.
#
# **Question.** An adversary picks 2,000 unit vectors in 5 dimensions, and sees Λ before each choice. How large a
# potential can it reach?
#
# **Predict.** Is it nearer to 2,000, to 200 or to 20? Does the adversary do much better than random vectors?

# %%
import matplotlib.pyplot as plt
import numpy as np

from lemmalab import AtMost, check, claim, maths, spaces
from lemmalab.algorithms.lsvi_ucb import LSVIUCB
from lemmalab.mdp import families
from lemmalab.runs import record_episodes

d = 5  # the dimension of the features; try 2 to 30
K = 2000  # the number of features, and later of episodes; try 100 to 10,000

rng, count = np.random.default_rng(0), np.arange(1, K + 1)
choices = {
    "always the same vector": lambda Lambda: np.eye(d)[0],
    "a random vector": lambda Lambda: rng.normal(size=d),
    "the widest vector": lambda Lambda: np.linalg.eigh(Lambda).eigenvectors[:, 0],
}
potentials = {}
figure, axes = plt.subplots(1, 3, figsize=(10, 3.2), sharey=True, layout="constrained")
for ax, (name, choose) in zip(axes, choices.items(), strict=True):
    Lambda, squared_widths = np.eye(d), []
    for _ in range(K):
        direction = choose(Lambda)
        phi = direction / np.linalg.norm(direction)
        squared_widths.append(phi @ np.linalg.solve(Lambda, phi))
        Lambda = Lambda + np.outer(phi, phi)
    potentials[name] = sum(squared_widths)
    print(f"With {name}, the potential is {potentials[name]:.1f} and ln det Λ is {maths.logdet(Lambda):.1f}.")
    ax.semilogx(count, np.cumsum(squared_widths))
    ax.set(title=name, xlabel="features so far")
axes[0].set(ylabel="potential")
plt.show()

# %% [markdown]
# The potential grows only like a logarithm, and always taking the widest vector gains almost nothing over chance.
#
# The reason is that a feature of squared width x multiplies det Λ by exactly 1 + x. For x ≤ 1 we have
# ln(1 + x) ≤ x ≤ 2 ln(1 + x), so the potential lies between ln det Λ and twice that. And K unit vectors can raise the
# determinant to at most (1 + K/d)^d. This is Lemma D.2 of Jin, Yang, Wang and Jordan:
#
# $$\ln\det\Lambda \le \sum_k \phi_k^\top\Lambda_k^{-1}\phi_k \le 2\ln\det\Lambda \le 2d\ln(1 + K/d).$$
#
# ## The two sides of Lemma D.2
#
# Now let LSVI-UCB choose the features, on a random linear MDP. It has a Gram matrix for each step of an episode, and we
# follow the one for the last step.

# %%
model = families.simplex(d=d, H=3, S=20, A=4)
trace = record_episodes(LSVIUCB(d=d, H=model.H, beta=2), model, episodes=K, rng=rng)
states, actions, _ = trace.history[:, -1].T
played, before = model.features[states, actions], trace.Lambda[:, -1]
after = before + played[:, :, None] * played[:, None, :]

potential_so_far = (maths.inverse_norm(played, before) ** 2).cumsum()
log_det = maths.logdet(after)
print(f"The potential ends at {potential_so_far[-1] / (2 * log_det[-1]):.2f} of its bound, 2 ln det Λ.")

figure, ax = plt.subplots(layout="constrained")
ax.semilogx(count, 2 * d * np.log1p(count / d), "k:", label="2d ln(1 + K/d)")
ax.semilogx(count, 2 * log_det, "k--", label="2 ln det Λ, the upper bound")
ax.semilogx(count, potential_so_far, linewidth=2, label="the potential")
ax.semilogx(count, log_det, linewidth=1, label="ln det Λ, the lower bound")
ax.set(title=f"Lemma D.2 on a run of LSVI-UCB, with d = {d}", xlabel="episodes K", ylabel="sum over the episodes")
ax.legend()
plt.show()

# %% [markdown]
# On a real run the potential stays close to its lower bound. Most widths are small, and then x is nearly ln(1 + x). So
# is the factor 2 needed at all? We can state the lemma as a *claim*, and let lemmalab search for the worst features.
# The *tightness* that it prints is the largest ratio of the left side to the right side that it found.


# %%
@claim(
    "lesson2.potential",
    inputs={"features": spaces.vector_sequences(dimension=2, max_length=8)},
    hypotheses={"‖φ‖ ≤ 1": lambda features: AtMost(maths.norm(features), 1)},
    without={"‖φ‖ ≤ 1": {"features": spaces.vector_sequences(dimension=2, max_norm=10, max_length=8)}},
    effort=0.1,
)
def potential(features):
    Lambda, total = np.eye(2), 0
    for phi in features:
        total += maths.inverse_norm(phi, Lambda) ** 2
        Lambda = Lambda + np.outer(phi, phi)
    return AtMost(total, 2 * maths.logdet(Lambda))


searched = check(potential)
print(searched)

# %% [markdown]
# The worst case reaches about 0.72 of the bound. So the 2 could be lowered, but not to 1.
#
# ## Break a hypothesis
#
# A feature longer than 1 can have a large squared width x, and then 2 ln(1 + x) does not keep up with x. If we ask it
# to drop the hypothesis, lemmalab searches among the longer features that `without` describes.

# %%
print(check(potential, drop_hypotheses=True))

# %% [markdown]
# ## Exercises
#
# Set each answer to the smallest constant that makes the claim true, and run the cell. Write a logarithm as
# `maths.log(…)`, so that it is not rounded.
#
# **1.** The lemma's 2 comes from x ≤ c·ln(1 + x) on [0, 1]. What is the smallest such c? Compare c/2 with the tightness
# above.

# %%
ANSWER_1 = 2


@claim("lesson2.constant", inputs={"x": spaces.reals(0, 1)}, effort=0.2)
def width_against_growth(x):
    return AtMost(x, ANSWER_1 * maths.log1p(x))


print(check(width_against_growth).mark())

# %% [markdown]
# **2.** Suppose that features may have length 2. What does the constant become?

# %%
ANSWER_2 = 2


@claim("lesson2.longer", inputs={"phi": spaces.balls(dimension=2, radius=2)}, effort=0.2)
def one_longer_feature(phi):
    return AtMost(phi @ phi, ANSWER_2 * maths.log1p(phi @ phi))


print(check(one_longer_feature).mark())
