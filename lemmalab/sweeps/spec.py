"""Reading a sweep's TOML file."""

import io
import itertools
import json
import math
import reprlib
import tomllib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from lemmalab.claims.instances import check_format, read_bytes
from lemmalab.errors import InputError, about
from lemmalab.fields import Count, Index, entry, read_arguments, with_keys
from lemmalab.mdp.by_name import kind_of
from lemmalab.sweeps.players import Home, Player, read_player
from lemmalab.sweeps.points import Horizon, Point, Source, families_for
from lemmalab.words import folded, matching, suggestion

FORMAT = 1
MAX_BYTES = 2**20
MAX_CELLS = 100_000
TUNING_OFFSET = 10**6  # from the first seed to the first of those that tune, so the two never meet


def _listed(value: object) -> list[Any]:
    if value == []:
        raise InputError("is an empty list; give at least one value")
    return value if isinstance(value, list) else [value]


Tables = Annotated[list[dict[str, Any]], BeforeValidator(_listed)]
Labels = Annotated[list[str], BeforeValidator(_listed)]


@dataclass(frozen=True)
class Ordering:
    """Each of the better is expected to have less regret than each of the worse."""

    better: Labels
    worse: Labels


@dataclass(frozen=True)
class _File:
    model: Tables
    learner: Tables
    horizon: Annotated[list[Horizon], BeforeValidator(_listed)]
    seeds: Count = 1
    first_seed: Index = 0
    tuning_seeds: Index = 0
    ordering: Annotated[Sequence[dict[str, Any]], BeforeValidator(_listed)] = ()
    format: Count = FORMAT


@dataclass(frozen=True)
class Sweep:
    points: list[Point]
    seeds: range


@dataclass(frozen=True)
class Contest(Sweep):
    """Each [[learner]] is one entrant. Its lists are candidates, and only the best on the tuning seeds is run."""

    tuning_seeds: range
    entrants: dict[str, list[Player]]
    orderings: list[Ordering]


def read_sweep(path: Path) -> Sweep:
    """Each learner meets every model of its kind, at every horizon."""
    with about(path):
        data = _toml(read_bytes(path, limit=MAX_BYTES))
        check_format(data, newest=FORMAT)
        _check_placement(data)
        return _sweep(_File(**read_arguments(_File, data)), path.parent)


def _check_placement(data: dict[str, Any]) -> None:
    """In TOML a line belongs to the table above it, so a key of the whole sweep must come before every table."""
    for name in ("learner", "model"):
        tables = entry(data, name)
        for table in tables if isinstance(tables, list) else [tables]:
            for key in ("horizon", "seeds", "first_seed", "tuning_seeds"):
                if entry(table, key) is not None and entry(data, key) is None:
                    raise InputError(f"`{key}` stands below [[{name}]], as if part of it; move it to the top")


def _sweep(file: _File, folder: Path) -> Sweep:
    each = len(file.horizon) * (file.seeds + file.tuning_seeds)  # cells for one learner on one model
    _check_cells(each * max(sum(map(_size, tables)) for tables in (file.model, file.learner)))
    labels = [_taken(table, "label") for table in file.learner]
    tables = [
        [read_player(_name(e, "learner"), e, folder=folder) for e in _expanded([table])] for table in file.learner
    ]
    learners = [learner for table in tables for learner in table]
    families = families_for(list({learner.home: learner for learner in learners}.values()))
    sources = [_source(entry, folder, families) for entry in _expanded(file.model)]
    kinds = Counter(source.kind for source in sources)
    by_kind = {kind: [learner for learner in learners if kind_of(learner.engines.model) == kind] for kind in kinds}
    _check_cells(each * sum(count * len(by_kind[kind]) for kind, count in kinds.items()))
    for learner in learners:
        if kind_of(learner.engines.model) not in kinds:
            raise InputError(f"{learner.name} needs a {kind_of(learner.engines.model)} model, and none is listed")
    for source in sources:
        if not by_kind[source.kind]:
            raise InputError(f"{source.name} is a {source.kind} model, and no listed learner runs on one")
    horizons = sorted(file.horizon)
    every = (Point(source, *rest) for source in sources for rest in itertools.product(by_kind[source.kind], horizons))
    points = list({json.dumps(point.identity): point for point in every}.values())
    seeds = range(file.first_seed, file.first_seed + file.seeds)
    if not (file.tuning_seeds or file.ordering or any(labels)):
        return Sweep(points, seeds)
    entrants = _entrants(labels, tables, tuned=bool(file.tuning_seeds))
    tuning = range(seeds.start + TUNING_OFFSET, seeds.start + TUNING_OFFSET + file.tuning_seeds)
    return Contest(points, seeds, tuning, entrants, [_ordering(table, entrants) for table in file.ordering])


def _check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"its grid has at least {cells:,} cells; the limit is {MAX_CELLS:,}")


def _entrants(labels: list[object], tables: list[list[Player]], *, tuned: bool) -> dict[str, list[Player]]:
    entrants: dict[str, list[Player]] = {}
    taken: set[str] = set()
    for label, candidates in zip(labels, tables, strict=True):
        if not isinstance(label := label or candidates[0].name, str):
            raise InputError(f"label={reprlib.repr(label)} must be one name in quotes")
        if folded(label := label.strip()) in taken:
            raise InputError(f"two [[learner]] tables are called {label!r}; give each its own `label`")
        if len(candidates) > 1 and not tuned:
            raise InputError(f"{label} has {len(candidates)} candidates; set `tuning_seeds` to choose among them")
        taken.add(folded(label))
        entrants[label] = list(dict.fromkeys(candidates))
    return entrants


def _ordering(table: dict[str, Any], entrants: Collection[str]) -> Ordering:
    sides = read_arguments(Ordering, table)
    for label in (label for side in sides.values() for label in side):
        if matching(label, entrants) is None:
            raise InputError(f"[[ordering]] names {label!r}; use {', '.join(entrants)}.{suggestion(label, entrants)}")
    return Ordering(
        **{
            key: list(dict.fromkeys(matching(label, entrants) or label for label in side))
            for key, side in sides.items()
        }
    )


def _toml(content: bytes) -> dict[str, Any]:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise InputError("is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise InputError("is nested too deeply; a value is a number, a word or one list of them") from None
    except ValueError as error:
        hint = 'Words go in quotes, as in name = "simplex"'
        if "\N{NO-BREAK SPACE}" in text:  # it comes with text that is pasted from a page, and cannot be seen
            hint = "It has a no-break space; type an ordinary one in its place"
        raise InputError(f"is not TOML: {error}. {hint}") from None


def _size(table: dict[str, Any]) -> int:
    for key, value in table.items():
        if value == []:
            raise InputError(f"{reprlib.repr(key)} is an empty list; give at least one value")
    return math.prod(len(_listed(value)) for value in table.values())


def _expanded(tables: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for table in tables:
        for values in itertools.product(*map(_listed, table.values())):
            yield dict(zip(table, values, strict=True))


def _taken(entry: dict[str, Any], name: str) -> object:
    """Takes a value out of the entry, if it is there."""
    return next((entry.pop(key) for key in list(entry) if folded(key) == name), None)


def _name(entry: dict[str, Any], what: str) -> object:
    if (name := _taken(entry, "name")) is not None:
        return name
    example = 'name = "random"' if what == "learner" else 'name = "simplex" or file = "model.json"'
    raise InputError(f"each [[{what}]] needs a line such as {example}")


def _source(entry: dict[str, Any], folder: Path, families: dict[str, Home]) -> Source:
    if not any(folded(key) == "file" for key in entry):
        return Source.of_family(_name(entry, "model"), entry, families)
    file = with_keys(entry, ["file"])["file"]
    if not isinstance(file, str) or "\0" in file:
        raise InputError(f"file={reprlib.repr(file)} must be a path in quotes")
    return Source.of_file(folder / file, file)
