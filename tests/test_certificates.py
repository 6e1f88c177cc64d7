"""A refutation says what it rests on, and rounding makes neither a refutation nor a tightness."""

import json
import math

import numpy as np
import pytest
from hypothesis import strategies as st

from lemmalab import AtMost, Equal, Search, claim, maths, spaces
from lemmalab.arithmetic.rounding import directed_modes
from lemmalab.claims.claim import Claim
from lemmalab.evidence.case import evaluate
from lemmalab.evidence.certify.recheck import Recheck
from lemmalab.evidence.judge import judge

UNIT = {"x": spaces.reals(0, 1)}
LAWS = {"p": spaces.simplices(dimension=3, min_entry=1e-30), "q": spaces.simplices(dimension=3, min_entry=1e-30)}


def judged(function, inputs=UNIT, **options):
    return judge(claim("t", inputs=inputs, **options)(function), profile="quick")


def rechecked(function, hypotheses=None, **inputs):
    fixed = Search({name: st.just(value) for name, value in inputs.items()})
    one = Claim("t", function, [fixed], hypotheses=hypotheses or {})
    return Recheck(one)(evaluate(one, inputs), for_tightness=True).outcome


@pytest.mark.parametrize(
    ("function", "certificate"),
    [
        (lambda x: AtMost(x * (1 - x), 0.24), "exact"),
        (lambda x: AtMost(x / 3, x * (1 / 3) * (1 - 1e-11)), "exact"),
        (lambda x: AtMost(maths.exp(x), 1 + 1.7 * x), "interval"),
        (lambda x: AtMost(np.exp(x), 1 + 1.7 * x), "interval"),
        (lambda x: AtMost(math.exp(x), 1 + 1.7 * x), "float"),
        (lambda x: AtMost(2 * x, x * np.sqrt(3)), "float"),
        (lambda x: AtMost(np.linalg.det([[x, 0], [0, 1]]), 0.5), "float"),
        (lambda x: AtMost(math.floor(float(x)), 0.5), "float"),
        (lambda x: AtMost(np.floor(x), 0.5), "exact"),
        (lambda x: Equal(1e-20 * x, 1e-20 * x**2), "exact"),
    ],
)
def test_the_certificate_names_the_arithmetic(function, certificate):
    result = judged(function)
    assert (result.verdict, result.certificate) == ("refuted", certificate)


def test_a_hypothesis_in_floats_weakens_the_certificate():
    assert judged(lambda x: AtMost(x, 0.5), hypotheses={"h": lambda x: math.sin(x) < 0.8}).certificate == "float"


@pytest.mark.parametrize(
    ("function", "inputs"),
    [
        (lambda x: AtMost(((x + 1e9) - 1e9), x), UNIT),
        (lambda x: Equal(np.log(np.exp(x) * 1e12), x + 12 * maths.log(10)), UNIT),
        (lambda x: AtMost(x / 3, x * (1 / 3)), UNIT),
        (lambda x: AtMost(x * math.sqrt(2) * math.sqrt(2), 2 * x), UNIT),
        (lambda x: AtMost(np.log(1 + x) / x, 1), {"x": spaces.reals(1e-15, 1, log=True)}),
        (lambda x: AtMost(math.log(1 + x) / x, 1), {"x": spaces.reals(1e-10, 1, log=True)}),
        (lambda x: AtMost(x**2 / x**2, 1), {"x": spaces.reals(1e-200, 1, log=True)}),
        (lambda p, q: AtMost(0, maths.kl(p, q)), LAWS),
        (lambda p, q: AtMost(1e9 * (p @ p), 1e9), LAWS),
        (lambda p, q: AtMost(np.abs(p - q).sum(), np.sqrt(2 * np.abs(maths.kl(p, q)))), LAWS),
    ],
)
def test_rounding_raises_no_alarm(function, inputs):
    result = judged(function, inputs)
    assert result.verdict == "holds"
    assert (result.tightness or 0) <= 1 + 1e-7


def test_the_polish_cannot_use_the_tolerance_of_a_hypothesis():
    result = judged(lambda x: AtMost(x**1000, 1), {"x": spaces.reals(0, 2)}, hypotheses={"h": lambda x: AtMost(x, 1)})
    assert (result.verdict, result.tightness) == ("holds", pytest.approx(1, abs=1e-3))


@pytest.mark.parametrize("log", [math.log, maths.log])
def test_a_hypothesis_is_rechecked_at_tiny_magnitudes(log):
    hypotheses = {"ordered": lambda x, y: AtMost(x, y)}
    assert rechecked(lambda x, y: AtMost(log(x), log(y)), hypotheses, x=2e-12, y=1e-12).status == "unmet"


def test_a_hypothesis_that_is_missed_only_by_rounding_does_not_hide_a_violation():
    centred = {"centred": lambda x: Equal(x.sum(), 0)}
    outcome = rechecked(lambda x: AtMost(x.max(), 0), centred, x=np.array([0.1 + 0.2, -0.3]))
    assert (outcome.status, outcome.precision) == ("violated", "float")


def test_the_precision_rises_until_the_sides_are_told_apart():
    outcome = rechecked(lambda x: AtMost((np.exp(x) - 1 - x) / x**2, 0.4999), x=1e-120)
    assert (outcome.status, outcome.precision, outcome.lhs) == ("violated", "interval", 0.5)


def test_a_comparison_that_no_precision_settles_is_undecided():
    def cancelled(x):
        huge = maths.sqrt(2 * x) ** 8001
        return AtMost(maths.minimum(abs(huge - huge), 3) + (x == 1), 0.5)

    assert rechecked(cancelled, x=1.0).status == "violated"
    assert rechecked(cancelled, x=3.0).status == "undecided"


def test_noise_in_plain_floats_is_no_refutation_and_no_pass():
    hilbert = 1 / (1 + np.add.outer(np.arange(14), np.arange(14)))
    result = judged(lambda x: Equal(np.linalg.solve((1 + x) * hilbert, (1 + x) * hilbert.sum(axis=1)), 1))
    assert result.verdict == "undecided"
    assert "jump about" in result.reason


def test_the_tightness_is_not_a_ratio_of_rounding():
    result = judged(lambda x: AtMost(1e6 * (1 - np.cos(x)), 1e6 * x**2), {"x": spaces.reals(1e-9, 1e-5, log=True)})
    assert result.tightness == pytest.approx(0.5, abs=1e-9)


def test_a_counterexample_is_rounded_to_short_numbers_inside_its_spaces():
    inputs = {"p": spaces.simplices(dimension=3), "v": spaces.balls(dimension=3)}
    result = judged(lambda p, v: AtMost(p.prod() * v.sum(), 0.063), inputs)
    p, v = result.counterexample.inputs.values()
    assert result.certificate == "exact"
    assert len(json.dumps([p, v])) <= 46
    assert (round(sum(p), 15), np.dot(v, v) <= 1) == (1, True)


def test_a_polished_sequence_loses_the_entries_that_it_does_not_need():
    needle = {"x": spaces.sequences(spaces.reals(0, 1), min_length=2, max_length=12)}
    result = judged(lambda x: AtMost(1 / (1e-6 + ((x - 0.31415) ** 2).min()), 999_990), needle)
    assert result.counterexample.origin == "drawn inputs, optimised"
    assert len(result.counterexample.inputs["x"]) == 2


def test_the_polish_leaves_alone_what_a_bare_strategy_depends_on():
    inputs = {"top": spaces.reals(0, 1), "x": lambda top: st.floats(0, top), "y": lambda x: spaces.reals(0, x)}
    assert judged(lambda top, x, y: AtMost([x, y], [top, x]), inputs).verdict == "holds"


def test_the_polish_finds_its_way_into_a_thin_hypothesis():
    thin = {"thin": lambda x: AtMost(((x - 0.4321) ** 2).sum(), 1e-4)}
    result = judged(lambda x: AtMost(x[0], 0.44), {"x": spaces.reals(0, 1, shape=5)}, hypotheses=thin)
    assert (result.verdict, result.evidence[0].cases) == ("refuted", 0)


def test_a_region_of_nan_that_only_the_polish_reaches_is_no_pass():
    def peaked(x):
        distance = ((x - 0.4321) ** 2).sum()
        return AtMost(math.nan if distance < 1e-4 else 1 / (1 + distance), 2)

    result = judged(peaked, {"x": spaces.reals(0, 1, shape=5)})
    assert (result.verdict, result.counterexample.origin) == ("undecided", "drawn inputs, optimised")


@pytest.mark.parametrize(
    ("function", "inputs", "hypotheses"),
    [
        (lambda x: AtMost(x @ x - 1e12, 0), {"x": spaces.balls(dimension=3, radius=1e6)}, None),
        (lambda p: AtMost(np.ceil(p.sum() - 0.0), 1 + 0 * p[0]), {"p": spaces.simplices(dimension=3)}, None),
        (lambda x: AtMost(np.sqrt(1 - x @ x), 1 - x @ x / 2), {"x": spaces.balls(dimension=3)}, None),
        (
            lambda p, q: AtMost(((p - q) ** 2).sum(), maths.kl(p, q)),
            dict.fromkeys("pq", spaces.simplices(dimension=2)),
            None,
        ),
        (lambda t: AtMost(np.cosh(20 * t), np.exp(200 * t**2)), {"t": spaces.reals(-50, 50)}, None),
        (lambda n: AtMost(math.factorial(n), n**n), {"n": spaces.integers(1, 200)}, None),
        (
            lambda x, n: AtMost(x / (n + 1), x * math.log(1 + 1 / n)),
            UNIT | {"n": spaces.integers(1, 10**18, log=True)},
            None,
        ),
        (lambda n: AtMost(n * math.log(1 + 1 / n), 1), {"n": spaces.integers(1, 10**10, log=True)}, None),
        (lambda x: AtMost(x / (1 - 0.99999), 100_000 * x), UNIT, None),
        (lambda x: AtMost(x, 0), {"x": spaces.reals(-1, 1)}, {"h": lambda x: np.exp(x) <= 1}),
        (
            lambda x: AtMost(x, 1),
            {"x": spaces.reals(0, 2)},
            {"a": lambda x: x > 0, "b": lambda x: AtMost(math.log(x), 0)},
        ),
    ],
)
def test_the_edges_of_a_space_and_of_the_floats_raise_no_alarm(function, inputs, hypotheses):
    assert judged(function, inputs, hypotheses=hypotheses).verdict == "holds"


@pytest.mark.parametrize(("factor", "verdict"), [(1, "holds"), (0.99, "refuted")])
def test_the_polish_follows_a_hypothesis_that_is_an_equality(factor, verdict):
    unit = {"unit": lambda x: Equal(x @ x, 1)}
    result = judged(
        lambda x: AtMost(x.sum(), factor * maths.sqrt(5)), {"x": spaces.reals(0, 1, shape=5)}, hypotheses=unit
    )
    assert (result.verdict, result.tightness) == (verdict, pytest.approx(1 / factor, abs=1e-4))


def test_a_hypothesis_about_tiny_numbers_can_go_unmet():
    never = {"never": lambda p: AtMost(p, 1e-13)}
    assert (
        judged(lambda p: AtMost(1, -maths.log(p)), {"p": spaces.reals(1e-12, 1e-10)}, hypotheses=never).verdict
        == "vacuous"
    )


def test_tiny_sides_that_cross_in_plain_floats_are_a_finding():
    result = judged(lambda x: AtMost(math.exp(-x), math.exp(-x * x / 25)), {"x": spaces.reals(0, 100)})
    assert (result.verdict, result.certificate) == ("refuted", "float")


def test_a_seed_is_not_mistaken_for_a_source_of_rounding():
    result = judged(lambda n: AtMost(np.random.default_rng(n).random(), 0.9), {"n": spaces.integers(10**7, 10**12)})
    assert (result.verdict, result.certificate) == ("refuted", "float")


def halves(H):
    """Out of the harness's sight. From H = 54 it rounds to 2.0, which looks exact."""
    return sum(0.5**h for h in range(H))


@pytest.mark.parametrize(
    "function", [lambda H: Equal(halves(H), 2 - 2 * 0.5**H), lambda H: Equal(2**H * (2 - halves(H)), 2)]
)
def test_a_float_that_a_loop_has_rounded_is_not_taken_as_exact(function):
    assert judged(function, {"H": spaces.integers(1, 100)}).verdict == "holds"


def test_a_loop_keeps_its_certificate_where_no_rounding_could_matter():
    result = judged(lambda H, x: AtMost(x * halves(H), 1.9), {"H": spaces.integers(1, 100)} | UNIT)
    assert (result.verdict, result.certificate) == ("refuted", "exact")


def test_the_literals_in_a_loop_stay_exact():
    def narrowly_false(n, x):
        total = 0.0
        for _ in range(n):
            total += 0.5 * x
        return AtMost(total, n * x * 0.499)

    result = judged(narrowly_false, {"n": spaces.integers(1, 9), "x": spaces.reals(1e-30, 1e-20, log=True)})
    assert (result.verdict, result.certificate) == ("refuted", "exact")


@pytest.mark.skipif(not directed_modes(), reason="the rounding cannot be set here")
@pytest.mark.parametrize(
    ("function", "inputs"),
    [
        (lambda x: AtMost(0.5, math.log(1 + x) / x), {"x": spaces.reals(1e-20, 1, log=True)}),
        (lambda k: AtMost(math.ceil(math.log(2**k, 2)), k), {"k": spaces.integers(20, 40)}),
    ],
)
def test_rounding_that_is_flat_in_the_inputs_is_no_refutation(function, inputs):
    assert judged(function, inputs).verdict == "undecided"
    assert (1 + float("1e-30"), 1 - float("1e-30")) == (1, 1)  # the rounding is to nearest again
