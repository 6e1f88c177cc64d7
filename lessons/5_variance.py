# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # 5. Variance-aware regression
#
# UCRL2-VTR learns by regressing w(s′), the value of the next state, on a feature. In a model of diameter D these values
# can differ by up to D. The algorithm has two options for the noise in that regression.
#
# - Option 1 (Hoeffding) prepares for the worst, a noise of size D. Its regret bound is of order D·d√T.
# - Option 2 (Bernstein) estimates the variance of each observation, and divides by it. Its bound is of order √D·d√T,
#   provided that d ≥ D and that T is large.
#
# Our model has a poor state, which pays 0, and a rich state, which pays 1. The learner stays in each for about D steps.
# In the poor state it has two actions, and one of them leaves slightly sooner than the other. It must find out which.
#
# **Question.** The two states differ in value by about D/2. How large is the variance of the next state's value?
#
# **Predict.** Does it grow like D², or like D? If D becomes 8 times larger, what happens to each option's regret?
#
# We run both options for 10¹² steps, in leaps as in lesson 4. This cell takes about 20 seconds. Two of its choices
# favour the theory, and we will undo each of them below. The model has three unknowns, but we pad its features with
# zeros so that d is well above D. And we scale down both radii, so that the options start about level at D = 4.

# %%
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np

from lemmalab import AtMost, check, claim, mdp, spaces
from lemmalab.algorithms.ucrl2_vtr import UCRL2VTR
from lemmalab.runs import record_leaps

d = 128  # the dimension, with the padding; try 3 to 200
T = 10**12  # the number of steps; try 10**10, or less to stop before the better action is found
diameters = np.array([4, 8, 16, 32])  # a run takes longer in proportion to its D
seed = 0

NAMES = {"hoeffding": "option 1", "bernstein": "option 2"}
RADIUS_FACTORS = {"hoeffding": 0.1, "bernstein": 0.005}


def poor_and_rich(D, d):
    """The chance of each next state is ⟨θ, φ(state, action, next state)⟩. State 0 is the poor one."""
    features, theta = np.zeros((2, 2, 2, d)), np.zeros(d)
    features[0, 0, :, 0] = features[0, 1, :, 1] = -1, 1  # each action has its own chance of leaving the poor state
    features[0, :, :, 2], features[1, :, :, 2] = (1, 0), (1 / D, 1 - 1 / D)
    theta[:3] = 1 / D, 1.004 / D, 1
    return mdp.MixtureMDP(features / 2**0.5, theta * 2**0.5, np.array([[0.0, 0.0], [1.0, 1.0]]))


def play(option, D, d, radius_factor):
    model, rng = poor_and_rich(D, d), np.random.default_rng(seed)
    B = np.linalg.norm(model.theta)
    told = {"features": model.features, "rewards": model.rewards, "D": D, "B": B, "epsilon": T**-0.5}
    learner = UCRL2VTR(**told, option=option, radius_factor=radius_factor, rng=rng)
    trace = record_leaps(learner, model, steps=T, rng=rng, ridge=1 / B**2, eta=0.5)

    states, actions, _ = trace.history.T  # each row is a transition that was made trace.counts times in one leap
    w = trace.w[np.searchsorted(trace.starts, trace.times, side="right") - 1]
    chances = model.P[states, actions]
    variances = np.vecdot(chances, w**2) - np.vecdot(chances, w) ** 2
    losses = mdp.gain_and_gaps(model)[1][states, actions]  # the expected regret of each action played
    ends_a_leap = np.append(np.diff(trace.times) > 0, True)
    steps, regret = trace.counts.cumsum()[ends_a_leap], (trace.counts * losses).cumsum()[ends_a_leap]

    errors = trace.member("episode.center") - model.theta
    error_norms = np.sqrt(np.einsum("ki,kij,kj->k", errors, trace.member("episode.gram"), errors))
    covered = (error_norms <= trace.member("episode.radius")).all()
    return SimpleNamespace(trace=trace, variances=variances, steps=steps, regret=regret, covered=covered)


def exponent(values):
    """The slope against D, on logarithmic axes."""
    return np.polyfit(np.log(diameters), np.log(values), 1)[0]


runs = {option: [play(option, D, d, factor) for D in diameters] for option, factor in RADIUS_FACTORS.items()}
always_covered = all(run.covered for own in runs.values() for run in own)
print(f"With the smaller radii, did every confidence set hold the true θ? {'Yes' if always_covered else 'No'}.")

# %% [markdown]
# ## The two sides of Lemma B.3
#
# Option 2 does not know the variance, so it estimates it. Lemma B.3 says that the estimate is wrong by at most a known
# offset E_t. The learner's *weight* for an observation is the estimate plus that offset, or D²/d if that is larger, and
# it divides the observation by this weight. We plot the lemma on one run, and then the mean variance of every run.

# %%
run, D = runs["bernstein"][1], diameters[1]
errors, offsets = np.abs(run.trace.member("variance.estimate") - run.variances), run.trace.member("variance.offset")
in_rich_state = run.trace.history[:, 0] == 1
mean_variances = [np.average(own.variances, weights=own.trace.counts) for own in runs["bernstein"]]
mean_weights = [np.average(own.trace.member("variance.weight"), weights=own.trace.counts) for own in runs["bernstein"]]
print(f"The estimate's error was at most {(errors / offsets).max():.2g} of the offset.")
print(f"The mean variance grows like D^{exponent(mean_variances):.2f}.")
print(f"The mean weight grows like D^{exponent(mean_weights):.2f}.")

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
times = run.trace.times[~in_rich_state]
left.loglog(times, offsets[~in_rich_state], "k.", markersize=3, label="the offset E_t")
left.loglog(times, errors[~in_rich_state], ".", markersize=3, label="the error of the estimate")
left.set(title=f"Lemma B.3 in the poor state, with D = {D}", xlabel="step t", ylabel="variance")
left.legend(markerscale=3)
right.loglog(diameters, diameters**2 / 4, "k--", label="D²/4, the most that it could be")
right.loglog(diameters, mean_weights, "s", color="C1", fillstyle="none", markersize=10, label="option 2's weight")
right.loglog(diameters, mean_variances, "o-", label="the true variance")
right.set_xticks(diameters, diameters)
right.set_xticks([], minor=True)
right.set(title="The mean over each run", xlabel="diameter D", ylabel="variance of the next value")
right.legend()
plt.show()

# %% [markdown]
# On the left, the error stays far below the offset, even with our smaller radii, and both fall as data arrive.
#
# On the right, the variance grows about like D, and not like D². The next value jumps by about D/2, but only once in D
# steps. Lemma B.4 shows that this is no accident: in any model, the variance along a long run is on average of order D
# at most. The weights have found this out, so option 2 treats the noise as √D where option 1 treats it as D.
#
# ## What the weights gain
#
# The theorems say that the regret stays below c√t, for a c that depends on D. So we plot the regret divided by √t, and
# take the highest point of each curve as that run's c. A curve rises while the learner still plays both actions, and
# falls once it has found the better one. We count each action's expected loss, which leaves out the luck of the draws.

# %%
figure, axes = plt.subplots(1, 3, figsize=(11, 3.8), layout="constrained")
axes[1].sharey(axes[0])
constants = {}
for ax, marker, (option, own) in zip(axes, "os", runs.items(), strict=False):
    for D, run, shade in zip(diameters, own, np.linspace(0.85, 0, len(diameters)), strict=True):
        ax.semilogx(run.steps, run.regret / np.sqrt(run.steps), color=plt.cm.viridis(shade), label=f"D = {D}")
    ax.set(title=NAMES[option].capitalize(), xlabel="steps t", ylabel="regret / √t", xlim=(T / 10**6, T))
    ax.legend(loc="upper left")
    constants[option] = np.array([(run.regret / np.sqrt(run.steps)).max() for run in own])
    print(f"With {NAMES[option]}, c grows like D^{exponent(constants[option]):.2f}.")
    axes[2].loglog(diameters, constants[option], marker, markersize=7, label=NAMES[option])
for option, power, style, name in [("hoeffding", 1, "k--", "slope of D"), ("bernstein", 0.5, "k:", "slope of √D")]:
    height = np.exp(np.log(constants[option] / diameters**power).mean())
    axes[2].loglog(diameters, height * diameters**power, style, linewidth=1, label=name)
axes[2].set_xticks(diameters, diameters)
axes[2].set_xticks([], minor=True)
axes[2].yaxis.set(major_locator=plt.LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}", minor_formatter="")
axes[2].set(title="The highest point of each curve", xlabel="diameter D", ylabel="c")
axes[2].legend()
plt.show()

# %% [markdown]
# Option 1's c grows about like D^1.1, and option 2's like D^0.6 or D^0.7. So the weights take nearly a factor √D out of
# the regret, which is the gain that the paper promises. Each point is a single run, and the curves are jagged because
# the policy changes only with a new plan. Change `seed` to see how much the exponents move.
#
# ## Break a hypothesis
#
# First we take away the padding, so that d = 3 is less than D. A weight is never below D²/d, so it can no longer follow
# the variance. Then we put back the radii that the theorems ask for.

# %%
unpadded = [play("bernstein", D, 3, RADIUS_FACTORS["bernstein"]) for D in diameters[:3]]
unpadded_weights = [np.average(run.trace.member("variance.weight"), weights=run.trace.counts) for run in unpadded]
for D, weight, variance in zip(diameters, unpadded_weights, mean_variances, strict=False):
    print(f"With d = 3 and D = {D}, the mean weight is {weight:.1f}, for a variance of {variance:.1f}.")

unscaled = {option: play(option, diameters[0], d, radius_factor=1).regret[-1] for option in NAMES}
for option, regret in unscaled.items():
    print(f"At the theory's radius, with D = {diameters[0]}, the regret of {NAMES[option]} is {regret:,.0f}.")

# %% [markdown]
# Without the padding the weights grow like D², which is what option 1 assumes, so the gain is gone. Set `d = 3` at the
# top, and you will see option 2's regret grow like D too.
#
# At the theory's radii, option 2 loses about ten times as much as option 1 here, because its radius has much larger
# constants and logarithms. So the weights improve how the regret grows with D, but they do not make option 2 the better
# learner at every D.
#
# ## Exercises
#
# Set each answer to the smallest constant that makes the claim true, and run the cell.
#
# **1.** A value lies in [−D/2, D/2], so its variance is at most c·D². What is c? Take D = 1.

# %%
ANSWER_1 = 1


@claim(
    "lesson5.largest", inputs={"p": spaces.simplices(dimension=3), "w": spaces.reals(-0.5, 0.5, shape=3)}, effort=0.2
)
def largest_variance(p, w):
    return AtMost(p @ w**2 - (p @ w) ** 2, ANSWER_1)


print(check(largest_variance).mark())

# %% [markdown]
# **2.** The estimate of the variance subtracts the square of an estimated mean. If the estimate a and the true mean b
# both lie in [−D/2, D/2], then |a² − b²| ≤ c·D·|a − b|. What is c? Take D = 1 again. If a is not clipped from below, no
# c will do. The command `lemmalab explain vtr.B3` shows what that does to the lemma.

# %%
ANSWER_2 = 0.5


@claim("lesson5.squares", inputs={"a": spaces.reals(-0.5, 0.5), "b": spaces.reals(-0.5, 0.5)}, effort=0.2)
def squared_means(a, b):
    return AtMost(abs(a**2 - b**2), ANSWER_2 * abs(a - b))


print(check(squared_means).mark())
