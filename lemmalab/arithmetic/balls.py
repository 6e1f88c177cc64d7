"""Rigorous arithmetic, on python-flint: rationals for as long as they stay rational and short, and balls after that."""

import inspect
import itertools
import math
import operator
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from lemmalab.arithmetic.number import LOCK, NUMPY, REAL, Arithmetic, Number, Objects, Unsettled, Unsupported, using
from lemmalab.arithmetic.rationals import short, spelled

ROUNDED_BY = 2.0**-40  # the relative error allowed for a float such as math.sqrt(2), which the function brings in
RESIDUES = 1e-18, 1e-14  # a rounded float of this size may be 0, as 0.1 + 0.2 - 0.3 and cos(π/2) are
MAX_ROUNDED = 5000  # a function that brings in more of them is a simulation in floats
MAX_OPERATIONS = 3 * 10**6  # a count rather than a time, so that every machine gives the same certificate
WHOLE_WITHIN = fmpq(1, 10**1000)  # a ball this narrow is taken for the whole number that it holds
RATIONAL_BITS = 16  # a rational becomes a ball once it is this many times longer than the precision

_RATIONAL_AT = {"exp": (0, 1), "cos": (0, 1), "cosh": (0, 1), "log": (1, 0), "erfc": (0, 1)}  # the others are 0 at 0


class Balls(Arithmetic):
    """An undefined value, such as log 0, is a ball that holds everything.

    Once a number has left as a plain integer, as in range(H), the function may compute floats from it out of sight,
    and one of those may round to something short: the sum of 0.5**h is 2.0. Such a float is suspect, unless it is
    a literal. With wary, it is allowed an error, relative to the larger of 1 and its size. A float that looks
    like the residue of a cancellation is suspect too, and with wary it may be 0.
    """

    def __init__(self, bits: int, *, wary: bool = False) -> None:
        super().__init__()
        self.bits, self._wary = bits, wary
        self._escaped = False  # whether a number has left as a plain integer
        self.suspect = False  # whether a suspect float came in
        self.operations = 0
        self.rounded = 0  # how many floats of unknown accuracy came in
        self.recorded = False  # whether the output of a learner did, which is entitled to its own rounding
        self.exact = True  # whether every value so far was rational

    @contextmanager
    def active(self) -> Iterator[None]:
        with LOCK, ctx.workprec(self.bits), using(self):
            yield

    def inputs(self, values: Any) -> Any:
        """Floats, as the rationals that they spell."""
        self.spend(5 * np.size(values))
        kind = REAL if type(values) is float else REAL | NUMPY
        return np.frompyfunc(lambda x: Number(self.input(float(x)), self, kind), 1, 1)(values)

    def input(self, x: float) -> Any:
        return self.rational(spelled(x))

    def spend(self, operations: int) -> None:
        self.operations += operations
        if self.operations > MAX_OPERATIONS or self.rounded > MAX_ROUNDED:
            self.fail(Unsupported("it is too long a computation"))

    def rational(self, q: Fraction) -> fmpq:
        return fmpq(q.numerator, q.denominator)

    def pi(self) -> Any:
        return self._kept(arb.pi())

    def constant(self, x: float) -> Any:
        if not math.isfinite(x):
            return self._kept(arb(x))
        if (q := short(x)) is not None:
            if self._escaped and not _is_literal(x):
                self.suspect = True
                if self._wary:
                    self.rounded = self.rounded or 1  # an identity matrix is no simulation, so these are not counted
                    return self._kept(arb(x, max(abs(x), 1) * ROUNDED_BY))
            return self.rational(q)
        self.rounded += 1
        is_residue = RESIDUES[0] < abs(x) < RESIDUES[1]
        self.suspect |= is_residue
        return self._kept(arb(x, abs(x) * (2 if is_residue and self._wary else ROUNDED_BY)))

    def _kept(self, a: Any) -> Any:
        self.spend(1)
        if type(a) is fmpq and a.height_bits() <= RATIONAL_BITS * self.bits:
            return a
        self.exact = False
        return arb(a)

    def binary(self, operation: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
        if operation is operator.pow:
            return self._kept(self._power(a, b))
        if operation is max or operation is min:
            if (order := known_sign(a - b)) is not None:
                return a if (order >= 0) == (operation is max) else b
            return self._kept(arb(a).max(arb(b)) if operation is max else arb(a).min(arb(b)))
        try:
            return self._kept(operation(a, b))
        except ZeroDivisionError:
            return self._kept(arb.nan())

    def _power(self, a: Any, b: Any) -> Any:
        if type(b) is fmpq and type(a) is fmpq and (a or b >= 0):
            if b.q == 1 and abs(b.p) * a.height_bits() <= RATIONAL_BITS * self.bits:
                return a ** int(b.p)
            if a in (0, 1):
                return a
            if b == fmpq(1, 2):
                return self.unary("sqrt", a)
        if type(b) is fmpq and b.q == 1 and 0 <= b <= 16:
            return math.prod([arb(a)] * int(b.p), start=fmpq(1))  # arb's own power is undefined on a ball about 0
        return arb(a) ** arb(b)

    def unary(self, name: str, a: Any) -> Any:
        if name == "abs":
            return self._kept(abs(a))
        if type(a) is fmpq:
            if name == "floor":
                return fmpq(a.floor())
            if name == "sqrt" and a >= 0 and (a.p * a.q).is_square():
                return fmpq((a.p * a.q).isqrt(), a.q)
            point, value = _RATIONAL_AT.get(name, (0, 0))
            if a == point:
                return fmpq(value)
            if name == "log" and abs(a - 1) < fmpq(1, 2):
                name, a = "log1p", a - 1
        elif name == "floor" and a.rad() < WHOLE_WITHIN and (whole := a.unique_fmpz()) is not None and not a.is_exact():
            self.rounded = self.rounded or 1  # no precision proves that log(243)/log(3) is 5, so nothing is certified
            return fmpq(whole)
        return self._kept(getattr(arb(a), name)())

    def length(self, squared: Any) -> Any:
        """The plain root of a ball about 0 is undefined."""
        return self.unary("sqrt", squared.nonnegative_part() if type(squared) is arb else squared)

    def sign(self, a: Any) -> int:
        sign = known_sign(a)
        return self.fail(Unsettled("a comparison within it is too close to call")) if sign is None else sign

    def compare(self, relation: Callable[[Any, Any], Any], a: Any) -> bool:
        return bool(relation(self.sign(a), 0))

    def whole(self, a: Any) -> int:
        self._escaped = True
        if type(a) is fmpq:
            return int(a.p) if a.q == 1 else self.fail(Unsupported("it needs an integer"))
        return int(a.unique_fmpz()) if a.is_integer() else self.fail(Unsettled("it needs an integer"))

    def text(self, a: Any, specification: str | None, kind: int) -> str:
        """Whatever the function reads back from the text is out of sight."""
        is_whole = not kind & REAL and type(a) is fmpq and a.q == 1
        self._escaped = True
        value: Any = int(a.p) if is_whole else nearest_float(a)
        value = np.array(value)[()] if kind & NUMPY else value
        return repr(value) if specification is None else format(value, specification)

    def binomial_tail(self, k: int, n: int, p: Any) -> Any:
        if type(p) is fmpq and p in (0, 1):
            return p
        return super().binomial_tail(k, n, p) if n <= 200 else self._kept(arb(p).beta_lower(k, n - k + 1, 1))

    def _matrices(self, *arrays: Objects) -> list[Any]:
        self.spend(sum(A.size * (1 + len(A) // 8) for A in arrays))
        entries = [[self.raw(entry) for entry in A.flat] for A in arrays]
        rational = all(type(entry) is fmpq for flat in entries for entry in flat)
        small = rational and len(arrays[0]) * max(a.height_bits() for a in entries[0]) <= RATIONAL_BITS * self.bits
        return [
            (fmpq_mat if small else arb_mat)(len(A), A.shape[1], flat) for A, flat in zip(arrays, entries, strict=True)
        ]

    def det(self, A: Objects) -> Any:
        return self._kept(self._matrices(A)[0].det())

    def solve(self, A: Objects, B: Objects) -> list[list[Any]]:
        left, right = self._matrices(A, B)
        try:
            return [[self._kept(entry) for entry in row] for row in left.solve(right).tolist()]
        except ZeroDivisionError:
            self.fail(Unsettled("a matrix is singular, or nearly"))

    def eigenvalues(self, A: Objects) -> list[Any]:
        """The roots of the midpoints' characteristic polynomial. The radii's sum bounds the rest (Weyl, Bauer-Fike)."""
        self.spend(len(A) ** 4)
        entries = [self.raw(A[max(i, j), min(i, j)]) for i in range(len(A)) for j in range(len(A))]
        if not all(type(entry) is fmpq or entry.is_finite() for entry in entries):
            self.fail(Unsettled("a matrix is not finite"))
        radius = sum(entry.rad() for entry in entries if type(entry) is arb)
        for i, j in itertools.combinations(range(len(A)), 2):  # it may be symmetric only to its last digits
            if known_sign(apart := self.raw(A[i, j]) - self.raw(A[j, i])):
                radius, self.rounded = radius + arb(apart).abs_upper(), self.rounded or 1
        middles = [entry if type(entry) is fmpq else entry.mid().fmpq() for entry in entries]
        roots: list[Any] = []
        factor: Any
        for factor, repeats in fmpq_mat(len(A), len(A), middles).charpoly().factor()[1]:
            found = [-factor[0] / factor[1]] if factor.degree() == 1 else [z.real for z, _ in factor.complex_roots()]
            roots += [self._kept(root + arb(0, radius.upper()) if radius else root) for root in found] * repeats
        for end in reversed(range(len(roots))):  # a sorting network: overlapping balls have no order to sort by
            for i in range(end):
                roots[i : i + 2] = [self.binary(choice, *roots[i : i + 2]) for choice in (min, max)]
        return roots

    def is_definite(self, A: Objects) -> bool:
        """A symmetric matrix is, when the coefficients of its characteristic polynomial alternate in sign."""
        coefficients = self._matrices(np.where(np.tri(len(A), dtype=bool), A, A.T))[0].charpoly().coeffs()
        return all(self.sign(c) == (-1) ** k for k, c in enumerate(reversed(coefficients)))


def _is_literal(x: float) -> bool:
    """Whether this very object is written in the code of a near caller. A computed float is a new object."""
    callers = itertools.islice(traceback.walk_stack(inspect.currentframe()), 8)
    return any(x is constant for frame, _ in callers for constant in frame.f_code.co_consts)


def known_sign(a: Any) -> int | None:
    """A comparison of balls that overlap is False both ways."""
    return 1 if a > 0 else -1 if a < 0 else 0 if a == 0 else None


def nearest_float(a: Any) -> float:
    """For showing a value. One beyond the floats is shown as the largest."""
    if type(a) is fmpq and abs(a) < 2**1023:
        return int(a.p) / int(a.q)
    return min(max(float(arb(a).mid()), -sys.float_info.max), sys.float_info.max) if arb(a).is_finite() else math.nan


def as_decimal(a: Any) -> str:
    """For a value that is too large or too small for a float."""
    return "0" if a == 0 else str(arb(a).mid().str(6, radius=False))
