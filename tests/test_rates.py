"""The test of a failure rate, on coins of known bias."""

import math

import numpy as np
import pytest
from false_rates import FALSE_RATES
from hypothesis import strategies as st
from scipy import stats

from lemmalab import AtMost, Search, claim, spaces
from lemmalab.claims.cases import has_a_rate
from lemmalab.claims.claim import Claim
from lemmalab.claims.discovery import built_in_claims
from lemmalab.evidence.judge import judge
from lemmalab.evidence.rates import FALSE_ALARM, rate_test
from lemmalab.report import terminal
from lemmalab.report.wording import FALSE_ALARM_BUDGET


def coin(bias, *, allowed=0.05, effort=1):
    tosses = Search({"bias": st.just(bias)}, name="tosses", failure_rate=allowed, n=300 * effort, evaluations=0)
    return Claim("coin", lambda bias, seed: AtMost(bias, np.random.default_rng(seed).random()), [tosses])


@pytest.mark.parametrize(("runs", "allowed"), [(15, 0.05), (75, 0.025), (750, 0.05), (300, 0.5)])
def test_the_stated_levels_are_the_binomial_ones(runs, allowed):
    test = rate_test(failures=3, runs=runs, allowed=allowed)
    share = FALSE_ALARM
    assert (
        stats.binom.sf(test.refutes_at - 1, runs, allowed) <= share < stats.binom.sf(test.refutes_at - 2, runs, allowed)
    )
    assert stats.binom.sf(test.refutes_at - 1, runs, test.detectable) == pytest.approx(0.95)
    assert stats.binom.cdf(3, runs, test.upper_bound) == pytest.approx(0.05)


def test_failures_at_the_allowed_rate_do_not_refute():
    result = judge(coin(0.05))
    assert (result.verdict, result.cases) == ("holds", 300)
    assert result.evidence[0].violations > 0
    assert terminal.notes([result])[0] == f"coin (printed) holds: {result.reason}"
    assert result.reason.startswith("violated in")


def test_a_higher_rate_is_refuted_and_its_counterexample_replays():
    result = judge(coin(0.3))
    assert (result.verdict, result.certificate) == ("refuted", "statistical")
    assert result.counterexample.file


def test_runs_too_few_to_refute_never_pass():
    assert judge(coin(1, allowed=0.5, effort=0.01)).verdict == "undecided"
    assert judge(coin(0, allowed=0.5, effort=0.01)).verdict == "vacuous"


def test_a_declared_reason_for_vacuity_is_given_only_when_it_is_true():
    tosses = Search({"share": st.just(0.03)}, name="tosses", failure_rate=0.05, vacuous="all are capped", evaluations=0)
    rarely = Claim(
        "rarely", lambda share, seed=0: AtMost(0, 1, trivial=np.random.default_rng(seed).random() > share), [tosses]
    )
    result = judge(rarely)
    assert result.verdict == "vacuous"
    assert result.reason.startswith(f"only {result.informative} runs could have failed")


def test_the_suite_stays_within_its_false_alarm_budget():
    tests = [1 + isinstance(source, Search) for c in built_in_claims() for source in c.cases if has_a_rate(source)]
    assert 0 < sum(tests) * FALSE_ALARM <= FALSE_ALARM_BUDGET


def refuted_share(bias, seeds):
    return np.mean([judge(coin(bias), profile="quick", seed=seed).verdict == "refuted" for seed in range(seeds)])


def test_false_alarms_and_power_are_as_stated_from_end_to_end(monkeypatch):
    """One false alarm in a million cannot be counted, so the level is raised to one that can."""
    monkeypatch.setattr("lemmalab.evidence.rates.FALSE_ALARM", 0.1)
    test, seeds = rate_test(failures=0, runs=60, allowed=0.05), 300
    level = stats.binom.sf(test.refutes_at - 1, 60, 0.05)
    assert 0.05 < level <= 0.1
    for bias, stated in [(0.05, level), (test.detectable, 0.95)]:
        assert stats.binomtest(round(seeds * refuted_share(bias, seeds)), seeds, stated).pvalue > 1e-3


def toss(bias, seed):
    return AtMost(bias, np.random.default_rng(seed).random())


def test_one_bad_instance_among_good_ones_is_found_and_confirmed():
    rare = claim("t", inputs={"n": spaces.integers(1, 40)}, failure_rate=0.1)(
        lambda n, seed: toss(0.25 if n == 17 else 0.02, seed)
    )
    result = judge(rare)
    pooled, worst = result.evidence
    assert (result.certificate, result.counterexample.inputs["n"]) == ("statistical", 17)
    assert pooled.violations < pooled.rate.refutes_at
    assert worst.rate.upper_bound == pytest.approx(0.26, abs=0.03)


@pytest.mark.parametrize("function", FALSE_RATES)
@pytest.mark.parametrize(("mended", "profile", "verdict"), [(0, "default", "refuted"), (1, "quick", "holds")])
def test_a_rate_that_is_false_in_a_small_part_of_its_range_is_refuted(function, mended, profile, verdict):
    mine = claim("t", inputs=FALSE_RATES[function], failure_rate=lambda delta: delta, constants={"mended": mended})
    assert judge(mine(function), profile=profile).verdict == verdict


def test_sides_that_cross_by_rounding_on_every_run_do_not_draw_the_hunt():
    def mean_of_one_value(n, seed):
        return AtMost(math.fsum([0.1] * 3) - 0.3, 0) if n == 1 else toss(0.25 if n == 17 else 0.02, seed)

    result = judge(claim("t", inputs={"n": spaces.integers(1, 40)}, failure_rate=0.1)(mean_of_one_value))
    assert (result.verdict, result.counterexample.inputs["n"]) == ("refuted", 17)


def test_the_runs_that_chose_an_instance_do_not_judge_it():
    seeds = []

    def fair(n, seed):
        seeds.append(seed)
        return toss(0.1, seed)

    result = judge(claim("t", inputs={"n": spaces.integers(1, 1000)}, failure_rate=0.1)(fair), profile="quick")
    pooled, worst = result.evidence
    assert result.verdict == "holds"
    assert len({s for s in seeds if isinstance(s, int)}) == pooled.cases + worst.probes + worst.cases


@pytest.mark.parametrize(("share", "verdict"), [(1, "holds"), (0.6, "refuted")])
def test_the_allowed_rate_may_depend_on_the_inputs(share, verdict):
    inputs = {"bias": spaces.reals(0.05, 0.5)}
    assert judge(claim("t", inputs=inputs, failure_rate=lambda bias: share * bias)(toss)).verdict == verdict


@pytest.mark.parametrize("fixed", [0, 3])  # one always passes, and the other always fails
def test_a_claim_that_ignores_its_seed_gets_no_verdict(fixed):
    inputs = {"bias": spaces.reals(0.1, 0.2)}
    result = judge(claim("t", inputs=inputs, failure_rate=0.2)(lambda bias, seed: toss(bias, fixed)), profile="quick")
    assert (result.verdict, result.reason[:20]) == ("undecided", "it never uses `seed`")


def test_an_event_that_never_happens_is_not_mistaken_for_that():
    never = claim("t", inputs={"n": spaces.integers(1, 9)}, failure_rate=0.2)(
        lambda n, seed: AtMost(int(np.random.default_rng(seed).normal() > 9 * n), 0.5)
    )
    assert judge(never, profile="quick").verdict == "holds"
