"""How an instance file spells an input: annotated types that read plain JSON data, and the way back."""

import dataclasses
import inspect
import math
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from typing import Annotated, Any, TypeVar, get_origin

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    create_model,
)

from lemmalab.errors import InputError
from lemmalab.maths import MAX_DIMENSION, Array
from lemmalab.words import as_name, folded, matching, suggestion

__all__ = ["AnyCase", "Count", "Index", "Integer", "NonNegative", "Numbers", "Positive", "Real", "shaped"]

MAX_ERRORS_SHOWN = 5
MAX_DEPTH = 64  # NumPy's

READERS: dict[str, Callable[[object], object]] = {}  # of objects such as models, by their "kind"
ONLY_IF_SET = {"only_if_set": True}  # the metadata of a field that files leave out while it is false

Model = TypeVar("Model", bound=BaseModel)


def entry(data: object, name: str) -> Any:
    """What an object holds under this key, in whatever letter case it was typed, or None."""
    entries = data.items() if isinstance(data, dict) else ()
    return next((value for key, value in entries if folded(key) == name), None)


def read_number(value: object) -> float:
    """A JSON number, or a string such as "6/7" or "1e-3"."""
    try:
        if isinstance(value, bool) or not isinstance(value, int | float | str):
            raise ValueError
        number = float(Fraction(value.replace(" ", "")) if isinstance(value, str) and "/" in value else value)
    except (ValueError, ArithmeticError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f'{reprlib.repr(value)} is not a finite number such as 0.25 or "6/7"')
    return number


def read_integer(value: object) -> int:
    if type(value) is int:
        return value
    if isinstance(value, list | dict):
        raise InputError(f"{reprlib.repr(value)} must be one whole number")
    number = read_number(value)
    if not number.is_integer():
        raise InputError(f"{value!r} must be a whole number")
    return int(number)


def read_array(value: object) -> Array:
    entries = np.array(value, dtype=object)
    if any(isinstance(row, list) for row in entries.ravel()):
        if entries.ndim == MAX_DEPTH:
            raise InputError(f"is nested too deeply; an array has at most {MAX_DEPTH} levels")
        lengths = [len(row) if isinstance(row, list) else None for row in entries.ravel()]
        odd = next((i for i, length in enumerate(lengths) if length != lengths[0]), 0)
        places = f"{subscripts(0, entries.shape)} and {subscripts(odd, entries.shape)}"
        raise InputError(
            f"the rows at depth {entries.ndim} differ in length, at {places}; an array must be rectangular"
        )
    numbers: list[float] = []
    try:
        for number in entries.ravel():
            numbers.append(read_number(number))
    except InputError as error:
        raise InputError(f"{error}, at {subscripts(len(numbers), entries.shape)}" if entries.ndim else error) from None
    return np.array(numbers).reshape(entries.shape)


def subscripts(position: int, shape: tuple[int, ...]) -> str:
    """The place of a flattened array's entry, as in [1][0][2]."""
    return "".join(f"[{i}]" for i in np.unravel_index(position, shape))


def shape_fault(shape: tuple[int, ...], sizes: Sequence[int | str | None], known: dict[str, int]) -> str:
    """What is wrong with an array's shape, or nothing.

    A size is a number, None for any, or a name. known holds the names' values, and gains those met for the first time.
    """
    if len(shape) == len(sizes) and all(shape):
        pairs = zip(sizes, shape, strict=True)
        if all((known.setdefault(s, n) if isinstance(s, str) else s or n) == n for s, n in pairs):
            return ""
    wanted = ", ".join(f"{size}={known[size]}" if size in known else str(size or "n") for size in sizes)
    return f"has shape {shape}, and must be a non-empty array of shape ({wanted})"


def shaped(*sizes: int | str | None) -> PlainValidator:
    """Reads a non-empty array. A size given by name must agree across the inputs."""

    def read(value: object, info: ValidationInfo) -> Array:
        array = read_array(value)
        if any(isinstance(size, str) and n > MAX_DIMENSION for size, n in zip(sizes, array.shape, strict=False)):
            raise InputError(f"has shape {array.shape}; the limit for a dimension is {MAX_DIMENSION:,}")
        if fault := shape_fault(array.shape, sizes, {} if info.context is None else info.context):
            raise InputError(fault)
        return array

    return PlainValidator(read)


def read_anything(value: object) -> object:
    """For an input of no declared type: numbers and arrays where the data spell them, and otherwise the data."""
    if isinstance(value, dict) and (read := READERS.get(folded(entry(value, "kind")))):
        return read(value)
    if not isinstance(value, str | list):
        return value
    try:
        array = read_array(value)
    except InputError:
        return value
    return array if array.ndim else float(array)


EACH_RUN = "seed"


def _read_instance(value: object) -> int | str:
    """The seed of whatever is random in a model."""
    if folded(value) == EACH_RUN:
        return EACH_RUN
    with suppress(InputError):
        if (number := read_integer(value)) >= 0:
            return number
    raise InputError(f"{value!r} must be a whole number from 0, or {EACH_RUN!r} for a new one in each run")


AnyCase = BeforeValidator(folded)
Real = Annotated[float, BeforeValidator(read_number)]
Positive = Annotated[Real, Field(gt=0)]
NonNegative = Annotated[Real, Field(ge=0)]
Integer = Annotated[int, BeforeValidator(read_integer)]
Index = Annotated[Integer, Field(ge=0)]
Count = Annotated[Integer, Field(ge=1)]
Numbers = Annotated[Array, PlainValidator(read_array)]
Instance = Annotated[int, PlainValidator(_read_instance)]  # or EACH_RUN, which the caller replaces
Anything = Annotated[Any, PlainValidator(read_anything)]


def one_of(what: str, word: object, names: Iterable[str]) -> str:
    """One of the names, in whatever letter case it was typed."""
    names = list(names)
    if (name := as_name(word)) not in names:
        raise InputError(f"{what} {reprlib.repr(word)} is unknown; use {', '.join(names)}.{suggestion(name, names)}")
    return name


def with_keys(data: object, names: Iterable[str]) -> dict[str, Any]:
    """A JSON object's entries under the given names, in whatever letter case they were typed."""
    names = list(names)
    if not isinstance(data, dict):
        raise InputError(f"{reprlib.repr(data)} must be an object with the keys {', '.join(names)}")
    entries: dict[str, Any] = {}
    for key, value in data.items():
        name = matching(key, names)
        if name is None:
            raise InputError(f"unknown key {reprlib.repr(key)}; use {', '.join(names)}.{suggestion(key, names)}")
        if name in entries:
            raise InputError(f"the key {name!r} is given twice; keep one")
        entries[name] = value
    return entries


def read_arguments(
    function: Callable[..., Any], data: object, *, types: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """A function's arguments from plain data, each read by its entry in types, or else by its annotation."""
    names, model = _arguments_model(function, tuple((types or {}).items()))
    entries = with_keys(data, names)
    values = validated(model, entries)
    return {name: getattr(values, f"field{i}") for i, name in enumerate(names) if name in entries}


@lru_cache(maxsize=1024)
def without_parameters(function: Callable[..., Any], names: tuple[str, ...]) -> Callable[..., Any]:
    """The function, with a signature that leaves out those which the harness supplies."""
    kept = [parameter for name, parameter in inspect.signature(function).parameters.items() if name not in names]
    return taking(kept, function)


def taking(parameters: Iterable[inspect.Parameter], function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, with these for its signature. The harness passes values by the names that it finds there."""
    declared = partial(function)
    declared.__signature__ = inspect.Signature(list(parameters))  # type: ignore[attr-defined]
    return declared


@lru_cache  # a history may hold thousands of objects of one form
def _arguments_model(
    function: Callable[..., Any], types: tuple[tuple[str, Any], ...]
) -> tuple[list[str], type[BaseModel]]:
    parameters = dict(inspect.signature(function).parameters)
    if getattr(function, "is_shared", False):
        parameters.pop("learner", None)
    fields: dict[str, Any] = {}
    for i, (name, parameter) in enumerate(parameters.items()):
        annotated = parameter.annotation if get_origin(parameter.annotation) is Annotated else Anything
        default = ... if parameter.default is parameter.empty else parameter.default
        # By alias, because pydantic keeps some names for itself.
        fields[f"field{i}"] = (dict(types).get(name, annotated), Field(default, alias=name))
    return list(parameters), create_model("Inputs", __config__=ConfigDict(arbitrary_types_allowed=True), **fields)


def validated(model: type[Model], data: object) -> Model:
    try:
        return model.model_validate(data, context={})
    except ValidationError as error:
        raise InputError(causes(error)) from None


def causes(error: ValidationError) -> str:
    """A validation error on one line."""
    lines = []
    for fault in error.errors()[:MAX_ERRORS_SHOWN]:
        place = ".".join(map(str, fault["loc"]))
        if fault["type"] == "missing":
            lines.append(f"{place} is missing")
        elif fault["type"] == "value_error":
            lines.append(f"{place}: {fault['ctx']['error']}".removeprefix(": "))
        else:
            lines.append(f"{place}={reprlib.repr(fault['input'])}: {fault['msg'].removeprefix('Input ')}")
    more = error.error_count() - len(lines)
    return "; ".join(lines) + (f"; and {more} more" if more else "")


def plain(value: object) -> Any:
    """A value as JSON data. What JSON cannot hold becomes text, which does not read back."""
    if isinstance(value, np.ndarray | np.generic):
        exact = value.dtype.kind in "biuf" and np.isfinite(value).all()
        return value.tolist() if exact else repr(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {field.name: plain(own) for field, own in fields.items() if field.metadata != ONLY_IF_SET or own}
    if isinstance(value, Mapping):
        return {str(key): plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    if value is None or isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return str(value) if isinstance(value, Fraction) else repr(value)
