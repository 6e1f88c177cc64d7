"""A hypothesis that compares floats with `==` means an equation, which they meet only to within rounding."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from lemmalab.arithmetic.containers import copied
from lemmalab.claims.claim import Claim
from lemmalab.claims.comparison import Equal
from lemmalab.claims.measurement import Measurement, measure
from lemmalab.evidence.watching import Watcher


def equations_met(claim: Claim, name: str, inputs: Mapping[str, Any]) -> Measurement | None:
    """What the hypothesis says with `==`, as one identity, if it is true once that allows for rounding."""
    hypothesis, given = claim.hypotheses[name], claim.given(inputs)
    # If it cannot be watched, it stands as it was written. An underflow makes sides equal that are not.
    with suppress(Exception), np.errstate(all="ignore", under="raise"):
        watcher = Watcher(hypothesis, reads_equations=True)
        if watcher({own: copied(given[own]) for own in inspect.signature(hypothesis).parameters}) and watcher.equated:
            return measure(Equal(*np.transpose(watcher.equated)))
    return None
