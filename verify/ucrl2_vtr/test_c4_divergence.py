"""Lemmas C.4 and D.1: no learner can tell two neighbouring hard instances apart quickly."""

import math
from typing import Annotated, Any

from hypothesis import strategies as st
from pydantic import Field

from lemmalab import AtMost, Equal, claim, spaces
from lemmalab.claims.definition import Experiment, Hypothesis
from lemmalab.claims.fields import Positive, Real
from lemmalab.claims.result import Erratum
from lemmalab.errors import InputError
from lemmalab.maths import sqrt

from ..common import drawn
from . import PAPER
from .best_policy import best_policy
from .neighbours import NEAR, NEIGHBOURING_INSTANCES, NEIGHBOURS, Neighbours, coin_kl, neighbours, path_kl, sign_vectors


def with_the_best_policy(**instance: Any) -> dict[str, Any]:
    return instance | {"policy": best_policy(**instance)}


BEST_POLICIES = drawn(
    {name: space for name, space in NEIGHBOURING_INSTANCES.items() if name != "policy"}
    | {
        "signs": st.integers(1, 2).flatmap(sign_vectors),
        "steps": lambda signs: spaces.integers(2, 14 - 4 * len(signs)),
    },
    name="the best of all policies",
    derive=with_the_best_policy,
    effort=0.1,
    refine=0,
)

Bias = Annotated[Positive, Field(lt=1)]

COINS: dict[str, Hypothesis] = {
    "δ ≤ 1/2": lambda delta: AtMost(delta, 1 / 2),
    "ε ≤ 1 - 2δ": lambda delta, epsilon: AtMost(epsilon, 1 - 2 * delta),
}


def coin_bound(delta: float, epsilon: float) -> AtMost:
    if not 0 < delta + epsilon < 1:
        raise InputError(f"epsilon={epsilon} must keep delta + epsilon in (0, 1), or the divergence is not finite")
    return AtMost(coin_kl(delta, delta + epsilon), 2 * epsilon**2 / delta, trivial=epsilon == 0)


def coins(*, lowest: float) -> list[Experiment]:
    """Coins with ε from lowest·δ up."""
    return [
        Experiment(
            "drawn coins",
            {"delta": spaces.reals(1e-4, 1 / 2), "epsilon": lambda delta: spaces.reals(lowest * delta, 1 - 2 * delta)},
        )
    ]


STATEMENT = r"\mathrm{KL}(\delta \,\|\, \delta + \epsilon) \le 2\epsilon^2/\delta"


@claim(
    "vtr.D1",
    source=f"{PAPER}, Lemma D.1",
    statement=STATEMENT + r",\quad \delta \le 1/2,\ \epsilon \le 1 - 2\delta",
    hypotheses=COINS,
    erratum=Erratum(
        kind="missing hypothesis",
        cause="Nothing bounds ε from below. Lemma C.4 needs only ε ≥ -2δ/3, where the bound is true.",
        main_result_survives=True,
    ),
    experiments=coins(lowest=-0.999),
)
def two_coins(delta: Bias, epsilon: Real) -> AtMost:
    """Coins whose biases differ by ε take about δ/ε² tosses to tell apart.

    That fails for ε near -δ: the second coin then almost never lands heads, so a single head tells them apart, and
    the divergence is unbounded while the right side stays below 2δ.
    """
    return coin_bound(delta, epsilon)


@two_coins.repaired(
    statement=STATEMENT + r",\quad \delta \le 1/2,\ -\delta/\sqrt{2} \le \epsilon \le 1 - 2\delta",
    hypotheses=COINS | {"-δ/√2 ≤ ε": lambda delta, epsilon: AtMost(-delta / sqrt(2), epsilon)},
    without={"-δ/√2 ≤ ε": two_coins.experiments[0].inputs},
    experiments=coins(lowest=-1 / math.sqrt(2)),
)
def two_coins_neither_too_rare(delta: Bias, epsilon: Real) -> AtMost:
    """Coins whose biases differ by ε take about δ/ε² tosses to tell apart, if neither bias is far below the other.

    The limit -δ/√2 is the one that makes the bound true in bits as well as in nats.
    """
    return coin_bound(delta, epsilon)


@claim(
    "vtr.C4.chain-rule",
    source=f"{PAPER}, the proof of Lemma C.4",
    statement=(
        r"\mathrm{KL}(P_{\theta'} \| P_\theta) = \sum_{t<T} \mathbb{E}_{\theta'}\,"
        r"\mathrm{KL}(P_{\theta'}(s_{t+1} \mid s_{1:t}) \,\|\, P_\theta(s_{t+1} \mid s_{1:t}))"
    ),
    run=neighbours,
    experiments=[NEIGHBOURS],
)
def chain_rule(pair: Neighbours) -> Equal:
    """The evidence in a path is the evidence in each of its steps, added up, however the actions were chosen."""
    by_step = pair.laws[0] @ coin_kl(pair.rise[0], pair.rise[1])
    return Equal(path_kl(pair), by_step.sum())


@claim(
    "vtr.C4",
    source=f"{PAPER}, Lemma C.4",
    statement=r"\mathrm{KL}(P_{\theta'} \| P_\theta) \le \frac{16 \Delta^2}{(d-1)^2 \delta}\, \mathbb{E}_\theta N_0",
    hypotheses=NEAR,
    uses=["vtr.C4.chain-rule", "vtr.D1"],
    run=neighbours,
    experiments=[NEIGHBOURS, BEST_POLICIES],
)
def neighbouring_instances(pair: Neighbours) -> AtMost:
    """Only a visit to state 0 says anything about θ, and each is one toss of two nearly equal coins.

    Both sides are exact sums over all paths. The statement counts visits under θ, as here; its proof counts them
    under θ'. For d ≤ 3 and a few steps, a recursion finds the policy with the largest ratio of all.
    """
    visits_to_0 = pair.laws[1] @ (pair.paths == 0).sum(axis=1)
    return AtMost(path_kl(pair), 16 * pair.gap**2 / ((pair.d - 1) ** 2 * pair.delta) * visits_to_0)
