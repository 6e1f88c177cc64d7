"""Saving a record and its views, and reading one back."""

import uuid
from pathlib import Path

from pydantic import ValidationError

from lemmalab.claims.fields import causes
from lemmalab.claims.instances import instance_text, read_json
from lemmalab.errors import InputError
from lemmalab.report.markdown import markdown, summary
from lemmalab.report.record import FORMAT, Record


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
    save_views(record, folder)


def save_views(record: Record, folder: Path) -> None:
    from lemmalab.report.page import page  # Jinja is slow to import

    write_atomically(folder / "report.md", markdown(record))
    write_atomically(folder / "report.html", page(record))


def save_summary(record: Record, folder: Path) -> None:
    from lemmalab.report.page import images

    for name, image in (drawn := images(record)).items():
        write_atomically(folder / "figures" / name, image)
    write_atomically(folder / "README.md", summary(record, drawn))


def read_record(path: Path) -> Record:
    """A report.json, or the folder that holds one."""
    file = path / "report.json" if path.is_dir() else path
    try:
        if not (isinstance(data := read_json(file, newest=FORMAT), dict) and data.get("results")):
            raise InputError("must be a report.json that a run wrote")
        return Record.model_validate(data)
    except ValidationError as error:
        raise InputError(f"{file}: {causes(error)}") from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
