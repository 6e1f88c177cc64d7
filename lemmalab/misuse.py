"""What would have worked, when Python itself refuses a use of one of our names: a wrong argument, or a wrong name."""

import ast
import inspect
import linecache
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from types import FrameType
from typing import Any

from lemmalab.words import suggestion


def remedy(error: BaseException) -> str:
    """A sentence or two, or nothing if the error is not about one of our names."""
    if isinstance(error, AttributeError) and inspect.ismodule(error.obj):
        return _names_in(error.obj.__name__, error.name or "")
    if isinstance(error, ImportError) and error.name:
        return _names_in(error.name, "")
    return _arguments_of_the_call(error) if isinstance(error, TypeError) else ""


def usage(name: str, function: Callable[..., Any]) -> str:
    """Its signature without annotations, and without `self`."""
    given = inspect.signature(function).parameters.values()
    bare = [parameter.replace(annotation=parameter.empty) for parameter in given if parameter.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def _is_ours(module: object) -> bool:
    return str(module).partition(".")[0] == "lemmalab"


def _names_in(module: str, wanted: str) -> str:
    names = getattr(sys.modules.get(module), "__all__", ()) if _is_ours(module) else ()
    return f"{module} has {', '.join(names)}.{suggestion(wanted, names)}" if names else ""


def _arguments_of_the_call(error: TypeError) -> str:
    """A call that does not fit is never entered, so the traceback ends in the caller, at the place of the call."""
    if not (frames := list(traceback.walk_tb(error.__traceback__))):
        return ""
    place = traceback.extract_tb(error.__traceback__)[-1]
    call = _calls("".join(linecache.getlines(place.filename))).get((place.end_lineno, place.end_colno))
    function = _named(call.func, frames[-1][0]) if call else None
    if not (call and callable(function) and _is_ours(getattr(function, "__module__", ""))):
        return ""
    known = inspect.signature(function).parameters
    unknown = (keyword.arg for keyword in call.keywords if keyword.arg and keyword.arg not in known)
    hints = "".join(suggestion(name, known) for name in unknown)
    keywords = " Those after the * are given by name." if any(p.kind is p.KEYWORD_ONLY for p in known.values()) else ""
    return f"{hints} Its arguments are {usage(ast.unparse(call.func), function)}.{keywords}".lstrip()


@lru_cache(maxsize=8)
def _calls(source: str) -> dict[tuple[int | None, int | None], ast.Call]:
    """By the line and the column at which each ends."""
    with suppress(SyntaxError, ValueError):
        calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
        return {(call.end_lineno, call.end_col_offset): call for call in calls}
    return {}


def _named(node: ast.expr, frame: FrameType) -> object:
    """What a name such as spaces.reals stands for in that frame."""
    if isinstance(node, ast.Attribute):
        return inspect.getattr_static(_named(node.value, frame), node.attr, None)
    return frame.f_locals.get(node.id, frame.f_globals.get(node.id)) if isinstance(node, ast.Name) else None
