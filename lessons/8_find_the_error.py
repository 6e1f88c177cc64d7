# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # 8. Find the error, and repair it
#
# The short proof below has one wrong step, which we planted. It is in neither paper. Your task is to find it, and then
# to repair the lemma.
#
# At the last step of an episode, LSVI-UCB has only the reward to predict. A feature φ pays exactly φᵀθ, with no noise.
# The learner fits w = Λ⁻¹ Σ φ·(φᵀθ) by ridge regression, where Λ = I + Σ φφᵀ and both sums run over its data. For
# symmetric matrices, A ⪯ B means that xᵀAx ≤ xᵀBx for every x.
#
# > **Lemma.** Without noise, one more observation never increases the error ‖w − θ‖.
# >
# > *Proof.* Let Λ be the Gram matrix before the observation, and Λ′ = Λ + φφᵀ the one after it.
# >
# > 1. Since Σ φφᵀ = Λ − I, the error is w − θ = −Λ⁻¹θ. So its squared length is θᵀΛ⁻²θ.
# > 2. Since φφᵀ ⪰ 0, we have Λ ⪯ Λ′.
# > 3. Both are positive definite, so inverting reverses their order: Λ′⁻¹ ⪯ Λ⁻¹.
# > 4. Both inverses are positive definite, so squaring keeps their order: Λ′⁻² ⪯ Λ⁻².
# > 5. Steps 1 and 4 give θᵀΛ′⁻²θ ≤ θᵀΛ⁻²θ, which is the lemma. ∎
#
# **Question.** Is only the proof wrong, or is the lemma false too?
#
# **Predict.** Read the proof once, and write down the step that you trust least.
#
# ## The two sides of the lemma
#
# We begin with two runs of LSVI-UCB. The first model is *tabular*: each state and action has a coordinate of its own.
# The second has general features. For each episode we plot the error after it, divided by the error before it. The
# lemma says that this ratio is at most 1.

# %%
import matplotlib.pyplot as plt
import numpy as np

from lemmalab import AtMost, Equal, check, claim, maths, mdp, spaces
from lemmalab.algorithms.lsvi_ucb import LSVIUCB
from lemmalab.mdp import families
from lemmalab.runs import record_episodes

d = 4  # the dimension of the general features; try 1 to 10
K = 200  # the number of episodes; try 50 to 2,000

general = families.simplex(d=d, H=2)
models = {"Tabular features": mdp.LinearMDP.tabular(general.P, general.r), f"General features, d = {d}": general}
traces = {
    name: record_episodes(LSVIUCB(d=model.d, H=2, beta=1), model, episodes=K + 1, rng=np.random.default_rng(0))
    for name, model in models.items()
}


def plot_ratios(size, name_of_size):
    """size(error, Lambda) measures the error of one fit. Gives the number of episodes in which it grew, by model."""
    figure, axes = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
    increases = []
    for ax, (name, trace) in zip(axes, traces.items(), strict=True):
        errors = trace.w[:, -1] - models[name].theta[-1]
        sizes = np.array([size(error, Lambda) for error, Lambda in zip(errors, trace.Lambda[:, -1], strict=True)])
        episodes, ratios = np.arange(1, K + 1), sizes[1:] / sizes[:-1]
        grew = ratios > 1 + 1e-9
        ax.axhline(1, color="black", linestyle="--", linewidth=1, label="the lemma's bound")
        ax.semilogx(episodes[~grew], ratios[~grew], ".", label="the error did not grow")
        ax.semilogx(episodes[grew], ratios[grew], "x", color="C3", label="the error grew")
        ax.set(title=name, xlabel="episode")
        print(f"{name}: the error grew in {grew.sum()} of {K} episodes.")
        increases.append(grew.sum())
    axes[0].set(ylabel=f"{name_of_size}, after / before")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    plt.show()
    return increases


increases = plot_ratios(lambda error, Lambda: maths.norm(error), "‖w − θ‖")

# %% [markdown]
# The tabular run agrees with the lemma in every episode, so a test on tabular models alone would have passed it. With
# general features the error sometimes grows. But it grows only slightly, and you might suspect rounding.
#
# ## Ask for a counterexample
#
# We state the lemma as a claim about any data in two dimensions. lemmalab searches for a violation. If it finds one, it
# makes it as simple as it can, and computes both sides again in arithmetic that rounding cannot mislead.

# %%
INPUTS = {
    "data": spaces.vector_sequences(dimension=2, max_length=3),  # the earlier features, one in each row
    "phi": spaces.balls(dimension=2),  # the new feature
    "theta": spaces.balls(dimension=2),
}


def gram(data):
    return np.eye(2) + data.T @ data


def error_of_fit(data, theta):
    rewards = data @ theta
    return maths.solve(gram(data), rewards @ data) - theta


@claim("lesson8.lemma", inputs=INPUTS, effort=0.2)
def more_data_never_hurt(data, phi, theta):
    before, after = error_of_fit(data, theta), error_of_fit(np.vstack([data, phi]), theta)
    return AtMost(after @ after, before @ before)


lemma = check(more_data_never_hurt)
print(lemma)

# %% [markdown]
# So the lemma is false. A counterexample to a lemma does not say where its proof goes wrong, so we write each step as a
# claim of its own. To test A ⪯ B, we compare θᵀAθ with θᵀBθ, and let the search choose θ. Step 5 only combines two
# earlier steps, so it needs no claim.


# %%
@claim("lesson8.step1", inputs={"data": INPUTS["data"], "theta": INPUTS["theta"]}, effort=0.1)
def formula_for_the_error(data, theta):
    return Equal(error_of_fit(data, theta), -maths.solve(gram(data), theta))


@claim("lesson8.step2", inputs=INPUTS, effort=0.1)
def the_gram_matrix_grows(data, phi, theta):
    old, new = gram(data), gram(data) + np.outer(phi, phi)
    return AtMost(theta @ old @ theta, theta @ new @ theta)


@claim("lesson8.step3", inputs=INPUTS, effort=0.1)
def its_inverse_shrinks(data, phi, theta):
    old, new = gram(data), gram(data) + np.outer(phi, phi)
    return AtMost(theta @ maths.solve(new, theta), theta @ maths.solve(old, theta))


@claim("lesson8.step4", inputs=INPUTS, effort=0.2)
def its_squared_inverse_shrinks(data, phi, theta):
    old, new = gram(data), gram(data) + np.outer(phi, phi)
    return AtMost(theta @ maths.solve(new @ new, theta), theta @ maths.solve(old @ old, theta))


STEPS = {1: formula_for_the_error, 2: the_gram_matrix_grows, 3: its_inverse_shrinks, 4: its_squared_inverse_shrinks}

# %% [markdown]
# ## Exercises
#
# **1.** Which step is wrong? Set the answer to its number, and run the cell to check that step. As a hint, the Gram
# matrices of a tabular model are diagonal. Which step is true for numbers, and so for diagonal matrices, but needs an
# argument for others?

# %%
ANSWER_1 = 2

if ANSWER_1 not in STEPS:
    print("Not yet: choose step 1, 2, 3 or 4.")
elif (step := check(STEPS[ANSWER_1])).verdict == "refuted":
    print(f"Correct: step {ANSWER_1} is false.\n{step}")
else:
    print(f"Not yet: the search found no counterexample to step {ANSWER_1}.\n{step}")

# %% [markdown]
# **2.** Repair the lemma, by measuring the error e = w − θ in another way. Replace its squared length eᵀe by eᵀΛᵐe,
# where Λ is the Gram matrix of the same fit. What is the smallest whole number m for which this never grows? Work it
# out from step 1, so that the proof no longer needs its wrong step. The cell checks your lemma, and plots it on the two
# runs.

# %%
ANSWER_2 = 0


def weighted_size(error, Lambda, m):
    weighted = error
    for _ in range(m):
        weighted = Lambda @ weighted
    return error @ weighted


def repaired(m):
    @claim("lesson8.repaired", inputs=INPUTS, effort=0.2)
    def weighted_error_never_grows(data, phi, theta):
        before, after = (
            weighted_size(error_of_fit(own, theta), gram(own), m) for own in (data, np.vstack([data, phi]))
        )
        return AtMost(after, before)

    return check(weighted_error_never_grows)


if not (isinstance(ANSWER_2, int) and 0 <= ANSWER_2 <= 4):
    print("Not yet: choose a whole number from 0 to 4.")
else:
    increases_after_repair = plot_ratios(lambda e, Lambda: weighted_size(e, Lambda, ANSWER_2), f"eᵀΛᵐe, m = {ANSWER_2}")
    if (repair := repaired(ANSWER_2)).verdict != "holds":
        print(repair.mark())
    elif ANSWER_2 > 0 and repaired(ANSWER_2 - 1).verdict == "holds":
        print("Not yet: the search found no violation, but it finds none with a smaller m either.")
    else:
        print(repair.mark())

# %% [markdown]
# When both are correct, write out the repaired proof. It is one step shorter. Then look at the term q₁ in the proof of
# Lemma B.4 of Jin, Yang, Wang and Jordan. It is this same error, and the paper bounds it in the norm that you found.
