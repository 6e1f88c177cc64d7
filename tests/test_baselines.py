"""Each baseline on its own ground, and the experiment that compares them."""

import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize
from support import known_mdp
from typer.testing import CliRunner

from lemmalab import mdp
from lemmalab.algorithms import baselines
from lemmalab.algorithms.baselines.scal import best_in_box
from lemmalab.algorithms.baselines.tsde import best_policy
from lemmalab.algorithms.baselines.ucrl2 import best_in_ball
from lemmalab.cli import app
from lemmalab.mdp.families import hard
from lemmalab.runs.plain_engines import plain_steps
from lemmalab.sweeps.contest import Finding, heats
from lemmalab.sweeps.players import read_player
from lemmalab.sweeps.points import Source, families_for
from lemmalab.sweeps.spec import read_sweep
from lemmalab.verify.ucrl2_vtr.paper import PAPER

EXPERIMENT = Path(__file__).parents[1] / "examples/appendix-e.toml"


def jump_river_swim(jump=0.01):
    P, r = np.zeros((6, 2, 6)), np.zeros((6, 2))
    for s in range(6):
        down, up = max(s - 1, 0), min(s + 1, 5)
        P[s, 0, down] = 1 - jump
        for target, p in zip((down, s, up), (0.7, 0, 0.3 - jump) if s == 5 else (0.1, 0.6, 0.3 - jump), strict=True):
            P[s, 1, target] += p
    r[0, 0], r[5, 1] = 0.2, 1
    return known_mdp(P + jump / 6, r)


def three_states(eta=0.005, rare=1 / 3):
    P = [[[0, eta, 1 - eta]] * 2, [[1, 0, 0]] * 2, [[1 - eta, eta, 0], [0, 0, 1]]]
    return known_mdp(P, np.outer([0, rare, 2 / 3], [1, 1]))


@pytest.mark.parametrize(
    ("model", "gain", "span"),
    [
        (mdp.river_swim(), 0.428622, 6.3103),
        (jump_river_swim(0), 0.222936, 5.0183),
        (jump_river_swim(), 0.209603, 3.2147),
        (three_states(), 2 / 3, 1 / 0.995),
    ],
)
def test_the_reference_problems_have_their_gains_and_tsde_solves_them(model, gain, span):
    gains, bias = mdp.gain_and_bias(model, mdp.optimal_policy(model))
    assert (gains[0], np.ptp(bias)) == (pytest.approx(gain, abs=1e-6), pytest.approx(span, abs=1e-4))
    policy = best_policy((model.P + 1e-9) / (1 + 1e-9 * model.S), model.rewards)
    assert mdp.gain_and_bias(model, policy)[0][0] == pytest.approx(gain, abs=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_the_inner_maxima_are_those_of_a_linear_program(seed):
    rng = np.random.default_rng(seed)
    S = int(rng.integers(1, 6))
    p, u, radius = rng.dirichlet([0.3] * S), rng.integers(-3, 4, S) / 2, rng.choice([0.01, 0.3, 1, 2.5])
    eye, ones, zeros = np.eye(S), np.ones((1, S)), np.zeros((1, S))
    within = np.block([[eye, -eye], [-eye, -eye], [zeros, ones]]), [*p, *-p, radius]  # over q, and |q - p|
    ball = optimize.linprog([*-u, *0 * u], *within, np.block([ones, zeros]), [1])
    assert best_in_ball(p, np.array(radius), u) == pytest.approx(-ball.fun, abs=1e-7)
    low, high = (p - radius * rng.random(S)).clip(0), (p + radius * rng.random(S)).clip(max=1)
    box = optimize.linprog(-u, A_eq=ones, b_eq=[1], bounds=np.c_[low, high])
    assert best_in_box(low, high, u) == pytest.approx(-box.fun, abs=1e-7)


def played(cls, model, steps, seed=0, **options):
    learner = cls(rewards=model.rewards, rng=np.random.default_rng(seed), **options)
    return learner, plain_steps(learner, model, steps=steps, seed=seed)


def lately(run):
    """The pseudo-regret for each step of the run's last part."""
    return np.diff(run.curves["pseudo_regret"][[-3, -1]])[0] / np.diff(run.times[[-3, -1]])[0]


def test_random_play_loses_what_it_should():
    _, run = played(baselines.RandomActions, hard(d=8, D=10, gap=0.025), 30_000)
    assert run.totals["pseudo_regret"] / 30_000 == pytest.approx(0.125 / 0.225 - 0.5, rel=0.05)


@pytest.mark.parametrize(
    ("cls", "options"),
    [
        (baselines.TSDE, {}),
        (baselines.UCRL2, {"radius_factor": 0.1}),
        (baselines.SCAL, {"radius_factor": 0.01, "span": 4}),
        (baselines.EEQLearning, {}),
        (baselines.OptimisticQLearning, {"bonus": 0.1}),
    ],
)
def test_the_regret_levels_off_on_jump_river_swim(cls, options):
    """Random play loses 0.137 in each step."""
    assert lately(played(cls, jump_river_swim(), 40_000, **options)[1]) < 0.015


def test_epsilon_greedy_keeps_paying_for_its_exploration():
    rates = [
        lately(played(baselines.EpsilonGreedyQLearning, hard(d=2, gap=0.3), 20_000, epsilon=e)[1]) for e in (0.1, 0.4)
    ]
    assert 0 < 3 * rates[0] < rates[1] < 6 * rates[0]


def test_scal_learns_the_three_state_task():
    assert lately(played(baselines.SCAL, three_states(), 20_000, span=2)[1]) < 0.005


def test_its_bound_on_the_span_stops_it_chasing_a_rare_state_that_might_pay():
    """The task's own rare state is known to pay less than staying, so here it pays 1."""
    model = three_states(rare=1)
    tight, loose = (played(baselines.SCAL, model, 20_000, span=span) for span in (2, 1000))
    assert np.ptp(tight[0].v) <= 2 + 1e-9
    assert tight[1].totals["pseudo_regret"] < loose[1].totals["pseudo_regret"] / 2


@pytest.mark.parametrize("model", [mdp.river_swim(), hard(d=4)])
def test_the_numbers_of_episodes(model):
    T, pairs = 10_000, model.rewards.size
    assert math.log2(T) < played(baselines.UCRL2, model, T)[0].episodes <= pairs * math.log2(8 * T / pairs)
    assert math.sqrt(T) < played(baselines.TSDE, model, T)[0].episodes <= math.sqrt(2 * pairs * T * math.log(T))


def test_the_q_learners_first_steps_by_hand():
    told = {"rewards": np.array([[0.5, 0], [0, 0]]), "rng": np.random.default_rng(0)}
    greedy, enhanced = baselines.EpsilonGreedyQLearning(**told), baselines.EEQLearning(**told, bonus=1)
    optimistic = baselines.OptimisticQLearning(**told, discount=0.8, bonus=0.1)
    for learner in (greedy, enhanced, optimistic):
        learner.observe(0, 0, 1)
        learner.observe(0, 0, 1)
    assert greedy.Q[0, 0] == pytest.approx(0.5 + (0.5 - 0.5 - 0.5) / 2)
    assert enhanced.Q[0, 0] == pytest.approx(-1 + (1 - 0.5**0.5) * 0.5**0.5)
    assert optimistic.Q_hat[0, 0] == pytest.approx(3.9 + 5 / 6 * (3.7 + 0.1 * 2**0.5 - 3.9))


def lemmalab(*words):
    return CliRunner().invoke(app, list(map(str, words)))


@pytest.mark.parametrize("name", [baseline.name for baseline in PAPER.baselines])
def test_each_runs_from_the_command_line(name):
    runs = [lemmalab("run", name, "--model", "hard:d=3", "--steps", 300, "--seeds", 2, "--json") for _ in range(2)]
    first, second = (json.loads(run.stdout) for run in runs)
    assert first["regrets"] == second["regrets"]
    assert first["pseudo_regret"] > 0
    refused = lemmalab("run", name, "--model", "hard", "--steps", 3, "--beta", 1)
    assert (refused.exit_code, "unknown key 'beta'" in refused.stderr) == (2, True)


def test_the_experiment_tunes_on_seeds_of_its_own():
    contest = read_sweep(EXPERIMENT)
    budgets = {label: len(candidates) for label, candidates in contest.entrants.items()}
    assert {label for label, budget in budgets.items() if budget < 5} == {
        "Random",
        "UCRL2-VTR untuned",
        "Bernstein untuned",
    }
    assert len(contest.seeds) >= 10
    assert not set(contest.seeds) & set(heats(contest).seeds)
    source = contest.points[0].source
    assert len({tuple(source.build(seed).theta) for seed in contest.seeds}) > 5
    assert not Source.of_family("hard", {}, families_for([read_player("random", {})])).is_drawn_afresh


def test_a_small_version_of_the_experiment(tmp_path):
    text = EXPERIMENT.read_text(encoding="utf-8")
    text = text[: text.index("[[model]] # a short")] + text[text.index("[[learner]]") :]
    for old, new in [("100_000", "200"), ("seeds = 5", "seeds = 1"), ("seeds = 10", "seeds = 3"), ("d = 8", "d = 3")]:
        text = text.replace(old, new)
    (tmp_path / "small.toml").write_text(text, encoding="utf-8")
    run = lemmalab("sweep", tmp_path / "small.toml", "--jobs", 1)
    assert run.exit_code == 0, run.output

    def rows(name):
        return list(csv.DictReader((tmp_path / "small-results" / name).read_text(encoding="utf-8").splitlines()))

    assert (len(rows("standings.csv")), len(rows("orderings.csv"))) == (11, 15)
    tuned = {
        r["prior"]: float(r["pseudo_regret"])
        for r in rows("tuning.csv")
        if (r["learner"], r["time"]) == ("tsde", "200")
    }
    assert [r["prior"] for r in rows("standings.csv") if r["label"] == "TSDE"] == [min(tuned, key=tuned.get)]
    assert {r["seed"] for r in rows("runs.csv")} == {"0", "1", "2"}
    assert "UCRL2-VTR beats" in run.stdout
    assert "0 are saved" not in lemmalab("sweep", tmp_path / "small.toml", "--jobs", 1).stderr


def test_an_ordering_needs_a_lead_beyond_its_interval():
    verdicts = [
        Finding(None, "a", "b", lead, margin).verdict for lead, margin in [(2, 1), (-2, 1), (1, 2), (9, math.nan)]
    ]
    assert verdicts == ["reproduced", "not reproduced", "within noise", "within noise"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tuning_seeds = 5", "", "set `tuning_seeds`"),
        ('better = "UCRL2-VTR"', 'better = "UCRL2-VRT"', "names 'UCRL2-VRT'; use UCRL2-VTR,"),
        ('label = "SCAL"', 'label = "ucrl2"', "its own `label`"),
        ('label = "SCAL"', "label = 3", "one name in quotes"),
        ('instance = "seed"', 'instance = "new"', "or 'seed'"),
    ],
)
def test_a_wrong_contest_is_refused_with_its_cause(tmp_path, old, new, message):
    (tmp_path / "bad.toml").write_text(EXPERIMENT.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    run = lemmalab("sweep", tmp_path / "bad.toml")
    assert (run.exit_code, message in run.stderr) == (2, True), run.stderr
