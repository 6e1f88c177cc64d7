"""Slow functions. Here the clock moves only when the function is called, so no test depends on the machine's speed."""

from types import SimpleNamespace

import numpy as np
import pytest

from lemmalab import AtMost, check, claim, spaces

R = spaces.reals


@pytest.fixture
def slowly(monkeypatch):
    now = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr("lemmalab.evidence.clock.time", SimpleNamespace(monotonic=lambda: now.seconds))

    def take(seconds):
        now.seconds += seconds
        return now.seconds

    return take


def test_a_slow_claim_shows_progress_and_says_what_it_covered(slowly, capsys):
    def slow(x):
        slowly(0.4)
        return AtMost(x * (1 - x), 0.25)

    [result] = check(claim("slow", inputs={"x": R(0, 1)})(slow)).results
    assert (result.verdict, result.tightness) == ("holds", pytest.approx(1))
    assert "the time budget of 60 s cut the search short, at 1" in result.reason
    assert slowly(0) < 70
    assert "slow: still working; 25 evaluations in 10 s" in capsys.readouterr().err


@pytest.mark.parametrize(
    "sides",
    [lambda x, y: (x * y, 0.99), lambda x, y: (0.001, (x - 0.31) ** 2 + (y - 0.64) ** 2 + 0.0009)],
    ids=["in a corner", "inside"],
)
def test_a_few_evaluations_are_spent_where_they_count(slowly, sides):
    def slow(x, y):
        slowly(0.4)
        return AtMost(*sides(x, y))

    assert check(claim("slow", inputs={"x": R(0, 1), "y": R(0, 1)})(slow)).verdict == "refuted"
    assert slowly(0) < 80


@pytest.mark.parametrize("seconds", [8, 12, 20])
def test_a_violation_that_is_found_at_the_last_moment_is_still_confirmed(slowly, seconds):
    crossed = []

    def slow(x):
        slowly(0.4)
        crossed.append(abs(float(x) - 0.3137) < 0.001)
        return AtMost(1e-6, (float(x) - 0.3137) ** 2)

    verdict = check(claim("slow", inputs={"x": R(0, 1)})(slow), time_budget=seconds).verdict
    assert (verdict == "refuted") == any(crossed)


def test_too_few_cases_in_the_time_are_no_pass_and_the_budget_can_be_raised(slowly):
    def slow(x):
        slowly(30)
        return AtMost(x, 1)

    mine = claim("slow", inputs={"x": R(0, 1)})(slow)
    [result] = check(mine).results
    assert (result.verdict, result.expected) == ("vacuous", False)
    assert "--lab-time-budget" in result.reason
    [result] = check(mine, profile="quick", time_budget=0).results
    assert (result.verdict, result.remark) == ("holds", "")


def test_the_runs_of_a_failure_rate_keep_to_the_budget(slowly):
    def slow(x, seed):
        slowly(0.4)
        return AtMost(x * np.random.default_rng(seed).random(), 2)

    [result] = check(claim("slow", inputs={"x": R(0, 1)}, failure_rate=0.1)(slow), time_budget=100).results
    assert (result.verdict, slowly(0) < 110) == ("holds", True)
    assert "the time budget of 100 s" in result.reason


def test_too_few_runs_in_the_time_are_no_pass(slowly):
    def slow(x, seed):
        slowly(8)
        return AtMost(x * np.random.default_rng(seed).random(), 2)

    [result] = check(claim("slow", inputs={"x": R(0.5, 1)}, failure_rate=0.001)(slow), time_budget=90).results
    assert (result.verdict, "--lab-time-budget" in result.reason) == ("vacuous", True)


def test_an_evaluation_that_never_ends_is_interrupted(slowly):
    def endless(x):
        while True:
            slowly(1e-3)

    assert check(claim("slow", inputs={"x": R(0, 1)})(endless)).verdict == "vacuous"


def test_growth_stops_before_an_evaluation_would_take_too_long(slowly):
    def exponential(x):
        slowly(1e-7 * 2 ** len(x))
        return AtMost(x.sum(), 1000)

    [result] = check(claim("slow", inputs={"x": R(0, 1, shape="d")})(exponential)).results
    assert (result.verdict, slowly(0) < 70) == ("holds", True)
    assert "a time budget of 60 s" in result.reason
    assert "cut the search short" not in result.reason
    assert "since one evaluation took" in result.reason


def test_a_wrong_budget_is_named(pytester):
    with pytest.raises(ValueError, match="the time budget -1"):
        check("lsvi.D1", time_budget=-1)
    pytester.runpytest("--lab-time-budget=nan").stderr.fnmatch_lines(["*--lab-time-budget=nan must lie in*"])
