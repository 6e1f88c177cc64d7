"""The test of a failure rate, on coins of known bias."""

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy import stats

from lemmalab import AtMost, claim
from lemmalab.claims.definition import Experiment
from lemmalab.claims.discovery import built_in_claims
from lemmalab.evidence.judge import judge
from lemmalab.evidence.rates import FALSE_ALARM_BUDGET, MAX_TESTS, rate_test
from lemmalab.report import terminal


def coin(bias, *, allowed=0.05, effort=1):
    experiment = Experiment("tosses", {"bias": st.just(bias)}, failure_rate=allowed, effort=effort)
    return claim("coin", experiments=[experiment])(
        lambda bias, seed: AtMost(bias, np.random.default_rng(seed).random())
    )


@pytest.mark.parametrize(("runs", "allowed"), [(15, 0.05), (75, 0.025), (750, 0.05), (300, 0.5)])
def test_the_stated_levels_are_the_binomial_ones(runs, allowed):
    test = rate_test(failures=3, runs=runs, allowed=allowed)
    share = FALSE_ALARM_BUDGET / MAX_TESTS
    assert (
        stats.binom.sf(test.refutes_at - 1, runs, allowed) <= share < stats.binom.sf(test.refutes_at - 2, runs, allowed)
    )
    assert stats.binom.sf(test.refutes_at - 1, runs, test.detectable) == pytest.approx(0.95)
    assert stats.binom.cdf(3, runs, test.upper_bound) == pytest.approx(0.05)


def test_failures_at_the_allowed_rate_do_not_refute():
    result = judge(coin(0.05))
    assert (result.verdict, result.cases) == ("holds", 300)
    assert result.evidence[0].violations > 0
    assert terminal.notes([result]) == [f"coin (printed) holds: {result.reason}"]
    assert result.reason.startswith("violated in")


def test_a_higher_rate_is_refuted_and_its_counterexample_replays():
    result = judge(coin(0.3))
    assert (result.verdict, result.certificate) == ("refuted", "statistical")
    assert result.counterexample.file


def test_runs_too_few_to_refute_never_pass():
    assert judge(coin(1, allowed=0.5, effort=0)).verdict == "undecided"
    assert judge(coin(0, allowed=0.5, effort=0)).verdict == "vacuous"


def test_a_declared_reason_for_vacuity_is_given_only_when_it_is_true():
    experiment = Experiment("tosses", {"share": st.just(0.03)}, failure_rate=0.05, vacuous="all are capped")
    rarely = claim("rarely", experiments=[experiment])(
        lambda share, seed=0: AtMost(0, 1, trivial=np.random.default_rng(seed).random() > share)
    )
    result = judge(rarely)
    assert result.verdict == "vacuous"
    assert result.reason.startswith(f"only {result.informative} runs could have failed")


def test_the_suite_stays_within_its_false_alarm_budget():
    tests = [e for found in built_in_claims() for e in found.experiments if e.failure_rate is not None]
    assert 0 < len(tests) <= MAX_TESTS
