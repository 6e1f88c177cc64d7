"""Each lesson runs as a notebook, shows what its prose says, follows its settings, and marks its own exercises."""

import re
from pathlib import Path
from types import SimpleNamespace

import jupytext
import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest

from lemmalab import AtMost, check, claim, spaces

FOLDER = Path(__file__).parents[1] / "lessons"
LESSONS = sorted(FOLDER.glob("[0-9]*.py"))
ANSWERS = re.findall(r"^\| \d \| `(.*)` \| `(.*)` \|$", (FOLDER / "README.md").read_text(encoding="utf-8"), flags=re.M)


@pytest.fixture
def plots(monkeypatch, tmp_path):
    """The axes of each figure that is shown. A lesson runs in an empty folder, as it would on a student's machine."""
    matplotlib.use("agg")
    shown = []

    def show():
        shown.extend(plt.gcf().axes)
        plt.close("all")

    monkeypatch.setattr(plt, "show", show)
    monkeypatch.chdir(tmp_path)
    return shown


def code_cells(number):
    return [cell.source for cell in jupytext.read(LESSONS[number - 1]).cells if cell.cell_type == "code"]


def with_settings(cell, settings):
    for name, value in settings.items():
        cell, found = re.subn(rf"^{name} = .*", f"{name} = {value}", cell, flags=re.M)
        assert found == 1, name
    return cell


# By lesson, the two sides of each lemma that it plots. These hold whatever the settings.
SIDES = {
    1: lambda v: [(v.Q_star, v.traces[1].Q)],
    2: lambda v: [(v.log_det, v.potential_so_far), (v.potential_so_far, 2 * v.log_det)],
    3: lambda v: [(v.distances, v.epsilon), (v.ours, v.promised), (v.noise, v.lemma_D4)],
    4: lambda v: [(v.plans, 1 + v.doublings), (1 + v.doublings, v.bound), (v.worst_shrinkage, v.allowed)],
    5: lambda v: [(v.errors, v.offsets)],
    6: lambda v: list(v.sides.values()),
    7: lambda v: [(v.noise, v.noise_bound(v.beta)), (v.radius_needed, v.beta), (v.values[:-1], v.values[1:])],
    8: lambda v: [(v.increases[0], 0)],
}


def prose_of_1(v, shown):
    assert [v.opened(trace).any() for trace in v.traces.values()] == [False, True, False]
    assert 40 < v.opened(v.traces[1]).argmax() < 60
    assert (v.traces[30].Q[:, 0, 0] == v.H).all()
    assert v.shortfalls[0.5] > 0.4
    assert (0.9 < v.openings[0.5] / v.openings[1] <= 1, v.openings[0.05]) == (True, 0)
    assert "lsvi.B5.induction (printed) holds" in shown


def prose_of_2(v, shown):
    assert 1 <= v.potentials["the widest vector"] / v.potentials["a random vector"] < 1.05
    assert v.potential_so_far[-1] < 1.1 * v.log_det[-1]
    assert v.searched.tightness == pytest.approx(0.72, abs=0.01)
    assert "needs '‖φ‖ ≤ 1'" in shown


def prose_of_3(v, shown):
    assert np.polyfit(np.log(v.sizes), np.log(v.chosen), 1)[0] == pytest.approx(0.5, abs=0.05)
    assert max(v.fixed) < 1
    assert (np.array(v.noise) < v.lemma_D4 / 1000).all()
    assert (v.honest.verdict, v.peeking.verdict) == ("holds", "refuted")


def prose_of_4(v, shown):
    assert 30 < len(v.starts) < 300
    assert 1 + v.doublings[-1] - v.plans[-1] < (v.bound[-1] - v.plans[-1]) / 4
    assert 2**0.5 < v.allowed.min() <= v.allowed.max() < 1.6
    assert "needs 'at most doubled'" in shown


def prose_of_5(v, shown):
    assert v.always_covered
    assert [v.exponent(v.mean_variances), v.exponent(v.mean_weights)] == pytest.approx([1, 1], abs=0.2)
    assert v.exponent(v.constants["hoeffding"]) == pytest.approx(1.1, abs=0.1)
    assert v.exponent(v.constants["bernstein"]) == pytest.approx(0.65, abs=0.1)
    assert v.constants["bernstein"][0] == pytest.approx(v.constants["hoeffding"][0], rel=0.3)
    assert v.unpadded_weights == pytest.approx(v.diameters[:3] ** 2 / 3, rel=0.01)
    assert 5 < v.unscaled["bernstein"] / v.unscaled["hoeffding"] < 20


def prose_of_6(v, shown):
    assert np.ptp(v.worst_gaps) < 0.1
    assert np.ptp(v.worst_costs) < 0.02
    (large, _), (small, _) = v.sides.values()
    assert (large[v.T // 10] > 1, small[-1] < 0.1) == (True, True)
    assert [divergence[-1] / bound[-1] for divergence, bound in v.sides.values()] == pytest.approx([0.2] * 2, abs=0.03)
    assert ("vtr.C3 (printed) is refuted" in shown, "needs 'ε ≥ -δ/2'" in shown) == (True, True)


def prose_of_7(v, shown):
    d, H, K, iota = v.d, v.H, v.K, np.log(2 * v.d * v.K * v.H / v.p)
    assert v.values[-1] == pytest.approx(2 * H * np.sqrt(K * H * iota) + 2 * v.beta * H * np.sqrt(2 * d * K * iota))
    assert v.values[-1] < v.worst_regret
    assert 1e8 < K * (v.values[-1] / v.worst_regret) ** 2 < 1e9  # where the theorem starts to say something
    assert v.regret[-1] < 1.01 * v.regret[v.k <= K / 10][-1]
    optimism, recursion, azuma, *others = v.losses.values()
    assert (optimism > 30, round(recursion, 1), azuma < 1.05, max(others) < 3) == (True, 2, True, True)
    assert (v.shortfall > 0, v.greedy.totals["regret"] > 100 * v.azuma[-1]) == (True, True)


def prose_of_8(v, shown):
    assert (v.increases[1] > 0, v.lemma.verdict) == (True, "refuted")
    assert [check(v.STEPS[step]).verdict for step in (1, 2, 3)] == ["holds"] * 3
    assert v.plot_ratios(lambda error, Lambda: v.weighted_size(error, Lambda, 1), "repaired") == [0, 0]


@pytest.mark.parametrize("number", SIDES)
def test_a_lesson_shows_what_it_says_and_only_the_right_answers_are_correct(number, plots, capsys):
    cells, names = code_cells(number), {}
    for cell in cells:
        exec(cell, names)
    shown, variables = capsys.readouterr().out, SimpleNamespace(**names)
    assert (shown.count("Not yet"), shown.count("Correct")) == (2, 0)
    assert all(np.all(np.subtract(left, right) <= 1e-9) for left, right in SIDES[number](variables))
    globals()[f"prose_of_{number}"](variables, shown)
    assert plots
    for ax in plots:
        is_named = any(other.get_ylabel() for other in ax.get_shared_y_axes().get_siblings(ax)) or ax.containers
        assert (bool(ax.get_title()), bool(ax.get_xlabel()), bool(is_named)) == (True, True, True), ax.get_title()

    for i, (cell, answer) in enumerate(zip(cells[-2:], ANSWERS[number - 1], strict=True), start=1):
        exec(with_settings(cell, {f"ANSWER_{i}": answer}), names)
    assert re.findall("Correct|Not yet.*", capsys.readouterr().out) == ["Correct"] * 2


OTHER_SETTINGS = {
    1: {"H": 2, "K": 100},
    2: {"d": 30, "K": 100},
    3: {"d": 10, "K": 100, "epsilon": 0.01},
    4: {"d": 2, "T": 1000},
    5: {"d": 3, "T": 10**6, "diameters": "np.array([3, 4, 5])"},
    6: {"d": 2, "T": 200},
    7: {"d": 2, "H": 2, "K": 10**6},
    8: {"d": 1, "K": 50},
}


@pytest.mark.parametrize("number", OTHER_SETTINGS)
def test_a_lessons_lemmas_hold_at_other_settings(number, plots):
    first, *others = code_cells(number)
    names = {}
    experiments = (cell for cell in others if "check(" not in cell and "@claim" not in cell)
    for cell in [with_settings(first, OTHER_SETTINGS[number]), *experiments]:
        exec(cell, names)
    assert all(np.all(np.subtract(left, right) <= 1e-9) for left, right in SIDES[number](SimpleNamespace(**names)))
    assert plots


def test_the_index_has_every_lesson():
    index = (FOLDER / "README.md").read_text(encoding="utf-8")
    assert re.findall(r"\]\((\d\w+\.py)\)", index) == [lesson.name for lesson in LESSONS]
    assert len(LESSONS) == len(ANSWERS) == len(SIDES) == len(OTHER_SETTINGS)


def test_a_result_shows_in_a_terminal_and_in_a_notebook():
    def square(x):
        """<b>Small</b> numbers shrink."""
        return AtMost(x**2, x)

    checked = check(
        claim("mine.square", inputs={"x": spaces.reals(0, 2)}, statement="x^2 \\le x")(square), profile="Quick"
    )
    assert (checked.verdict, checked.tightness) == ("refuted", pytest.approx(2))
    assert "counterexample: lhs" in repr(checked)
    assert "<math" in (card := checked._repr_html_())
    assert "&lt;b&gt;Small" in card


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"claim": "lsvi.D22"}, "Did you mean"),
        ({"claim": len}, "@claim"),
        ({"claim": "lsvi.D1", "profile": "x"}, "quick"),
    ],
)
def test_check_names_a_wrong_argument(arguments, message):
    with pytest.raises(ValueError, match=message):
        check(**arguments)
