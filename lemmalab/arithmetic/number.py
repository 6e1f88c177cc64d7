"""A number that lives in a NumPy array of objects, and leaves its operations to an arithmetic.

It never turns into a float, and never guesses a comparison. Code that needs either stops, so whatever does run to
its end has been computed in that arithmetic.
"""

import numbers
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

Objects = NDArray[np.object_]


class Unsupported(Exception):
    """The function does something that this arithmetic cannot follow."""


class Unsettled(Unsupported):
    """It could, perhaps, with more precision."""


class Arithmetic(ABC):
    """The operations, on raw values. One instance serves one evaluation."""

    def __init__(self) -> None:
        self.fault: Unsupported | None = None  # kept, because the function may catch it and carry on

    def fail(self, fault: Unsupported) -> NoReturn:
        self.fault = fault
        raise fault

    def raw(self, x: Any) -> Any:
        if type(x) is Number:
            return x.value
        if isinstance(x, float | np.floating):
            return self.constant(float(x))
        if isinstance(x, int | np.integer | np.bool_):
            return self.rational(Fraction(int(x)))
        return self.rational(x) if isinstance(x, Fraction) else self.fail(Unsupported(f"it uses a {type(x).__name__}"))

    def entrywise(self, function: Callable[..., Any], *arrays: Any) -> Any:
        """A function of raw values, on numbers or arrays of any kind."""
        each = np.frompyfunc(lambda *entries: Number(function(*map(self.raw, entries)), self), len(arrays), 1)
        return each(*arrays)

    def lift(self, values: Any) -> Any:
        return self.entrywise(lambda value: value, values)

    def length(self, squared: Any) -> Any:
        """The root of a value that is known not to be negative."""
        return self.unary("sqrt", squared)

    @abstractmethod
    def rational(self, q: Fraction) -> Any: ...

    @abstractmethod
    def constant(self, x: float) -> Any:
        """A float that the function brings in itself."""

    @abstractmethod
    def binary(self, operation: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
        """One of +, -, *, /, **, max and min."""

    @abstractmethod
    def unary(self, name: str, a: Any) -> Any:
        """abs, floor, or the function that NumPy knows by this name."""

    @abstractmethod
    def sign(self, a: Any) -> int: ...

    @abstractmethod
    def whole(self, a: Any) -> int:
        """The value as an integer, if it is known to be one."""

    @abstractmethod
    def det(self, A: Objects) -> Any: ...

    @abstractmethod
    def solve(self, A: Objects, B: Objects) -> list[list[Any]]: ...

    @abstractmethod
    def eigenvalues(self, A: Objects) -> list[Any]:
        """Of a symmetric matrix, in ascending order."""

    @abstractmethod
    def is_definite(self, A: Objects) -> bool: ...


_CURRENT: ContextVar[Arithmetic | None] = ContextVar("arithmetic", default=None)
current = _CURRENT.get


@contextmanager
def using(arithmetic: Arithmetic | None) -> Iterator[None]:
    """Make `lemmalab.maths` compute in this arithmetic. None stands for floats."""
    token = _CURRENT.set(arithmetic)
    try:
        yield
    finally:
        _CURRENT.reset(token)
    if arithmetic and arithmetic.fault:
        raise arithmetic.fault


def _binary(operation: Callable[[Any, Any], Any], *, swapped: bool = False) -> Callable[["Number", Any], Any]:
    def method(self: "Number", other: Any) -> Any:
        arithmetic = self.arithmetic
        if type(other) is Number:
            value = other.value
        elif isinstance(other, numbers.Real | np.bool_):
            value = arithmetic.raw(other)
        else:
            return NotImplemented
        a, b = (value, self.value) if swapped else (self.value, value)
        return Number(arithmetic.binary(operation, a, b), arithmetic)

    return method


def _unary(name: str) -> Callable[["Number"], "Number"]:
    return lambda self: Number(self.arithmetic.unary(name, self.value), self.arithmetic)


def _comparison(relation: Callable[[int, int], bool]) -> Callable[["Number", Any], Any]:
    def method(self: "Number", other: Any) -> Any:
        difference = self.__sub__(other)
        if difference is NotImplemented:
            return NotImplemented
        return np.bool_(relation(0 if other is self else self.arithmetic.sign(difference.value), 0))

    return method


class Number:
    __slots__ = ("arithmetic", "value")

    def __init__(self, value: Any, arithmetic: Arithmetic) -> None:
        self.value, self.arithmetic = value, arithmetic

    __add__, __radd__ = _binary(operator.add), _binary(operator.add, swapped=True)
    __sub__, __rsub__ = _binary(operator.sub), _binary(operator.sub, swapped=True)
    __mul__, __rmul__ = _binary(operator.mul), _binary(operator.mul, swapped=True)
    __truediv__, __rtruediv__ = _binary(operator.truediv), _binary(operator.truediv, swapped=True)
    __pow__, __rpow__ = _binary(operator.pow), _binary(operator.pow, swapped=True)

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __hash__ = None  # type: ignore[assignment]

    # NumPy looks for a method of the function's name on each entry of an array of objects.
    __abs__, sqrt, exp, expm1, log, log1p = map(_unary, ["abs", "sqrt", "exp", "expm1", "log", "log1p"])
    sin, cos, tan, arctan, sinh, cosh, tanh = map(_unary, ["sin", "cos", "tan", "atan", "sinh", "cosh", "tanh"])

    def log2(self) -> Any:
        return self.log() / self.arithmetic.lift(2).log()

    def conjugate(self) -> "Number":
        return self

    __pos__ = conjugate

    def __neg__(self) -> Any:
        return self * -1

    def __bool__(self) -> bool:
        return self.arithmetic.sign(self.value) != 0

    def __index__(self) -> int:
        return self.arithmetic.whole(self.value)

    def __floor__(self) -> int:
        return self.arithmetic.whole(self.arithmetic.unary("floor", self.value))

    def __floordiv__(self, other: Any) -> Any:
        return np.floor(self / other) + self * 0

    def __mod__(self, other: Any) -> Any:
        return self - other * (self // other)

    def __ceil__(self) -> int:
        return -int((-self).__floor__())

    def __float__(self) -> NoReturn:
        self.arithmetic.fail(Unsupported("it needs a float"))

    def __format__(self, specification: str) -> str:
        return str(self.value)

    def __repr__(self) -> str:
        return str(self.value)
