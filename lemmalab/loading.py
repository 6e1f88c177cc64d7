"""Importing the Python files that the user named on the command line, and no others of theirs."""

import hashlib
import importlib.util
import os
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from types import ModuleType
from unittest import mock

from lemmalab.errors import InputError, described


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "lemmalab"


def no_imports_from_here() -> AbstractContextManager[object]:
    """For starting workers. Python would look in the current folder first, and take a random.py there for its own."""
    return mock.patch.dict(os.environ, PYTHONSAFEPATH="1")


def import_file(path: Path, *, fallback: Iterable[str] = ()) -> ModuleType:
    """Import it under a name of its own, so that it can shadow nothing.

    It can import the files beside it, relatively or not, and its own package.
    A relative import then tries the fallback folders.
    """
    path = path.expanduser()
    if path.suffix != ".py" or not path.is_file():
        raise InputError(f"{path} must be an existing .py file")
    folder = str(path.resolve().parent)
    package = ModuleType(f"_lemmalab_user_{hashlib.sha256(folder.encode(errors='replace')).hexdigest()[:12]}")
    package.__path__ = [folder, *fallback]
    sys.modules.setdefault(package.__name__, package)
    above = next(parent for parent in path.resolve().parents if not (parent / "__init__.py").exists())
    sys.path += [entry for entry in dict.fromkeys([folder, str(above)]) if entry not in sys.path]
    spec = importlib.util.spec_from_file_location(f"{package.__name__}.{path.stem.replace('.', '_')}", path.resolve())
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # sys.exit(0) in the file must not end the command as a success
        is_shipped = isinstance(error, ModuleNotFoundError) and error.name == "algorithms"  # as a clone shows it
        hint = ". The shipped learners are imported from lemmalab.algorithms" if is_shipped else ""
        raise InputError(f"{path} could not be imported: {described(error)}{hint}") from None
    return module
