# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # 6. KL divergence and the lower bound
#
# A lower bound says that every learner must suffer some regret. The idea shows already in a game with two actions. One
# of them wins with probability 1/2 + Δ and the other with probability 1/2 − Δ, and we do not know which is which. Each
# play tells us a little, and each play of the worse action loses 2Δ on average. In this game no learner can do better
# than to play whichever action the evidence so far favours.
#
# **Question.** Which gap Δ costs that learner the most?
#
# **Predict.** Over 1,000 plays, is it a large gap, a tiny one, or one in between? How does its cost grow with T?

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

from lemmalab import AtMost, check, claim, maths, mdp, spaces
from lemmalab.algorithms.ucrl2_vtr import UCRL2VTR
from lemmalab.runs import record_steps

d = 3  # the dimension of the MDP below; try 2 to 6
T = 2000  # the number of steps in each of its runs; try 200 to 10,000

gaps, worst_gaps, worst_costs = np.geomspace(0.001, 0.4, 60), [], []
figure, ax = plt.subplots(layout="constrained")
for plays, linewidth in [(100, 6), (1000, 3.5), (10_000, 1.5)]:
    t = np.arange(plays)[:, None]  # the learner errs if most of its t plays so far pointed the wrong way
    errs = (stats.binom.cdf((t - 1) // 2, t, 0.5 + gaps) + stats.binom.cdf(t // 2, t, 0.5 + gaps)) / 2
    regret = 2 * gaps * errs.sum(axis=0)
    worst_gaps.append(gaps[regret.argmax()] * plays**0.5)
    worst_costs.append(regret.max() / plays**0.5)
    print(f"With T = {plays:,} the worst gap is {worst_gaps[-1]:.2f}/√T, and it costs {worst_costs[-1]:.2f}√T.")
    ax.loglog(gaps, regret, linewidth=linewidth, label=f"T = {plays:,}")
ax.set(title="The best learner in the game with two actions", xlabel="gap Δ", ylabel="expected regret")
ax.legend()
plt.show()

# %% [markdown]
# A large gap is found at once, and a tiny one costs almost nothing. The worst gap is of order 1/√T, which is about the
# largest that T plays cannot detect. It costs a regret of order √T.
#
# ## The two sides of Lemma C.4
#
# Wu, Zhou and Gu hide d − 1 such games in one MDP. State 1 pays, and state 0 does not. An action is a vector of d − 1
# signs. The chance of moving from state 0 to state 1 is δ = 1/D, plus Δ/(d − 1) for each sign that matches a hidden
# vector θ, and less that much for each sign that does not.
#
# Take two worlds, θ and θ′, that differ in one sign. The *KL divergence* between the laws of a run in the two worlds
# measures how well that run can tell them apart. Lemma C.4 says that for any learner, if 2Δ < δ ≤ 1/3,
#
# $$\mathrm{KL}(P_{\theta'} \| P_\theta) \le \frac{16\Delta^2}{(d-1)^2\delta}\,\mathbb{E}_\theta N_0,$$
#
# where N₀ is the number of visits to state 0. By the chain rule, the divergence of a run is the expected sum of the
# divergences of its steps. So we can estimate both sides by running UCRL2-VTR a few times in each world. We do so for a
# large gap, and for the gap that Theorem 5.5 chooses for this horizon.

# %%
D, seeds, steps = 3, range(4), np.arange(1, T + 1)
delta, signs, other_signs = 1 / D, [1] * (d - 1), [-1] + [1] * (d - 2)
theorems_gap = d / (45 * np.sqrt(0.4 * np.log(2) * D * T))


def states_and_actions(world, seed):
    """The learner always breaks its ties with the same random numbers, so it is one fixed rule in both worlds."""
    told = {"features": world.features, "rewards": world.rewards, "D": D, "B": 1.5, "epsilon": T**-0.5}
    learner = UCRL2VTR(**told, rng=np.random.default_rng(1000))
    states, actions, _ = record_steps(learner, world, steps=T, rng=np.random.default_rng(seed)).history.T
    return states, actions


def lemma_C4(gap):
    """Both sides, after each number of steps."""
    world, other_world = (mdp.hard_instance(signs=own, delta=delta, gap=gap) for own in (signs, other_signs))
    one_step = maths.kl(other_world.P, world.P)  # by state and action
    divergence = np.mean([one_step[states_and_actions(other_world, seed)].cumsum() for seed in seeds], axis=0)
    visits = np.mean([(states_and_actions(world, seed)[0] == 0).cumsum() for seed in seeds], axis=0)
    return divergence, 16 * gap**2 / ((d - 1) ** 2 * delta) * visits


sides = {"A large gap": lemma_C4(0.4 * delta), "The theorem's gap": lemma_C4(theorems_gap)}
figure, axes = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
for ax, (name, (divergence, bound)) in zip(axes, sides.items(), strict=True):
    print(
        f"{name}: the divergence ends at {divergence[-1]:.2g}, which is {divergence[-1] / bound[-1]:.2f} of its bound."
    )
    ax.loglog(steps, bound, "k--", label="the bound of Lemma C.4")
    ax.loglog(steps, divergence, label="the divergence")
    ax.axhline(1, color="C1", linestyle=":", label="about enough to tell the worlds apart")
    ax.set(title=name, xlabel="steps")
axes[0].set(ylabel="KL divergence, in nats")
axes[0].legend(loc="lower right")
plt.show()

# %% [markdown]
# Both sides grow in proportion to the time, and the divergence is about a fifth of its bound. With the large gap it
# soon passes 1, and then a learner can know which world it is in. With the theorem's gap it stays far below 1 for the
# whole run.
#
# Pinsker's inequality finishes the proof. It says that worlds with a small divergence give nearly the same behaviour.
# So the learner plays the same sign about as often in both worlds, and in one of them that sign is wrong. Summing the
# losses over the d − 1 signs gives a regret of order d√(DT).
#
# The paper's form of Pinsker's inequality is Lemma C.3. lemmalab checks it in two *readings*: as printed in our
# transcription, with natural logarithms, and after a repair. The printed constant is right for a divergence in bits,
# so in nats that reading is refuted.

# %%
print(check("vtr.C3", profile="quick"))

# %% [markdown]
# ## Break a hypothesis
#
# Lemma C.4 rests on a bound for one step: two coins with biases δ and δ + ε have a divergence of at most 2ε²/δ. We
# state it for ε ≥ −δ/2, and then let lemmalab drop that hypothesis.


# %%
@claim(
    "lesson6.coins",
    inputs={"delta": spaces.reals(0.01, 1 / 3), "share": spaces.reals(-0.999, 1)},
    hypotheses={"ε ≥ -δ/2": lambda share: AtMost(-0.5, share)},
    effort=0.2,
)
def two_coins(delta, share):
    epsilon = share * delta
    return AtMost(maths.kl(delta, delta + epsilon), 2 * epsilon**2 / delta)


print(check(two_coins, drop_hypotheses=True))

# %% [markdown]
# If the second coin almost never lands heads, then a single head rules it out, and the divergence is large. This is why
# the lemma keeps the gap well below δ.
#
# ## Exercises
#
# Set each answer to the smallest constant that makes the claim true, and run the cell.
#
# **1.** Pinsker's inequality for two coins is (p − q)² ≤ c·KL(p ‖ q), in nats. What is c?

# %%
ANSWER_1 = 1


@claim("lesson6.pinsker", inputs={"p": spaces.reals(0.01, 0.99), "q": spaces.reals(0.01, 0.99)}, effort=0.2)
def pinsker(p, q):
    return AtMost((p - q) ** 2, ANSWER_1 * maths.kl(p, q))


print(check(pinsker).mark())

# %% [markdown]
# **2.** A lower bound ends in the form ΔT(1 − Δ√T), and we are free to choose Δ. The most that it can give is c√T.
# What is c?

# %%
ANSWER_2 = 0.1


@claim("lesson6.gap", inputs={"gap": spaces.reals(1e-3, 1, log=True), "T": spaces.integers(1, 10_000)}, effort=0.2)
def best_gap(gap, T):
    return AtMost(gap * T * (1 - gap * maths.sqrt(T)), ANSWER_2 * maths.sqrt(T))


print(check(best_gap).mark())
