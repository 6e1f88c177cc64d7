"""Looking inside a function while it runs on floats: softening its maxima, and noting its comparisons.

A maximum over many terms has kinks that stop a gradient method, and a hypothesis that returns a bool does not say how
near it came. The softened maxima only guide the search. Every case is judged by the function as it was written.
"""

import builtins
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np

from lemmalab.arithmetic.libraries import Interposer, interposed, interposing
from lemmalab.maths import Array

THIN = 1e-4  # |x| < THIN, or anything thinner, is a way to write x = 0
NEARLY_EQUAL, EQUAL = 1e-10, 1e-13  # relative to the larger of 1 and the sides

Margin = tuple[Array, bool]  # entries that are to be at least 0, or with True to equal 0

_SIGNS = {"max": 1, "amax": 1, "largest": 1, "maximum": 1, "min": -1, "amin": -1, "minimum": -1}
_ORDERED = {"sort": 1, "eigvalsh": 1, "eigenvalues": 1, "svdvals": -1, "svd": -1}  # rising or falling


class _Watched(np.ndarray):
    """An array or a number that reports to its watcher, as does whatever is computed from it."""

    watcher: ClassVar["Watcher"]
    terms: tuple[int, Array] | None = None  # it is the largest (1) or the least (-1) of these
    signed: Array | None = None  # it is 0 exactly where all of these are

    def max(self, axis: Any = None, out: Any = None, **options: Any) -> Any:
        return self.watcher.extreme(1, self, axis, **options)

    def min(self, axis: Any = None, out: Any = None, **options: Any) -> Any:
        return self.watcher.extreme(-1, self, axis, **options)

    def __abs__(self) -> Any:
        return self.watcher.absolute(self)

    def __getitem__(self, index: Any) -> Any:
        return self.watcher.watched(np.ndarray.__getitem__(self, index))

    def __iter__(self) -> Any:
        return (self[i] for i in range(len(self)))

    def __eq__(self, other: Any) -> Any:
        return self.watcher.equal(self, other)

    def __le__(self, other: Any) -> Any:
        return self.watcher.ordered(self, other, np.less_equal)

    def __lt__(self, other: Any) -> Any:
        return self.watcher.ordered(self, other, np.less)

    def __ge__(self, other: Any) -> Any:
        return self.watcher.ordered(other, self, np.less_equal)

    def __gt__(self, other: Any) -> Any:
        return self.watcher.ordered(other, self, np.less)


class Watcher(Interposer):
    """Calls one function. With a softness above 0, each maximum becomes the p-norm of its terms, for p = 1/softness."""

    def __init__(self, function: Callable[..., Any], *, reads_equations: bool = False) -> None:
        self.reads_equations = reads_equations  # whether a == b allows for rounding
        self.misses: list[Array] = []  # of those equations, in the last call
        self.equated: list[tuple[float, float]] = []  # the two sides of each of their entries that held
        self._kind: type[_Watched] = type("Watched", (_Watched,), {"watcher": self})
        self.builtins = {"max": partial(self._of_several, 1), "min": partial(self._of_several, -1)}
        with interposing(self):
            self._function = interposed(function)
        self.softness = 0.0
        self.grants_equations = False  # whether each is taken to hold, so that `and` goes on to what follows it
        self.kinks = 0  # that the last call met
        self.margins: list[Margin] = []  # of its comparisons

    def __call__(self, inputs: Mapping[str, Any]) -> Any:
        self.kinks, self.margins, self.misses, self.equated = 0, [], [], []
        return self._function(**{name: self.watched(value) for name, value in inputs.items()})

    def watched(self, value: Any) -> Any:
        kind = type(value)
        if kind is np.ndarray:
            return value.view(self._kind) if value.dtype.kind in "fc" else value
        return np.array(value).view(self._kind) if kind is float or kind is np.float64 else value

    def call(self, name: str, function: Callable[..., Any], *args: Any, **options: Any) -> Any:
        word = name.rpartition(".")[2]
        if word in ("maximum", "minimum") and len(args) == 2 and not options:
            return self._of_two(_SIGNS[word], *args)
        if word in _SIGNS and args and "out" not in options:
            return self.extreme(_SIGNS[word], *args, **options)
        if word in ("abs", "absolute", "fabs") and len(args) == 1:
            return self.absolute(args[0])
        if word == "array_equal" and len(args) == 2 and np.shape(args[0]) == np.shape(args[1]):
            return bool(np.all(self.equal(*args)))
        if word in ("allclose", "isclose"):
            self.margins.append((np.ravel(np.subtract(_plain(args[0]), _plain(args[1]))), True))
            return function(*map(_plain, args), **options) | self.grants_equations
        if word == "norm" and (found := self._norm(*args, **options)) is not None:
            return found
        result = function(*map(_plain, args), **options)
        if word in _ORDERED and type(result) is np.ndarray and options.get("axis", -1) == -1 and result.size > 1:
            result = self._with_soft_ends(_ORDERED[word], result)
        result = self.watched(result)
        if word == "norm" and args and isinstance(result, _Watched):
            result.signed = np.ravel(_plain(args[0]))
        return result

    def extreme(self, sign: int, x: Any, axis: Any = None, **options: Any) -> Any:
        """The largest entry, or with the sign -1 the least."""
        values = np.asarray(x)
        result = values.max(axis, **options) if sign > 0 else values.min(axis, **options)
        if values.dtype.kind != "f" or values.size == np.size(result):
            return self.watched(result)
        self.kinks += 1
        if self.softness:
            top = values.max(axis, keepdims=True) if sign > 0 else values.min(axis, keepdims=True)
            power = np.copysign(1 / self.softness, sign * top)
            shares = np.where(values * top > 0, values / top, 0.0)
            total = np.where(shares > 0, shares**power, 0).sum(axis, keepdims=True)
            result = result * (np.fmax(total, 1) ** (1 / power)).reshape(np.shape(result))
        result = self.watched(result)
        if not result.ndim:
            inner = getattr(x, "terms", None)
            result.terms = inner if inner and inner[0] == sign else (sign, values.ravel())
            result.signed = getattr(x, "signed", None) if sign > 0 else None
        return result

    def absolute(self, x: Any) -> Any:
        values = np.asarray(x)
        if values.dtype.kind != "f":
            return self.watched(np.abs(values))
        self.kinks += values.size > 1
        result = self.watched(self._size(values, values) if values.size > 1 else np.abs(values))
        result.terms, result.signed = (1, np.stack([values, -values])), values.ravel()
        return result

    def _size(self, x: Array, scale: Array) -> Array:
        return np.sqrt(x * x + self.softness**2 * np.mean(scale * scale)) if self.softness else np.abs(x)

    def _of_two(self, sign: int, a: Any, b: Any) -> Any:
        a, b = _plain(a), _plain(b)
        result = np.maximum(a, b) if sign > 0 else np.minimum(a, b)
        if result.dtype.kind == "f":
            self.kinks += 1
            if self.softness and np.isfinite(gap := a - b).all():
                result = (a + b + sign * self._size(gap, np.minimum(abs(gap) + abs(result), abs(a) + abs(b)))) / 2
        return self.watched(result)

    def _of_several(self, sign: int, *args: Any, **options: Any) -> Any:
        """Python's own max and min."""
        if len(args) == 1 and isinstance(args[0], _Watched) and args[0].ndim == 1 and not options:
            return self.extreme(sign, args[0])
        items = list(args[0]) if len(args) == 1 else list(args)
        are_numbers = all(isinstance(x, int | float) or (isinstance(x, _Watched) and not x.ndim) for x in items)
        if are_numbers and not options and any(isinstance(x, _Watched) for x in items):
            return self.extreme(sign, np.array(list(map(float, items))))
        return (builtins.max if sign > 0 else builtins.min)(items, **options)

    def _norm(self, x: Any, ord: Any = None, axis: Any = None, **options: Any) -> Any:
        """Those that are a maximum or have kinks."""
        if options or ord not in (1, 2, np.inf):
            return None
        if np.ndim(x) == 2 and axis is None:
            terms = np.linalg.svdvals(_plain(x)) if ord == 2 else self.absolute(x).sum(axis=0 if ord == 1 else 1)
            return self.extreme(1, terms)
        if ord == 2 or isinstance(axis, tuple):
            return None
        return self.absolute(x).sum(axis) if ord == 1 else self.extreme(1, self.absolute(x), axis)

    def _with_soft_ends(self, sign: int, ordered: Array) -> Array:
        ends = self.extreme(-sign, ordered, -1), self.extreme(sign, ordered, -1)
        ordered[..., 0], ordered[..., -1] = ends
        return ordered

    def equal(self, a: Any, b: Any) -> Any:
        a, b = _plain(a), _plain(b)
        if not self.reads_equations or np.asarray(b).dtype.kind not in "fiu":
            return a == b
        self.margins.append((np.ravel(a - b), True))
        self.misses.append(miss := np.abs(a - b) / np.maximum(np.maximum(np.abs(a), np.abs(b)), 1))
        holds = miss <= NEARLY_EQUAL
        self.equated += zip(*(side[holds].tolist() for side in np.broadcast_arrays(a, b)), strict=True)
        return holds | self.grants_equations

    def ordered(self, small: Any, large: Any, relation: np.ufunc) -> Any:
        holds = relation(_plain(small), _plain(large))
        if np.result_type(_plain(small), _plain(large)).kind != "f":
            return holds
        self.margins.append(found := margin(small, large))
        return holds | (found[1] and self.grants_equations)


def margin(small: Any, large: Any) -> Margin:
    """Of small ≤ large. Against one number, each term of a maximum gets a margin of its own, which is smooth."""
    low, high = np.asarray(small, dtype=float), np.asarray(large, dtype=float)
    signed, below, above = getattr(small, "signed", None), getattr(small, "terms", None), getattr(large, "terms", None)
    if signed is not None and not isinstance(large, _Watched) and (high <= THIN).all():
        return signed, True
    if below and below[0] > 0 and not high.ndim:
        low = below[1]
    elif above and above[0] < 0 and not low.ndim:
        high = above[1]
    return np.ravel(high - low), False


def _plain(value: Any) -> Any:
    return value.view(np.ndarray)[()] if isinstance(value, _Watched) else value
