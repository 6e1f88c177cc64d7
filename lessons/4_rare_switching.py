# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # 4. Doubling determinants and rare switching
#
# UCRL2-VTR (Wu, Zhou and Gu) learns in one endless run, with no resets. It has d unknown parameters, and the model's
# *diameter* D is the longest that it takes, on average, to travel between two states by the best route.
#
# Planning is expensive, and each change of plan adds up to D to the regret. So the learner keeps one policy until the
# determinant of its Gram matrix Σ has doubled. The paper calls the stretch under one plan an episode, and writes K(T)
# for the number of plans in the first T steps.
#
# **Question.** How many plans does it make in a billion steps, with d = 3?
#
# **Predict.** Is it nearer to a million, to ten thousand or to a hundred? How many come in the second half of the run?
#
# To reach such a horizon we run the learner in *leaps*. A leap plays one policy for many steps at once, and tells the
# learner how often each transition occurred. A plan can then end only between two leaps, so it may end slightly late.

# %%
import matplotlib.pyplot as plt
import numpy as np

from lemmalab import AtMost, check, claim, maths, spaces
from lemmalab.algorithms.ucrl2_vtr import UCRL2VTR
from lemmalab.mdp import families
from lemmalab.runs import record_leaps

d = 3  # the number of unknown parameters; try 2 to 6
T = 10**9  # the number of steps; try 10**3 to 10**11

D, rng = 3, np.random.default_rng(0)
model = families.hard(d=d, D=D)  # two states, of which one pays
B = np.linalg.norm(model.theta)
lam = 1 / B**2  # Σ starts as λ times the identity
learner = UCRL2VTR(features=model.features, rewards=model.rewards, D=D, B=B, lam=lam, epsilon=T**-0.5, rng=rng)
trace = record_leaps(learner, model, steps=T, rng=rng, ridge=lam, eta=0.1)
starts = trace.starts  # the step at which each plan began
print(f"It made {len(starts)} plans, and {(starts > T / 2).sum()} of them in the second half of the run.")

# %% [markdown]
# ## The two sides of Lemma A.3
#
# Each new plan has doubled the determinant, so K plans need det Σ ≥ 2^(K − 1) λ^d. A feature has length at most D, so
# T steps can raise the determinant to at most (λ + TD²)^d. Together these give the lemma:
#
# $$K(T) \le d\log_2\frac{2\lambda + 2TD^2}{\lambda}.$$
#
# The dotted curve is the first half of that argument alone, with the determinant that the run really had.

# %%
plans, grams = np.arange(1, len(starts) + 1), trace.member("episode.gram")  # Σ at the start of each plan
doublings = (maths.logdet(grams) - d * np.log(lam)) / np.log(2)
bound = d * np.log2(2 + 2 * starts * D**2 / lam)
print(f"At the last plan the count is {plans[-1] / bound[-1]:.2f} of its bound.")

figure, ax = plt.subplots(layout="constrained")
ax.semilogx(starts, bound, "k--", label="the bound of Lemma A.3")
ax.semilogx(starts, 1 + doublings, ":", color="C1", label="1 + log₂(det Σ / λ^d)")
ax.step(starts, plans, where="post", label="K(T), the plans so far")
ax.set(title=f"Lemma A.3 on a run of UCRL2-VTR, with d = {d}", xlabel="steps T", ylabel="plans")
ax.legend()
plt.show()

# %% [markdown]
# Both sides grow like log T. The count follows the determinant closely, so the first half of the argument loses little.
# Most of the slack is in the second half, which supposes that every feature is as long as possible in every direction.
#
# ## The two sides of Lemma A.6
#
# What does the learner lose by acting on an old plan? Its uncertainty about a direction x is the *width* √(xᵀΣ⁻¹x), and
# an old plan uses an old Σ, so its widths are too large. Lemma A.6 says that no width can shrink by more than the root
# of the determinant's growth. For each plan we find the direction whose width had shrunk the most when the plan ended.

# %%
old, new = grams[:-1], grams[1:]
growths = np.linalg.eigvals(np.linalg.solve(old, new)).real  # of Σ, in each of d directions
worst_shrinkage, allowed = np.sqrt(growths.max(axis=1)), np.sqrt(growths.prod(axis=1))

figure, ax = plt.subplots(layout="constrained")
ax.plot(plans[:-1], allowed, "k_", markersize=7, label="the bound, √(det new Σ / det old Σ)")
ax.plot(plans[:-1], worst_shrinkage, ".", label="the worst direction")
ax.axhline(2**0.5, color="grey", linewidth=0.8, label="√2")
ax.set(title="Lemma A.6 on the same run", xlabel="plan", ylabel="old width / new width", ylim=(1, None))
figure.legend(loc="outside lower center", ncols=3)
plt.show()

# %% [markdown]
# The bound is always a little above √2, since a plan ends only after the determinant has passed its double. So an old
# plan costs a constant factor in the widths, and in return the number of plans is logarithmic.
#
# The paper uses the lemma with a factor 2. Here is that step as a claim, for one new feature φ.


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


# %% [markdown]
# ## Break a hypothesis
#
# We check the claim, and then search again without its hypothesis. If the determinant may grow further before the
# learner plans again, the old width can be more than twice the new one.

# %%
print(check(stale_widths, drop_hypotheses=True))

# %% [markdown]
# ## Exercises
#
# Set each answer to the smallest constant that makes the claim true, and run the cell. Write roots and logarithms as
# `maths.sqrt(…)` and `maths.log(…)`, so that they are not rounded.
#
# **1.** The worst case for an old plan is one dimension, where the Gram matrix is a number that has at most doubled.
# By what factor can the width have shrunk? Compare it with the paper's 2.

# %%
ANSWER_1 = 2


@claim("lesson4.factor", inputs={"old": spaces.reals(1, 10), "growth": spaces.reals(1, 2)}, effort=0.2)
def stale_in_one_dimension(old, growth):
    return AtMost(1 / maths.sqrt(old), ANSWER_1 / maths.sqrt(growth * old))


print(check(stale_in_one_dimension).mark())

# %% [markdown]
# **2.** After k doublings, a determinant that began at 1 is at least 2^k. So k ≤ c·ln det, for which c? Our
# transcription of Lemma A.3 writes "log" with no base. Read with natural logarithms it takes c = 1, and the command
# `lemmalab explain vtr.A3` describes a run that breaks it.

# %%
ANSWER_2 = 1


@claim("lesson4.count", inputs={"k": spaces.integers(1, 50), "overshoot": spaces.reals(1, 2)}, effort=0.2)
def count_of_doublings(k, overshoot):
    log_det = k * maths.log(2 * overshoot)
    return AtMost(k, ANSWER_2 * log_det)


print(check(count_of_doublings).mark())
