"""Which class is under test in each role. Claims ask here, and never import `algorithms/`."""

import hashlib
import importlib
import inspect
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lemmalab.claims.fields import folded
from lemmalab.errors import InputError
from lemmalab.loading import import_file

SHIPPED = {
    "lsvi-ucb": ("lemmalab.algorithms.lsvi_ucb", "LSVIUCB"),
    "ucrl2-vtr": ("lemmalab.algorithms.ucrl2_vtr", "UCRL2VTR"),
}

_replacements: dict[str, type] = {}


def learner_class(role: str) -> Any:
    module, name = SHIPPED[role]
    return _replacements.get(role) or getattr(importlib.import_module(module), name)


def replaced_roles() -> list[str]:
    return list(_replacements)


@contextmanager
def learners_replaced(classes: Mapping[str, type]) -> Iterator[None]:
    before = dict(_replacements)
    _replacements.update(classes)
    try:
        yield
    finally:
        _replacements.clear()
        _replacements.update(before)


def load_learners(specifications: Sequence[str]) -> dict[str, type]:
    """The classes that ROLE=FILE:CLASS arguments name.

    A relative import in FILE finds the file beside it, or else the shipped one, so a copy of a shipped learner runs.
    """
    classes: dict[str, type] = {}
    for specification in specifications:
        role, _, target = specification.partition("=")
        file, _, name = target.rpartition(":")
        role = folded(role).replace("_", "-")
        if role not in SHIPPED or not file:
            raise InputError(f"{specification!r} must be ROLE=FILE:CLASS, where ROLE is {' or '.join(SHIPPED)}")
        if role in classes:
            raise InputError(f"the role {role} is given twice; keep one")
        module = import_file(Path(file), fallback=importlib.import_module("lemmalab.algorithms").__path__)
        if not inspect.isclass(found := getattr(module, name, None)):
            defined = [key for key, value in vars(module).items() if inspect.isclass(value)]
            raise InputError(f"{file} has no class {name!r}; it has {', '.join(defined) or 'none'}")
        classes[role] = found
    return classes


def describe_learner(role: str) -> dict[str, str]:
    try:
        return describe_class(learner_class(role))
    except Exception as error:  # the rows that need this learner already report it
        return {"error": f"{type(error).__name__}: {error}"}


def describe_class(cls: type) -> dict[str, str]:
    """Its name, its file, and a hash of that file with the files beside it that it draws on."""
    file, modules = Path(inspect.getfile(cls)), [sys.modules[cls.__module__]]
    for module in modules:
        for used in map(inspect.getmodule, list(vars(module).values())):
            if used and used not in modules and Path(getattr(used, "__file__", None) or "/").parent == file.parent:
                modules.append(used)
    digest = hashlib.sha256(b"".join(Path(inspect.getfile(module)).read_bytes() for module in modules))
    shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
    return {"class": cls.__name__, "file": shown.as_posix(), "sha256": digest.hexdigest()}
