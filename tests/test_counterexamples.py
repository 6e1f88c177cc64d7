"""The closed forms and references behind the errata agree with the learners, and need the gap that they are about."""

import math
from dataclasses import replace

import numpy as np
import pytest
from support import built_in

from lemmalab import mdp
from lemmalab.algorithms.lsvi_ucb import LSVIUCB
from lemmalab.claims.instances import read_inputs
from lemmalab.claims.measurement import compare
from lemmalab.evidence.case import evaluate
from lemmalab.evidence.judge import judge
from lemmalab.mdp.families import nearly_linear, simplex
from lemmalab.mdp.named import trap
from lemmalab.runs import record_episodes
from lemmalab.runs.long.compiled_lsvi import compiled_lsvi
from lemmalab.runs.long.plain import plain_episodes
from lemmalab.runs.roles import learners_replaced
from lemmalab.verify.lsvi_ucb import counting, normalisation
from lemmalab.verify.lsvi_ucb.replay import replayed
from lemmalab.verify.lsvi_ucb.runs import nearly_linear_run
from lemmalab.verify.lsvi_ucb.test_b8_sample_complexity import share_of_good_episodes
from lemmalab.verify.ucrl2_vtr.runs import ucrl2_vtr_run


@pytest.mark.parametrize("model", [simplex(), nearly_linear(zeta=0.2)])
def test_the_replay_from_counts_is_the_learners_plan(model):
    history = nearly_linear_run(model, 1.5, episodes=30).played
    run = nearly_linear_run(model, 1.5, 0.5, 0.1, history.repeat(3, axis=0))
    plans = replayed(model, 1.5, 0.5, 0.1, [{"repeat": 3, "episode": episode} for episode in history.tolist()])
    assert (plans.trace.Q < model.H).any()
    for name in ("Q", "w", "Lambda"):
        assert getattr(plans.trace, name) == pytest.approx(getattr(run.trace, name))
    assert plans.noise(plans.V_next) == pytest.approx(run.noise(run.V_next))


def test_the_compiled_engine_agrees_with_the_learner_on_a_misspecified_model():
    model = nearly_linear(zeta=0.2)
    assert model.zeta == pytest.approx(0.2)
    [run] = compiled_lsvi(model, episodes=200, seeds=[0], beta=1.0)
    assert run.curves["regret"] == pytest.approx(
        plain_episodes(LSVIUCB(d=4, H=3, beta=1.0), model, episodes=200, seed=0).curves["regret"]
    )
    trace = record_episodes(LSVIUCB(d=4, H=3, beta=1.0), model, episodes=200, rng=np.random.default_rng(0).spawn(2)[0])
    V = np.concatenate([trace.Q.max(axis=-1)[:, 1:], np.zeros((200, 1, model.S))], axis=1)
    error = np.abs(
        np.einsum("sad,khd->khsa", model.features, trace.w) - model.r - np.einsum("hsat,kht->khsa", model.P, V)
    )
    widths = np.sqrt(np.einsum("sai,khij,saj->khsa", model.features, np.linalg.inv(trace.Lambda), model.features))
    assert run.worst["bellman_error"].ratio == pytest.approx((error / (widths + 4 * 3 * 0.2)).max())


@pytest.mark.parametrize("beta", [0.1, 5.0])
def test_the_learner_loses_every_episode_in_the_trap_and_learns_it_with_one_hot_features(beta):
    model, closed_form = trap(tilt=1e-3), normalisation.stuck(1e-3, 1000, beta)
    mdp.validate(model, repaired=False)
    with pytest.raises(ValueError, match="f dμ"):
        mdp.validate(model)
    assert plain_episodes(LSVIUCB(d=3, H=2, beta=beta), model, episodes=1000, seed=0).totals["regret"] == pytest.approx(
        1000
    )
    [run] = compiled_lsvi(model, episodes=1000, seeds=[0], beta=beta)
    assert closed_form.regret == pytest.approx(1000)
    assert 0.99 * closed_form.bonuses < run.totals["bonuses"] <= closed_form.bonuses
    [learnt] = compiled_lsvi(mdp.LinearMDP.tabular(model.P, model.r), episodes=1000, seeds=[0], beta=beta)
    assert learnt.totals["regret"] < 200


def test_the_bound_on_the_good_episodes_holds_for_real_runs_and_says_something():
    d, H, K = 8, 24, 20_000
    r = np.zeros((H, d))
    features, mu = np.zeros((d + 1, d, d)), np.tile(np.eye(d, d + 1, 1), (H, 1, 1))
    features[0], features[1:], r[0, -1] = np.eye(d), np.eye(d)[:, None], 0.5
    model = mdp.LinearMDP(features, mu, r)
    for beta in (24.0, 40.0):
        [run] = compiled_lsvi(model, episodes=K, seeds=[0], beta=beta)
        assert 0.1 < 1 - run.totals["regret"] / (0.5 * K) <= share_of_good_episodes(d, H, K, beta) < 0.2


def test_the_counted_algorithm_is_algorithm_1():
    cost = counting.counted_run(3, 3, 2, 8)
    run = nearly_linear_run(cost.model, counting.BETA, history=cost.history[:-1])
    assert cost.w == pytest.approx(run.trace.w[0])
    assert (counting.counted_run(1, 1, 1, 1).operations, counting.counted_run(1, 1, 1, 1).stored) == (14, 5)


def test_the_run_behind_eq_d2_is_one_of_ucrl2_vtr():
    arms = 5
    features = np.zeros((2, arms, 2, arms + 1))
    features[..., -1], features[:, :, 1, :-1], features[:, :, 0, :-1] = 0.5, 0.8 * np.eye(arms), -0.8 * np.eye(arms)
    model = mdp.MixtureMDP(features, np.eye(arms + 1)[-1], np.outer([0, 1], np.ones(arms)))
    states = [0, 1, 1, 0, 1, 0, 0, 1, 0, 1, 1]  # the tosses of arms 0, 2 and 4 agree
    run = ucrl2_vtr_run(model, 11, epsilon=1e-7, history=[[states[t], t // 2, states[t + 1]] for t in range(10)])
    assert (run.told.D, run.trace.starts.tolist()) == (pytest.approx(2), [1, 3, 5, 7, 9, 11])
    assert all(run.Q[k, :, k] == pytest.approx(run.Q[k].max(axis=1), abs=1e-6) for k in range(arms))
    last = run.ellipsoids[-1]
    assert (model.theta - last.center) @ last.gram @ (model.theta - last.center) == pytest.approx(1 + 3 * 0.64 / 2.28)


@pytest.mark.parametrize("id", ["lsvi.B3", "lsvi.B5", "lsvi.thm3.1", "lsvi.pac"])
def test_a_family_refutes_whichever_learner_is_under_test(id):
    with learners_replaced({"lsvi-ucb": object}):
        result = judge(built_in(id), "theory")
    assert (result.verdict, result.certificate) == ("refuted", "family")
    assert {member.outcome.precision for member in result.evidence[0].family} <= {"exact", "interval"}
    assert evaluate(built_in(id), read_inputs(built_in(id), result.counterexample.inputs)).status == "violated"


@pytest.mark.parametrize("which", [[0, 1], [0, 0, 0], [2, 1, 0]])
def test_members_that_are_few_or_do_not_grow_refute_nothing(which):
    [family] = built_in("lsvi.B5").experiments
    claim = replace(built_in("lsvi.B5"), experiments=[replace(family, members=[family.members[i] for i in which])])
    assert judge(claim, "theory").verdict == "undecided"


def test_the_look_alikes_do_no_harm_with_one_hot_features():
    inputs = normalisation.look_alike(10**5, overrated=False) | {"beta": 40.0}
    honest = mdp.LinearMDP.tabular(inputs["model"].P.round(9).clip(0), inputs["model"].r, start=1)
    statuses = [compare(built_in("lsvi.B5")(**inputs | {"model": m})).status for m in (inputs["model"], honest)]
    assert statuses == ["violated", "holds"]


@pytest.mark.parametrize(
    "episode", [[[3, 0, 2], [2, 0, 2]], [[0, 0, 2], [3, 0, 3]]], ids=["an impossible step", "a broken path"]
)
def test_a_history_that_no_run_could_have_is_no_counterexample(episode):
    inputs = normalisation.look_alike(10**5, overrated=False) | {"beta": 40.0}
    inputs["history"].append({"repeat": 1, "episode": episode})
    assert evaluate(built_in("lsvi.B5"), inputs).status == "unmet"


def test_a_forced_path_must_keep_to_the_algorithms_actions():
    claim = built_in("vtr.B4")
    model = mdp.hard_instance(signs=[1], delta=0.4, gap=0.1)
    assert math.isfinite(claim(model, [[0, 0, 1]]).lhs)
    with pytest.raises(ValueError, match="where the algorithm plays 0"):
        claim(model, [[0, 1, 1]])
