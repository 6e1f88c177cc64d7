# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # 3. Why a covering argument is needed
#
# We draw 2,000 states uniformly from S, and estimate the mean of a function V with values ±1. Its error, times √2000,
# is about 1, and Hoeffding's inequality keeps it below 2.72 in 95% of samples.
#
# **Question.** LSVI-UCB fits its V to the very sample that it then averages over. Does the bound survive a V that is
# chosen after the data?
#
# **Predict.** Let V be 1 on the states that came up too often, and -1 on the rest. How does its error grow with S?

# %%
import math

import matplotlib.pyplot as plt
import numpy as np

from lemmalab import AtMost, check, claim, maths, spaces

n, rng, sizes = 2000, np.random.default_rng(0), np.array([2, 8, 32, 128, 512])
errors = {"fixed beforehand": [], "chosen afterwards": []}
for S in sizes:
    excess = (rng.multinomial(n, np.full(S, 1 / S), size=200) - n / S) / math.sqrt(n)
    errors["fixed beforehand"].append(np.abs(excess @ np.resize([1, -1], S)).mean())
    errors["chosen afterwards"].append(np.abs(excess).sum(axis=1).mean())
for name, values in errors.items():
    print(f"{name}: {np.round(values, 1)} for S = {sizes}")
    plt.loglog(sizes, values, "o-", label=name)
plt.loglog(sizes, 0 * sizes + math.sqrt(2 * math.log(2 / 0.05)), "k--", label="the bound for one V")
plt.loglog(sizes, np.sqrt(2 * (sizes * math.log(2) - math.log(0.05))), "k:", label="a union over all 2^S")
plt.gca().set(xlabel="states S", ylabel="error × √n")
plt.legend()
plt.show()

# %% [markdown]
# The error grows like √S. The cure is a bound that holds for every V that might be chosen, by a union over N functions,
# which costs √(ln N). For all sign functions that is √S, and it is nearly sharp.
#
# LSVI-UCB's values are fixed by a vector and a matrix, so about exp(d²) functions come within ε of them all, however
# many states there are. That d² under a root is the d in its radius.
#
# ## Break a hypothesis
#
# Here is Hoeffding's bound as a claim that may fail in 5% of runs. `peek` drops its hypothesis that V is fixed.


# %%
def hoeffding(peek):
    @claim("lesson3.hoeffding", inputs={"S": spaces.integers(2, 100)}, failure_rate=0.05, effort=0.1)
    def error_of_the_mean(S, seed):
        excess = np.random.default_rng(seed).multinomial(n, np.full(S, 1 / S)) / n - 1 / S
        V = np.sign(excess) if peek else np.resize([1, -1], S)
        return AtMost(abs(excess @ V), math.sqrt(2 * math.log(2 / 0.05) / n))

    return error_of_the_mean


print(check(hoeffding(peek=False)))
print(check(hoeffding(peek=True)))

# %% [markdown]
# ## Exercises
#
# Set each answer to the smallest constant that makes the claim true, and run the cell.
#
# **1.** Round a value to a grid of spacing ε. The rounding moves it by at most c·ε. What is c?

# %%
ANSWER_1 = 1


@claim("lesson3.grid", inputs={"x": spaces.reals(-1, 1), "epsilon": spaces.reals(0.01, 1)}, effort=0.2)
def a_grid_is_a_cover(x, epsilon):
    return AtMost(abs(x - epsilon * math.floor(x / epsilon + 0.5)), ANSWER_1 * epsilon)


print(check(a_grid_is_a_cover).mark())

# %% [markdown]
# **2.** The bonus is a root, so its matrix must be covered to ε², not to ε. For which c is |√x - √y| ≤ c√|x - y|?

# %%
ANSWER_2 = 0.5


@claim("lesson3.root", inputs={"x": spaces.reals(0, 4), "y": spaces.reals(0, 4)}, effort=0.2)
def roots_move_like_roots(x, y):
    return AtMost(abs(maths.sqrt(x) - maths.sqrt(y)), ANSWER_2 * maths.sqrt(abs(x - y)))


print(check(roots_move_like_roots).mark())
