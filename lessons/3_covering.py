# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # 3. Why a covering argument is needed
#
# Draw n = 2,000 states uniformly from a set of S, and use them to estimate the mean of a function V with values ±1. The
# error is about 1/√n. Hoeffding's inequality says that it is below 2.72/√n in at least 95% of samples.
#
# LSVI-UCB also averages a value function V over the states that it has seen. But it computed V from those same states.
#
# **Question.** Does the bound survive if V is chosen after the data?
#
# **Predict.** Let V be 1 on the states that came up too often, and −1 on the others. How does its error grow with S?

# %%
import math

import matplotlib.pyplot as plt
import numpy as np

from lemmalab import AtMost, check, claim, maths, spaces
from lemmalab.algorithms.lsvi_ucb import LSVIUCB
from lemmalab.mdp import families
from lemmalab.runs import record_episodes

d = 3  # the dimension of the features in the run below; try 2 to 10
K = 500  # the number of episodes in that run; try 100 to 2,000
epsilon = 0.1  # the accuracy of the cover that we will build; try 0.01 to 1

n, rng, sizes = 2000, np.random.default_rng(0), np.array([4, 16, 64, 256, 1024])
fixed, chosen = [], []
for S in sizes:
    excess = (rng.multinomial(n, np.full(S, 1 / S), size=200) - n / S) / math.sqrt(n)
    fixed.append(np.abs(excess @ np.resize([1, -1], S)).mean())
    chosen.append(np.abs(excess).sum(axis=1).mean())

figure, ax = plt.subplots(layout="constrained")
ax.loglog(sizes, np.sqrt(2 * (sizes * math.log(2) - math.log(0.05))), "k:", label="the bound for all 2^S functions")
ax.loglog(sizes, chosen, "s-", color="C1", label="V chosen after the data")
ax.axhline(math.sqrt(2 * math.log(2 / 0.05)), color="black", linestyle="--", label="the bound for one function")
ax.loglog(sizes, fixed, "o-", label="V fixed beforehand")
ax.set(title="The mean error over 200 samples", xlabel="states S", ylabel="error × √n")
ax.legend()
plt.show()

# %% [markdown]
# The error of the chosen V grows like √S, and soon passes Hoeffding's bound. The cure is a bound that holds at once for
# every V that might be chosen. A union bound over N functions costs a factor of about √(ln N). There are 2^S functions
# with values ±1, so that factor is √S, and the plot shows that it cannot be avoided.
#
# ## Build a cover
#
# A bound that grows with S is useless for large state spaces. But LSVI-UCB cannot choose just any function. Each of its
# value functions is given by a vector w and a matrix A = β²Λ⁻¹:
#
# $$V(s) = \min\Big\{\max_a\ w^\top\phi(s,a) + \sqrt{\phi(s,a)^\top A\,\phi(s,a)},\ H\Big\}.$$
#
# An *ε-cover* of this class is a finite set of functions such that every V is within ε of one of them, in every state.
# We build one by rounding w and A to grids. Rounding w to multiples of ε/√d moves V by at most ε/2. The matrix stands
# under a root, so it needs the finer spacing ε²/(2d) to move V by at most another ε/2.
#
# Let us run LSVI-UCB on a model with 1,000 states, and round its value function in every episode.

# %%
H, S, beta = 2, 1000, 1
model = families.simplex(d=d, H=H, S=S, A=2)
trace = record_episodes(LSVIUCB(d=d, H=H, beta=beta), model, episodes=K, rng=rng)
episodes = np.arange(1, K + 1)


def value(w, A):
    """V in every state."""
    squared_bonus = np.vecdot(model.features @ A, model.features).clip(min=0)
    return np.minimum((model.features @ w + np.sqrt(squared_bonus)).max(axis=1), H)


def spacings(d, epsilon):
    """Of the grid for w, and of the grid for A."""
    return epsilon / math.sqrt(d), epsilon**2 / (2 * d)


def nearest_in_cover(w, A):
    w_spacing, A_spacing = spacings(d, epsilon)
    return w_spacing * np.round(w / w_spacing), A_spacing * np.round(A / A_spacing)


parameters = list(zip(trace.w[:, -1], beta**2 * np.linalg.inv(trace.Lambda[:, -1]), strict=True))  # of the last step
V = np.array([value(w, A) for w, A in parameters])  # by episode and state
V_rounded = np.array([value(*nearest_in_cover(w, A)) for w, A in parameters])
distances = np.abs(V - V_rounded).max(axis=1)
print(f"The run used {len(np.unique(V_rounded, axis=0))} members of the cover.")
print(f"Its value function was never more than {distances.max():.3f} from its member, where ε = {epsilon}.")

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
order = V[-1].argsort()
left.fill_between(range(S), V[-1, order] - epsilon, V[-1, order] + epsilon, alpha=0.15, label="within ε of V")
left.plot(V_rounded[-1, order], ".", color="C1", markersize=2, label="its member of the cover")
left.plot(V[-1, order], label="the learner's V")
left.set(title="The last episode", xlabel="states, in the order of their values", ylabel="value")
left.legend(loc="lower right", markerscale=4)
right.axhline(epsilon, color="black", linestyle="--", label="ε")
right.semilogx(episodes, distances, label="largest distance over the states")
right.set(title="Every episode", xlabel="episode", ylabel="distance to the cover", ylim=(0, 1.3 * epsilon))
right.legend(loc="upper left", ncols=2)
plt.show()

# %% [markdown]
# ## The two sides of Lemmas D.6 and D.4
#
# How large is our cover? Lemma B.2 says that ‖w‖ ≤ L = 2H√(dK), and the entries of A lie between −β² and β². So we
# can count the grid points. Lemma D.6 promises that some cover has a size N with
#
# $$\ln N \le d\ln(1 + 4L/\varepsilon) + d^2\ln(1 + 8\sqrt d\,\beta^2/\varepsilon^2).$$
#
# Lemma D.4 then bounds the noise in the regression, for every V in the class at once. With probability 1 − p,
#
# $$\Big\|\sum_{\tau\le k} \phi_\tau\,[V(s'_\tau) - \mathbb{E}V(s'_\tau)]\Big\|_{\Lambda^{-1}}^2
#   \le 4H^2\Big[\tfrac d2\ln(1 + k) + \ln\tfrac Np\Big] + 8k^2\varepsilon^2.$$
#
# The last term pays for the rounding. To keep it small, the proof takes the much finer cover with ε = dH/k.


# %%
def log_size_of_our_cover(d, epsilon):
    L, (w_spacing, A_spacing) = 2 * H * math.sqrt(d * K), spacings(d, epsilon)
    w_points, A_points = 2 * round(L / w_spacing) + 1, 2 * round(beta**2 / A_spacing) + 1
    return d * math.log(w_points) + d * (d + 1) / 2 * math.log(A_points)  # A is symmetric


def lemma_D6(d, epsilon):
    L = 2 * H * math.sqrt(d * K)
    return d * np.log1p(4 * L / epsilon) + d**2 * np.log1p(8 * math.sqrt(d) * beta**2 / epsilon**2)


dimensions = [1, 2, 3, 5, 8, 12, 20]
ours = np.array([log_size_of_our_cover(each, epsilon) for each in dimensions])
promised = np.array([lemma_D6(each, epsilon) for each in dimensions])

states, actions, next_states = trace.history[:, 0].T  # the first step, whose regression averages the last step's V
played, kernel = model.features[states, actions], model.P[0, states, actions]
k, noise = episodes[:-1], []
for seen in k:  # the V of the next episode was computed from these very episodes
    surprises = V[seen, next_states[:seen]] - kernel[:seen] @ V[seen]
    noise.append(maths.inverse_norm(surprises @ played[:seen], trace.Lambda[seen, 0]) ** 2)
lemma_D4 = 4 * H**2 * (d / 2 * np.log1p(k) + lemma_D6(d, d * H / k) - math.log(0.05)) + 8 * (d * H) ** 2
print(f"The squared noise reached {max(noise):.2g}, and its bound ends at {lemma_D4[-1]:,.0f}.")

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.axhline(S * math.log1p(H / (2 * epsilon)), color="C1", linestyle=":", label=f"a grid for all V on {S:,} states")
left.loglog(dimensions, promised, "k--", label="the bound")
left.loglog(dimensions, ours, "o-", label="our cover")
left.set_xticks(dimensions, dimensions)
left.set(title=f"Lemma D.6, at ε = {epsilon}", xlabel="dimension d", ylabel="ln N")
left.legend(loc="lower right")
right.loglog(k, lemma_D4, "k--", label="the bound")
right.loglog(k, noise, label="the noise of the learner's own V")
right.set(title=f"Lemma D.4 on the run, with d = {d}", xlabel="episodes k", ylabel="squared norm")
right.legend(loc="center right")
plt.show()

# %% [markdown]
# The logarithm of the cover's size does not depend on the number of states. For large d it grows like d², because the
# matrix has about d²/2 entries. The radius β must exceed the noise, which is the root of the right-hand plot. That is
# why the paper's β is proportional to d, where a fixed V would need only √d.
#
# On this run the squared noise is less than a thousandth of its bound. The lemma guards against a V that swings
# between −H and H, and chases the noise as hard as the class allows. The learner's V varies little between the states.
#
# ## Break a hypothesis
#
# Here is Hoeffding's bound as a claim that may fail in 5% of runs. With `peek` we drop the hypothesis that V is fixed
# before the data. lemmalab counts the failures, and refutes the claim if there are clearly too many.


# %%
def hoeffding(peek):
    @claim("lesson3.hoeffding", inputs={"S": spaces.integers(2, 100)}, failure_rate=0.05, effort=0.1)
    def error_of_the_mean(S, seed):
        excess = np.random.default_rng(seed).multinomial(n, np.full(S, 1 / S)) / n - 1 / S
        V = np.sign(excess) if peek else np.resize([1, -1], S)
        return AtMost(abs(excess @ V), math.sqrt(2 * math.log(2 / 0.05) / n))

    return error_of_the_mean


honest, peeking = check(hoeffding(peek=False)), check(hoeffding(peek=True))
print(honest, peeking, sep="\n\n")

# %% [markdown]
# ## Exercises
#
# Set each answer to the smallest constant that makes the claim true, and run the cell.
#
# **1.** Rounding a number to a grid of spacing s moves it by at most c·s. What is c? Use it to check our spacing for w.

# %%
ANSWER_1 = 1


@claim("lesson3.grid", inputs={"x": spaces.reals(-1, 1), "spacing": spaces.reals(0.01, 1)}, effort=0.2)
def a_grid_is_a_cover(x, spacing):
    return AtMost(abs(x - spacing * math.floor(x / spacing + 0.5)), ANSWER_1 * spacing)


print(check(a_grid_is_a_cover).mark())

# %% [markdown]
# **2.** Our grid for A has a spacing of order ε², because the bonus is a root. What is the smallest c with
# |√x − √y| ≤ c√|x − y|?

# %%
ANSWER_2 = 0.5


@claim("lesson3.root", inputs={"x": spaces.reals(0, 4), "y": spaces.reals(0, 4)}, effort=0.2)
def roots_move_like_roots(x, y):
    return AtMost(abs(maths.sqrt(x) - maths.sqrt(y)), ANSWER_2 * maths.sqrt(abs(x - y)))


print(check(roots_move_like_roots).mark())
