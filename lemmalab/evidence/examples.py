"""A case as the report keeps it."""

import json

from lemmalab.claims.definition import Claim
from lemmalab.claims.instances import read_inputs
from lemmalab.claims.result import Example
from lemmalab.evidence.case import Case, evaluate


def example(claim: Claim, case: Case, name: str) -> Example:
    """It gets a file only if reading that file back gives the same outcome in floats, from which all else follows."""
    data = json.loads(case.text)
    try:
        replays = evaluate(claim, read_inputs(claim, data)).outcome == (case.in_floats or case.outcome)
    except Exception:
        replays = False
    return Example(
        origin=case.origin, outcome=case.outcome, inputs=data, file=f"instances/{name}.json" if replays else None
    )
