"""What may stand between a claim and its libraries: each one answers a question about the claim."""

import dis
import math
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

import numpy as np

from lemmalab.arithmetic.containers import holds_numbers
from lemmalab.arithmetic.libraries import Interposer
from lemmalab.arithmetic.number import NUMPY, Number, Unsupported, current
from lemmalab.arithmetic.rounding import NEAREST, rounding

MAX_RANGE = 20_000
ULPS = 2.0**-51  # how far a library's function may be from the truth, relatively
SOLVED_TO = 1e-10  # the same for an iterative solver, and absolutely

_CIRCULAR = {f"{arc}{name}{h}" for name in ("sin", "cos", "tan") for arc in ("", "a", "arc") for h in ("", "h")}
_LOGARITHMS = {"log", "log2", "log10"}
_INEXACT = {*_CIRCULAR, *_LOGARITHMS, "exp", "exp2", "expm1", "log1p", "logaddexp", "atan2", "arctan2", "erf", "erfc"}
_INEXACT |= {"gamma", "lgamma", "kl", "logdet", "normal_tail", "binomial_tail", "cdf", "inv_cdf"}
_OF_INTEGERS = {"arange", "array", "asarray", "sum", "prod", "cumsum", "cumprod", "dot", "power", "square", "outer"}
# Elsewhere SciPy may hand an array of objects to code that copies its bytes, which crashes the process.
_SAFE_ON_OBJECTS = tuple(f"scipy.{part}" for part in ("linalg", "special", "stats", "optimize", "integrate"))
_STEPS = {"floor", "ceil", "round", "around", "rint", "trunc", "int", "sign", "mod", "fmod", "modf", "%", "//"}
_SOLVERS = ("scipy.optimize", "scipy.integrate")
_RANDOM = ("numpy.random", "random", "secrets")

# The functions that need floats, and that lemmalab.maths has too.
_RIGOROUS_ANYWAY = ("math.inf", "math.floor", "math.ceil", "numpy.linalg.norm")
_IN_MATHS = {f"math.{name}": name for name in ("sqrt", "exp", "log", "log1p")}
_IN_MATHS |= {"numpy.linalg.solve": "solve", "numpy.linalg.det": "det", "numpy.linalg.slogdet": "logdet"}
_IN_MATHS |= {
    "numpy.linalg.eigvalsh": "eigenvalues",
    "scipy.special.rel_entr": "kl",
    "scipy.special.ndtr": "normal_tail",
}
_IN_MATHS |= {
    f"scipy.stats.{law}.{tail}": f"{ours}_tail"
    for law, ours in (("norm", "normal"), ("binom", "binomial"))
    for tail in ("sf", "cdf")
}


class Rigorous(Interposer):
    """Gives NumPy's own meaning to the functions that treat an array of objects in some other way."""

    def call(self, name: str, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if name == "numpy.arange" and not kwargs and any(type(argument) is Number for argument in args):
            return _arange(*args)
        is_unsafe = name.startswith("scipy") and not name.startswith(_SAFE_ON_OBJECTS)
        if is_unsafe and (exact := current()) and any(map(holds_numbers, [*args, *kwargs.values()])):
            exact.fail(Unsupported(f"{name} needs floats"))
        if name.startswith("numpy.logical_"):
            args = tuple(np.asarray(part).astype(bool) if holds_numbers(part) else part for part in args)
        result = function(*args, **kwargs)
        return _as_numpys(result) if name.startswith("numpy") else result


def _as_numpys(value: Any) -> Any:
    """A Python number that has been through NumPy comes out as NumPy's."""
    if type(value) is Number:
        return Number(value.value, value.arithmetic, value.kind | NUMPY)
    if type(value) is np.ndarray and value.dtype == object and value.flags.writeable:
        for i, entry in enumerate(value.flat):
            if type(entry) is Number and not entry.kind & NUMPY:
                value.flat[i] = _as_numpys(entry)
    return value


def _arange(*args: Any) -> Any:
    start, stop, step = (0, *args, 1) if len(args) == 1 else (*args, 1)[:3]
    arithmetic = next(argument.arithmetic for argument in args if type(argument) is Number)
    start, step = arithmetic.lift(start), arithmetic.lift(step)
    if (length := max(math.ceil((stop - start) / step), 0)) > MAX_RANGE:
        arithmetic.fail(Unsupported("it is too long a computation"))
    return start + arithmetic.lift(np.arange(length)) * step


class Nudged(Interposer):
    """Moves each rounded constant, and each result of a function such as exp, by the error that it may have.

    Whether such a function follows the processor's rounding mode varies, so it is called in the usual mode.
    """

    def __init__(self, direction: int, *, mixed: bool) -> None:
        """With mixed, a value's own bits decide whether it moves the other way, so equal values stay equal."""
        self._direction, self._mixed = direction, mixed

    def value(self, name: str, value: Any) -> Any:
        return self._nudged(value, 0) if name.rpartition(".")[2] in ("pi", "e", "tau", "euler_gamma") else value

    def call(self, name: str, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        last = name.rpartition(".")[2]
        is_a_root = last in ("pow", "power") and len(args) == 2 and bool(np.any(np.multiply(args[1], 1024.0) % 1))
        if not (last in _INEXACT or is_a_root or name.startswith("scipy")):
            return function(*args, **kwargs)
        with rounding(NEAREST):
            result = function(*args, **kwargs)
            is_entrywise = last in _INEXACT and len(args) == 1 and np.shape(args[0]) == np.shape(result)
            if is_entrywise and np.asarray(result).dtype == float:
                nudged = np.where(
                    _is_exact(last, np.asarray(args[0], dtype=float), result), result, self._nudged(result, 0)
                )
                return nudged if isinstance(result, np.ndarray) else type(result)(nudged)
            return self._nudged(result, SOLVED_TO if name.startswith(_SOLVERS) else 0)

    def _nudged(self, value: Any, accuracy: float) -> Any:
        if type(value) is tuple:
            return tuple(self._nudged(part, accuracy) for part in value)
        if isinstance(value, dict):  # a solver's result
            value.update({key: self._nudged(part, accuracy) for key, part in value.items()})
        if not (isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype == float)):
            return value
        bits = np.array(value, ndmin=1).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(63)
        direction = self._direction * np.where(self._mixed & (bits == 1), -1, 1).reshape(np.shape(value))
        # An infinity may be an overflow, and a zero an underflow.
        finite = np.clip(value, -sys.float_info.max / 2, sys.float_info.max / 2)
        nudged = finite + direction * (np.abs(finite) * max(ULPS, accuracy) + max(accuracy, 5e-324))
        return (
            nudged
            if isinstance(value, np.ndarray)
            else np.float64(nudged)
            if type(value) is np.float64
            else float(nudged)
        )


def _is_exact(name: str, x: Any, result: Any) -> Any:
    """As exp(0), log(1) and log2(8) are."""
    if name not in _LOGARITHMS:
        return x == 0
    base = {"log2": 2.0, "log10": 10.0}.get(name)
    return (x == 0) | (x == 1) | (base is not None and (result == np.round(result)) & (base ** np.asarray(result) == x))


class Widened(Interposer):
    """Makes floats of NumPy's integers, which wrap round past 2⁶³."""

    def call(self, name: str, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if name.removeprefix("numpy.") not in _OF_INTEGERS:
            return function(*args, **kwargs)
        first = np.asarray(args[0]) if args and isinstance(args[0], list | tuple | range) else None
        return widened(function(*args, **kwargs) if first is None else function(widened(first), *args[1:], **kwargs))


def widened(value: Any) -> Any:
    return value.astype(float) if isinstance(value, np.ndarray | np.integer) and value.dtype.kind in "iu" else value


class Listener(Interposer):
    """Notes what the function uses."""

    def __init__(self) -> None:
        self._names: dict[str, None] = {}
        self._words: set[str] = set()

    def meets(self, code: CodeType) -> None:
        operators = (step.argrepr.rstrip("=") for step in dis.get_instructions(code) if step.opname == "BINARY_OP")
        self._words |= {*code.co_names, *operators}
        for inner in code.co_consts:
            if isinstance(inner, CodeType):
                self.meets(inner)

    @property
    def means_its_steps(self) -> bool:
        """It rounds on purpose, as with a ceiling, and calls no solver whose error could jump about as well."""
        return bool(self._words & _STEPS) and not any(name.startswith(_SOLVERS) for name in self._names)

    def value(self, name: str, value: Any) -> Any:
        self._names[name] = None
        return value

    def call(self, name: str, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        self._names[name] = None
        return function(*args, **kwargs)

    @property
    def draws(self) -> bool:
        return any(name.startswith(_RANDOM) or name.endswith(".rvs") for name in self._names)

    @property
    def records(self) -> bool:
        return any(name.startswith("lemmalab.runs") for name in self._names)

    @property
    def advice(self) -> str:
        """Which functions of lemmalab.maths would make it rigorous, if it uses nothing else that needs floats."""
        in_floats = ("math.", "scipy.", "statistics.", "numpy.linalg.")
        needing = [name for name in self._names if name.startswith(in_floats) and name not in _RIGOROUS_ANYWAY]
        if not needing and self.means_its_steps and any(name.endswith(tuple(_LOGARITHMS)) for name in self._names):
            return "; to round a quotient of logarithms rigorously, take each with maths.log, even that of a constant"
        if not needing or not all(name in _IN_MATHS for name in needing):
            return ""
        swaps = ", ".join(f"maths.{_IN_MATHS[name]} for {name}" for name in needing)
        return f"; it could be evaluated rigorously with {swaps}"
