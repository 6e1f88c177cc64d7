"""Finding claims: in a module, in the installed suite, and by id."""

import dataclasses
import importlib
import pkgutil
import re
import reprlib
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from lemmalab.claims.claim import Claim
from lemmalab.claims.papers import project_papers
from lemmalab.claims.places import python_files
from lemmalab.claims.registry import LIST_PREFIX
from lemmalab.errors import InputError
from lemmalab.loading import import_file
from lemmalab.words import folded, suggestion


def claims_held_by(value: object) -> list[Claim]:
    """The value itself, those in its containers at any depth, or those that a module made."""
    found, seen, unseen = list[Claim](), set[int](), deque[Any]([value])
    while unseen:
        if id(part := unseen.popleft()) in seen:
            continue
        seen.add(id(part))
        kind = type(part)  # isinstance would wake a lazy proxy
        if kind is Claim:
            found.append(part)
        else:
            unseen.extend(_parts(part, kind))
    return found


def _parts(value: Any, kind: type) -> Any:
    if issubclass(kind, list | tuple | deque):
        return value
    if issubclass(kind, set | frozenset):
        return sorted((part for part in value if type(part) is Claim), key=lambda claim: claim.row_id(None))
    if issubclass(kind, dict):
        return value.values()
    if issubclass(kind, ModuleType):
        return [part for name, part in vars(value).items() if name.startswith(LIST_PREFIX)]
    if kind is SimpleNamespace or (dataclasses.is_dataclass(kind) and not kind.__module__.startswith("lemmalab.")):
        return getattr(value, "__dict__", {}).values()
    return ()


def claims_in(modules: Iterable[ModuleType]) -> list[Claim]:
    """The claims that these modules make or import, each once."""
    values = (value for module in modules for name, value in vars(module).items() if not name.startswith("__"))
    return list(dict.fromkeys(claim for value in values for claim in claims_held_by(value)))


def conflict(first: Claim, second: Claim) -> str:
    one, other = (f"{claim.definition.__name__} in {claim.file.name}" for claim in (first, second))
    return f"the id {second.id!r} belongs to both {one} and {other}; give each claim its own"


def built_in_claims() -> list[Claim]:
    """The installed suite, in the order of the papers."""
    suite = importlib.import_module("lemmalab.verify")
    names = [module.name for module in pkgutil.walk_packages(suite.__path__, "lemmalab.verify.")]
    return claims_in(importlib.import_module(name) for name in sorted(names) if ".test_" in name)


def known_claims(files: Iterable[Path]) -> list[Claim]:
    """Those in the user's files and their project's papers, then the built-in ones whose ids are still free."""
    own: dict[tuple[str, str], Claim] = {}
    given = {file.expanduser().resolve(): file for file in files}
    folders = [Path(), *(file for file in given if file.is_dir())]
    of_papers = [file for paper in project_papers(folders) for file in sorted(paper.file.parent.glob("test_*.py"))]
    for file in dict.fromkeys([*(file for file in given if not file.is_dir()), *of_papers]):
        if not (claims := claims_in([import_file(given.get(file, file))])) and file in given:
            raise InputError(f"{given[file]} holds no claim; a claim is a function under @claim, at the top level")
        for claim in claims:
            first = own.setdefault((folded(claim.id), claim.reading), claim)
            if first is not claim and not _imported_twice(first, claim):
                raise InputError(conflict(first, claim))
    taken = {id for id, _ in own}
    return [*own.values(), *(claim for claim in built_in_claims() if folded(claim.id) not in taken)]


def _imported_twice(first: Claim, second: Claim) -> bool:
    """As when one of the user's files imports another."""
    one, other = first.definition, second.definition
    is_same_code = first.file == second.file and one.__code__ == other.__code__
    return is_same_code and one.__globals__ is not other.__globals__


def files_with_ids(ids: Collection[str], root: Path) -> dict[str, Path]:
    """For each id that can be found, a file of the project that has it in quotes, or that of the built-in claim."""
    found = {claim.id: claim.file for claim in built_in_claims() if claim.id in ids}
    if unknown := [id for id in ids if id not in found]:
        for path in python_files(root):
            with suppress(OSError):
                text = path.read_text(encoding="utf-8", errors="replace").replace("'", '"')
                found = {id: path for id in unknown if f'"{id}"' in text} | found
    return found


def readings_of(id: str, claims: Sequence[Claim]) -> list[Claim]:
    """Every reading of one claim. The id may be typed in any letter case."""
    found = [claim for claim in claims if folded(claim.id) == folded(id)]
    if not found:
        raise InputError(f"no claim has the id {reprlib.repr(id)}.{_where_to_look(id, claims)}")
    return found


def _where_to_look(id: str, claims: Sequence[Claim]) -> str:
    """It may be a claim in a file that was not named, a place in a paper such as "Lemma 3", or a misspelling."""
    for path in (path for path in python_files(Path(), depth=2) if _mentions(path, id)):
        return f" If it is the one in {path}, add --claims {path}"
    at_that_place = dict.fromkeys(claim.id for claim in claims if folded(claim.source.partition(",")[0]) == folded(id))
    hint = suggestion(id, (claim.id for claim in claims))
    hint = f" Did you mean {' or '.join(list(at_that_place)[:4])}?" if at_that_place else hint
    return f"{hint} `lemmalab list` shows them all, and --claims FILE adds your own"


def _mentions(path: Path, id: str) -> bool:
    """Whether the file declares a claim of that id, as far as can be seen without importing it."""
    with suppress(OSError):
        source = path.read_text(encoding="utf-8", errors="replace")
        return bool(re.search(rf"""claim\(\s*["']{re.escape(id)}["']""", source))
    return False


def find(id: str, reading: str, claims: Sequence[Claim]) -> Claim:
    readings = {str(claim.reading): claim for claim in readings_of(id, claims)}
    if folded(reading) not in readings:
        offered = " or ".join(f'"{name}"' for name in readings)
        raise InputError(f'{id} has no reading {reprlib.repr(reading)}; set "reading" to {offered}')
    return readings[folded(reading)]
