"""The rational number that a float stands for."""

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

SHORT_DIGITS = 12
SHORT_DENOMINATOR = 10**4


@lru_cache(maxsize=4096)
def short(x: float) -> Fraction | None:
    """0.99 is 99/100 and 1/3 is a third. A float such as √2, which is the rounding of nothing short, gives None."""
    decimal = Decimal(repr(x))
    if len(decimal.normalize().as_tuple().digits) <= SHORT_DIGITS or (x.is_integer() and abs(x) < 2**53):
        return Fraction(decimal)
    fraction = Fraction(x).limit_denominator(SHORT_DENOMINATOR)
    return fraction if abs(x) < SHORT_DENOMINATOR and float(fraction) == x else None


def spelled(x: float) -> Fraction:
    """The value of an input: the short number that rounds to it, or else the decimal that a file holds."""
    return short(x) or Fraction(Decimal(repr(x)))
