"""The manual's commands and examples do what it shows, and its tables and links name what exists."""

import re

import pytest
from manual import BLOCK, PAGES, ROOT, Session, Transcript, check_arguments

from lemmalab.claims.discovery import built_in_claims
from lemmalab.claims.papers import built_in_papers
from lemmalab.cli import app
from lemmalab.pytest_plugin.options import OPTIONS

ROW = "mine.L2  holds  35/35  0.721"


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("file", [file for file in PAGES if BLOCK.search(page(file))], ids=lambda file: file.stem)
def test_a_reader_who_follows_the_page_sees_what_it_shows(file, tmp_path):
    differences = Session(file, tmp_path.resolve()).differences()
    assert not differences, "\n\n".join([*differences, f"To accept this, run: python tests/manual.py {file}"])


@pytest.mark.parametrize(
    ("printed", "is_accepted"),
    [
        (["mine.L2  holds  1,200/1,300  0.719"], True),
        (["mine.L2 holds", "  35/35 0.721"], True),
        (["mine.L2  refuted  35/35  0.721"], False),
        (["mine.L3  holds  35/35  0.721"], False),
        (["mine.L2  holds  35/35  0.5"], False),
        ([], False),
    ],
)
def test_words_and_quoted_figures_are_held_but_other_digits_are_not(printed, is_accepted):
    transcript = Transcript("pytest", ["…", ROW, "…"], ["a header", *printed, "a footer"], 0)
    assert (not transcript.differences("The tightness is 0.721.")) == is_accepted


def test_refreshing_keeps_the_gaps():
    output = ["a header", "claim verdict", "mine.L1 holds", "mine.L2 refuted 9/9 1.5", "a footer"]
    assert Transcript("pytest", ["…", "claim", ROW, "…"], output, 0).real == ["…", *output[1:4], "…"]


@pytest.mark.parametrize(
    "command",
    ["lemmalab slack x --ovre d=1", "lemmalab verify --lab-profil2 quick", "pytest verify/gone", "lemmalab run gone"],
)
def test_a_command_that_is_not_run_must_still_be_right(command):
    with pytest.raises(Exception, match=r"--ovre|--lab-profil2|gone|model"):
        check_arguments(command)


def rows_in(name):
    return re.findall(r"^\W*([\w.-]+)\W+(printed|repaired)[ |]+(theory|calibrated|-) ", page(name), flags=re.MULTILINE)


def test_the_saved_run_has_every_row():
    rows = [(c.id, c.reading, regime or "-") for c in built_in_claims() for regime in c.regimes]
    assert rows_in("reports/README.md") == rows


def test_the_reference_has_every_command_option_family_and_measure():
    papers = built_in_papers()
    wanted = {
        "commands": [*OPTIONS, *(f"`lemmalab {c.name or c.callback.__name__}" for c in app.registered_commands)],
        "models": [f"| `{name}` |" for paper in papers for name in paper.families],
        "runs": [f"`{name}`" for paper in papers for role in paper.roles for name in role.engines.measures],
    }
    for name, words in wanted.items():
        assert words
        assert not [word for word in words if word not in page(f"docs/reference/{name}.md")]


def test_every_link_between_the_pages_leads_to_a_file_and_a_heading():
    def anchors(file):
        headings = re.findall(r"^#+ (.*)", page(file), flags=re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    for file in [*PAGES, ROOT / "CHANGELOG.md", *ROOT.glob("*/README.md")]:
        for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page(file)):
            target = file.parent / path if path else file
            assert target.exists(), (file.name, path)
            assert not anchor or anchor in anchors(target), (file.name, path, anchor)


def test_every_page_that_the_source_names_exists():
    files = [file for top in ("algorithms", "benchmarks", "lemmalab", "verify") for file in (ROOT / top).rglob("*.py")]
    named = {path for file in files for path in re.findall(r"docs/[\w/-]+\.md", page(file))}
    assert named
    assert not [path for path in named if not (ROOT / path).exists()]
