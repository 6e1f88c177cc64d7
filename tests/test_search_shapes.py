"""Hypotheses that are hard to meet, kinks, plateaus and waves."""

import operator

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from lemmalab import AtMost, Equal, claim, maths, spaces
from lemmalab.evidence.judge import judge
from lemmalab.evidence.watching import Watcher

R = spaces.reals


def judged(function, inputs, profile="default", **options):
    return judge(claim("t", inputs=inputs, **options)(function), profile=profile)


FACTORS = {"phi": R(-1, 1, shape=(3, 2)), "mu": R(-1, 1, shape=(2, 3))}
ROWS_SUM_TO_ONE = {
    "Equal": lambda phi, mu: Equal((phi @ mu).sum(axis=1), 1),
    "allclose": lambda phi, mu: np.allclose((phi @ mu).sum(axis=1), 1),
    "a small bound": lambda phi, mu: abs((phi @ mu).sum(axis=1) - 1).max() < 1e-9,
    "two equals signs": lambda phi, mu: ((phi @ mu).sum(axis=1) == 1).all(),
    "a small norm": lambda phi, mu: AtMost(np.linalg.norm((phi @ mu).sum(axis=1) - 1), 1e-8),
}


@pytest.mark.parametrize("way", ROWS_SUM_TO_ONE)
def test_an_equation_is_solved_however_it_is_written(way):
    hypotheses = {"rows sum to 1": ROWS_SUM_TO_ONE[way]}
    false = judged(
        lambda phi, mu: AtMost(abs(phi @ mu).sum(axis=1).max(), 4.5), FACTORS, effort=0.2, hypotheses=hypotheses
    )
    true = judged(lambda phi, mu: AtMost((phi @ mu).sum(), 3.001), FACTORS, "quick", hypotheses=hypotheses)
    assert (false.verdict, true.verdict) == ("refuted", "holds")
    assert true.cases >= 10


def test_an_equation_written_with_two_equals_signs_is_solved_at_every_size():
    inputs = {"x": spaces.balls(dimension="d"), "y": spaces.balls(dimension="d")}
    orthogonal = {"orthogonal": lambda x, y: x @ y == 0}
    result = judged(lambda x, y: AtMost(abs(x - y).sum(), abs(x + y).sum()), inputs, hypotheses=orthogonal)
    assert result.verdict == "refuted"


CENTRED_AND_UNIT = {
    "apart": {"centred": lambda x: x.sum() == 0, "unit": lambda x: x @ x == 1},
    "together": {"both": lambda x: x.sum() == 0 and x @ x == 1},
    "nearly": {"both": lambda x: abs(x @ x - 1) < 1e-9 and np.isclose(x.sum(), 0)},
}


@pytest.mark.parametrize("way", CENTRED_AND_UNIT)
@pytest.mark.parametrize(("bound", "verdict"), [(0.5, "refuted"), (0.578, "holds")])
def test_several_equations_are_solved_together(way, bound, verdict):
    inputs, hypotheses = {"x": R(-3, 3, shape=4)}, CENTRED_AND_UNIT[way]
    assert judged(lambda x: AtMost((x**3).sum(), bound), inputs, effort=0.3, hypotheses=hypotheses).verdict == verdict


@pytest.mark.parametrize("equal", [Equal, operator.eq])
@pytest.mark.parametrize(
    ("sides", "equated"),
    [
        (lambda x, y: AtMost(abs(x), abs(y)), lambda x, y: (x**4, y**4)),
        (lambda x, y: AtMost(min(abs(x), abs(y)), 0), lambda x, y: (x * x * y, 0)),
    ],
)
def test_an_equation_that_holds_only_by_underflow_refutes_nothing(equal, sides, equated):
    hypotheses, tiny = {"equation": lambda x, y: equal(*equated(x, y))}, R(1e-200, 1e-190)
    assert judged(sides, dict.fromkeys("xy", tiny), "quick", hypotheses=hypotheses).verdict != "refuted"
    assert judged(sides, dict.fromkeys("xy", R(-1, 1)), "quick", hypotheses=hypotheses).verdict != "refuted"


def test_an_identity_is_judged_on_solutions_of_its_hypothesis():
    on_a_circle = {"on a circle": lambda x: Equal(x @ x, 0.77)}
    inputs = {"x": R(-1, 1, shape=3)}
    assert (
        judged(lambda x: Equal(x @ x * x[0], 0.77 * x[0]), inputs, "quick", hypotheses=on_a_circle).verdict == "holds"
    )
    assert (
        judged(lambda x: Equal(x @ x * x[0], 0.78 * x[0]), inputs, "quick", hypotheses=on_a_circle).verdict == "refuted"
    )


@pytest.mark.parametrize(
    "hypothesis",
    [lambda x: AtMost(x @ x, 1), lambda x: x @ x <= 1, lambda x: not float(x @ x) > 1],
    ids=["two sides", "a comparison", "yes or no"],
)
def test_the_search_follows_the_edge_of_a_hypothesis_and_never_evaluates_the_sides_beyond_it(hypothesis):
    norms = []

    def linear(x):
        if not maths.is_rigorous():
            norms.append(float(x @ x))
        return AtMost(x @ [1, 2, 2, 4], 5)

    result = judged(linear, {"x": R(-1, 1, shape=4)}, effort=0.2, hypotheses={"in the ball": hypothesis})
    assert (result.verdict, result.tightness) == ("holds", pytest.approx(1, abs=1e-4))
    assert max(norms) <= 1 + 1e-9


def test_a_maximum_over_many_terms_is_softened():
    def autoconvolution(f):
        return AtMost(np.pi / 2 * f.sum() ** 2, 2 * len(f) * np.convolve(f, f).max())

    assert judged(autoconvolution, {"f": R(0, 1, shape=60)}).verdict == "refuted"


@pytest.mark.parametrize(
    "largest",
    [
        lambda x: x.max(),
        lambda x: np.max(x),
        lambda x: max(x),
        lambda x: max(x[i] for i in range(3)),
        lambda x: maths.largest(x),
        lambda x: -(-x).min(),
        lambda x: 1 / np.min(1 / x),
        lambda x: np.maximum(x[0], np.maximum(x[1], x[2])),
        lambda x: np.linalg.norm(x, np.inf),
        lambda x: np.linalg.norm(np.diag(x), 2),
        lambda x: np.linalg.eigvalsh(np.diag(x))[-1],
        lambda x: np.sort(x)[-1],
    ],
)
def test_each_way_to_write_a_maximum_is_softened_and_is_itself_at_no_softness(largest):
    watcher, inputs = Watcher(largest), {"x": np.array([1.0, 3.0, 3.0])}
    assert (watcher(inputs), watcher.kinks > 0) == (pytest.approx(3), True)
    watcher.softness = 0.05
    assert 3.01 < watcher(inputs) < 3.2


def test_a_violation_just_off_a_plateau_of_equality_is_found():
    def shapiro(x):
        return AtMost(len(x) / 2, np.sum(x / (np.roll(x, -1) + np.roll(x, -2))))

    false = claim("t", inputs={"x": R(1e-6, 1, shape=20)})(shapiro)
    assert [judge(false, seed=seed).verdict for seed in range(4)] == ["refuted"] * 4
    assert judged(shapiro, {"x": R(1e-6, 1, shape=12)}, effort=0.2).verdict == "holds"


def test_an_entry_that_is_always_tight_does_not_hide_another():
    def two_steps(x):
        return AtMost([x.sum(), 1e-4], [x.sum(), ((x - np.arange(6) / 7) ** 2).sum()])

    assert judged(two_steps, {"x": R(0, 1, shape=6)}, effort=0.3).verdict == "refuted"


def test_a_form_against_zero_is_not_climbed_to_the_origin():
    angle = 2 * np.pi * np.subtract.outer(np.arange(12), np.arange(12)) / 12
    form = np.eye(12) - 1.001 / 6 * np.cos(angle)  # negative only near one plane
    assert judged(lambda x: AtMost(0, x @ form @ x), {"x": R(-1, 1, shape=12)}, effort=0.3).verdict == "refuted"


def test_many_peaks_on_a_broad_hill_are_climbed(tmp_path, monkeypatch):
    def rastrigin(x):
        y = np.linalg.qr(np.vander(np.linspace(-1, 1, 6))).Q @ (x - np.arange(6) / 3)
        return AtMost(101.5, 100 + (y**2 + 3 - 3 * np.cos(2 * np.pi * y)).sum())

    monkeypatch.chdir(tmp_path)
    assert judged(rastrigin, {"x": R(-5, 5, shape=6)}).verdict == "refuted"
    assert not list(tmp_path.iterdir())


def test_a_fast_wave_is_not_taken_for_rounding():
    result = judged(lambda x: AtMost(np.hypot(np.cos(200 * x) + x, 0), 1.9), {"x": R(0, 1)}, "quick")
    assert result.verdict == "refuted"


def test_scipy_is_never_given_exact_numbers_that_would_crash_it():
    result = judged(
        lambda x: AtMost(squareform(x).sum() + pdist(x[:, None]).sum(), 20), {"x": R(0, 1, shape=3)}, "quick"
    )
    assert result.verdict == "holds"
