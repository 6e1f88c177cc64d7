"""Dropping a hypothesis."""

import numpy as np

from lemmalab import AtMost, claim, maths, spaces
from lemmalab.evidence.judge import judge


def dropped(function, inputs, **options):
    result = judge(claim("t", inputs=inputs, **options)(function), profile="quick", drop_each=True)
    return result, {necessity.hypothesis: necessity for necessity in result.necessity}


def test_needed_idle_and_unreached_hypotheses_are_told_apart():
    hypotheses = {"small": lambda x: AtMost(x, 1), "idle": lambda y: y < 0.5, "always": lambda x: AtMost(-1, x)}
    inputs = {"x": spaces.reals(0, 9), "y": spaces.reals(0, 1)}
    result, found = dropped(lambda x, y: AtMost(x, 2 * maths.log1p(x)), inputs, hypotheses=hypotheses)
    assert result.verdict == "holds"
    assert [necessity.finding for necessity in found.values()] == ["needed", "no counterexample", "not reached"]
    assert found["small"].counterexample.inputs["x"] > 2.5
    assert found["small"].counterexample.inputs["y"] < 0.5
    assert (found["idle"].outside > 0, found["always"].outside) == (True, 0)


def test_wider_spaces_reach_a_hypothesis_that_the_inputs_meet_by_construction():
    options = {"hypotheses": {"short": lambda x: AtMost(maths.norm(x), 1)}}
    function, inputs = lambda x: AtMost(x @ x, maths.norm(x)), {"x": spaces.balls(dimension=2)}
    assert dropped(function, inputs, **options)[1]["short"].finding == "not reached"
    options["without"] = {"short": {"x": spaces.balls(dimension=2, radius=2)}}
    assert dropped(function, inputs, **options)[1]["short"].finding == "needed"


def test_a_violation_outside_the_claims_own_spaces_does_not_refute_it():
    options = {"hypotheses": {"positive": lambda x: x >= 0}, "without": {"positive": {"x": spaces.reals(0, 9)}}}
    result, found = dropped(lambda x: AtMost(x, 2), {"x": spaces.reals(0, 1)}, **options)
    assert (result.verdict, found["positive"].finding) == ("holds", "undecided")


def test_a_claim_with_a_failure_rate_may_need_a_hypothesis_too():
    def toss(bias, seed):
        return AtMost(bias, np.random.default_rng(seed).random())

    options = {"hypotheses": {"rare": lambda bias: bias <= 0.2}, "failure_rate": 0.2}
    result, found = dropped(toss, {"bias": spaces.reals(0, 1)}, **options)
    assert (result.verdict, found["rare"].finding) == ("holds", "needed")
