"""The docs' examples run, and their tables name what exists."""

import re
from pathlib import Path

from lemmalab.claims.discovery import built_in_claims
from lemmalab.claims.papers import built_in_papers
from lemmalab.mdp import validate
from lemmalab.sweeps.spec import read_sweep

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def python_in(name):
    return "\n\n".join(re.findall(r"```python\n(.*?)```", page(name), flags=re.DOTALL))


def test_the_example_claims_hold_and_the_suggested_changes_break_them(pytester):
    pytester.makepyfile(code := python_in("docs/guides/your-lemma.md"))
    pytester.runpytest_subprocess().assert_outcomes(passed=3)
    pytester.makepyfile(code.replace("2 * maths", "1.4 * maths").replace("2 * n", "8 * n"))
    pytester.runpytest_subprocess("-k", "not more").assert_outcomes(failed=2)


def test_the_example_variant_waives_its_line_and_passes(pytester):
    pytester.makepyfile(mine=python_in("docs/guides/modify-a-learner.md"))
    options = ["--lab-profile=quick", "--lab-algorithm=lsvi-ucb=mine.py:StepCapped", "-k", "lsvi.alg1"]
    run = pytester.runpytest_subprocess(ROOT / "verify/lsvi_ucb", "-n0", "--lab-report=out", *options)
    run.assert_outcomes(passed=5, skipped=2)
    run.stdout.fnmatch_lines(["lsvi.alg1.q (printed) is not-run: waived*"])


def test_the_example_of_a_continuous_model_meets_the_assumptions():
    exec(python_in("docs/reference/models.md"), defined := {})
    validate(defined["MODEL"])
    assert defined["MODEL"].quadrature_error < 1e-4


def test_the_recorder_example_runs(capsys):
    exec(python_in("docs/reference/learners.md"), {})
    optimism, episodes = capsys.readouterr().out.splitlines()
    assert float(optimism.split(":")[1]) >= 0
    assert episodes.startswith("episodes began at [")


def rows_in(name):
    return re.findall(r"^\W*([\w.-]+)\W+(printed|repaired)[ |]+(theory|calibrated|-) ", page(name), flags=re.MULTILINE)


def test_the_deep_table_has_every_row_and_the_readme_some_of_them():
    rows = [(c.id, c.reading, regime or "-") for c in built_in_claims() for regime in c.regimes]
    assert rows_in("reports/README.md") == rows
    assert set() < set(rows_in("README.md")) < set(rows)


def test_the_sweeps_page_has_a_valid_grid_and_every_family_and_measure(tmp_path):
    (tmp_path / "grid.toml").write_text(
        re.findall(r"```toml\n(.*?)```", page("docs/reference/sweeps.md"), flags=re.DOTALL)[0]
    )
    assert len(read_sweep(tmp_path / "grid.toml").points) == 12
    families = [name for paper in built_in_papers() for name in paper.families]
    measures = [name for paper in built_in_papers() for role in paper.roles for name in role.engines.measures]
    assert families
    assert not [name for name in families if f"| `{name}` |" not in page("docs/reference/sweeps.md")]
    assert not [name for name in measures if f"`{name}`" not in page("docs/reference/runs.md")]


def test_every_link_between_the_pages_leads_to_a_file_and_a_heading():
    def anchors(file):
        headings = re.findall(r"^#+ (.*)", page(file), flags=re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    for file in [
        ROOT / "README.md",
        *ROOT.glob("*/README.md"),
        *ROOT.glob("examples/*/README.md"),
        *ROOT.glob("docs/**/*.md"),
    ]:
        for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page(file)):
            target = file.parent / path if path else file
            assert target.exists(), (file.name, path)
            assert not anchor or anchor in anchors(target), (file.name, path, anchor)
