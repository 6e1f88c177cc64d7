"""Instance files: one claim's inputs as JSON data. Saved counterexamples use the same format."""

import json
import reprlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator

from lemmalab.claims.cases import drawn_among
from lemmalab.claims.claim import Claim
from lemmalab.errors import InputError, Unreadable, about
from lemmalab.fields import Count, NonNegative, Real, entry, read_anything, read_arguments
from lemmalab.spaces.base import Space
from lemmalab.words import folded

FORMAT = 1
MAX_BYTES = 32 * 2**20


@dataclass(frozen=True)
class Expectation:
    """The sides that the file's author computed."""

    lhs: Real
    rhs: Real
    tolerance: NonNegative = 1e-9


def _read_expectation(data: object) -> Expectation:
    return Expectation(**read_arguments(Expectation, data))


@dataclass(frozen=True)
class Instance:
    """A file's content. Its inputs stay plain data until the claim is known."""

    claim: Annotated[str, "the id"]
    inputs: Annotated[dict[str, Any], "by parameter"]
    reading: Annotated[str, "printed or repaired"] = "printed"
    note: Annotated[str, "for the reader"] = ""
    expect: Annotated[Expectation | None, PlainValidator(_read_expectation)] = None
    format: Count = FORMAT
    constants: Annotated[dict[str, Real] | None, "by name, where they are not the stated ones"] = None


def read_instance(path: Path) -> Instance:
    data = read_json(path, newest=FORMAT)
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if value is not None}
        if entry(data, "features"):
            raise InputError('is a model. Give it to `lemmalab run --model`, or put it under "inputs" beside a "claim"')
    return Instance(**read_arguments(Instance, data))


def read_bytes(path: Path, *, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from None
    if len(content) > limit:
        raise InputError(f"is larger than the limit of {limit // 2**20} MiB")
    return content


def check_format(data: object, *, newest: int) -> None:
    """It comes before any other check, since a newer format may have keys that are unknown here."""
    if isinstance(format := read_anything(entry(data, "format")), int | float) and format > newest:
        shown = reprlib.repr(format).removesuffix(".0")
        raise InputError(f"has format {shown}, and this lemmalab reads up to {newest}: upgrade lemmalab")


def read_json(path: Path, *, newest: int) -> object:
    """The content of one of our files, unless its format is newer than this release knows."""
    content = read_bytes(path, limit=MAX_BYTES)
    try:
        data = json.loads(content, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise InputError("is nested too deeply; an array has at most 64 levels") from None
    except InputError:
        raise
    except json.JSONDecodeError as error:
        line = "".join(error.doc.split("\n")[error.lineno - 1 : error.lineno]).strip()
        rule = "JSON has no comments, puts words in double quotes, and has no comma before a closing bracket"
        why = f"{error.msg}, at line {error.lineno} ({reprlib.repr(line)}). {rule}"
        raise InputError(f"is not JSON: {why if error.doc.strip() else 'it is empty'}") from None
    except ValueError as error:
        raise InputError(f"is not JSON: {str(error).partition('; use sys')[0]}") from None
    check_format(data, newest=newest)
    return data


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {reprlib.repr(key)} is given twice; keep one")
    return entries


def read_inputs(claim: Claim, data: object) -> dict[str, Any]:
    """A claim's inputs from plain data, by its parameters' annotations or, without one, by their spaces."""
    types = {
        name: space.field
        for source in drawn_among(claim.cases)
        for name, space in source.inputs.items()
        if isinstance(space, Space) and not source.derive and name in claim.parameters
        if not hasattr(claim.parameters[name].annotation, "__metadata__")
    }
    return read_arguments(claim.receiver, data, types=types)


def with_constants(claim: Claim, constants: Mapping[str, float]) -> Claim:
    for name in (name for name in constants if name not in claim.constants):
        raise InputError(
            f"{claim.id} has no constant {name!r}; its constants are {', '.join(claim.constants) or 'none'}"
        )
    return claim.at(constants)


def instance_text(id: str, reading: str, inputs: dict[str, Any], constants: Mapping[str, float] | None = None) -> str:
    """A file with one input on each line."""
    lines = ",\n".join(f"    {json.dumps(name)}: {json.dumps(value)}" for name, value in inputs.items())
    rest = f'"inputs": {{\n{lines}\n  }}' + (f',\n  "constants": {json.dumps(constants)}' if constants else "")
    return f'{{\n  "claim": {json.dumps(id)},\n  "reading": {json.dumps(reading)},\n  {rest}\n}}\n'


def witness_folder(beside: Path) -> Path:
    return beside.with_name("witnesses")


def witness_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("[!.]*") if folded(path.suffix) == ".json")


def witnesses(claim: Claim) -> list[tuple[Path, dict[str, Any]]]:
    """The instances saved for a claim in `witnesses/` beside its file. Every reading is tried on all of them."""
    found = []
    for path in witness_files(witness_folder(claim.file)):
        with about(f"witnesses/{path.name}"):
            instance = read_instance(path)
            if folded(instance.claim) == folded(claim.id):
                found.append((path, read_inputs(claim, instance.inputs)))
    return found
