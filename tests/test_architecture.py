"""The import rules that keep a check independent of what it checks."""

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
    ("folder", "forbidden"),
    [
        ("algorithms", ("lemmalab", "verify")),
        ("verify", ("lemmalab.algorithms", "algorithms")),
        *(
            (f"lemmalab/{part}", ("lemmalab.mdp", "lemmalab.runs", "lemmalab.verify", "lemmalab.algorithms"))
            for part in ("arithmetic", "claims", "evidence", "report")
        ),
    ],
)
def test_import_rules(folder, forbidden):
    imports = imports_under(folder)
    assert imports
    assert not [name for name in imports if name.startswith(forbidden)]


def test_every_package_is_in_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    files = [file for top in ("lemmalab", "algorithms", "verify") for file in (ROOT / top).rglob("__init__.py")]
    names = [".".join(file.parent.relative_to(ROOT).parts) for file in files]
    assert set(listed) == {name if name.startswith("lemmalab") else f"lemmalab.{name}" for name in names}
