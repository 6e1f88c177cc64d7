"""Saving a record and its views."""

import uuid
from pathlib import Path

from lemmalab.claims.instances import instance_text
from lemmalab.report.markdown import markdown
from lemmalab.report.record import Record


def write_atomically(path: Path, text: str) -> None:
    """Whatever happens, the path holds either its old content or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save(record: Record, folder: Path) -> None:
    """The instance files come first, so that a report never names one that is missing."""
    for result in record.results:
        for example in (result.tightest, result.counterexample, *(n.counterexample for n in result.necessity)):
            if example and example.file:
                write_atomically(folder / example.file, instance_text(result.id, result.reading, example.inputs))
    write_atomically(folder / "report.json", record.model_dump_json(indent=1) + "\n")
    write_atomically(folder / "report.md", markdown(record))
