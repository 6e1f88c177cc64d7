"""Judging a claim without pytest, in a notebook or a script."""

from dataclasses import dataclass

from lemmalab.claims.cases import PROFILES
from lemmalab.claims.claim import Claim
from lemmalab.claims.discovery import built_in_claims, readings_of
from lemmalab.claims.result import PASSES, Result
from lemmalab.errors import InputError
from lemmalab.evidence import clock
from lemmalab.evidence.judge import judge
from lemmalab.fields import one_of
from lemmalab.report import terminal, wording

SHARP = 0.98


@dataclass(frozen=True, repr=False)
class Checked:
    """It shows as text in a terminal, and as the report's card in a notebook."""

    results: list[Result]

    @property
    def verdict(self) -> str:
        """Of the last row, which is the repaired reading if there is one."""
        return self.results[-1].verdict

    @property
    def tightness(self) -> float | None:
        return self.results[-1].tightness

    def mark(self) -> str:
        """For an exercise that asks for the sharpest true bound."""
        result = self.results[-1]
        if result.verdict == "refuted" and (example := result.counterexample):
            return f"Not yet: it is false at {wording.inputs(example)}, where {wording.sides(example.outcome)}."
        if result.verdict not in PASSES:
            return f"Not yet: {wording.headline(result)}."
        found = f"{result.reason}, and the tightness is {wording.ratio(result.tightness)}"
        return (
            f"Correct: {found}."
            if result.tightness is None or result.tightness >= SHARP
            else f"Not yet: it is loose. There is {found}."
        )

    def __repr__(self) -> str:
        return "\n".join(line for result in self.results for line in terminal.story(result))

    def _repr_html_(self) -> str:
        from lemmalab.report.page import card  # Jinja is slow to import

        return card(self.results)


def check(
    claim: Claim | str,
    *,
    profile: str = "default",
    seed: int = 0,
    drop_hypotheses: bool = False,
    time_budget: float | None = None,
) -> Checked:
    """Judge a claim of yours, or every reading of a built-in one by its id.

    time_budget is the most seconds for each search. The profile sets it otherwise, and 0 means no limit.
    """
    if not isinstance(claim, Claim | str):
        raise InputError(f"claim={claim!r} must be a function under @claim, or the id of a built-in claim")
    claims = readings_of(claim, built_in_claims()) if isinstance(claim, str) else [claim]
    profile = one_of("the profile", profile, PROFILES)
    rows = ((reading, regime) for reading in claims for regime in reading.regimes)
    with clock.time_budget(time_budget):
        return Checked([judge(*row, profile=profile, seed=seed, drop_each=drop_hypotheses) for row in rows])
