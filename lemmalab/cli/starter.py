"""`lemmalab new`: a file of claims to start from."""

import re
import reprlib
from importlib.resources import files
from pathlib import Path

from lemmalab.errors import InputError, writing


def write_starter(name: str, folder: Path) -> Path:
    """The name begins each claim's id. An existing file is never replaced."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,59}", name):
        raise InputError(f"NAME={reprlib.repr(name)} must be up to 60 letters, digits, '.', '-' or '_', as in linucb")
    name = name.removeprefix("test_").removesuffix(".py") or name
    file = folder / f"test_{re.sub('[.-]', '_', name)}.py"
    text = files(__package__).joinpath("starter.template").read_text(encoding="utf-8").replace("NAME", name)
    with writing(file, remedy="Go to a folder of your own"):
        try:
            with file.open("x", encoding="utf-8") as starter:
                starter.write(text)
        except FileExistsError:
            raise InputError(f"{file} exists already; choose another name, or move that file") from None
    return file
