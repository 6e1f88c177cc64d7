"""Each lesson runs, reads as a notebook, and marks its own exercises."""

import re
from pathlib import Path

import jupytext
import matplotlib
import pytest

from lemmalab import AtMost, check, claim, spaces

FOLDER = Path(__file__).parents[1] / "lessons"
LESSONS = sorted(FOLDER.glob("[0-9]*.py"))
ANSWERS = re.findall(r"^\| \d \| `(.*)` \| `(.*)` \|$", (FOLDER / "README.md").read_text(encoding="utf-8"), flags=re.M)


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
@pytest.mark.parametrize(
    ("lesson", "answers"), list(zip(LESSONS, ANSWERS, strict=True)), ids=lambda x: getattr(x, "stem", "")
)
def test_a_lesson_runs_and_only_the_right_answers_are_correct(lesson, answers, capsys):
    matplotlib.use("agg")
    cells, names = [cell.source for cell in jupytext.read(lesson).cells if cell.cell_type == "code"], {}
    for cell in cells:
        exec(cell, names)
    shown = capsys.readouterr().out
    assert (shown.count("Not yet"), shown.count("Correct")) == (2, 0)
    assert re.search(r"needs '|is refuted|fell short of Q\* by 0.[1-9]", shown)  # the broken hypothesis
    for cell, answer in zip(cells[-2:], answers, strict=True):
        exec(re.sub(r"(ANSWER_\d) = .*", rf"\1 = {answer}", cell), names)
    assert re.findall("Correct|Not yet.*", capsys.readouterr().out) == ["Correct"] * 2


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
