"""Running a claim's function with something between it and its numerical libraries.

The function is cloned with other globals, and so are the helpers of its project. No module is patched.
"""

import builtins
import inspect
import numbers
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from pathlib import Path
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

LIBRARIES = ("math", "numpy", "scipy", "random", "secrets", "statistics", "lemmalab.maths", "lemmalab.runs")


class Interposer:
    """It sees every use of a library, under a name such as `scipy.stats.norm.sf`. This one changes nothing."""

    builtins: Mapping[str, Any] = MappingProxyType({})  # in place of Python's own

    def value(self, name: str, value: Any) -> Any:
        """Anything of a library's that is not a module or a function: a constant, a class or a random generator."""
        return value

    def call(self, name: str, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return function(*args, **kwargs)

    def meets(self, code: CodeType) -> None:
        """The claim's function, and each helper of its project that it uses."""


_ACTIVE: ContextVar[Interposer | None] = ContextVar("interposer", default=None)


@contextmanager
def interposing(interposer: Interposer) -> Iterator[None]:
    token = _ACTIVE.set(interposer)
    try:
        yield
    finally:
        _ACTIVE.reset(token)


def is_interposing() -> bool:
    return _ACTIVE.get() is not None


def interposed(function: Callable[..., Any]) -> Any:
    """The function as it should be called now. That is the function itself, unless an interposer is active."""
    return function if (interposer := _ACTIVE.get()) is None else _Cloner(interposer).translated(function)


class _Cloner:
    def __init__(self, interposer: Interposer) -> None:
        self.interposer = interposer
        self._clones: dict[int, Any] = {}  # of functions and of modules' globals, by the id of the original

    def translated(self, value: Any, name: str = "") -> Any:
        if isinstance(value, partial):
            return partial(self.translated(value.func), *value.args, **value.keywords)
        if isinstance(value, FunctionType) and is_of_a_project(value.__code__.co_filename):
            return self._clone(value)
        if isinstance(value, ModuleType) and is_of_a_project(str(vars(value).get("__file__"))):
            return _Watched(self, "", value)
        if not (name := name or _name_in_a_library(value)):
            return value
        is_function = callable(value) and not inspect.isclass(value)
        if is_function or isinstance(value, ModuleType) or _is_a_distribution(value):
            return _Watched(self, name, value)
        return self.interposer.value(name, value)

    def _clone(self, function: FunctionType) -> Any:
        if id(function) not in self._clones:
            self.interposer.meets(function.__code__)
            if id(function.__globals__) not in self._clones:
                self._clones[id(function.__globals__)] = _Globals(self, function.__globals__)
            cells = tuple(CellType() for _ in function.__closure__ or ())
            clone = FunctionType(function.__code__, self._clones[id(function.__globals__)], None, None, cells)
            clone.__defaults__, clone.__kwdefaults__ = function.__defaults__, function.__kwdefaults__
            self._clones[id(function)] = clone
            for cell, original in zip(cells, function.__closure__ or (), strict=True):
                if original != CellType():  # it is not empty
                    cell.cell_contents = self.translated(original.cell_contents)
        return self._clones[id(function)]


class _Globals(dict[str, Any]):
    """A module's globals, translated as they are used."""

    def __init__(self, cloner: _Cloner, original: dict[str, Any]) -> None:
        def load(*args: Any, **kwargs: Any) -> Any:
            return cloner.translated(builtins.__import__(*args, **kwargs))

        about = {name: original.get(name) for name in ("__name__", "__package__", "__spec__")}
        super().__init__(about, __builtins__={**vars(builtins), **cloner.interposer.builtins, "__import__": load})
        self._cloner, self._original = cloner, original

    def __missing__(self, name: str) -> Any:
        self[name] = self._cloner.translated(self._original[name])
        return self[name]


class _Watched:
    """A module, a function or a distribution. It has no name if it is the project's own."""

    def __init__(self, cloner: _Cloner, name: str, target: Any) -> None:
        self._cloner, self._name, self._target = cloner, name, target

    def __getattr__(self, attribute: str) -> Any:
        value = getattr(self._target, attribute)
        if attribute.startswith("__"):
            return value
        translated = self._cloner.translated(value, self._name and f"{self._name}.{attribute}")
        if isinstance(translated, _Watched):  # so that the next use finds it at once
            vars(self)[attribute] = translated
        return translated

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        result = self._cloner.interposer.call(self._name, self._target, *args, **kwargs)
        return _Watched(self._cloner, self._name, result) if _is_a_distribution(result) else result


@lru_cache(maxsize=1024)
def is_of_a_project(file: str) -> bool:
    """As opposed to Python's, a library's or the harness's. The built-in claims count as a project."""
    path, harness = Path(file), Path(__file__).parents[1]
    if path.is_relative_to(harness):
        return path.is_relative_to(harness / "verify")
    is_installed = {"site-packages", "dist-packages"} & set(path.parts) or path.is_relative_to(
        Path(numbers.__file__).parent
    )
    return not (is_installed or file == "None" or file.startswith("<frozen"))


def _name_in_a_library(value: Any) -> str:
    if isinstance(value, np.ufunc):
        return f"{'numpy' if getattr(np, value.__name__, None) is value else 'scipy.special'}.{value.__name__}"
    if isinstance(value, ModuleType):
        name = value.__name__
    elif inspect.isroutine(value) or inspect.isclass(value):
        owner = getattr(value, "__self__", None)
        module = value.__module__ if owner is None or isinstance(owner, ModuleType) else type(owner).__module__
        name = f"{module}.{value.__name__}"
    else:
        name = f"{type(value).__module__}.{getattr(value, '__name__', '') if callable(value) else ''}".rstrip(".")
    return name if any(f"{name}.".startswith(f"{library}.") for library in LIBRARIES) or name == "lemmalab" else ""


def _is_a_distribution(value: object) -> bool:
    return type(value).__module__.startswith("scipy.stats") and hasattr(value, "cdf")
