"""`lemmalab list`, `explain` and `eval`, and instance files as people save and type them."""

import json
import re

import numpy as np
import pytest
from hypothesis import strategies as st
from support import built_in, draws
from typer.testing import CliRunner

from lemmalab.claims.cases import drawn_among
from lemmalab.claims.discovery import built_in_claims
from lemmalab.cli import app
from lemmalab.pytest_plugin import options as plugin_options
from lemmalab.spaces.base import Space

COINS = {"claim": "vtr.D1", "reading": "printed", "inputs": {"delta": "1/2", "epsilon": "-9/20"}}
BANDIT = {"kind": "linear", "features": [[[1, 0], [0, 1]]], "mu": [[[1], [1]]], "theta": [[0.9, 0.2]]}
PULL = [[0, 0, 0]]
WITNESSES = built_in("vtr.A3").file.with_name("witnesses")


def lemmalab(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def instance(claim, reading="printed", **inputs):
    return {"claim": claim, "reading": reading, "inputs": inputs}


def optimism(**changes):
    return instance("lsvi.B5", "repaired", **{"model": BANDIT, "beta": 0.3} | changes)


def divergence(**changes):
    inputs = {"delta": 0.3, "gap": 0.1, "signs": [1], "flip": 0, "steps": 2, "policy": {"0": [1]}}
    return instance("vtr.C4", **inputs | changes)


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(content, *options):
        path = tmp_path / "instance.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return lemmalab("eval", path, *options)

    return evaluate


def test_list_shows_every_claim(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the checkout also has the OFUL example
    lines = lemmalab("list").stdout.splitlines()
    assert [line.split()[0] for line in lines[1:]] == list(dict.fromkeys(claim.id for claim in built_in_claims()))


def test_explain_shows_both_readings_and_rechecks_the_witnesses():
    text = " ".join(lemmalab("explain", "VTR.a3").stdout.split())
    for part in [
        "As printed",
        "As repaired",
        "K(T) ≤ d log",
        r"K(T) \le d",
        "violated: lhs = 6, rhs = 5.74939",
        "may be the transcription's",
    ]:
        assert part in text


def test_the_help_of_verify_names_every_option_of_the_plugin():
    options = plugin_options.OPTIONS
    assert len(options) >= 7
    assert set(re.findall(r"--lab-[a-z-]+", lemmalab("verify", "--help").stdout)) == set(options)


def test_an_unknown_id_gets_the_nearest():
    result = lemmalab("explain", "lsvi.D2.uper")
    assert result.exit_code == 2
    assert "Did you mean lsvi.D2.upper" in result.stderr


def test_eval_gives_both_sides(evaluate):
    result = evaluate(COINS, "--json")
    sides = {"lhs": pytest.approx(0.8303656034108254), "rhs": pytest.approx(0.81)}
    verdict = {"holds": False, "unmet": [], "certificate": "interval"}
    assert json.loads(result.stdout) == {"claim": "vtr.D1", "reading": "printed", **sides, **verdict}
    assert result.exit_code == 1


def test_eval_gives_both_sides_outside_a_hypothesis_and_names_it(evaluate):
    result = evaluate(instance("lsvi.D2.upper", features=[[2, 0]], gram0=[[1, 0], [0, 1]]))
    assert "lhs = 4, rhs = 3.21888; outside the hypothesis ‖φ_t‖ ≤ 1 (2 against 1)" in result.stdout
    assert result.exit_code == 0


def test_sides_that_cannot_be_computed_are_undecided(evaluate):
    result = evaluate(instance("lsvi.D2.upper", features=[[1]], gram0=[[-1]]), "--json")
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["lhs"], answer["holds"]) == (1, None, None)
    assert answer["unmet"] == ["1 ≤ the smallest eigenvalue of Λ_0 (1 against -1)"]


def test_rounding_does_not_refute_a_true_lemma(evaluate):
    result = evaluate(instance("lsvi.D1", features=[[1, 1], [1, 1.000001], [1, 1]], ridge=1e-25))
    assert (result.exit_code, result.stdout) == (0, "lsvi.D1 (printed) holds: lhs = 2, rhs = 2\n")


@pytest.mark.parametrize("file", sorted(WITNESSES.glob("*.json")), ids=lambda file: file.stem)
def test_every_saved_counterexample_is_certified(file):
    assert json.loads(lemmalab("eval", file, "--json").stdout)["certificate"] in ("exact", "interval")


def test_a_hypothesis_that_fails_within_the_floats_tolerance_is_named(evaluate):
    result = evaluate(instance("lsvi.eq25", x="1.00000000001"))
    assert "outside the hypothesis x ≤ 1 (1.00000000001 against 1)" in result.stdout


def test_a_shortfall_at_another_radius_is_not_passed_off_as_a_counterexample(evaluate):
    assert "the lemma itself is about λ = 1 and the theory's radius" in evaluate(optimism(beta=0)).stdout


def test_eval_holds_a_file_to_what_it_expects(evaluate):
    repaired = instance("vtr.D1", "repaired", delta=0.25, epsilon=0.25)
    assert evaluate(repaired | {"expect": {"lhs": 0.1308, "rhs": 0.5, "tolerance": 1e-3}}).exit_code == 0
    result = evaluate(repaired | {"expect": {"lhs": 0.2, "rhs": 0.5}})
    assert (result.exit_code, "the file expects lhs = 0.2" in result.stdout) == (1, True)


def test_one_bad_file_does_not_stop_the_others(tmp_path):
    result = lemmalab("eval", tmp_path / "missing.json", tmp_path, WITNESSES / "B2-large-ridge.json")
    assert (result.exit_code, len(result.stderr.splitlines()), len(result.stdout.splitlines())) == (2, 2, 1)


def test_a_run_length_history_is_the_history_written_out(evaluate):
    short, long = ([{"repeat": 2, "episode": PULL}, PULL], [PULL] * 3)
    assert evaluate(optimism(history=short)).stdout == evaluate(optimism(history=long)).stdout
    assert "lhs = 0.075, rhs = 0 at episode 3" in evaluate(optimism(history=short)).stdout


def test_a_mixture_run_can_be_forced_along_a_path(evaluate):
    saved = json.loads((WITNESSES / "A3-stay-or-switch.json").read_bytes())
    saved["inputs"]["history"] = [{"repeat": 78, "steps": [[0, 1, 1], [1, 1, 0]]}]
    assert "lhs = 6, rhs = 5.74939" in evaluate(saved).stdout
    saved["inputs"]["steps"] = 100
    assert "must be at least 156" in evaluate(saved).stderr


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(COINS, indent=2).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        json.dumps(COINS).encode("utf-16"),
        json.dumps(COINS).upper().encode(),
        instance(" vtr.D1 ", delta=0.5, epsilon="-4.5E-1"),
        instance("vtr.D1", delta=" 1 / 2 ", epsilon=-0.45),
        {"claim": "vtr.D1", "inputs": COINS["inputs"], "format": 1, "note": "mine", "expect": None},
    ],
)
def test_a_file_as_typed_reads_like_a_clean_one(evaluate, content):
    assert evaluate(content, "--json").stdout == evaluate(COINS, "--json").stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is not JSON"),
        (b'{"claim": "vtr.D1",}', "line 1"),
        (b"\xff\xff\xff", "is not JSON"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
        (b'{"claim": "a", "claim": "b"}', "'claim' is given twice"),
        ([1, 2], "must be an object"),
        ({"claim": "vtr.D1"}, "inputs is missing"),
        (COINS | {"format": 2, "novelty": 1}, "upgrade lemmalab"),
        (COINS | {"Format": "2"}, "has format 2, and"),
        (COINS | {"readng": "repaired"}, "Did you mean reading?"),
        (COINS | {"claim": 7}, "claim=7"),
        (instance("vtr.thm5.5.mean"), 'set "reading" to "repaired"'),
        (instance("vtr.D1", delta=0.5), "epsilon is missing"),
        (instance("vtr.D1", delta="0,5", epsilon="1/0"), "'0,5' is not a finite number such as 0.25 or \"6/7\"; eps"),
        (instance("vtr.D1", delta=True, epsilon=0), "True is not"),
        (instance("vtr.D1", delta=float("nan"), epsilon=0), "nan is not"),
        (instance("vtr.D1", delta="1e999999999", epsilon=10**400), "not a finite number"),
        (instance("vtr.D1", delta=2, epsilon=0), "delta=2"),
        (instance("vtr.D1", delta=0.1, epsilon=-0.2), "epsilon=-0.2"),
        (instance("lsvi.D1", features=[[1, 0], [1]], ridge=1), "rectangular"),
        (instance("lsvi.D1", features=[], ridge=0), "non-empty array of shape (n, d); ridge=0"),
        (instance("lsvi.D2.upper", features=[[1, 0]], gram0=[[1]]), "shape (d=2, d=2)"),
        (instance("lsvi.D6", features=[[[0] * 101]], L=1, B=1, ridge=1, H=1, epsilon=1), "the limits are d=100"),
        (optimism(model=BANDIT | {"kind": "mixture"}), "kind='mixture' must be 'linear'"),
        (optimism(model=BANDIT | {"mu": [[[1], [0.9]]]}), "must sum to 1"),
        pytest.param(instance("lsvi.D1", features=[[0] * 30_000], ridge=1), "limit for a dimension", id="wide"),
        (optimism(model=BANDIT | {"mu": [[[1], [float("nan")]]]}), '"6/7", at [0][1][0]'),
        (optimism(model=BANDIT | {"features": [[[1e308, 1e308]]]}), "action 0 has inf in features·mu"),
        (optimism(episodes=3) | {"reading": "printed"}, 'these inputs fit "reading": "repaired"'),
        (optimism(episodes=1.5), "whole number"),
        (optimism(episodes=10**15), "the most that a trace can hold"),
        (optimism(history=[[[0, 2, 0]]]), "step [0, 2, 0]"),
        (optimism(history=[PULL, PULL * 2]), "must all be alike"),
        (optimism(history=[{"repeat": 1e12, "episode": PULL}]), "at most 1,000,000"),
        (instance("lsvi.eq21", features=[[1]], betas=[1, 2]), "one for each of the 1 features"),
        (
            instance("lsvi.D3.adaptive", noise="gaussian", d=1, length=1, steps=9, design="Pursue", delta=0.1, seed=0),
            "json: noise='gaussian': should be 'signs' or 'normal'",
        ),
        (divergence(steps=3), 'policy["00"]'),
        (divergence(steps=60), "steps=60"),
        (divergence(flip=1), "flip=1"),
        (divergence(gap=0.4), "gap=0.4"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_bad_file_gets_its_cause_on_one_line(evaluate, content, cause):
    result = evaluate(content)
    [line] = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in line


def test_every_built_in_input_has_a_type_that_checks_it():
    for claim in built_in_claims():
        inputs = [source.inputs for source in drawn_among(claim.cases) if not source.derive]
        spaces = {name for own in inputs for name, space in own.items() if isinstance(space, Space)}
        assert spaces >= {n for n, p in claim.parameters.items() if not hasattr(p.annotation, "__metadata__")}, claim.id


def test_no_value_in_any_place_gives_a_traceback(evaluate):
    leaves = st.sampled_from([None, True, -1, 0, 1, 0.5, 1e300, "", "x", "1/3"])
    junk = draws(st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(st.just("repeat"), inner)), 25)
    for good in (optimism(history=[PULL]), divergence(), instance("lsvi.D1", features=[[1]], ridge=1)):
        for name in good["inputs"]:
            for value in junk:
                result = evaluate(good | {"inputs": good["inputs"] | {name: value}})
                assert len(result.output.splitlines()) == 1
                assert "Error" not in result.output, (name, value)


def test_text_from_a_file_cannot_drive_the_terminal(evaluate):
    assert "\x1b" not in evaluate(instance("\x1b[2J")).output


def test_a_large_array_is_read(evaluate):
    result = evaluate(instance("lsvi.D1", features=np.ones((20_000, 5)).tolist(), ridge=1))
    assert "lhs = 0.99999, rhs = 5" in result.stdout


def test_json_says_when_a_case_could_not_have_failed(evaluate):
    assert json.loads(evaluate(optimism(beta=100), "--json").stdout)["trivial"] is True


def test_an_id_without_its_paper_gets_the_full_ones():
    assert "Did you mean lsvi.B5 or vtr.B5?" in lemmalab("explain", "b5").stderr
