"""Errata by cause, what a run says of the main results, and the map of each paper."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support import lemmalab, saved_report

from lemmalab import AtMost, Erratum, InputError, Paper, Passage, Sample, spaces
from lemmalab.claims.discovery import built_in_claims
from lemmalab.claims.papers import built_in_papers
from lemmalab.evidence.judge import judge
from lemmalab.report import errata, terminal
from lemmalab.report.files import read_record, save
from lemmalab.report.letter import letter
from lemmalab.report.markdown import markdown
from lemmalab.report.page import page
from lemmalab.report.record import PaperRecord, Record

PAPER = Paper("mine", title="Mine")
CASES = Sample({"x": spaces.reals(0, 1)}, n=10)
HOLE = Erratum("A hole", severity="theorem", cause="It leaks.", example="Take x = 1.", repair="Double it.")
SLIP = Erratum("A slip", severity="slip", kind="typo", cause="A sign is wrong.")
SIDES = {
    "holds": lambda x: AtMost(x, 2),
    "refuted": lambda x: AtMost(x + 1, 0.5),
    "vacuous": lambda x: AtMost(x, 2, trivial=True),
}


@cache
def row(id, verdict, reading="printed", erratum=None, uses=(), regime=None):
    cases = replace(CASES, vacuous="it is short", regime=regime)
    claim = PAPER.claim(f"mine.{id}", id, cases=cases, reading=reading, erratum=erratum, uses=uses)(SIDES[verdict])
    return judge(claim, regime, profile="quick")


def record_of(*rows, contents=()):
    papers = {"mine": PaperRecord(title="Mine", authors="", theorems={"mine.thm": "Theorem 1"}, contents=contents)}
    facts = {"profile": "quick", "seed": 0, "partial": False, "commit": None, "versions": {}, "learners": {}}
    return Record(**facts, papers=papers, results=[row.model_copy() for row in rows])


def false_theorem():
    return row("thm", "refuted", erratum=HOLE, uses=("mine.lemma",))


@pytest.mark.parametrize(
    ("theorem", "lemmas", "words", "survives"),
    [
        ("holds", [("holds",)], "survives", True),
        ("holds", [("refuted", "printed", HOLE), ("holds", "repaired")], "survives", True),
        ("holds", [("holds",), ("refuted", "printed", None, (), "calibrated")], "survives", True),
        ("vacuous", [("holds",)], "not tested (mine.thm is vacuous)", None),
        ("holds", [("vacuous",)], "not tested (mine.lemma is vacuous)", None),
        ("holds", [], "not tested (mine.lemma is not in this run)", None),
        ("holds", [("refuted", "printed", HOLE)], "not tested (mine.lemma has no repair in this run)", None),
        ("holds", [("refuted",)], "not confirmed (mine.lemma fails)", False),
        ("refuted", [("vacuous",)], "not confirmed (mine.thm fails)", False),
    ],
)
def test_a_theorem_survives_only_if_all_beneath_it_was_informative(theorem, lemmas, words, survives):
    repaired = row("thm", theorem, "repaired", uses=("mine.lemma",))
    record = record_of(false_theorem(), repaired, *(row("lemma", *lemma) for lemma in lemmas))
    errata.record_survival(record)
    assert record.results[0].erratum.main_result_survives is survives
    for view in (markdown(record), letter(record), page(record), "\n".join(terminal.errata_by_cause(record))):
        assert f"Theorem 1: {words}" in view


def test_a_false_theorem_without_its_repair_is_not_tested():
    [fate] = errata.all_fates(record_of(false_theorem(), row("lemma", "holds")))
    assert fate.obstacles == ["mine.thm has no repair in this run"]


def test_an_old_report_is_not_taken_at_its_word():
    record = read_record(Path(__file__).with_name("released") / "format-1")
    [cause] = errata.causes(record)
    assert (cause.erratum.main_result_survives, cause.survives) == (True, None)
    assert cause.erratum.cause.split()[0] in letter(record)


def test_causes_are_counted_before_rows_and_the_gravest_leads():
    slips = [row(id, "refuted", erratum=SLIP) for id in "abc"]
    unproved = row("d", "holds", erratum=HOLE.without_counterexample())
    record = record_of(*slips, unproved, false_theorem())
    assert [(cause.erratum, cause.ids) for cause in errata.causes(record)] == [
        (HOLE, ["mine.d", "mine.thm"]),
        (SLIP, ["mine.a", "mine.b", "mine.c"]),
    ]
    assert terminal.errata_by_cause(record)[0] == (
        "Errata, 2 causes: 1 that matters, 1 slip. 4 rows are refuted as printed."
    )
    assert re.findall("^### (.*)", letter(record), flags=re.MULTILINE) == ["1. A hole", "Slips"]


def test_the_letter_names_the_main_result_first_and_only_a_few_checks():
    lemmas = [row(id, "refuted", erratum=HOLE) for id in "abcde"]
    theorem = false_theorem().model_copy(update={"theorem": True})
    text = letter(record_of(*lemmas, theorem))
    assert "Checks: `mine.thm`, `mine.a`, `mine.b`, `mine.c`, and 2 more in the report." in text


def test_what_only_does_not_follow_passes_until_it_is_refuted():
    gap = Erratum("A gap", severity="step", kind="does not follow", cause="A factor is lost.")
    assert row("a", "holds", erratum=gap).expected
    assert not row("a", "refuted", erratum=gap).expected
    assert "we have no counterexample" in letter(record_of(row("a", "holds", erratum=gap)))
    assert not letter(record_of(row("a", "refuted", erratum=gap)))


def test_an_erratum_that_the_run_did_not_refute_is_not_sent():
    assert not letter(record_of(row("a", "holds", erratum=SLIP)))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Erratum(cause="c"), "needs a title and a severity"),
        (lambda: Erratum("t", severity="step", cause="c", main_result_survives=True), "each run works it out"),
        (lambda: Erratum("t", severity="step", cause="c", exmple="e"), "no argument 'exmple'.*example"),
        (lambda: Erratum("t", severity="grave", cause="c"), "'theorem', 'step' or 'slip'"),
        (lambda: "a typo", "must be an Erratum"),
        (lambda: Passage("(1)"), "either claims"),
        (lambda: Passage("(1)", "mine.a"), "list of ids"),
        (lambda: Passage("(1)", ["`a`"]), "no claim's id"),
    ],
)
def test_a_bad_declaration_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        PAPER.claim("mine.a", "", cases=CASES, erratum=make())(SIDES["holds"])


def test_users_text_stays_text():
    markup = "<script>x</script> [a](b) **e** | `f`\n\n# g"
    texts = dict.fromkeys(["cause", "place", "printed", "example", "repair", "effect", "credit"], markup)
    rows = [row(grade, "refuted", erratum=Erratum(markup, severity=grade, **texts)) for grade in ("theorem", "slip")]
    record = record_of(*rows, contents=[Passage(markup, unchecked=markup, remark=markup)])
    for html in (MarkdownIt().enable("table").render(view(record)) for view in (letter, markdown)):
        assert not any(tag in html for tag in ["<script", 'href="b"', "<strong>e", "<code>f"])
        assert html.count("<h1>") == 1
    assert "<script>x" not in page(record)


def test_the_letter_is_written_with_the_report_and_replaces_only_itself(tmp_path):
    save(record_of(false_theorem()), tmp_path)
    assert lemmalab("report", tmp_path, "--summary", "--output", tmp_path / "out").exit_code == 0
    assert (tmp_path / "out/errata.md").read_bytes() == (tmp_path / "errata.md").read_bytes()
    save(record_of(row("a", "holds")), tmp_path)
    assert not (tmp_path / "errata.md").exists()
    (tmp_path / "errata.md").write_text("my own")
    with pytest.raises(InputError, match="left as it is"):
        save(record_of(false_theorem()), tmp_path)
    assert (tmp_path / "errata.md").read_text() == "my own"


def test_a_run_records_the_map_and_what_survives(pytester):
    pytester.makepyfile(
        """
        from lemmalab import AtMost, Erratum, Paper, Passage, Sample, Theorem, spaces
        contents = [Passage("Theorem 1", ["mine.thm"]), Passage("(2)", unchecked="It is a definition.")]
        PAPER = Paper("mine", title="Mine", theorems=[Theorem("mine.thm", "Theorem 1")], contents=contents)
        HOLE = Erratum("A hole", severity="theorem", cause="It leaks.")
        X = Sample({"x": spaces.reals(0, 1)}, n=10)
        printed = PAPER.claim("mine.thm", "", cases=X, erratum=HOLE)(lambda x: AtMost(x + 1, 0.5))
        repaired = printed.repaired()(lambda x: AtMost(x, 2))
        """
    )
    pytester.runpytest_subprocess("-n0").stdout.fnmatch_lines(["- A hole (*", "- Theorem 1: survives"])
    report = saved_report()
    assert report["results"][0]["erratum"]["main_result_survives"] is True
    assert [passage["claims"] for passage in report["papers"]["mine"]["contents"]] == [["mine.thm"], []]
    for view in ("report.md", "report.html"):
        assert "Of its 2 passages, 1 has a check" in Path("reports/latest", view).read_text(encoding="utf-8")


def numbered(letter, last, *, form="%s"):
    return [form % (f"{letter}.{n}" if letter else n) for n in range(1, last + 1)]


NUMBERED = {
    "lsvi": [
        *numbered("", 28, form="(%s)"),
        *numbered("B", 6, form="Lemma %s"),
        *numbered("C", 7, form="Lemma %s"),
        *(name for name in numbered("D", 6, form="Lemma %s") if name != "Lemma D.3"),
        *["Assumption A", "Assumption B", "Example 2.1", "Example 2.2", "Algorithm 1"],
        *["Proposition 2.3", "Proposition 5.1", "Proposition A.1", "Theorem 3.1", "Theorem 3.2", "Theorem D.3"],
    ],
    "vtr": [
        *(name for part, n in {"A": 2, "B": 1, "C": 2, "D": 16}.items() for name in numbered(part, n, form="(%s)")),
        *(name for part, n in {"A": 6, "B": 5, "D": 1}.items() for name in numbered(part, n, form="Lemma %s")),
        *["Remark C.1", "Lemma C.2", "Lemma C.3", "Lemma C.4", "Theorem 5.1", "Theorem 5.3", "Theorem 5.5"],
    ],
}


@pytest.mark.parametrize("paper", built_in_papers(), ids=lambda paper: paper.id)
def test_the_map_has_every_numbered_passage_and_every_claim(paper):
    names = [passage.name for passage in paper.contents]
    assert len(set(names)) == len(names)
    assert not [wanted for wanted in NUMBERED[paper.id] if not any(wanted in name for name in names)]
    mapped = {id for passage in paper.contents for id in passage.claims}
    claims = [claim for claim in built_in_claims() if claim.paper.id == paper.id]
    assert {claim.id for claim in claims if not claim.ours} <= mapped <= {claim.id for claim in claims}


def test_each_finding_that_matters_is_told_in_full():
    leading = {claim.erratum for claim in built_in_claims() if claim.is_false and claim.erratum.leads}
    assert len(leading) == 5
    assert all(e.place and e.printed and e.example and e.repair and e.effect for e in leading)


def test_the_manual_gives_the_coverage_of_the_map():
    readme = " ".join((Path(__file__).parents[1] / "docs/findings/README.md").read_text(encoding="utf-8").split())
    for paper in built_in_papers():
        assert f"{len(paper.contents)} passages {sum(bool(p.claims) for p in paper.contents)} " in readme
