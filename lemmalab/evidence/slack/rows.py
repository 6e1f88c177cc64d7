"""A row of the report, with the curves and the best constants of its claim."""

from lemmalab.claims.claim import Claim
from lemmalab.claims.instances import read_inputs
from lemmalab.claims.result import PASSES, Result
from lemmalab.errors import InputError
from lemmalab.evidence.slack.constants import Sharpened, sharpen
from lemmalab.evidence.slack.curves import measure_curve
from lemmalab.evidence.slack.gain import gain, links_of


def add_slack(
    result: Result,
    claim: Claim,
    *,
    profile: str,
    seed: int,
    sharpened: bool,
    with_curves: bool,
    earlier: Sharpened | None = None,
) -> None:
    """A violation that is met on the way refutes the row."""
    if result.verdict in ("undecided", "not-run"):
        return
    try:
        asked = (curve for curve in claim.curves if with_curves and curve.values_in(profile))
        result.curves = [measure_curve(claim, curve, profile=profile, seed=seed) for curve in asked]
        if sharpened:
            _add_constants(result, claim, profile=profile, seed=seed, earlier={} if earlier is None else earlier)
    except InputError as error:
        result.expected, result.reason = False, f"{result.reason}, but its slack cannot be measured: {error}"
    if result.verdict in (*PASSES, "vacuous") and (violation := _violation(result)):
        result.verdict, result.expected, result.reason = "refuted", claim.is_false, violation


def _add_constants(result: Result, claim: Claim, *, profile: str, seed: int, earlier: Sharpened) -> None:
    """A theorem's links are sharpened in the steps that supply them. On the theorem itself, each could go to 0."""
    own = [name for name in claim.constants if name not in links_of(claim)]
    result.constants = (
        sharpen(claim, result.regime, profile=profile, seed=seed, only=own, earlier=earlier) if own else {}
    )
    if links_of(claim) and result.verdict in PASSES and result.tightest and result.tightest.file:
        inputs = read_inputs(claim, result.tightest.inputs)
        result.gain = gain(claim, inputs, profile=profile, seed=seed, earlier=earlier)


def _violation(result: Result) -> str:
    """Why the claim is false as stated, if its curves or its constants showed that."""
    for name, constant in result.constants.items():
        if constant.refutes_as_stated:
            result.counterexample, result.certificate = constant.counterexample, constant.certificate
            return f"violated in the search for the best value of {name}"
    for curve in result.curves:
        points = ((line, point) for line in curve.lines for point in line.points)
        for line, point in ((line, point) for line, point in points if point.refuted and not point.outside):
            sizes = ", ".join(f"{name}={value:g}" for name, value in point.sizes.items())
            if example := point.counterexample:
                result.counterexample, result.certificate = example, example.outcome.precision
            return f"violated on its curve, at {sizes} ({line.name})"
    return ""
