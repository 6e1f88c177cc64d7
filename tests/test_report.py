"""The record's views, and saving them."""

from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from lemmalab import AtMost, claim, spaces
from lemmalab.evidence.judge import judge
from lemmalab.report import terminal
from lemmalab.report.files import save, write_atomically
from lemmalab.report.markdown import markdown
from lemmalab.report.record import Record

MARKUP = "<script>x</script> [a](b) ![c](d) **e** | `f` \x1b[31m"


def record_of(function, **options):
    result = judge(claim("mine.one", inputs={"x": spaces.reals(0, 1)}, **options)(function), profile="quick")
    return Record(profile="quick", seed=0, partial=False, commit=None, versions={}, learners={}, results=[result])


def test_a_saved_record_reads_back_whole(tmp_path):
    record = record_of(lambda x: AtMost(x, 0.5))
    save(record, tmp_path)
    assert Record.model_validate_json((tmp_path / "report.json").read_bytes()) == record
    assert (tmp_path / record.results[0].counterexample.file).is_file()
    assert "| `mine.one` | printed | - | REFUTED |" in (tmp_path / "report.md").read_text(encoding="utf-8")


def test_a_narrow_violation_does_not_round_to_the_bound():
    _, row = terminal.table(record_of(lambda x: AtMost(1.00002 * x, 1)).results)
    assert row.split()[-2] == "1.00002"


def test_users_text_stays_text():
    def raises(x):
        raise ValueError(MARKUP)

    raises.__doc__ = f"# {MARKUP}\n\n1. {MARKUP}"
    record = record_of(raises, source=MARKUP, statement=f"```\n{MARKUP}", hypotheses={MARKUP: lambda x: True})
    page = MarkdownIt().enable("table").render(markdown(record))
    assert not any(tag in page for tag in ["<script", "<img", 'href="b"', "<strong>e", "<code>f", "<ol", "\x1b"])
    assert page.count("<h1>") == 1
    assert page.count("&lt;script&gt;") >= 6
    assert "\x1b" not in terminal.failure(record.results[0])


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "report.json"
    write_atomically(path, "old")

    def disk_full(self, text, encoding):
        self.write_bytes(text[:1].encode())
        raise OSError("full")

    monkeypatch.setattr(Path, "write_text", disk_full)
    with pytest.raises(OSError, match="full"):
        write_atomically(path, "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("report.json", "old")]
