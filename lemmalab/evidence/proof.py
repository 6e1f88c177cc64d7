"""Turning "no violation found" into "proved": by trying every case of a finite domain, or with SymPy.

It is tried only once the search has passed the claim, so a slip in the algebra cannot outvote a counterexample.
"""

import itertools
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import sympy

from lemmalab.arithmetic.number import Number, Unsupported, using
from lemmalab.arithmetic.rationals import spelled
from lemmalab.arithmetic.symbols import Symbols
from lemmalab.claims.comparison import Truth
from lemmalab.claims.definition import Check, Claim, Input
from lemmalab.claims.measurement import Entries
from lemmalab.claims.spaces.numbers import Integers, Reals
from lemmalab.evidence import algebra
from lemmalab.evidence.algebra import Box, Expr
from lemmalab.evidence.case import Inputs, evaluate, repeats
from lemmalab.evidence.experiments import found
from lemmalab.evidence.findings import Findings
from lemmalab.evidence.recheck import Recheck
from lemmalab.evidence.verdicts import Decision, decide
from lemmalab.time_limit import OutOfTime, time_limit

MAX_EXHAUSTED = 10_000
MAX_SECONDS = 30
REPEATS = 20  # evaluations on symbols, which must all give the same formula

Pairs = list[tuple[Expr, Expr]]


def prove(claim: Claim, passed: Decision) -> tuple[Decision, list[Findings]]:
    """The new decision, with the cases that were tried if all were."""
    inputs = claim.experiments[0].inputs
    try:
        with time_limit(MAX_SECONDS):
            return Decision("proved", f"{_by_algebra(claim, inputs)}; also {passed.reason}"), []
    except OutOfTime:
        obstacle = f"SymPy found no argument in {MAX_SECONDS} seconds"
    except Unsupported as fault:
        obstacle = str(fault)
    except Exception as error:  # the function, on symbols, or SymPy itself
        obstacle = f"it raised {type(error).__name__} on symbols"
    ranges = [range(s.low, s.high + 1) for s in inputs.values() if isinstance(s, Integers)]
    if len(ranges) == len(inputs) and math.prod(r.stop - r.start for r in ranges) <= MAX_EXHAUSTED:
        return _by_exhaustion(claim, [dict(zip(inputs, n, strict=True)) for n in itertools.product(*ranges)])
    return passed.remarking(f"not proved, since {obstacle}"), []


def _by_exhaustion(claim: Claim, domain: list[Inputs]) -> tuple[Decision, list[Findings]]:
    recheck, name = Recheck(claim), "every case"
    findings = [found(name, [recheck(evaluate(claim, inputs, origin=name)) for inputs in domain], recheck)]
    if (decision := decide(findings)).verdict != "holds":
        return decision, findings
    repeatable = all(repeats(claim, case) for case in findings[0].cases)
    if repeatable and all(_is_certain(recheck, inputs) for inputs in domain):
        return Decision("proved", f"all {len(domain):,} cases of its spaces were evaluated rigorously"), findings
    exhausted = replace(decision, reason=f"{decision.reason}, which is all of them")
    return exhausted.remarking("not proved, since some rest on floats"), findings


def _is_certain(recheck: Recheck, inputs: Inputs) -> bool:
    """A hypothesis fails or the sides hold, rigorously. Sides that merely agree to many digits are not enough."""

    def violated(check: Check) -> bool | None:
        sides = recheck.enclose(check, inputs)
        if sides is None or sides.precision == "float" or sides.agrees or sides.undecided or sides.tolerant:
            return None
        return bool(sides.violated.any())

    return any(map(violated, recheck.claim.conditions.values())) or violated(recheck.claim.sides) is False


def _by_algebra(claim: Claim, spaces: Mapping[str, Input]) -> str:
    """How it was closed. Raises Unsupported if it was not."""
    if claim.run or claim.experiments[0].derive:
        raise Unsupported("it runs a simulation")
    symbols, box = _symbols(spaces)
    is_bound, pairs = _symbolic(claim.sides, symbols, arithmetic := Symbols())
    if any(_symbolic(claim.sides, symbols, Symbols()) != (is_bound, pairs) for _ in range(REPEATS)):
        raise Unsupported("it has randomness of its own")
    if sum(sympy.count_ops(side) for pair in pairs for side in pair) > algebra.MAX_SIZE:
        raise Unsupported("its formula is too large")
    conditions = _conditions(claim, symbols)
    narrowed = _narrowed(box, conditions)
    ways = {_way(lhs, rhs, conditions, box, narrowed) if is_bound else _identity(lhs, rhs) for lhs, rhs in pairs}

    def shown(small: Expr, large: Expr) -> bool:
        with suppress(Unsupported):
            return bool(_way(sympy.sympify(small), sympy.sympify(large), conditions, box, narrowed))
        return False

    least = sympy.Rational(1, 10**400)
    if not (
        all(u.is_nonnegative or shown(0, u) for u in arithmetic.nonnegative)
        and all(u.is_nonzero or shown(least, u) or shown(u, -least) for u in arithmetic.nonzero)
    ):
        raise Unsupported("SymPy did not show that its roots, logarithms and quotients are defined throughout")
    return f"SymPy closed it {' and '.join(sorted(ways))}"


def _identity(lhs: Expr, rhs: Expr) -> str:
    if algebra.is_zero(lhs - rhs):
        return "as an identity"
    raise Unsupported("SymPy did not reduce lhs - rhs to 0")


def _way(lhs: Expr, rhs: Expr, conditions: Pairs, box: Box, narrowed: Box) -> str:
    if algebra.by_exponents(lhs, rhs, conditions, box):
        return "by comparing exponents, which needs no upper limit on the inputs"
    if algebra.by_signs(rhs - lhs, narrowed):
        return "by signs"
    if algebra.by_calculus(rhs - lhs, narrowed):
        return "by calculus"
    raise Unsupported("SymPy found no argument")


def _symbols(spaces: Mapping[str, Input]) -> tuple[Inputs, Box]:
    symbols, box = {}, {}
    for name, space in spaces.items():
        if not isinstance(space, Reals | Integers) or not all(isinstance(size, int) for size in space.sizes):
            raise Unsupported(f"the input {name} is not from spaces.integers, or spaces.reals of a fixed shape")
        ends = [sympy.Rational(end if isinstance(end, int) else spelled(end)) for end in (space.low, space.high)]
        facts = {"real": True, "positive": space.low > 0, "nonnegative": space.low >= 0}
        facts["integer"] = isinstance(space, Integers)
        entries = np.empty([int(size) for size in space.sizes], dtype=object)
        for index in np.ndindex(entries.shape):
            entries[index] = sympy.Symbol(f"{name}{list(index) or ''}", **{k: True for k, v in facts.items() if v})
            box[entries[index]] = ends[0], ends[1]
        symbols[name] = entries
    return symbols, box


def _symbolic(check: Check, symbols: Inputs, arithmetic: Symbols) -> tuple[bool, Pairs]:
    """Whether it is a bound, and its sides entry by entry."""
    wrap = np.frompyfunc(lambda symbol: Number(symbol, arithmetic), 1, 1)
    with using(arithmetic):
        entries = Entries(check({name: wrap(entries) for name, entries in symbols.items()}))
        if entries.is_estimate or isinstance(entries.sides, Truth) or not entries.lhs.size:
            raise Unsupported("its sides are not formulas")
        pairs: Any = zip(map(arithmetic.raw, entries.lhs), map(arithmetic.raw, entries.rhs), strict=True)
        return entries.is_bound, list(pairs)


def _conditions(claim: Claim, symbols: Inputs) -> Pairs:
    """The hypotheses that are formulas, as a ≤ b. Leaving out the others only makes the statement stronger."""
    conditions: Pairs = []
    for condition in claim.conditions.values():
        with suppress(Exception):
            is_bound, pairs = _symbolic(condition, symbols, Symbols())
            conditions += pairs if is_bound else pairs + [(b, a) for a, b in pairs]
    return conditions


def _narrowed(box: Box, conditions: Pairs) -> Box:
    """With the hypotheses that bound one symbol by a number."""
    narrowed = dict(box)
    for a, b in conditions:
        if a in box and b.is_number:
            narrowed[a] = narrowed[a][0], sympy.Min(narrowed[a][1], b)
        if b in box and a.is_number:
            narrowed[b] = sympy.Max(narrowed[b][0], a), narrowed[b][1]
    return narrowed
