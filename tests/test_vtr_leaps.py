"""Which classes may leap as UCRL2-VTR, and that a run of leaps is a run of that very class."""

import json
from dataclasses import replace

import numpy as np
import pytest
from support import STAY_OR_SWITCH, built_in, known_mdp, lemmalab

from lemmalab import CannotJudge, InputError, maths, mdp
from lemmalab.algorithms.ucrl2_vtr import UCRL2VTR
from lemmalab.claims.measurement import compare
from lemmalab.evidence.judge import judge
from lemmalab.verify.ucrl2_vtr.compiled.engine import CompiledVTR
from lemmalab.verify.ucrl2_vtr.support import long_runs
from lemmalab.verify.ucrl2_vtr.support.leap_trial import TIED, leap_trial
from lemmalab.verify.ucrl2_vtr.support.long_runs import long_run_of_option_1, long_run_of_option_2
from lemmalab.verify.ucrl2_vtr.support.models import EQUAL_REWARDS, PERIODIC, stay_or_switch

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

LADDER = mdp.ladder(signs=[1], states=2)


def under_test(cls=None):
    return built_in("vtr.A1", learner=cls).learner


class FullBuffer(UCRL2VTR):
    """It stops learning after 2,000 steps, and takes no counts."""

    def observe(self, state, action, next_state):
        if self.t > 2000:
            self.t += 1
        else:
            super().observe(state, action, next_state)


class FullBufferWithCounts(UCRL2VTR):
    def observe(self, state, action, next_state, times=1):
        if self.t > 10**6:
            self.t += times
        else:
            super().observe(state, action, next_state, times)


class DropsTheCount(UCRL2VTR):
    def observe(self, state, action, next_state, times=1):
        super().observe(state, action, next_state)


class CapsTheCount(UCRL2VTR):
    def observe(self, state, action, next_state, times=1):
        super().observe(state, action, next_state, min(times, 2**31))


class CountsObservations(UCRL2VTR):
    seen = 0

    def observe(self, *step, **options):
        self.seen += 1
        super().observe(*step, **options)


class CountsActs(UCRL2VTR):
    acts = 0

    def act(self, state):
        self.acts += 1
        return super().act(state)


class EpsilonGreedy(UCRL2VTR):
    def act(self, state):
        action = super().act(state)
        return int(self.rng.integers(self.rewards.shape[1])) if self.rng.random() < 0.02 else action


class RandomTies(UCRL2VTR):
    """At each step it picks among the actions that are the same as its policy's."""

    def act(self, state):
        a, phi, r = super().act(state), self.features[state], self.rewards[state]
        return int(self.rng.choice(np.flatnonzero((phi == phi[a]).all(axis=(1, 2)) & (r == r[a]))))


@pytest.mark.parametrize("option", ["hoeffding", "bernstein"])
@pytest.mark.parametrize(
    ("cls", "objection"),
    [
        (FullBuffer, "does not take `times`"),
        (DropsTheCount, "single calls"),
        (CountsObservations, "`seen`"),
        (CountsActs, "`acts`"),
        (EpsilonGreedy, "not tied"),
    ],
)
def test_a_class_on_which_a_leap_would_be_untrue_cannot_leap(cls, objection, option):
    assert objection in leap_trial(under_test(cls), option).objection


@pytest.mark.parametrize("option", ["hoeffding", "bernstein"])
@pytest.mark.parametrize("cls", [None, RandomTies, FullBufferWithCounts])
def test_any_other_can(cls, option):
    assert not leap_trial(under_test(cls), option).objection


def test_random_ties_leap_as_a_mixed_policy():
    run = long_run_of_option_1(under_test(RandomTies), TIED, 10**7)
    played = np.bincount(run.actions, run.counts * (run.states == 0), minlength=3)
    assert played / played.sum() == pytest.approx([0.5, 0.5, 0], abs=0.06)


@pytest.mark.parametrize("cls", [FullBuffer, EpsilonGreedy])
def test_the_theorems_of_a_class_that_cannot_leap_are_vacuous_and_say_what_to_do(cls):
    result = judge(built_in("vtr.thm5.1", "repaired", learner=cls), "theory", profile="quick")
    assert (result.verdict, result.expected) == ("vacuous", True)
    assert "times=n" in result.reason


@pytest.mark.parametrize("cls", [DropsTheCount, CapsTheCount])
def test_a_class_that_takes_counts_and_gets_them_wrong_is_refuted(cls):
    assert judge(built_in("vtr.leap", learner=cls), profile="quick").verdict == "refuted"


@pytest.mark.parametrize("cls", [FullBuffer, FullBufferWithCounts])
def test_a_late_fault_shows_in_the_long_run_of_an_identity(cls, monkeypatch):
    monkeypatch.setattr(long_runs, "MAX_STEPPED_HORIZON", 6000)
    claim = built_in("vtr.alg1.switch", learner=cls)
    [long] = [source for source in claim.cases if source.name == "a long run of hoeffding"]
    result = judge(replace(claim, cases=[long]))
    assert result.verdict == "refuted"
    assert result.first_fault > 2000


def test_a_slow_class_ends_its_long_run_where_it_is(monkeypatch):
    monkeypatch.setattr(long_runs, "STEPPING_SECONDS", 0)
    assert long_runs.short_or_long_run(under_test(CountsActs), LADDER, 10**9, engine="leap").T == 1


@pytest.mark.parametrize("long_run", [long_run_of_option_1, long_run_of_option_2])
@pytest.mark.parametrize(
    "model",
    [PERIODIC, EQUAL_REWARDS, known_mdp(STAY_OR_SWITCH, [[0, 0], [1, 1]]), stay_or_switch(0.1, 1e-4)],
    ids=["periodic", "constant values", "a state that is never seen again", "a rare state"],
)
def test_any_communicating_model_reaches_a_trillion_steps_in_few_leaps(model, long_run):
    run = long_run(under_test(), model, 10**12)
    assert run.T == 10**12
    assert len(set(run.times)) < 600
    assert abs(run.regret) < 1e7


def test_the_episodes_and_the_potential_are_near_those_of_a_run_without_leaps():
    runs = [long_run_of_option_1(under_test(), LADDER, 10**5, seed=seed, eta=0.02) for seed in range(12)]
    exact = [CompiledVTR(LADDER, runs[0].told, seed).run(10**5).totals for seed in range(60)]
    assert np.mean([run.K for run in runs]) == pytest.approx(np.mean([own["switches"] for own in exact]), abs=1)
    potential = np.mean([own["potential"] for own in exact])
    assert np.mean([run.tally("potential") for run in runs]) == pytest.approx(potential, rel=0.05)


def test_a_run_stops_before_rounding_can_decide_it():
    turn = np.array([[0.6, 0.8], [-0.8, 0.6]])
    features = np.pad(stay_or_switch(0.01, 0.01).features, [(0, 0)] * 3 + [(0, 1)])
    model = mdp.MixtureMDP(features @ turn, np.array([1, 0]) @ turn, [[0, 0], [1, 1]])
    with pytest.raises(CannotJudge, match="condition number"):
        long_run_of_option_2(under_test(), model, 10**12)


def test_a_run_that_leaps_allow_can_be_rebuilt():
    """One direction is never seen, so the condition number passes the 1e10 at which `maths.inverse_norm` refuses."""
    turn = np.array([[0.6, 0.8], [-0.8, 0.6]])
    features = np.pad(stay_or_switch(1, 0).features, [(0, 0)] * 3 + [(0, 1)])
    model = mdp.MixtureMDP(features @ turn, np.array([1, 0]) @ turn, [[0, 0], [1, 1]])
    run = long_run_of_option_2(under_test(), model, 10**12, eta=1.0)
    with pytest.raises(ArithmeticError, match="ill-conditioned"):
        maths.inverse_norm(run.features, run.rebuilt.grams)
    assert run.weights == pytest.approx(run.offered("variance.weight"), rel=1e-2)
    assert 0 < run.tally("potential") < 4 * np.log(run.T)


def test_sizes_beyond_the_limits_are_refused():
    with pytest.raises(InputError, match="from 1 to 1,000,000,000,000"):
        long_run_of_option_1(under_test(), LADDER, 10**13)
    with pytest.raises(InputError, match="at most 50"):
        long_run_of_option_1(under_test(), mdp.ladder(signs=[1], states=51), 10)


def test_a_stored_compiled_engine_is_read_as_leaps(tmp_path):
    model = {"kind": "mixture", **{name: getattr(LADDER, name).tolist() for name in ("features", "theta", "rewards")}}

    def shown(engine):
        inputs = {"model": model, "steps": 10**6, "engine": engine}
        (file := tmp_path / "case.json").write_text(json.dumps({"claim": "vtr.A2", "inputs": inputs}))
        return json.loads(lemmalab("eval", file, "--json").stdout)

    assert shown("compiled") == shown("leap")


def test_leaps_are_an_engine_of_the_run_command():
    words = "run ucrl2-vtr --model ladder:d=2,S=2 --steps 1e12 --option bernstein --engine leap --eta 0.5 --json"
    shown = json.loads(lemmalab(*words.split()).stdout)
    assert shown["engine"] == "leap"
    assert 30 < shown["switches"] < 50
    assert 0 < shown["pseudo_regret"] < 1e7


@pytest.mark.parametrize("id", ["vtr.alg1.variance", "vtr.alg1.regression", "vtr.alg1.switch"])
def test_the_identities_hold_through_a_trillion_steps(id):
    assert compare(built_in(id)(LADDER, 10**12, "bernstein", engine="leap")).status == "holds"
