# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # 5. Variance-aware regression
#
# We estimate one mean from 100 observations. Half have a standard deviation of 1, and half of 10, and we know which.
#
# **Question.** UCRL2-VTR's second option divides each observation by its variance. How much does that gain?
#
# **Predict.** By what factor is the plain mean's error larger? And if we simply throw the noisy half away?

# %%
import matplotlib.pyplot as plt
import numpy as np

from lemmalab import AtMost, check, claim, spaces

sigma = np.resize([1.0, 10.0], 100)
noise = sigma * np.random.default_rng(0).normal(size=(5000, 100))
for name, weights in {"plain": sigma**0, "weighted": 1 / sigma**2, "the quiet half": 1.0 * (sigma == 1)}.items():
    errors = noise @ weights / weights.sum()
    print(f"{name}: error {errors.std():.3f}")
    plt.hist(errors, np.linspace(-2, 2, 60), histtype="step", label=name)
plt.gca().set(xlabel="error", ylabel="samples")
plt.legend()
plt.show()

# %% [markdown]
# The weighted error is set by the quiet observations. In an MDP the target is the next state's value, which spans D,
# but whose variance is on average only about D, not D². Weighting turns a D in the regret into √D.
#
# The learner does not know the variances, so it weights by upper bounds on them. Then each weighted noise has a
# variance of at most 1, and the error is at most what the weights promise. Option 2's radius rests on that.


# %%
@claim(
    "lesson5.promise",
    inputs={"variances": spaces.reals(0.1, 10, shape=3), "bounds": spaces.reals(0.1, 10, shape=3)},
    hypotheses={"the bounds are upper bounds": lambda variances, bounds: AtMost(variances, bounds)},
    effort=0.2,
)
def weighted_error(variances, bounds):
    """The variance of the weighted mean, against the one that its weights promise."""
    return AtMost((variances / bounds**2).sum() / (1 / bounds).sum() ** 2, 1 / (1 / bounds).sum())


print(check(weighted_error))

# %% [markdown]
# ## Break a hypothesis
#
# An estimate of the variance may be too low. That is why the algorithm adds an offset E_t to it.

# %%
print(check(weighted_error, drop_hypotheses=True))

# %% [markdown]
# ## Exercises
#
# Set each answer to the smallest constant that makes the claim true, and run the cell.
#
# **1.** A value lies in [-D/2, D/2]. Its variance is at most c·D². What is c? Take D = 1.

# %%
ANSWER_1 = 1


@claim(
    "lesson5.largest", inputs={"p": spaces.simplices(dimension=3), "w": spaces.reals(-0.5, 0.5, shape=3)}, effort=0.2
)
def largest_variance(p, w):
    return AtMost(p @ w**2 - (p @ w) ** 2, ANSWER_1)


print(check(largest_variance).mark())

# %% [markdown]
# **2.** The variance estimate squares an estimated mean. If both lie in [-D/2, D/2], then |a² - b²| ≤ c·D·|a - b|. What
# is c? With no clip from below there is none, which is the erratum that `lemmalab explain vtr.B3` shows.

# %%
ANSWER_2 = 0.5


@claim("lesson5.squares", inputs={"a": spaces.reals(-0.5, 0.5), "b": spaces.reals(-0.5, 0.5)}, effort=0.2)
def squared_means(a, b):
    return AtMost(abs(a**2 - b**2), ANSWER_2 * abs(a - b))


print(check(squared_means).mark())
