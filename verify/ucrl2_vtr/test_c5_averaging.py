"""(C.1) and (C.2): a learner cannot agree with θ much more often than with its neighbour.

The two claims after them are the sharper form that the repair of Theorem 5.5 uses.
"""

from typing import Annotated

import numpy as np
from hypothesis import strategies as st

from lemmalab import AtMost, Equal, claim, spaces
from lemmalab.claims.fields import Count, Positive, Real, shaped
from lemmalab.claims.result import Erratum
from lemmalab.maths import Array, Value, log, maximum, sqrt

from ..common import drawn
from . import PAPER
from .neighbours import NEAR, NEIGHBOURS, Neighbours, coin_kl, neighbours, sign_vectors

Signs = Annotated[Array, shaped("n")]
MATCHES = r"\langle a,\theta\rangle %s \tfrac{\Delta}{d-1}\sum_j 1\{\mathrm{sign}(a_j) = \mathrm{sign}(\theta_j)\}"


@claim(
    "vtr.eqC1",
    source=f"{PAPER}, (C.1), for each action",
    statement=MATCHES % "=",
    hypotheses={"the entries are ±1": lambda signs, action: Equal(np.abs([signs, action]), 1)},
    erratum=Erratum(
        kind="typo",
        cause="(C.1) is an inequality: the inner product counts the matches less the mismatches.",
        main_result_survives=True,
    ),
    experiments=[
        drawn(
            {
                "signs": st.integers(1, 7).flatmap(sign_vectors).map(np.array),
                "action": lambda signs: sign_vectors(len(signs)).map(np.array),
                "gap": spaces.reals(0.01, 0.5),
            },
            refine=0,
            shared=True,
        )
    ],
)
def counting_matches(signs: Signs, action: Signs, gap: Positive) -> Equal:
    """A coordinate that disagrees with θ takes away from the inner product, where the display counts it as 0."""
    return Equal(gap * (action @ signs) / len(signs), gap * int((action == signs).sum()) / len(signs))


@counting_matches.repaired(statement=MATCHES % r"\le")
def counting_only_matches(signs: Signs, action: Signs, gap: Positive) -> AtMost:
    """Leaving out the mismatches gives an upper bound, which is valid, but costs most of the constant."""
    return AtMost(gap * (action @ signs) / len(signs), gap * int((action == signs).sum()) / len(signs), scale=gap)


def agreement(pair: Neighbours) -> tuple[Value, Value, int]:
    """How much more the learner agrees with each θ when that one is true, added over the two; Σ √(E N_0); and T.

    The last state has no action in a policy, so T is one less than the length of a path.
    """
    acts = pair.paths[:, :-1] == 0
    matches = np.where(pair.rise[1] > pair.rise[0], 1, -1)  # whether the action has θ's sign where θ' differs
    agrees = np.where(acts, matches, 0).sum(axis=1)
    return (pair.laws[1] - pair.laws[0]) @ agrees, sqrt(pair.laws @ acts.sum(axis=1)).sum(), acts.shape[1]


AGREEMENT = (
    r"\sum_\theta [\mathbb{E}_\theta N_0^{\mathcal{A}_j} - \mathbb{E}_{\theta'} N_0^{\mathcal{A}_j}]"
    r" \le \sum_\theta %s \sqrt{\mathbb{E}_\theta N_0}"
)


@claim(
    "vtr.eqC2",
    source=f"{PAPER}, (C.2), for each pair of neighbours",
    statement=AGREEMENT % r"2\sqrt{2\log 2}\,\tfrac{T\Delta}{d\sqrt\delta}",
    hypotheses=NEAR,
    uses=["vtr.C3", "vtr.C4"],
    run=neighbours,
    experiments=[NEIGHBOURS],
)
def agreement_as_printed(pair: Neighbours) -> AtMost:
    """It has d where Lemma C.4 gives d - 1, and Pinsker's constant in bits, so it does not follow as derived."""
    gained, roots, T = agreement(pair)
    return AtMost(gained, 2 * sqrt(2 * log(2)) * T * pair.gap / (pair.d * sqrt(pair.delta)) * roots, trivial=T < 2)


@agreement_as_printed.repaired(statement=AGREEMENT % r"2\sqrt2\,\tfrac{T\Delta}{(d-1)\sqrt\delta}")
def agreement_is_limited(pair: Neighbours) -> AtMost:
    """Counts of at most T differ between two laws by at most T times the root of their divergence."""
    gained, roots, T = agreement(pair)
    return AtMost(gained, 2 * sqrt(2) * T * pair.gap / ((pair.d - 1) * sqrt(pair.delta)) * roots, trivial=T < 2)


@claim(
    "vtr.thm5.5.toss",
    reading="repaired",
    source=f"Ours, for the repair of Theorem 5.5 of {PAPER}: (D.16) with its sharp constant",
    statement=r"\mathrm{KL}(P_{\theta'}(\cdot|x_0,a) \| P_\theta(\cdot|x_0,a)) \le \frac{4.8\Delta^2}{(d-1)^2\delta}",
    hypotheses={"2Δ ≤ δ": lambda share: AtMost(share, 1 / 2), "δ ≤ 1/3": lambda delta: AtMost(delta, 1 / 3)},
    without={"2Δ ≤ δ": {"share": spaces.reals(0.001, 0.9)}, "δ ≤ 1/3": {"delta": spaces.reals(0.001, 0.6)}},
    experiments=[
        drawn(
            {
                "delta": spaces.reals(0.001, 1 / 3),
                "share": spaces.reals(0.001, 1 / 2),
                "n": spaces.integers(1, 1000, log=True),
                "others": spaces.reals(-1, 1),
            }
        )
    ],
)
def one_toss(delta: Positive, share: Positive, n: Count, others: Real) -> AtMost:
    """The worst coin is the rarest, δ/2, and there the divergence of a small step is 4.8 where the text allows 16.

    Δ is share·δ and n is d - 1. The other coordinates' mean agreement with θ is `others`. Both orders are tried.
    """
    middle, step = delta + others * share * delta * (n - 1) / n, share * delta / n
    coins = np.array([middle - step, middle + step])
    return AtMost(coin_kl(coins, coins[::-1]), 4.8 * step**2 / delta, axes=["order"])


@claim(
    "vtr.thm5.5.distance",
    reading="repaired",
    source=f"Ours, for the repair of Theorem 5.5 of {PAPER}",
    statement=(
        r"\tfrac{1}{2T}\big[\mathbb{E}_\theta - \mathbb{E}_{\theta'}\big](\text{matches} - \text{mismatches})"
        r" \le \mathrm{TV} \le \sqrt{2.4}\,\tfrac{\Delta}{d-1}\sqrt{T/\delta}"
    ),
    hypotheses=NEAR,
    uses=["vtr.thm5.5.toss", "vtr.C4.chain-rule", "vtr.C3"],
    run=neighbours,
    experiments=[NEIGHBOURS],
)
def neighbours_are_close(pair: Neighbours) -> AtMost:
    """Keeping the mismatches makes the count's mean 0 when nothing is learnt, so only the distance is left to bound."""
    gained, _, T = agreement(pair)
    distance = maximum(pair.laws[0] - pair.laws[1], 0).sum()
    bound = sqrt(2.4 * T / pair.delta) * pair.gap / (pair.d - 1)
    return AtMost([gained / (2 * T), distance], [distance, bound], axes=["inequality"], trivial=[T < 2, bound >= 1])
