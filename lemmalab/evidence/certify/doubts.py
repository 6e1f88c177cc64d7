"""Which of a case's violations stand, once rounding and overflow have been allowed for."""

from dataclasses import replace
from functools import partial

import numpy as np

from lemmalab.arithmetic.interposers import Listener
from lemmalab.arithmetic.libraries import interposing
from lemmalab.arithmetic.rounding import directed_modes
from lemmalab.claims.claim import Check
from lemmalab.claims.measurement import Mask, Measurement
from lemmalab.evidence.case import Inputs, measured
from lemmalab.evidence.certify.noise import (
    LAST_DIGITS,
    MARGIN,
    Measure,
    input_noise,
    rounding_noise,
    without_overflow,
    zigzag_noise,
)
from lemmalab.evidence.clock import TIDYING, Clock
from lemmalab.maths import Array

GROSS = 1e-5  # of the larger of 1 and the sides; an input's last digits move a side this far only at a jump
TINY_MARGIN = 1e6  # over the noise, for sides that cross below the tolerance: a solver's error has few good digits


def exceeds(sides: Measurement, share: float) -> Mask:
    return sides.excess > share * np.maximum(sides.size, 1)


def beyond_input_noise(
    measure: Measure, inputs: Inputs, sides: Measurement, *, size: float = LAST_DIGITS, only_long: bool = False
) -> Measurement:
    noise = input_noise(measure, inputs, sides, size=size, only_long=only_long)
    violated = sides.violated & (sides.excess > MARGIN * noise)
    blurred = ~violated & (noise > 1e-5 * sides.size) & (sides.violated | (noise < GROSS * np.maximum(sides.size, 1)))
    ratios = np.where(sides.violated & ~violated, np.minimum(sides.ratios, 1), sides.ratios)
    return replace(sides, violated=violated, informative=sides.informative & ~blurred, ratios=ratios)


def beyond_rounded_constants(measure: Measure, inputs: Inputs, sides: Measurement) -> Measurement:
    """For a rigorous evaluation that holds a float such as cos(π/2), which may be all rounding."""
    noisy = sides.violated & (sides.excess <= MARGIN * rounding_noise(measure, inputs, sides, in_floats=False))
    return _without(noisy, sides, unsure=noisy & exceeds(sides, GROSS), reason="a rounded constant may explain it")


@np.errstate(all="ignore")
def beyond_float_noise(check: Check, inputs: Inputs, clock: Clock | None = None) -> Measurement:
    """For a function that needs floats. Sides that cross at any scale are a violation, unless by rounding."""
    sides, measure = measured(check, inputs), partial(measured, check)
    tiny = ~sides.violated & (sides.size > 0) & (sides.size < GROSS) & np.isfinite(sides.excess)
    if sides.entries.is_estimate or not (sides.violated | tiny).any():
        return sides
    noise = rounding_noise(measure, inputs, sides, in_floats=True)
    if tiny.any():
        noise = np.where(tiny, np.maximum(noise, input_noise(measure, inputs, sides)), noise)
    if sides.overflowed:
        noise[np.isinf(sides.excess)] = np.inf
    is_count = (sides.lhs % 1 == 0) & (sides.rhs % 1 == 0) & (sides.size < 1e6)  # its steps are real ones

    def clear_of(noise: Array, margin: float) -> Mask:
        return np.asarray(sides.crossed & (sides.excess > np.where(is_count, 1, margin) * noise))

    standing = np.where(tiny, clear_of(noise, MARGIN), clear_of(noise, MARGIN / 10))
    if sides.entries.lhs.dtype.kind == "f" and (finite := standing & np.isfinite(sides.excess)).any():
        is_plain = exceeds(sides, GROSS) & clear_of(noise, TINY_MARGIN)
        if is_plain.any() and directed_modes() and uses_of(check, inputs).means_its_steps:
            finite &= ~is_plain
        # This test takes hundreds of evaluations. A slow function is spared the rest of them if the violation is plain.
        may_stop = bool(is_plain[finite].all())
        zigzag = zigzag_noise(
            measure, inputs, sides, finite, stop=lambda: bool(may_stop and clock and clock.cuts_short(TIDYING))
        )
        standing &= sides.excess > MARGIN * zigzag
        noise = np.maximum(noise, zigzag)
    violated = standing & (~tiny | clear_of(noise, TINY_MARGIN))
    unsure = np.where(tiny, standing & (sides.lhs != 0) & (sides.rhs != 0), exceeds(sides, GROSS)) & ~violated

    is_resolved = tiny & ~sides.entries.trivial & (sides.size > TINY_MARGIN * noise)
    has_ratio = is_resolved & sides.entries.is_bound & (sides.rhs > 0) & (sides.entries.scale is None)
    ratios = np.where(has_ratio, sides.lhs / sides.rhs, sides.ratios)
    found = replace(
        sides, violated=sides.violated | violated, informative=sides.informative | is_resolved, ratios=ratios
    )
    if np.isinf(sides.excess[unsure]).any():
        reason = "a side is infinite, but that may come from an overflow or an underflow"
    else:
        reason = "the sides cross in floats, but by little more than they jump about nearby or with the rounding"
    noisy = sides.crossed & ~violated
    return _without(
        noisy, found, unsure=unsure, reason=reason + (uses_of(check, inputs).advice if unsure.any() else "")
    )


def beyond_overflow(check: Check, inputs: Inputs, sides: Measurement) -> Measurement:
    wide = without_overflow(check, inputs)
    if wide is None or wide.lhs.shape != sides.lhs.shape:
        return sides
    wrapped = sides.violated & ~wide.crossed & np.isfinite(wide.excess)
    entry = int(wrapped.argmax())
    reason = (
        "NumPy's 64-bit integers seem to overflow: with floats in their place, "
        f"lhs = {wide.lhs[entry]:.6g} and rhs = {wide.rhs[entry]:.6g}. Use floats or Python's own integers"
    )
    return _without(wrapped, sides, unsure=wrapped, reason=reason)


def _without(noisy: Mask, sides: Measurement, *, unsure: Mask, reason: str) -> Measurement:
    """The noisy entries are no evidence. Where one of them may hide a real violation, the case is undecided."""
    found = replace(sides, violated=sides.violated & ~noisy, informative=sides.informative & ~noisy)
    return replace(found, undecided=reason, noisy=True) if unsure.any() else found


def uses_of(check: Check, inputs: Inputs) -> Listener:
    with interposing(listener := Listener()):
        measured(check, inputs)
    return listener
