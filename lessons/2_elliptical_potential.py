# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # 2. The elliptical potential
#
# A feature φ is as surprising as its squared width φᵀΛ⁻¹φ, where Λ is the identity plus φφᵀ for all the earlier ones.
# The potential is the sum of those surprises.
#
# **Question.** An adversary picks 2,000 unit vectors in 5 dimensions, and sees Λ before each. How large a potential can
# it reach?
#
# **Predict.** Nearer to 2,000, to √2000 = 45, or to 5·ln 2000 = 38? Does it do much better than random vectors?

# %%
import matplotlib.pyplot as plt
import numpy as np

from lemmalab import AtMost, check, claim, maths, spaces

d, T, rng = 5, 2000, np.random.default_rng(0)
choices = {
    "always the same": lambda Lambda: np.eye(d)[0],
    "at random": lambda Lambda: rng.normal(size=d),
    "the least known": lambda Lambda: np.linalg.eigh(Lambda).eigenvectors[:, 0],
}
for name, choose in choices.items():
    Lambda, surprises = np.eye(d), []
    for _ in range(T):
        phi = (direction := choose(Lambda)) / np.linalg.norm(direction)
        surprises.append(phi @ np.linalg.solve(Lambda, phi))
        Lambda = Lambda + np.outer(phi, phi)
    print(f"{name}: potential {sum(surprises):.1f}, ln det Λ = {maths.logdet(Lambda):.1f}")
    plt.semilogx(np.arange(1, T + 1), np.cumsum(surprises), label=name)
plt.gca().set(xlabel="features", ylabel="potential")
plt.legend()
plt.show()

# %% [markdown]
# The potential follows ln det Λ. A surprise of x multiplies the determinant by 1 + x, and unit vectors can raise the
# determinant only to about (T/d)^d. So there is only a logarithm's worth of surprise to be had.
#
# Lemma D.2 says so with a factor 2. Here it is as a claim, which the harness tries to break.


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


print(check(potential))

# %% [markdown]
# ## Break a hypothesis
#
# A long feature has a large surprise, and the logarithm does not keep up. Let the harness look for one.

# %%
print(check(potential, drop_hypotheses=True))

# %% [markdown]
# ## Exercises
#
# Set each answer to the smallest constant that makes the claim true, and run the cell.
#
# **1.** The 2 comes from x ≤ c·ln(1 + x) on [0, 1]. What is the best c? Compare it with the tightness above.

# %%
ANSWER_1 = 2


@claim("lesson2.constant", inputs={"x": spaces.reals(0, 1)}, effort=0.2)
def surprise_against_growth(x):
    return AtMost(x, ANSWER_1 * maths.log1p(x))


print(check(surprise_against_growth).mark())

# %% [markdown]
# **2.** Features may now have length 2. What does the constant become?

# %%
ANSWER_2 = 2


@claim("lesson2.longer", inputs={"phi": spaces.balls(dimension=2, radius=2)}, effort=0.2)
def one_longer_feature(phi):
    return AtMost(phi @ phi, ANSWER_2 * maths.log1p(phi @ phi))


print(check(one_longer_feature).mark())
