"""One claim on one instance."""

import inspect
import json
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

from lemmalab.claims.comparison import Comparison, compare
from lemmalab.claims.definition import Claim, call_by_name
from lemmalab.claims.result import Outcome
from lemmalab.errors import CannotJudge, InputError


@dataclass(frozen=True)
class Case:
    origin: str
    text: str  # the inputs as JSON, taken before the claim could write into them
    outcome: Outcome

    @property
    def inputs(self) -> dict[str, Any]:
        return dict(json.loads(self.text))


def unmet_hypotheses(claim: Claim, inputs: dict[str, Any]) -> list[str]:
    """The names of the hypotheses that fail, each with its sides where it has them."""
    defaults = {name: p.default for name, p in claim.parameters.items() if p.default is not inspect.Parameter.empty}
    unmet = []
    for name, hypothesis in claim.hypotheses.items():
        answer = call_by_name(hypothesis, defaults | inputs)
        if isinstance(answer, Comparison):
            outcome = compare(answer)
            if outcome.status == "undecided":
                raise ValueError(f"the hypothesis {name!r} is undecided: {outcome.reason}")
            if outcome.status == "violated":
                unmet.append(f"{name} ({outcome.lhs:.6g} against {outcome.rhs:.6g})")
        elif not isinstance(answer, bool | np.bool_):
            raise TypeError(f"the hypothesis {name!r} must return a bool, AtMost or Equal, not {type(answer).__name__}")
        elif not answer:
            unmet.append(name)
    return unmet


def sides_of(claim: Claim, inputs: dict[str, Any]) -> Outcome:
    """Compare the sides, whatever the hypotheses say."""
    with np.errstate(all="ignore"):  # NaN and infinity are judged, so NumPy need not warn of them
        sides = claim(**inputs)
        if not isinstance(sides, Comparison):
            raise TypeError(f"a claim must return AtMost(lhs, rhs) or Equal(lhs, rhs), not {type(sides).__name__}")
        return compare(sides)


def evaluate(claim: Claim, inputs: dict[str, Any]) -> Outcome:
    """Hypotheses first, then the sides. An exception is an outcome, and never a pass."""
    try:
        unmet = unmet_hypotheses(claim, inputs)
        return Outcome(status="unmet", unmet=unmet) if unmet else sides_of(claim, inputs)
    except Exception as error:
        return outcome_of(error)


def outcome_of(error: Exception) -> Outcome:
    if isinstance(error, CannotJudge):
        return Outcome(status="not-run", reason=str(error))
    if isinstance(error, UnsatisfiedAssumption):
        return Outcome(status="unmet", unmet=["a call of hypothesis.assume"])
    if isinstance(error, InputError):
        return Outcome(status="undecided", reason=str(error))
    frames = traceback.extract_tb(error.__traceback__)
    frame = next((frame for frame in reversed(frames) if "numpy" not in Path(frame.filename).parts), frames[-1])
    place = f"{Path(frame.filename).name}, line {frame.lineno}"
    return Outcome(status="undecided", reason=f"{type(error).__name__}: {error} ({place})")
