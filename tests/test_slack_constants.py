"""The best value of a named constant, on inequalities where it is known."""

import json
import math
from typing import Annotated

import numpy as np
import pytest
from classical import BEST
from pydantic import Field
from support import HEADER, lemmalab, saved_report

from lemmalab import AtMost, Between, InputError, claim, maths, slack, spaces
from lemmalab.evidence.slack.constants import sharpen

X = {"x": spaces.reals(0, 1)}


def sharpened(function, stated, inputs=X, **options):
    return sharpen(claim("mine", inputs=inputs, constants={"c": stated}, effort=0.1, **options)(function), None)["c"]


@pytest.mark.parametrize("name", BEST)
def test_a_known_best_value_is_found_within_a_thousandth(name):
    own, best, is_set_by_an_edge = BEST[name]
    found = sharpen(own(), None, profile="quick")["c"]
    assert found.best == pytest.approx(best, rel=1e-3)
    assert found.counterexample.constants["c"] == pytest.approx(best, rel=2e-3)
    assert found.counterexample.outcome.status == "violated"
    assert bool(found.edges) == is_set_by_an_edge


def test_a_term_is_needed_idle_or_on_the_left():
    assert sharpened(lambda x, c: AtMost(x, 0.5 + c), 1).needed is True
    assert sharpened(lambda x, c: AtMost(c * x, 2), 1).needed is None
    idle = sharpened(lambda x, c: AtMost(x, 2 + c * x), 1)
    assert (idle.needed, idle.best) == (False, -1)
    assert sharpened(lambda x, c: AtMost(x**2, x + c * x), 1).best == 0


def test_a_sharp_constant_is_left_as_it_is():
    found = sharpened(lambda x, c: AtMost(x - c * x**2, np.log(1 + x)), 0.5, {"x": spaces.reals(0, 100)})
    assert (found.best, found.refutes_as_stated, found.edges) == (0.5, False, [])


def test_there_may_be_no_best_value():
    unused, hopeless = sharpened(lambda x, c: AtMost(x, 2), 1), sharpened(lambda x, c: AtMost(1, c * x), 1)
    assert (unused.best, unused.needed, unused.refutes_as_stated) == (None, False, False)
    assert (hopeless.best, hopeless.needed, hopeless.refutes_as_stated) == (None, True, True)


def test_a_size_that_was_left_open_is_followed_and_named():
    found = sharpened(lambda x, c: AtMost(abs(x).sum(), c), 300, {"x": spaces.balls(dimension="d")})
    d = len(found.counterexample.inputs["x"])
    assert d > 20
    assert found.best == pytest.approx(d**0.5, rel=1e-3)
    assert f"d at {d}, the largest that was tried" in found.edges


def test_a_length_that_sets_the_constant_is_named():
    found = sharpened(lambda x, c: AtMost(x.sum(), c), 20, {"x": spaces.sequences(spaces.reals(0, 1), max_length=12)})
    assert found.best == 12
    assert "the length of x at 12, the largest that was tried" in found.edges


def test_nothing_is_tried_past_the_limit_of_an_annotation():
    tried = set()

    def count(n: Annotated[int, Field(le=8)], c):
        tried.add(int(n))
        return AtMost(n, c)

    found = sharpened(count, 10, {"n": spaces.integers(1, 4)})
    assert (found.best, found.edges, max(tried)) == (4, ["n at 4, the upper end of its range"], 8)


def test_a_constant_that_was_found_earlier_is_not_searched_again():
    tried, earlier = [], {}

    @claim("mine", inputs=X, constants={"a": 2, "b": 3}, effort=0.01)
    def two_bounds(x, a, b):
        tried.append(x)
        return AtMost([x, 2 * x], [a, b])

    first = sharpen(two_bounds, None, only=["a"], earlier=earlier)
    both = sharpen(two_bounds, None, earlier=earlier)
    assert (both["a"] is first["a"], both["a"].best, both["b"].best) == (True, 1, 2)
    tried.clear()
    assert (sharpen(two_bounds, None, earlier=earlier), tried) == (both, [])


def test_an_unbounded_range_warns_only_if_the_constant_keeps_moving():
    ray = {"x": spaces.reals(1, math.inf)}
    assert sharpened(lambda x, c: AtMost(maths.log(x), c), 100, ray).edges == ["x at 1e30, as far as the search goes"]
    assert (found := sharpened(lambda x, c: AtMost(x / (1 + x), c), 2, ray)).best == 1
    assert not found.edges


def test_the_best_value_is_proved_where_it_can_be():
    assert sharpened(lambda x, c: AtMost(x * (1 - x), c), 1, prove=True).proved
    assert not sharpened(lambda x, c: AtMost(x * (1 - x), c), 1).proved


def test_a_bracketed_side_is_refuted_only_at_its_better_estimate():
    found = sharpened(lambda x, c: AtMost(Between(x, 2 * x), c), 3)
    assert (found.best, "bracketed" in found.remark) == (1, True)


def test_a_claim_with_a_failure_rate_has_a_statistical_limit():
    def quantile(x, seed, c):
        return AtMost(np.random.default_rng(seed).normal() * x, c)

    found = sharpened(quantile, 3, failure_rate=0.1)
    assert (found.needed, found.certificate) == (True, "statistical")
    assert 0.7 < found.best < 1.2816


@pytest.mark.parametrize(
    ("constants", "message"),
    [({"k": 2}, "'k' is no parameter"), ({"c": "2"}, "finite number"), ({"c": 2, "x": 1}, "both"), ([2], "by name")],
)
def test_bad_constants_are_refused(constants, message):
    with pytest.raises(InputError, match=message):
        claim("mine", inputs=X, constants=constants)(lambda x, c: AtMost(x, c))


def test_python_gives_the_constants_without_a_size():
    own = claim("mine", inputs=X, constants={"c": 2}, effort=0.1)(lambda x, c: AtMost(x, c * maths.log1p(x)))
    assert (own(x=1.0).rhs, own(x=1.0, c=1).rhs) == pytest.approx((2 * math.log(2), math.log(2)))
    assert "c = 2 could be 1.4427 (by search alone)" in repr(found := slack(own))
    assert "warning: this best value is set by the edge of a range, with x at 1" in repr(found)


FILE = f"""{HEADER}
@claim("mine.half", inputs=X, constants={{"c": 2}}, effort=0.05)
def half(x, c):
    return AtMost(x * (1 - x), c)
"""


def test_the_option_fills_the_report_and_its_counterexample_replays(pytester):
    pytester.makepyfile(test_mine=FILE)
    pytester.runpytest("-n0").assert_outcomes(passed=1)
    assert saved_report()["results"][0]["constants"] == {}
    run = pytester.runpytest("-n0", "--lab-sharpen")
    run.assert_outcomes(passed=1)
    run.stdout.fnmatch_lines(["*c = 2 could be 0.25*"])
    found = saved_report()["results"][0]["constants"]["c"]
    assert (found["stated"], found["best"], found["needed"]) == (2, 0.25, True)
    assert "could be 0.25" in (pytester.path / "reports/latest/report.md").read_text()
    replay = lemmalab("eval", f"reports/latest/{found['counterexample']['file']}", "--claims", "test_mine.py", "--json")
    assert (replay.exit_code, json.loads(replay.stdout)["certificate"]) == (1, "exact")
    alone = json.loads(lemmalab("slack", "mine.half", "--claims", "test_mine.py", "--json").stdout)
    assert alone["constants"]["c"]["best"] == 0.25


PAPER = """
from lemmalab import Paper, Theorem
PAPER = Paper("own", title="Own", theorems=[Theorem("own.thm", "Theorem", links={"a": "own.first", "b": "own.second"})])
"""
STEPS = f"""{HEADER}
from lemmalab import Search
from paper import PAPER
CASES = Search(X, n=20, evaluations=300)

@PAPER.claim("own.first", "1", cases=CASES, constants={{"a": 1}}, prove=True)
def first(x, a):
    return AtMost(x * (1 - x), a)

@PAPER.claim("own.second", "2", cases=CASES, constants={{"b": 3}})
def second(x, b):
    return AtMost(4 * x * (1 - x), b)

@PAPER.claim("own.thm", "3", cases=CASES, constants={{"a": 1, "b": 3}})
def theorem(x, a, b):
    return AtMost(x / 10, a * b)
"""


def test_a_theorem_gains_what_its_links_do(pytester):
    pytester.makepyfile(paper=PAPER, test_steps=STEPS)
    pytester.runpytest_subprocess("-n0", "--lab-sharpen", "-k", "own.thm").assert_outcomes(passed=1)
    gain = saved_report()["results"][0]["gain"]
    assert (gain["factor"], gain["proved_factor"]) == pytest.approx((12, 4))
    assert [link["proved"] for link in gain["links"].values()] == [True, False]
