"""A newcomer's mistakes each get one short message, which names the place and what would work."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lemmalab.cli import app

SUITE = Path(__file__).parents[1] / "verify/lsvi_ucb/test_alg1_identities.py"
UNIT = "inputs={'x': spaces.reals(0, 1)}"
SUBCLASS = "from lemmalab.algorithms.lsvi_ucb import LSVIUCB\nclass M(LSVIUCB):\n    "


def claim_file(arguments=UNIT, parameters="x", body="return AtMost(x, 1)"):
    return f"from lemmalab import AtMost, claim, spaces\n@claim('m.a', {arguments})\ndef f({parameters}):\n    {body}\n"


def said(*arguments, status=2):
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == status, result.output
    return result.output


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"parameters": "x, seed"}, "nothing supplies `seed`*needs a failure_rate*(test_m.py, line 2)"),
        ({"parameters": "x, d"}, "nothing supplies 'd'. Add it to the inputs"),
        ({"parameters": "y"}, "the input 'x' is not among (y)"),
        ({"arguments": "input={}"}, "(test_m.py, line 2). Did you mean inputs? Its arguments are claim(id, "),
        ({"arguments": "inputs={'x': spaces.balls(3)}"}, "Its arguments are spaces.balls(*, dimension, radius="),
        ({"arguments": "inputs={'x': spaces.real(0, 1)}"}, "lemmalab.spaces has balls*Did you mean reals?"),
        ({"arguments": "inputs={'x': (0, 1)}"}, "such as spaces.reals(0, 1) for a range"),
        ({"arguments": "inputs={'x': lambda y: spaces.reals(0, y)}"}, "'y', which is not an earlier input"),
        ({"arguments": "inputs=[spaces.reals(0, 1)]"}, "inputs must be a dictionary"),
        ({"arguments": UNIT + ", hypotheses=[lambda x: x < 1]"}, "hypotheses must be a dictionary"),
        ({"arguments": UNIT + ", source=3"}, "source=3 must be text"),
        ({"body": "return x, 1"}, "not tuple. Put both sides in one AtMost"),
        ({"body": "return x <= 1"}, "For a <= b write AtMost(a, b)"),
        ({"body": "assert x <= 1"}, "Return the comparison, and do not assert it"),
        ({"body": "return AtMost(x, None)"}, "a side of the claim is None"),
        ({"body": "return AtMost([x] * 3, [1, 1])"}, "lhs has shape (3,) and rhs (2,)"),
        ({"body": "return AtMost(x, 1, tolerence=1)"}, "(test_m.py, line 4). Did you mean tolerance?"),
    ],
)
def test_a_mistake_in_a_claim(project, mistake, message):
    project.makepyfile(test_m=claim_file(**mistake))
    run = project.runpytest("--lab-profile=quick")
    assert run.ret
    run.stdout.fnmatch_lines([f"*{message}*"])
    run.stdout.no_fnmatch_line("*claim.py*")


def test_an_error_that_is_not_about_lemmalab_keeps_its_traceback(project):
    project.makepyfile(test_m=claim_file() + "def g(a): ...\ng(1, 2)")
    project.runpytest().stdout.fnmatch_lines(["*g(1, 2)", "E*TypeError*"])


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("class M:\n    def __init__(self, **options): ...", "the learner has no method *, which lsvi-ucb needs"),
        (SUBCLASS + "def __init__(self, d, H): ...", "M(d, H) does not fit*calls M(d=…, H=…, beta=…, lam=…, rng=…)"),
        (SUBCLASS + "def act(self, state): ...", "act(state) does not fit*calls act(h, features)"),
        (SUBCLASS + "def act(self, h, features): len(3)", "the learner raised TypeError*(mine.py, line 3)"),
        ("n = 3\nnp.ones(n)", "NameError*(mine.py, line 2)"),
        ("from algorithms.lsvi_ucb import LSVIUCB as M", "imported from lemmalab.algorithms"),
    ],
)
def test_a_mistake_in_a_learner(project, code, message):
    project.makepyfile(mine=code)
    options = ["--lab-profile=quick", "--lab-report=out", "--lab-algorithm=lsvi-ucb=mine.py:M"]
    run = project.runpytest(SUITE, "-n0", "-k", "alg1.greedy", *options)
    assert run.ret
    pytest.LineMatcher(run.outlines + run.errlines).fnmatch_lines([f"*{message}*"])


def test_an_unknown_id_leads_to_its_file_or_to_the_claim_at_that_place(project):
    project.makepyfile(test_m=claim_file())
    assert "add --claims test_m.py" in said("slack", "m.a")
    assert "Did you mean lsvi.B5 or vtr.B5?" in said("explain", "lemma b.5")
    assert "The papers are lsvi-ucb and ucrl2-vtr. Did you mean lsvi-ucb?" in said("verify", "lsvi")


@pytest.mark.parametrize(
    ("top", "bottom", "message"),
    [
        ("", "horizon = 10", "`horizon` stands below [[model]]"),
        ("horizon = 10\nseeds = [1, 2]", "", "seeds: [1, 2] must be one whole number"),
        ("horizon = 10", "d = four", "Words go in quotes"),
        ("horizon\N{NO-BREAK SPACE}= 10", "", "It has a no-break space"),
    ],
)
def test_a_mistake_in_a_sweep(project, top, bottom, message):
    Path("s.toml").write_text(f'{top}\n[[learner]]\nname = "lsvi-ucb"\n[[model]]\nname = "simplex"\n{bottom}', "utf-8")
    assert message in said("sweep", "s.toml")


def test_a_tabular_model_is_led_to_a_python_file_which_run_takes(project):
    run = ["run", "lsvi-ucb", "--episodes=5", "--engine=plain", "--json", "--model"]
    Path("m.json").write_text('{"P": [[[1]]], "r": [[1]]}')
    assert "LinearMDP.tabular(P, r)" in said(*run, "m.json")
    project.makepyfile(m="from lemmalab import mdp\nN = 3\nM = mdp.LinearMDP.tabular([[[[1], [1]]]], [[[0, 1]]])")
    assert json.loads(said(*run, "m.py:M", status=0))["regret"] == 5  # ties at the cap go to the first action
    assert "needs a linear model, and m.py:N is of type int" in said(*run, "m.py:N")


def test_a_copy_of_a_learner_runs_as_the_shipped_one_and_replaces_no_file(project):
    assert "--lab-algorithm ucrl2-vtr=mine.py:UCRL2VTR" in said("copy", "UCRL2-VTR", status=0)
    run = ["run", "ucrl2-vtr", "--model=hard", "--steps=200", "--engine=plain", "--json"]
    copy, shipped = (json.loads(said(*run, *own, status=0)) for own in (["--algorithm=ucrl2-vtr=mine.py:UCRL2VTR"], []))
    assert copy["regrets"] == shipped["regrets"]
    assert "mine.py exists already" in said("copy", "lsvi-ucb")
    assert "Did you mean lsvi-ucb?" in said("copy", "lsvi", "other.py")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("// a\n{}", "at line 1 ('// a'). JSON has no comments"),
        ('{"a": 1,\n}', "no comma before"),
        (" ", "empty"),
    ],
)
def test_a_file_that_is_not_json_is_told_why(project, text, message):
    Path("case.json").write_text(text)
    assert message in said("eval", "case.json")


def test_a_report_with_a_figure_that_is_no_number_is_refused(project):
    report = json.loads((Path(__file__).parent / "released/format-1/report.json").read_bytes())
    report["results"][0]["tightness"] = float("nan")
    Path("report.json").write_text(json.dumps(report))
    assert "report.json: has a figure that cannot be compared" in said("diff", "report.json", "report.json")
