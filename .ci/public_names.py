"""Our own papers get no private doors: refuse any name of lemmalab that the manual does not document.

    python .ci/public_names.py FOLDER...

A name is public if it is in the `__all__` of a module below, and each such name must be in the manual.
The compiled engines are exempt, and so no claim file may import them.
"""

import ast
import importlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

MODULES = ["", ".fields", ".maths", ".mdp", ".mdp.families", ".mdp.strategies", ".runs", ".spaces"]
PUBLIC = {module: importlib.import_module(module).__all__ for module in ("lemmalab" + name for name in MODULES)}
NAMES = {*PUBLIC, *(f"{module}.{name}" for module, names in PUBLIC.items() for name in names)}
REFERENCE = Path(__file__).parents[1] / "docs" / "reference"


def undocumented() -> Iterator[str]:
    text = "".join(page.read_text(encoding="utf-8") for page in REFERENCE.glob("*.md"))
    shown = {word for span in re.findall(r"`([^`\n]+)`", text) for word in re.findall(r"\w+", span)}
    for name in sorted(NAMES):
        if name.rpartition(".")[2] not in shown:
            yield f"{name} is in __all__, but not in docs/reference/"


def names_used(tree: ast.AST, package: list[str]) -> Iterator[tuple[int, str]]:
    """The full name of each import, and of each attribute that is taken from a public module."""
    bound: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                bound[alias.asname or top] = alias.name if alias.asname else top
                yield node.lineno, alias.name
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            for alias in node.names:
                name = ".".join(filter(None, [*base, node.module, alias.name]))
                bound[alias.asname or alias.name] = name
                if not (node.level and name.startswith(f"{'.'.join(package[:2])}.")):
                    yield node.lineno, name
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            first, *rest = ast.unparse(node.value).split(".")
            if (owner := ".".join([bound.get(first, ""), *rest])) in PUBLIC:
                yield node.lineno, f"{owner}.{node.attr}"


def faults_in(folder: Path) -> Iterator[str]:
    for file in sorted(folder.rglob("*.py")):
        folders = file.relative_to(folder).parts[:-1]
        if "compiled" in folders:
            continue
        tree = ast.parse(file.read_bytes())
        for line, name in names_used(tree, ["lemmalab", folder.name, *folders]):  # verify/ is installed in the package
            if name.partition(".")[0] == "lemmalab" and name not in NAMES:
                yield f"{file}:{line}: {name} is not a documented name of lemmalab"
        for node in ast.walk(tree) if file.name.startswith("test_") else ():
            if isinstance(node, ast.Import | ast.ImportFrom) and re.search(r"\bcompiled\b", ast.unparse(node)):
                yield f"{file}:{node.lineno}: a claim file may not import a compiled engine"


if __name__ == "__main__":
    faults = [*undocumented(), *(fault for folder in sys.argv[1:] for fault in faults_in(Path(folder)))]
    sys.exit("\n".join(faults) or 0)
