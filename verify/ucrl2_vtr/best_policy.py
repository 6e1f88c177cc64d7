"""The policy, of all that may depend on the history, with the largest ratio in Lemma C.4."""

import itertools
import math
from functools import cache

from .neighbours import Policy, decision_points


def best_policy(delta: float, gap: float, signs: list[int], flip: int, steps: int) -> Policy:
    """The ratio is KL over E_θ N_0. Dinkelbach's method raises it to its maximum, through plain maximisations."""
    coins: dict[tuple[float, ...], list[int]] = {}  # an action for each pair of chances to rise: under θ' and θ
    for action in itertools.product((1, -1), repeat=len(signs)):
        matches = [a * sign for a, sign in zip(action, signs, strict=True)]
        coins[tuple(delta + gap * m / len(signs) for m in (sum(matches) - 2 * matches[flip], sum(matches)))] = list(
            action
        )
    ratio = 0.0
    while True:
        divergence, visits, policy = _best_at(ratio, delta, coins, steps)
        if divergence <= ratio * visits * (1 + 1e-12):
            return policy
        ratio = divergence / visits


def _best_at(
    ratio: float, delta: float, coins: dict[tuple[float, ...], list[int]], steps: int
) -> tuple[float, float, Policy]:
    """Maximises KL - ratio·E_θ N_0. All that a history decides is the state and the likelihood ratio of θ' to θ."""

    def after(evidence: float, coin: tuple[float, ...], state: int) -> float:
        other, own = coin if state else (1 - coin[0], 1 - coin[1])
        return round(evidence + math.log(other / own), 12)

    @cache
    def value(t: int, state: int, evidence: float) -> tuple[float, float, tuple[float, ...]]:
        """From step t on, for each unit of the history's probability under θ: KL, visits, and the coin to toss."""
        if t == steps:
            return 0, 1 - state, ()
        options = []
        for other, own in [(1 - delta, 1 - delta)] if state else coins:
            now = math.exp(evidence) * (other * math.log(other / own) + (1 - other) * math.log((1 - other) / (1 - own)))
            down, up = (value(t + 1, s, after(evidence, (other, own), s)) for s in (0, 1))
            later = (1 - own) * down[0] + own * up[0], (1 - own) * down[1] + own * up[1]
            options.append((now + later[0], 1 - state + later[1], (other, own)))
        return max(options, key=lambda option: option[0] - ratio * option[1])

    evidence = {"0": 0.0}
    for t in range(1, steps):
        for history in [history for history in evidence if len(history) == t]:
            coin = value(t, int(history[-1]), evidence[history])[2]
            evidence |= {history + str(s): after(evidence[history], coin, s) for s in (0, 1)}
    policy = {history: coins[value(len(history), 0, evidence[history])[2]] for history in decision_points(steps)}
    return *value(1, 0, 0.0)[:2], policy
