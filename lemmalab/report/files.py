"""Saving a record and its views, and reading one back."""

import uuid
from collections.abc import Mapping
from pathlib import Path

from lemmalab.claims.fields import validated
from lemmalab.claims.instances import instance_text, read_json
from lemmalab.errors import InputError, about
from lemmalab.report.markdown import markdown, summary
from lemmalab.report.record import FORMAT, Record


def write_atomically(path: Path, text: str) -> None:
    """Whatever happens, the path holds either its old content or all of the new."""
    write_together(path.parent, {path.name: text})


def write_together(folder: Path, texts: Mapping[str, str]) -> None:
    """No file is replaced until all are written, so a full disk cannot leave a mixture of old and new."""
    drafts: dict[Path, Path] = {}
    try:
        for name, text in texts.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{uuid.uuid4().hex}.tmp")
            drafts[path].write_text(text, encoding="utf-8")
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def save(record: Record, folder: Path) -> None:
    """The instance files come first, so that a report never names one that is missing."""
    texts = {}
    for result in record.results:
        for example in (result.tightest, result.counterexample, *(n.counterexample for n in result.necessity)):
            if example and example.file:
                texts[example.file] = instance_text(result.id, result.reading, example.inputs)
    texts["report.json"] = record.model_dump_json(indent=1) + "\n"
    try:
        texts |= _views(record)
    except Exception:  # a view can be built again, and the record may have taken an hour
        write_together(folder, texts)
        raise
    write_together(folder, texts)


def save_views(record: Record, folder: Path) -> None:
    write_together(folder, _views(record))


def _views(record: Record) -> dict[str, str]:
    from lemmalab.report.page import page  # Jinja is slow to import

    return {"report.md": markdown(record), "report.html": page(record)}


def save_summary(record: Record, folder: Path) -> None:
    from lemmalab.report.page import images

    drawn = images(record)
    figures = {f"figures/{name}": image for name, image in drawn.items()}
    write_together(folder, figures | {"README.md": summary(record, drawn)})


def read_record(path: Path) -> Record:
    """A report.json, or the folder that holds one."""
    file = path / "report.json" if path.is_dir() else path
    with about(file):
        if not (isinstance(data := read_json(file, newest=FORMAT), dict) and data.get("results")):
            raise InputError("must be a report.json that a run wrote")
        return validated(Record, data)
