"""Slack against size: textbook curves, the command, and the report."""

import json
from pathlib import Path

import numpy as np
import pytest
from classical import CURVES
from support import HEADER, draws, lemmalab, saved_report

from lemmalab import AtMost, Curve, Example, InputError, Line, claim, slack, spaces
from lemmalab.fields import Count
from lemmalab.spaces.stretched import Stretched


@pytest.mark.parametrize("name", CURVES)
def test_a_textbook_curve_is_reproduced_within_two_per_cent(name):
    own, over, at, known = CURVES[name]
    found = slack(
        own(), over=over, at=at, profile="default" if name in ("norm_below_d_traces", "harmonic_sum") else "quick"
    )
    assert [point.tightness for point in found.points] == pytest.approx(known, rel=0.02)
    assert [point.lhs / point.rhs for point in found.points] == pytest.approx(known, rel=0.02)


@pytest.mark.parametrize("pattern", ["blocks", "turns"])
@pytest.mark.parametrize(
    ("space", "is_inside"),
    [
        (spaces.reals(1, 2, shape=("d", 3)), lambda x: x.shape == (50, 3) and ((x >= 1) & (x <= 2)).all()),
        (spaces.vector_sequences(dimension="d"), lambda x: x.shape == (70, 50) and (x**2).sum(1).max() < 1 + 1e-9),
        (spaces.simplices(dimension="d", min_entry=0.01), lambda p: p.min() > 0.0099999 and np.isclose(p.sum(), 1)),
        (spaces.definite_matrices(dimension="d", min_eigenvalue=1), lambda A: np.linalg.eigvalsh(A)[0] > 1 - 1e-9),
    ],
)
def test_a_stretched_value_lies_in_its_space_and_in_its_chart(space, is_inside, pattern):
    stretched = Stretched(space, {"d": 50, None: 70}, 4, pattern)
    for value in draws(stretched, 5):
        chart = stretched.chart(value, zoom=False)
        assert is_inside(value)
        assert is_inside(chart.value(np.random.default_rng(0).random(len(chart.origin))))
        assert chart.value(chart.origin) == pytest.approx(value, abs=1e-6)


def built(n: Count = 4):
    if n > 100:
        raise InputError("too large to build")
    return Example("built", {"x": 1 / n})


def measured(n: Count = 4):
    return AtMost(1, n**2, trivial=n == 1)


def test_lines_give_instances_or_sides_and_the_tightest_leads():
    lines = [Line("built", built), Line("measured", measured, sides=("one", "a square"))]
    own = claim("mine", inputs={"x": spaces.reals(0, 1)}, lines=lines)(lambda x: AtMost(x, 1))
    [curve] = slack(own, over={"n": [1, 2, 4, 1000]}).curves
    assert [point.tightness for point in curve.points] == [1, 0.5, 0.25, 1e-6]
    assert [line.exponents["tightness"] for line in curve.lines] == [-1, -2]
    assert (curve.lines[0].points[-1].reason, curve.lines[1].points[0].trivial) == ("too large to build", True)
    assert [point.tightness for point in slack(own, over={"x": [0.5]}).points] == [0.5]
    with pytest.raises(InputError, match="whole number"):
        slack(own, over={"n": [1.5]})
    with pytest.raises(InputError, match="both varied and held"):
        Curve("n", [1], at={"n": 2})


FILE = f"""{HEADER}
from lemmalab import Curve, Example, Line
INPUTS = {{"x": spaces.reals(0, 1, shape="d"), "n": spaces.integers(1, 9)}}

CURVE = Curve("d", [1, 2], deep=[3], at={{"n": 9}}, shows="<It> rises.")

@claim("mine.sum", inputs=INPUTS, effort=0.02, curves=[CURVE])
def total(x, n):
    return AtMost(n * x.sum(), 54)
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("test_mine.py").write_text(FILE)
    return lambda *words: lemmalab("slack", "mine.sum", "--claims", "test_mine.py", *words)


def test_a_point_of_a_failure_rate_says_why_its_sides_may_cross():
    own = claim("mine", inputs={"n": spaces.integers(1, 9)}, failure_rate=0.2)(
        lambda n, seed: AtMost(np.random.default_rng(seed).random() * n, 0.9 * n)
    )
    [point] = slack(own, over={"n": [2]}, profile="quick").points
    assert (point.tightness > 1, point.refuted) == (True, False)
    assert point.reason.endswith("failed, where a rate of 0.2 is allowed")


def test_the_command_gives_a_table_a_fit_and_a_plot(project):
    shown = project("--over", "d=2,4,8", "--at", "n=9").stdout
    assert "Against d, at n = 9" in shown
    assert "8         72          54      1.333  VIOLATED" in shown
    assert "Fitted: left side d^1.00, right side flat, tightness d^1.00." in shown
    assert "<svg" in Path("reports/slack/mine.sum-d.svg").read_text()
    points = json.loads(project("--over", "n=3,1,20", "--at", "d=1", "--json").stdout)["points"]
    assert [point["sizes"]["n"] for point in points] == [3, 1, 20]
    assert [point["tightness"] for point in points] == pytest.approx([3 / 54, 1 / 54, 20 / 54])
    assert [point["outside"] for point in points] == [[], [], ["n"]]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--over", "D=1,2"], "no size or scalar input 'D'; use d, n"),
        (["--over", "d"], "must be like d=2,4,8"),
        (["--over", "d=1,two"], "'two' is not a finite number"),
        (["--over", "d=0"], "whole number from 1"),
        (["--over", "n=1.5"], "must be a whole number"),
        (["--over", "d=1,1e9"], "the limit is 1,000,000"),
        (["--over", "d=1", "--over", "n=1"], "vary one size"),
        (["--over", "d=1", "--at", "n=1,2"], "give one"),
        (["--over", "d=1", "--output", "test_mine.py"], "ends in .svg"),
        (["--over", "d=1", "--output", "mine.svg"], "not a plot that lemmalab wrote"),
    ],
)
def test_a_bad_argument_is_named(project, words, message):
    Path("mine.svg").write_text("<svg/>")
    result = project(*words)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_the_report_has_the_curves_of_its_profile(pytester):
    pytester.makepyfile(test_mine=FILE.replace("54", "1e6"))
    assert Curve("d", [1, 2], deep=[3]).values_in("deep") == [1, 2, 3]
    for profile, sizes in {"quick": [], "default": [1, 2]}.items():
        pytester.runpytest("-n0", f"--lab-profile={profile}").assert_outcomes(passed=1)
        curves = saved_report()["results"][0]["curves"]
        assert [point["sizes"]["d"] for curve in curves for point in curve["points"]] == sizes
    assert "**Against d, at n = 9.** \\<It\\> rises." in Path("reports/latest/report.md").read_text()


def test_a_violation_on_a_curve_refutes_the_row(pytester):
    at_one_size = FILE.replace("[1, 2]", "[1, 33]").replace("54", "54 if len(x) == 33 else 1e6")  # growth steps over it
    pytester.makepyfile(test_mine=at_one_size)
    pytester.runpytest("-n0").assert_outcomes(failed=1)
    [row] = saved_report()["results"]
    assert (row["verdict"], len(row["counterexample"]["inputs"]["x"])) == ("refuted", 33)
