"""`lemmalab new` and `lemmalab copy`: a file of claims, or a learner, to start from."""

import inspect
import re
import reprlib
from importlib.resources import files
from pathlib import Path

from lemmalab.claims.papers import judged_roles, papers_with_role
from lemmalab.errors import InputError, writing
from lemmalab.fields import one_of
from lemmalab.words import as_name


def write_starter(name: str, folder: Path) -> Path:
    """The name begins each claim's id. An existing file is never replaced."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,59}", name):
        raise InputError(f"NAME={reprlib.repr(name)} must be up to 60 letters, digits, '.', '-' or '_', as in linucb")
    name = name.removeprefix("test_").removesuffix(".py") or name
    file = folder / f"test_{re.sub('[.-]', '_', name)}.py"
    text = files(__package__).joinpath("starter.template").read_text(encoding="utf-8").replace("NAME", name)
    _write_new(file, text)
    return file


def write_copy(name: str, file: Path) -> tuple[str, str]:
    """Copy the file of a paper's own learner. The result is the name of its role, and that of its class."""
    roles = judged_roles(papers_with_role(as_name(name), [Path()]))
    role = roles[one_of("the learner", name, roles)]
    if file.suffix != ".py":
        raise InputError(f"{file} must be a file whose name ends in .py, as in mine.py")
    cls = role.default_class()
    _write_new(file, Path(inspect.getfile(cls)).read_text(encoding="utf-8"))
    return role.name, cls.__name__


def _write_new(file: Path, text: str) -> None:
    with writing(file, remedy="Go to a folder of your own"):
        try:
            with file.open("x", encoding="utf-8") as new:
                new.write(text)
        except FileExistsError:
            raise InputError(f"{file} exists already; choose another name, or move that file") from None
