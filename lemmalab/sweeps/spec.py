"""Reading a sweep's TOML file."""

import itertools
import json
import math
import reprlib
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from lemmalab.claims.fields import Count, Index, read_arguments, with_keys
from lemmalab.errors import InputError
from lemmalab.sweeps.points import Horizon, Point, Source, read_learner

FORMAT = 1
MAX_BYTES = 2**20
MAX_CELLS = 100_000


def _listed(value: object) -> list[Any]:
    if value == []:
        raise InputError("is an empty list; give at least one value")
    return value if isinstance(value, list) else [value]


Tables = Annotated[list[dict[str, Any]], BeforeValidator(_listed)]


@dataclass(frozen=True)
class _File:
    model: Tables
    learner: Tables
    horizon: Annotated[list[Horizon], BeforeValidator(_listed)]
    seeds: Count = 1
    first_seed: Index = 0
    format: Count = FORMAT


@dataclass(frozen=True)
class Sweep:
    points: list[Point]
    seeds: range


def read_sweep(path: Path) -> Sweep:
    """Each learner meets every model of its kind, at every horizon."""
    try:
        file = _File(**read_arguments(_File, _toml(path)))
        if file.format > FORMAT:
            raise InputError(f"has format {file.format}, and this lemmalab reads up to {FORMAT}: upgrade lemmalab")
        sizes = [sum(map(_size, tables)) for tables in (file.model, file.learner)]
        if (cells := math.prod(sizes) * len(file.horizon) * file.seeds) > MAX_CELLS:
            raise InputError(f"its grid has {cells:,} cells; the limit is {MAX_CELLS:,}")
        learners = [read_learner(_name(entry, "learner"), entry) for entry in _expanded(file.learner)]
        sources = [_source(entry, path.parent) for entry in _expanded(file.model)]
        for name, kind in [(learner.name, learner.kind) for learner in learners]:
            if kind not in {source.kind for source in sources}:
                raise InputError(f"{name} needs a {kind} model, and none is listed")
        for source in sources:
            if source.kind not in {learner.kind for learner in learners}:
                raise InputError(f"{source.name} is a {source.kind} model, and no listed learner runs on one")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    grid = itertools.product(sources, learners, sorted(file.horizon))
    points = [Point(source, learner, horizon) for source, learner, horizon in grid if source.kind == learner.kind]
    distinct = {json.dumps(point.identity): point for point in points}
    return Sweep(list(distinct.values()), range(file.first_seed, file.first_seed + file.seeds))


def _toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"is larger than the limit of {MAX_BYTES // 2**20} MiB")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError("is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise InputError("is nested too deeply; a value is a number, a word or one list of them") from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"is not TOML: {error}") from None


def _size(table: dict[str, Any]) -> int:
    for key, value in table.items():
        if value == []:
            raise InputError(f"{reprlib.repr(key)} is an empty list; give at least one value")
    return math.prod(len(_listed(value)) for value in table.values())


def _expanded(tables: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for table in tables:
        for values in itertools.product(*map(_listed, table.values())):
            yield dict(zip(table, values, strict=True))


def _name(entry: dict[str, Any], what: str) -> object:
    """Takes the name out of the entry."""
    for key in entry:
        if key.strip().casefold() == "name":
            return entry.pop(key)
    example = 'name = "lsvi-ucb"' if what == "learner" else 'name = "simplex" or file = "model.json"'
    raise InputError(f"each [[{what}]] needs a line such as {example}")


def _source(entry: dict[str, Any], folder: Path) -> Source:
    if not any(key.strip().casefold() == "file" for key in entry):
        return Source.of_family(_name(entry, "model"), entry)
    file = with_keys(entry, ["file"])["file"]
    if not isinstance(file, str) or "\0" in file:
        raise InputError(f"file={reprlib.repr(file)} must be a path in quotes")
    return Source.of_file(folder / file, file)
