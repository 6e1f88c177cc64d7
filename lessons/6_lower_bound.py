# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # 6. KL and the lower bound
#
# One of two actions wins with probability 1/2 + Δ and the other with 1/2 - Δ. Each play tells a little about which is
# which, and each wrong play loses 2Δ.
#
# **Question.** No learner can do better than to follow the evidence so far. Which Δ costs that learner the most?
#
# **Predict.** Over 1,000 plays, is it a large gap, a tiny one, or one between? How does that regret grow with T?

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

from lemmalab import AtMost, check, claim, maths, spaces

gaps = np.geomspace(0.002, 0.4, 60)
for T in (100, 1000, 10_000):
    t = np.arange(T)[:, None]  # the plays so far; it errs if most of them pointed the wrong way
    errs = (stats.binom.cdf((t - 1) // 2, t, 0.5 + gaps) + stats.binom.cdf(t // 2, t, 0.5 + gaps)) / 2
    regret = 2 * gaps * errs.sum(axis=0)
    print(
        f"T = {T:,}: the worst gap is {gaps[regret.argmax()] * T**0.5:.2f}/√T, and costs {regret.max() / T**0.5:.2f}√T"
    )
    plt.loglog(gaps, regret, label=f"T = {T:,}")
plt.gca().set(xlabel="gap Δ", ylabel="least regret")
plt.legend()
plt.show()

# %% [markdown]
# A large gap is found at once, and a tiny one costs nothing. The worst is about 1/√T: the largest that cannot be told.
#
# The proof makes "cannot be told" exact in three steps. A play adds a divergence of about Δ² between the two worlds.
# Divergences add up, however the learner chooses. And Pinsker's inequality says that worlds of small divergence give
# nearly the same behaviour. Here are the second and the third, as Wu, Zhou and Gu use them.

# %%
print(check("vtr.C4.chain-rule", profile="quick"))
print(check("vtr.C3", profile="quick"))

# %% [markdown]
# The printed constant is Pinsker's for a divergence in bits, and fails in nats.
#
# ## Break a hypothesis
#
# The first step is KL ≤ 2ε²/δ, for coins of bias δ and δ + ε. The text puts no lower limit on ε. Drop ours.


# %%
def coin_kl(p, q):
    return maths.kl(np.array([p, 1 - p]), np.array([q, 1 - q]))


@claim(
    "lesson6.coins",
    inputs={"delta": spaces.reals(0.01, 1 / 3), "share": spaces.reals(-0.999, 1)},
    hypotheses={"ε ≥ -δ/2": lambda share: AtMost(-0.5, share)},
    effort=0.2,
)
def two_coins(delta, share):
    return AtMost(coin_kl(delta, delta + share * delta), 2 * (share * delta) ** 2 / delta)


print(check(two_coins, drop_hypotheses=True))

# %% [markdown]
# A coin that almost never lands heads is told from another by a single head. So the hard instance keeps Δ below δ/2.
#
# ## Exercises
#
# Set each answer to the smallest constant that makes the claim true, and run the cell.
#
# **1.** Pinsker's inequality for two coins is (p - q)² ≤ c·KL, in nats. What is c?

# %%
ANSWER_1 = 1


@claim("lesson6.pinsker", inputs={"p": spaces.reals(0.01, 0.99), "q": spaces.reals(0.01, 0.99)}, effort=0.2)
def pinsker(p, q):
    return AtMost((p - q) ** 2, ANSWER_1 * coin_kl(p, q))


print(check(pinsker).mark())

# %% [markdown]
# **2.** A lower bound ends in the form ΔT(1 - Δ√T), and we may choose Δ. The most that it can give is c√T. What is c?

# %%
ANSWER_2 = 0.1


@claim("lesson6.gap", inputs={"gap": spaces.reals(1e-3, 1, log=True), "T": spaces.integers(1, 10_000)}, effort=0.2)
def best_gap(gap, T):
    return AtMost(gap * T * (1 - gap * maths.sqrt(T)), ANSWER_2 * maths.sqrt(T))


print(check(best_gap).mark())
