"""Long runs of the learner under test: in leaps if the class can make them, and otherwise episode by episode."""

import math
from dataclasses import replace
from typing import Annotated

import numpy as np

from lemmalab import CannotJudge, InputError, Learner, shared
from lemmalab.fields import Count, Index, NonNegative, Positive
from lemmalab.maths import Indices, needs_floats
from lemmalab.mdp import EpisodicModel, LinearMDP, LinearModel, check_learner_sizes
from lemmalab.runs import (
    MAX_STEPPED_HORIZON,
    STEPPING_SECONDS,
    EpisodeHistory,
    Eta,
    LongRun,
    checkpoints,
    leap_episodes,
    plain_episodes,
    streams,
)

from ...support.leaps import Engine
from .leaping import obstacle_to_leaps
from .radius import Radius
from .replay import plans_after
from .run import OnlyFloats, Run
from .step_by_step import new_learner, step_by_step

ETA = 0.2
MAX_EPISODES = 10**11  # docs/reference/runs.md gives the rounding that sets it
KEPT_VALUES = 3 * 10**5  # of Q, over the spaced checkpoints of a run in leaps

FirstRadius = Annotated[Positive | None, "the theory's if left out"]


@shared
def _long(
    model: LinearMDP, radius: Radius, ridge: float, episodes: int, seed: int, eta: float, learner: Learner
) -> Run:
    """With an eta of 0, episode by episode however long it takes."""
    check_learner_sizes(**model.sizes, episodes=episodes)
    if not model.is_finite:
        lack = "on a continuous model an episode costs as much as the history is long, so there are no long runs"
        raise CannotJudge(lack, out_of_reach=True)
    if eta and episodes > MAX_EPISODES:
        raise InputError(f"episodes={episodes:,} must be at most {MAX_EPISODES:,}, beyond which rounding matters")

    def player() -> object:
        return new_learner(learner, model, radius, ridge, streams(seed)[1])

    if eta and not (obstacle := obstacle_to_leaps(learner)):
        try:
            long = leap_episodes(player(), model, episodes=episodes, seed=seed, eta=eta, ridge=ridge, keep=True)
            return _thinned(long, learner, radius, ridge, eta)
        except CannotJudge as lack:
            if not lack.out_of_reach:
                raise
            obstacle = str(lack)
    if eta and episodes > MAX_STEPPED_HORIZON:
        remedy = 'Let `observe` take `times`, or replay one run with "engine": "plain"'
        raise CannotJudge(f"it needs millions of episodes, in leaps, but {obstacle}. {remedy}", out_of_reach=True)
    seconds = STEPPING_SECONDS if eta else math.inf
    long = plain_episodes(player(), model, episodes=episodes, seed=seed, keep=True, seconds=seconds)
    curve = long.times, long.curves["regret"]
    return Run.of(long.kept, learner, radius, ridge, totals=long.totals, regret_curve=curve, only_floats=OnlyFloats())


def _thinned(long: LongRun, learner: Learner, radius: Radius, ridge: float, eta: float) -> Run:
    """Totals over every leap. It keeps the spaced leaps, and those in which a lemma came nearest to failing.

    So a lemma that holds at the checkpoints held in every leap. A leap plays many episodes, and of the states and
    actions at each step `played` gives one that was not greedy, or else the tightest for Lemma B.6.
    """
    kept = long.kept
    every, (episode, h, s, a, _) = Run.of(kept, learner, radius, ridge, only_floats=OnlyFloats()), kept.seen.rows.T
    np.add.at(visits := np.zeros(every.Q.shape), (np.searchsorted(kept.episodes, episode), h, s, a), kept.seen.times)
    bonus, gained, bias = np.maximum(every.bonus, 1e-100), every.V - every.backup, 4 * kept.model.H * kept.model.zeta
    is_greedy = every.V - every.Q <= 1e-9
    at_play = np.where(visits > 0, np.where(is_greedy, gained / (2 * bonus + bias), np.inf), -np.inf)
    shortfall = np.where(every.steps_left > every.Q, every.Q_star - bias * every.steps_left - every.Q, -np.inf)
    nearness = [
        np.where(bonus + bias > kept.model.H + 1, 0, every.bellman_error / (bonus + bias)),
        every.bellman_error / (bonus + bias),
        shortfall / bonus,
        at_play,
    ]
    tightest = [ratios.reshape(len(ratios), -1).max(axis=1).argmax() for ratios in nearness]
    chosen = np.unique([*tightest, *_spaced(kept.episodes, KEPT_VALUES // kept.model.r.size)])

    weights = 1.0 if kept.seen.weights is None else min(1.0, (kept.seen.weights / kept.seen.times).min())
    factor, growth = every.plans.members.get("switching_factor", np.ones(1)).max(), long.peaks["growth"]
    totals = long.totals | {
        "martingale": long.totals["overestimate"] - np.vdot(visits, gained),
        "bonuses": np.vdot(visits, every.bonus),
        "potential": np.vdot(visits, every.own_width**2),
        "stretch": factor / max(weights, 1e-100) * max(1, growth / (2 * math.log1p(growth + 1e-100))),
        "inflation": max(1, (every.beta / np.maximum(every.given_beta, 1e-100)).max()),
    }
    thin = replace(kept, episodes=kept.episodes[chosen], plans=kept.plans.at(chosen))
    curve = long.times, long.curves["regret"]
    run = Run.of(thin, learner, radius, ridge, totals=totals, regret_curve=curve, eta=eta, only_floats=OnlyFloats())
    pairs = at_play[chosen].reshape(len(chosen), kept.model.H, -1).argmax(axis=-1)
    return replace(run, played=np.stack(np.divmod(pairs, kept.model.A), axis=-1))


def _spaced(firsts: Indices, most: int) -> Indices:
    """Of the leaps that begin at these episodes: the first, the last, and about ten in each decade."""
    spaced = np.searchsorted(firsts, checkpoints(int(firsts[-1]) + 1) - 1)
    return np.asarray(spaced[::-1][:: 1 + len(spaced) // max(most, 2)])


def short_or_long_run(
    model: EpisodicModel,
    beta: NonNegative,
    ridge: Positive = 1.0,
    growth: NonNegative = 0.0,
    history: EpisodeHistory = (),
    episodes: Count = 1,
    seed: Index = 0,
    engine: Engine = "plain",
    eta: Eta = ETA,
    *,
    learner: Learner,
) -> Run:
    """Step by step, unless leaps are asked for."""
    if engine == "plain":
        return step_by_step(model, beta, ridge, growth, history, episodes, seed, learner=learner)
    if np.size(history):
        raise InputError("a run in leaps cannot be fed a history; leave it out, or use engine='plain'")
    return _long(model, Radius(beta, growth), ridge, episodes, seed, eta, learner)


def long_run(
    model: EpisodicModel,
    episodes: Count,
    beta: FirstRadius = None,
    seed: Index = 0,
    engine: Engine = "leap",
    eta: Eta = ETA,
    *,
    learner: Learner,
) -> Run:
    """At λ = 1. On a nearly linear model the radius grows as ζ asks. The plain engine replans in every episode."""
    theory = Radius.of_the_theory(model, episodes)
    radius = Radius(beta or theory.beta, theory.growth)
    return _long(model, radius, 1.0, episodes, seed, eta if engine == "leap" else 0.0, learner)


def reference_run(model: LinearModel, episodes: Count, beta: Positive, seed: Index = 0) -> Run:
    """The compiled Algorithm 1 itself, for what is a fact about the paper whichever learner is under test."""
    from ..compiled.checkpoints import run_with_checkpoints  # Numba is slow to import

    needs_floats()
    check_learner_sizes(**model.sizes)
    if not model.is_basic:
        raise InputError("the compiled Algorithm 1 needs a model with one start state and fixed rewards")
    counts, played, totals = run_with_checkpoints(model, episodes=episodes, seed=seed, radius=Radius(beta), ridge=1.0)
    return Run(
        model, Radius(beta), 1.0, episodes, counts, plans_after(model, counts, Radius(beta), 1.0), played, totals
    )
