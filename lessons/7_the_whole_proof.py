# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # 7. The whole proof of Theorem 3.1, on one run
#
# Theorem 3.1 of Jin, Yang, Wang and Jordan bounds the regret of LSVI-UCB over K episodes of H steps. Write T = KH and
# ι = ln(2dT/p). With its constants made explicit, the theorem says that with probability 1 − p,
#
# $$\mathrm{Regret}(K) \le 2H\sqrt{T\iota} + 2\beta H\sqrt{2dK\iota}.$$
#
# The proof is a chain of inequalities, which leads from the regret to this bound. Every quantity in it can be computed
# on a run, because we know the true model. So we will make one run, and look at both sides of each link. Lessons 1 to 3
# introduce the ideas: optimism, the potential and the cover.
#
# **Question.** How far is the bound above the real regret, and which link loses the most?
#
# **Predict.** Is it optimism, the recursion, Azuma's inequality, Cauchy-Schwarz or the potential lemma?
#
# The radius β that the proof supports is so large that the theorem says nothing for hundreds of millions of episodes.
# We therefore run the learner in *leaps*: it plans, its policy is played many times at once, and it is told how often
# each transition occurred. The links below hold for such a run too.

# %%
import matplotlib.pyplot as plt
import numpy as np

from lemmalab import AtMost, check, claim, maths, mdp, spaces
from lemmalab.algorithms.lsvi_ucb import LSVIUCB
from lemmalab.mdp import families
from lemmalab.runs import leap_episodes

d = 4  # the dimension of the features; try 2 to 8
H = 3  # the length of an episode; try 2 to 5
K = 10**10  # the number of episodes; try 10**6 to 10**11

p, model = 0.05, families.simplex(d=d, H=H)


def noise_bound(beta):
    """The root of the right side of the paper's (13), which is Lemma D.4 with the cover of Lemma D.6."""
    log_cover = d * np.log1p(8 * K**1.5 / d**0.5) + d**2 * np.log1p(8 * (beta * K / H) ** 2 / d**1.5)
    return np.sqrt(4 * H**2 * (d / 2 * np.log1p(K) + log_cover + np.log(2 * H / p)) + 8 * d**2 * H**2)


beta = 1.0
for _ in range(20):  # β must cover the noise and the ridge's bias, and the noise's bound itself depends on β
    beta = noise_bound(beta) + 4 * H * np.sqrt(d)

run = leap_episodes(LSVIUCB(d=d, H=H, beta=beta), model, episodes=K, seed=0, eta=0.2, keep=True).kept
print(f"The radius is β = {beta:.0f}. The {K:,} episodes took {len(run.episodes)} leaps.")

# %% [markdown]
# The run keeps the learner's plan in each leap, and the transitions that it saw. We put them in arrays whose axes are
# the leap n, the step h, the state s, the action a and the next state t.

# %%
Q, Lambda, w = run.plans.Q, run.plans.Lambda, run.plans.w
first_episode, *transition = run.seen.rows.T
moves = np.zeros((len(Q), *model.P.shape))  # how often each transition was made in each leap
np.add.at(moves, (np.searchsorted(run.episodes, first_episode), *transition), run.seen.times)
visits = moves.sum(axis=-1)
k = visits[:, 0].sum(axis=(1, 2)).cumsum()  # the number of episodes at the end of each leap


def at_next_step(values):
    """Values by leap, step and state, moved one step earlier. After the last step a value is 0."""
    return np.concatenate([values[:, 1:], 0 * values[:, :1]], axis=1)


def expected(next_values):
    return np.einsum("hsat,nht->nhsa", model.P, next_values)


def summed_over_the_run(values):
    """The running total of a quantity of each state and action, over the steps that were played."""
    return (visits * values).sum(axis=(1, 2, 3)).cumsum()


def draw(ax, title, unit, left, right):
    """Each side is a name and its values. They are plotted from the 10th episode on."""
    for (name, values), style in [(right, "k--"), (left, "C0-")]:
        ax.loglog(k[k >= 10], np.broadcast_to(values, k.shape)[k >= 10], style, label=name)
    ax.set(title=title, xlabel="episodes", ylabel=unit)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=2)


V = Q.max(axis=-1)
V_next = at_next_step(V)
widths = np.sqrt(np.einsum("sai,nhij,saj->nhsa", model.features, np.linalg.inv(Lambda), model.features))

# %% [markdown]
# ## The fit is close to the truth
#
# **Lemma B.3.** The regression sees V(s′) at the next states that happened to occur, in place of its expectation. The
# lemma bounds the sum of those differences, each times its feature, in the norm of Λ⁻¹. It uses the cover of lesson 3.
#
# **Lemma B.4.** So the fit φᵀw differs from its target, the reward plus the expected next V, by at most the bonus. The
# bonus is β times the width √(φᵀΛ⁻¹φ). We plot the largest ratio of that error to the width.

# %%
earlier = moves.cumsum(axis=0) - moves
surprises = np.einsum("nhsat,nht->nhsa", earlier, V_next) - earlier.sum(axis=-1) * expected(V_next)
noise = maths.inverse_norm(np.einsum("nhsa,sai->nhi", surprises, model.features), Lambda).max(axis=1)
fit_errors = np.einsum("sai,nhi->nhsa", model.features, w) - model.r - expected(V_next)
radius_needed = (np.abs(fit_errors) / widths).max(axis=(1, 2, 3))
print(f"Lemma B.4 would have held on this run with β = {radius_needed.max():.1f}, in place of {beta:.0f}.")

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
noise_shown = np.where(noise > 1e-3, noise, np.nan)  # while every V is at the cap H, there is no noise at all
draw(left, "Lemma B.3", "norm", ("the noise, at the worst step", noise_shown), ("its bound", noise_bound(beta)))
draw(right, "Lemma B.4", "error / width", ("the worst state and action", radius_needed), ("β", beta))
plt.show()

# %% [markdown]
# The radius is many times larger than this run needed. The noise's curve starts late, because at first every value
# sits at the cap H, and a constant V has no noise. From here on, the proof takes β as given.
#
# ## From the regret to the bonuses
#
# **Optimism (Lemma B.5).** Since the bonus covers the error, induction from the last step gives V ≥ V*. So the regret
# of an episode, V* − V^π, is at most δ = V − V^π. This is how much the learner overestimates its own policy π.
#
# **The recursion (Lemma B.6).** The overestimate at one step is at most the expected overestimate at the next step,
# plus twice the bonus. Write ζ for the expected next overestimate less the one that occurred. Unrolling over the steps
# bounds the sum of the δ by the sum of the ζ plus twice the sum of the bonuses.

# %%
policies = (Q.max(axis=-1, keepdims=True) - 1e-10 <= Q).argmax(axis=-1)  # a tie goes to the first action
V_policy = np.array([mdp.policy_values(model, policy) for policy in policies])
V_star, delta = mdp.optimal_q(model).max(axis=-1), V - V_policy
starts = visits[:, 0].sum(axis=-1)

regret = np.vecdot(starts, V_star[0] - V_policy[:, 0]).cumsum()
overestimate = np.vecdot(starts, delta[:, 0]).cumsum()
delta_next = at_next_step(delta)
martingale = summed_over_the_run(expected(delta_next)) - np.einsum("nhsat,nht->n", moves, delta_next).cumsum()
total_width = summed_over_the_run(widths)
print(f"The least V - V* in the whole run is {(V - V_star).min():.2g}.")

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
draw(left, "Optimism", "reward", ("the regret", regret), ("Σ δ", overestimate))
draw(right, "The recursion", "reward", ("Σ δ", overestimate), ("Σ ζ + 2β Σ width", martingale + 2 * beta * total_width))
plt.show()

# %% [markdown]
# On the left, the regret flattens once the learner has found the best policy, while its overestimate keeps growing like
# √K. On the right, the two sides end a factor 2 apart. The lemma allows for a fit that is a whole bonus too high, but
# the fit is nearly exact, so the overestimate is one bonus and not two.
#
# ## From the bonuses to √K
#
# **Azuma's inequality (16).** Each ζ has mean 0 given the past, and is at most 2H in size. So their sum is at most
# 2H√(Tι).
#
# **Cauchy-Schwarz (18).** The sum of T widths is at most the root of T times the sum of their squares.
#
# **The potential lemma (Lemma D.2).** The sum of the squared widths is at most twice the sum of ln det Λ over the H
# steps, as in lesson 2.
#
# **The determinant (17).** No eigenvalue of Λ exceeds 1 + K, so each ln det Λ is at most d·ln(1 + K) ≤ dι.

# %%
iota = np.log(2 * d * k * H / p)
azuma = 2 * H * np.sqrt(k * H * iota)
potential = summed_over_the_run(widths**2)
Lambda_after = Lambda + np.einsum("nhsa,sai,saj->nhij", visits, model.features, model.features)
log_det = np.linalg.slogdet(Lambda_after).logabsdet.sum(axis=1)

figure, axes = plt.subplots(2, 2, figsize=(10, 8), layout="constrained")
draw(axes[0, 0], "Azuma's inequality", "reward", ("|Σ ζ|", np.abs(martingale)), ("2H√(Tι)", azuma))
draw(axes[0, 1], "Cauchy-Schwarz", "width", ("Σ width", total_width), ("√(T Σ width²)", np.sqrt(k * H * potential)))
draw(axes[1, 0], "The potential lemma", "squared width", ("Σ width²", potential), ("2 Σ ln det Λ", 2 * log_det))
draw(axes[1, 1], "The determinant", "logarithm", ("Σ ln det Λ", log_det), ("Hdι", H * d * iota))
for ax in axes[1]:
    ax.set_yscale("linear")
plt.show()

# %% [markdown]
# ## The whole chain
#
# Now we put the links together at the last episode. Each line below is the bound that we hold after one more link, so
# each must be at least the line before it. The last is the theorem.


# %%
def with_potential(squared_widths):
    return azuma[-1] + 2 * beta * np.sqrt(K * H * squared_widths)


bounds = {
    "the regret": regret[-1],
    "optimism": overestimate[-1],
    "the recursion": martingale[-1] + 2 * beta * total_width[-1],
    "Azuma's inequality": azuma[-1] + 2 * beta * total_width[-1],
    "Cauchy-Schwarz": with_potential(potential[-1]),
    "the potential lemma": with_potential(2 * log_det[-1]),
    "the determinant": with_potential(2 * H * d * iota[-1]),
}
names, values = list(bounds), np.array(list(bounds.values()))
losses = dict(zip(names[1:], values[1:] / values[:-1], strict=True))
worst_regret = K * mdp.worst_loss(model)
for name, value in bounds.items():
    print(f"{name:>20} {value:18,.0f}")
print(f"The theorem's bound is {values[-1] / values[0]:,.0f} times the regret.")
print(f"The worst policy would lose {worst_regret:,.0f}. A bound above that would say nothing.")

figure, ax = plt.subplots(figsize=(8, 4), layout="constrained")
bars = ax.barh(names, values, log=True, color=["C1"] + ["C0"] * len(losses))
ax.bar_label(bars, ["", *(f"× {loss:.3g}" for loss in losses.values())], padding=-42, color="white")
ax.axvline(worst_regret, color="black", linestyle=":", label="the regret of the worst policy")
ax.set(title="What each link loses", xlabel="the bound after this link", xlim=(values[0] / 5, None))
ax.invert_yaxis()
figure.legend(loc="outside lower center")
plt.show()

# %% [markdown]
# Optimism loses by far the most on this run. The learner has long since found the best policy, but the proof keeps
# charging it for its bonuses. That is the price of a bound that must also hold on models whose actions are too close to
# tell apart. Azuma's inequality is loose too, but its term is so small that it does not matter. Each of the other links
# loses a factor of 3 or less.
#
# ## Break a hypothesis
#
# Everything rests on the first link, a radius that covers the error of the fit. Let us run the learner with no bonus.
# The chain would then bound the regret by Azuma's term alone.

# %%
greedy = leap_episodes(LSVIUCB(d=d, H=H, beta=0), model, episodes=K, seed=0, eta=0.2, keep=True)
shortfall = (mdp.optimal_q(model) - greedy.kept.plans.Q).max()
print(f"With β = 0, Q fell short of Q* by as much as {shortfall:.2f}.")
print(f"The regret is {greedy.totals['regret']:,.0f}, and Azuma's term is {azuma[-1]:,.0f}.")

# %% [markdown]
# Optimism fails, and the regret ends far above what the rest of the chain would promise.
#
# ## Exercises
#
# Set each answer to the smallest constant that makes the claim true, and run the cell.
#
# **1.** A fit is within one bonus of its target, and Q is the fit plus the bonus. By how many bonuses can Q exceed the
# target? This is the constant of the recursion.

# %%
ANSWER_1 = 1


@claim(
    "lesson7.recursion",
    inputs={"target": spaces.reals(0, 3), "bonus": spaces.reals(0.01, 1), "error": spaces.reals(-1, 1)},
    effort=0.2,
)
def overestimate_of_one_step(target, bonus, error):
    fit = target + error * bonus
    return AtMost(fit + bonus - target, ANSWER_1 * bonus)


print(check(overestimate_of_one_step).mark())

# %% [markdown]
# **2.** For three widths, Cauchy-Schwarz says that their sum is at most c times the root of the sum of their squares.
# What is c? Write a root as `maths.sqrt(…)`. Then see for which widths the two sides are equal, and explain why this
# link loses something on our run.

# %%
ANSWER_2 = 3


@claim("lesson7.cauchy-schwarz", inputs={"widths": spaces.reals(0.01, 1, shape=3)}, effort=0.2)
def sum_of_widths(widths):
    return AtMost(widths.sum(), ANSWER_2 * maths.norm(widths))


print(check(sum_of_widths).mark())
