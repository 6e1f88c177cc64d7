"""What import-linter cannot see: two folders are installed under other names, inside the package."""

import ast
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imports_under(folder):
    nodes = [node for file in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
    plain = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    return plain | {f"{n.module}.{alias.name}" for n in nodes if isinstance(n, ast.ImportFrom) for alias in n.names}


@pytest.mark.parametrize(
    "folder", ["verify", *(f"lemmalab/{p}" for p in ("arithmetic", "claims", "evidence", "report"))]
)
def test_what_judges_never_imports_a_learner(folder):
    imports = imports_under(folder)
    assert imports
    assert not [name for name in imports if name.startswith(("lemmalab.algorithms", "lemmalab.verify"))]


def test_every_package_is_in_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    files = [file for top in ("lemmalab", "algorithms", "verify") for file in (ROOT / top).rglob("__init__.py")]
    names = [".".join(file.parent.relative_to(ROOT).parts) for file in files]
    assert set(listed) == {name if name.startswith("lemmalab") else f"lemmalab.{name}" for name in names}
