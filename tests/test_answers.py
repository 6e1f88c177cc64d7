"""What the views say first, the figures before and after, pictures, and the LaTeX appendix."""

import json
import shutil
import subprocess

import pytest
from hypothesis import strategies as st
from support import built_in
from typer.testing import CliRunner

from lemmalab import AtMost, Erratum, InputError, Paper, Picture, Search, Series, Theorem, claim
from lemmalab.claims.discovery import built_in_claims
from lemmalab.claims.papers import built_in_papers
from lemmalab.cli import app
from lemmalab.evidence.judge import judge, not_run
from lemmalab.evidence.pictures import add_picture
from lemmalab.mdp import LinearMDP, hard_instance
from lemmalab.pytest_plugin.standing import AboutAPaper
from lemmalab.report import answers, learner, overview, tex, wording
from lemmalab.report.digest import digest
from lemmalab.report.files import read_record, save
from lemmalab.report.page import page
from lemmalab.report.record import Record

X = {"x": st.just(1)}
SLIP = Erratum("A slip", severity="slip", cause="A slip.")
MARKUP = r"[1] \input{gone} $x_1^2 & 50% #~ é β̂ ≤ Eₜ 中"


def record_of(results, papers=()):
    fields = {"profile": "quick", "seed": 0, "partial": False, "commit": None, "versions": {}, "learners": {}}
    return Record(results=results, papers=dict(papers), **fields)


def lemmalab(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def rows_of(paper, id, state, **more):
    """A claim that holds, fails, is vacuous, or is false as printed and then holds once repaired."""
    cases = Search(X, vacuous="short") if state == "vacuous" else Search(X)
    erratum, bound = SLIP if state in ("repaired", "unrepaired") else None, 4 if state in ("holds", "vacuous") else 0.5
    printed = paper.claim(id, "Lemma 1", cases=cases, erratum=erratum, **more)(
        lambda x: AtMost(x, bound, trivial=state == "vacuous")
    )
    readings = [printed, printed.repaired()(lambda x: AtMost(x, 4))] if state == "repaired" else [printed]
    return [judge(each, profile="quick") for each in readings], AboutAPaper.of(printed).papers


@pytest.mark.parametrize(
    ("theorem", "lemma", "words"),
    [
        ("holds", "holds", "Stands"),
        ("holds", "repaired", "Stands, but its proof needs repair"),
        ("holds", "unrepaired", "Holds, but some steps are untested"),
        ("holds", "vacuous", "Holds, but some steps are untested"),
        ("holds", "fails", "A step of its proof fails in this run"),
        ("repaired", "holds", "False as printed. Stands once repaired"),
        ("repaired", "fails", "False as printed. A step of its proof fails in this run"),
        ("unrepaired", "holds", "False as printed"),
        ("vacuous", "holds", "Not tested in this run"),
        ("fails", "holds", "Fails in this run"),
    ],
)
def test_a_theorem_stands_only_if_all_beneath_it_does(theorem, lemma, words):
    paper = Paper("mine", title="Mine", theorems=[Theorem("mine.thm", "Theorem 1")])
    (top, papers), (below, _) = (
        rows_of(paper, "mine.thm", theorem, uses=["mine.step"]),
        rows_of(paper, "mine.step", lemma),
    )
    record = record_of([*top, *below], papers)
    assert [answer.words for answer in answers.theorems(record)] == [words]
    assert answers.in_proof_order(overview.by_claim(record.results)) == ["mine.step", "mine.thm"]
    assert f"<b>{words}</b>" in page(record)


@pytest.mark.parametrize(("lemma", "shown"), [("holds", "thm"), ("fails", "thm (but not its proof)")])
def test_a_learner_that_keeps_a_theorem_may_lose_its_proof(lemma, shown):
    paper = Paper("mine", title="Mine", theorems=[Theorem("mine.thm", "Theorem 1")])
    rows = rows_of(paper, "mine.thm", "holds", uses=["mine.step"])[0] + rows_of(paper, "mine.step", lemma)[0]
    record = record_of([row.model_copy(update={"learners": ["role"]}) for row in rows])
    record.learners["role"] = {"class": "Mine"}
    assert learner.standing(record, "role", "", width=100)[1].split() == ["theorems", "kept", *shown.split()]


def test_a_repair_does_not_speak_for_a_printed_theorem_that_did_not_run():
    rows, papers = rows_of(Paper("mine", title="Mine", theorems=[Theorem("mine.thm", "T")]), "mine.thm", "repaired")
    rows[0].verdict = "not-run"
    assert answers.theorems(record_of(rows, papers))[0].words == "Not tested as printed. Stands once repaired"


def test_a_long_run_says_why_its_rows_were_vacuous():
    [row], _ = rows_of(Paper("mine", title="Mine"), "mine.a", "vacuous")
    rows = [row.model_copy(update={"id": f"mine.{i}", "reason": f"Reason {min(i, 1)}. More."}) for i in range(6)]
    assert dict(digest(record_of(rows)))["Not checked"] == [
        "5 rows vacuous (mine.1, mine.2, mine.3 and 2 more): Reason 1",
        "1 row vacuous (mine.0): Reason 0",
    ]


def test_a_learner_does_not_lose_a_row_that_could_not_have_failed():
    [row], _ = rows_of(Paper("mine", title="Mine"), "mine.a", "vacuous")
    assert learner.fate(row.model_copy(update={"expected": False})) == "not judged"


def test_a_long_run_without_a_paper_is_summed_up_by_its_loosest_bounds():
    rows = [pictured(None).model_copy(update={"id": f"mine.{i}", "slack": i}) for i in range(2, 40)]
    [(heading, lines)] = digest(record_of(rows))
    assert (heading, [line.split()[0] for line in lines]) == ("The loosest bounds", ["mine.39", "mine.38", "mine.37"])


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("", "Two coins"),
        ("Lemma 3", "Lemma 3, two coins"),
        ("Lemma 3, Pinsker", "Lemma 3, Pinsker"),
        ("Lemma 3, " + "long " * 20, "Lemma 3, two coins"),
        ("Smith, " + "Jones, " * 20, "Two coins"),
    ],
)
def test_a_title_is_made_from_the_source(source, title):
    def two_coins(x):
        return AtMost(x, 2)

    assert judge(claim("mine.one", inputs=X, source=source)(two_coins), profile="quick").title == title


def test_built_in_titles_and_steps_name_claims_and_no_title_is_used_twice():
    claims = {each.id: each for each in reversed(built_in_claims())}
    assert {id for paper in built_in_papers() for id in paper.titles} <= claims.keys()
    assert {id for each in built_in_claims() for id in each.steps.values()} <= claims.keys()
    assert len({(each.paper.id, each.title) for each in claims.values()}) == len(claims)


def test_a_row_that_holds_beyond_its_bound_gives_its_failure_rate():
    made = claim("mine.rate", inputs=X, failure_rate=0.2)(lambda x, seed: AtMost(3 * (seed % 10 == 0), 1))
    row = judge(made, profile="quick")
    assert (row.verdict, row.tightness) == ("holds", 3)
    assert sum(ratio == 3 for *_, ratio in row.seen) > 1  # its plot shows the failures, and not only the one rechecked
    assert wording.failure_rate(row).endswith("runs, where 20% may")
    assert wording.failure_rate(row) in page(record_of([row])).partition('class="claim"')[2].partition("</summary>")[0]


def pictured(picture, **more):
    made = claim("mine.one", inputs=X, picture=picture, **more)(lambda x: AtMost(x, 2))
    add_picture(row := judge(made, profile="quick"), made)
    return row


@pytest.mark.parametrize("log", ["", "xy"])
@pytest.mark.parametrize("y", [[0, 0, 0], [-1, float("nan"), 5], [1e-320, 1e308, -1e308], [1e-100, 1, 1e100]])
def test_a_picture_of_any_numbers_is_saved_and_drawn(tmp_path, y, log):
    row = pictured(lambda x: Picture("Mine", [Series("a", [x, 2, 3], y)], log=log, marks={"never": None, "at": 0}))
    save(record_of([row]), tmp_path)
    assert row.picture.series[0].points[0][0] == 1
    assert read_record(tmp_path).results[0].picture == row.picture


@pytest.mark.parametrize(
    ("picture", "words"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: [1], "must return a Picture, not list"),
        (lambda: Picture("A", [Series("a", range(501), 0)]), "keep at most 500"),
        (lambda: Picture("A", [Series("a", [1, 2], [1, 2, 3])]), "of one length"),
    ],
)
def test_a_picture_that_fails_is_reported_and_leaves_the_verdict(picture, words):
    row = pictured(picture)
    assert (row.verdict, row.expected) == ("holds", True)
    assert words in row.no_picture
    assert words in page(record_of([row]))
    with pytest.raises(InputError, match="picture must be a function"):
        pictured("regret.png")


@pytest.mark.parametrize("id", ["lsvi.thm3.1", "vtr.thm5.1"])
def test_a_regret_picture_ends_at_the_two_sides_of_its_theorem(id):
    theorem = built_in(id, "repaired")
    if id.startswith("lsvi"):
        inputs = {"model": LinearMDP.tabular([[[[1.0], [1.0]]]], [[[0.0, 1.0]]]), "episodes": 10**7}
    else:
        inputs = {"model": hard_instance(signs=[1], delta=0.5, gap=0.3), "steps": 10**7}
    sides, picture = theorem(**inputs), theorem.picture(theorem.run_on(inputs))
    regret, bound, worst = (series.points for series in picture.series)
    assert regret[-1] == pytest.approx((1e7, sides.lhs), rel=1e-4)
    assert bound[-1] == pytest.approx((1e7, sides.rhs), rel=1e-4)
    [first] = picture.marks.values()
    assert all((above < linear) == (n >= first) for (n, above), (_, linear) in zip(bound, worst, strict=True))


def test_diff_lists_every_row_about_the_learner_with_the_largest_move_first(tmp_path):
    def write(name, **tightness):
        rows = {
            id: {"verdicts": ["holds"], "figures": {"tightness": ends}, "learner": id != "algebra"}
            for id, ends in tightness.items()
        }
        (tmp_path / name).write_text(json.dumps({"profile": "quick", "seeds": [0, 1], "rows": rows}))
        return tmp_path / name

    old = write("old", algebra=(1, 1), still=(0.2, 0.4), little=(0.8, 0.9), much=(0.51, 0.7))
    new = write("new", algebra=(1, 1), still=(0.3, 0.3), little=(0.99, 0.99), much=(0.29, 0.29))
    result = lemmalab("diff", old, new)
    assert result.exit_code == 0
    assert [" ".join(line.split()) for line in result.stdout.splitlines()[1:]] == [
        "much 0.51 to 0.7 0.29 -43% tightness",
        "little 0.8 to 0.9 0.99 +10% tightness",
        "still 0.2 to 0.4 0.3 same tightness",
        "",
        "No changes in 4 shared rows.",
    ]


def test_the_summary_of_the_whole_suite_fits_a_screen(pytester):
    """Every row is given the verdict that it is declared to have, since judging them takes minutes."""
    pytester.makepyfile(
        declared="""
        from lemmalab.claims.result import Evidence
        from lemmalab.evidence.judge import not_run
        from lemmalab.pytest_plugin import items
        from lemmalab.report import files

        def as_declared(claim, regime, **_):
            verdict = "refuted" if claim.is_false else "holds"
            row = not_run(claim, regime, "")
            row.evidence = [Evidence(
                name="", cases=1, informative=1, violations=0, undecided=0, unmet=0, tightness=0.5
            )]
            return row.model_copy(update={"verdict": verdict, "expected": True, "tightness": 0.5, "slack": 2.0})

        items.judge, items.add_slack = as_declared, lambda *_, **__: None
        files._views = lambda record: {}  # they take seconds, and have tests of their own
    """
    )
    run = pytester.runpytest_subprocess("-p", "declared", "--pyargs", "lemmalab.verify", "--lab-report=out")
    assert (run.ret, len(run.outlines) <= 60) == (0, True)
    run.stdout.fnmatch_lines(
        ["    Theorem 3.1: False as printed*", "*The normalisation gap*", "*elliptical potential*2×"]
    )
    rows = {row.id: row for row in read_record(pytester.path / "out").results}
    assert rows["lsvi.D1"].replay.startswith("pytest --pyargs 'lemmalab.verify.lsvi_ucb.test_d1_potential::")


def test_text_stays_text_in_latex():
    assert tex.escaped(r"\end{x} 5% a_b") == r"\textbackslash{}end\{x\} 5\% a\_b"
    assert tex.escaped("β̂ ≤ Eₜ 中") == r"\^{$\beta${}} $\le${} E\textsubscript{t} {[}U+4E2D{]}"
    assert not [each.title for each in built_in_claims() if "U+" in tex.escaped(each.title)]


def test_the_appendix_has_a_table_and_figures_and_replaces_only_its_own_files(tmp_path):
    row = pictured(lambda: Picture(MARKUP, [Series(MARKUP, [1, 2], [3, 4])], caption=MARKUP), source=MARKUP)
    save(record_of([row, not_run(built_in("vtr.D1"), None, "")]), tmp_path)
    assert lemmalab("report", tmp_path, "--latex").exit_code == 0
    table = (folder := tmp_path / "latex").joinpath("claims.tex").read_text()
    assert tex.escaped(MARKUP) in table
    assert "holds & 1/1 & 0.500 & 2.000" in table
    assert [file.read_bytes()[:4] for file in folder.glob("figures/*")] == [b"%PDF"] * 2
    if shutil.which("pdflatex"):
        subprocess.run(["pdflatex", "-halt-on-error", "-no-shell-escape", "appendix"], cwd=folder, check=True)
    (folder / "claims.tex").write_text("mine")
    refused = lemmalab("report", tmp_path, "--latex")
    assert (refused.exit_code, "claims.tex is not part of an appendix" in refused.stderr) == (2, True)
