"""Curves, best constants and a theorem's gain, in words and tables that the views share."""

import re
from collections.abc import Mapping

from lemmalab.claims.result import Constant, Gain, Link, MeasuredCurve, MeasuredLine, Point, Result
from lemmalab.report import wording

FLAT = 0.005  # an exponent below this is none
MARKS = {"trivial": "could not have failed", "refuted": "VIOLATED"}


def size(value: float) -> str:
    """1000 and 12345 as they are, and 1e4 in short."""
    forms = [f"{value:.6g}", *([re.sub(r"\.?0*e", "e", f"{value:.5e}")] if abs(value) >= 1e4 else [])]
    return min((re.sub(r"e\+?(-?)0?", r"e\1", form) for form in forms), key=len)


def heading(curve: MeasuredCurve) -> str:
    held = ", ".join(f"{name} = {size(value)}" for name, value in curve.at.items())
    return f"Against {curve.over}{f', at {held}' if held else ''}"


def left_sides(line: MeasuredLine) -> dict[str, str]:
    """The name of each field of a point that holds the left side: one, or two where it is bracketed."""
    if any(point.floor is not None for point in line.points):
        return {"floor": f"{line.sides[0]} from below", "lhs": f"{line.sides[0]} from above"}
    return {"lhs": line.sides[0]}


def table(line: MeasuredLine, over: str) -> list[list[str]]:
    """A header and a row for each point. The last column is for remarks."""
    left = left_sides(line)
    header = [over, *left.values(), line.sides[1], "tightness", ""]
    return [header] + [
        [
            size(point.sizes[over]),
            *(wording.number(getattr(point, side)) for side in [*left, "rhs"]),
            f"{'≤' * (point.floor is not None)}{wording.ratio(point.tightness)}",
            _remark(point),
        ]
        for point in line.points
    ]


def _remark(point: Point) -> str:
    marks = [words for name, words in MARKS.items() if getattr(point, name)]
    marks += [f"{', '.join(point.outside)} is outside what the claim states"] if point.outside else []
    return "; ".join([*marks, *filter(None, [point.reason])])


def power(over: str, exponent: float) -> str:
    return "flat" if abs(exponent) < FLAT else f"{over}^{exponent:.2f}"


def fits(line: MeasuredLine, over: str) -> str:
    """The fitted power laws as a sentence, or nothing if there are none."""
    names = {**left_sides(line), "rhs": line.sides[1], "tightness": "tightness"}
    parts = [f"{name} {power(over, line.exponents[key])}" for key, name in names.items() if key in line.exponents]
    return f"Fitted: {', '.join(parts)}." if parts else ""


def constant(name: str, found: Constant) -> list[str]:
    """What was found, the counterexample, and any warning."""
    stated = f"{name} = {wording.number(found.stated, 6)}"
    if found.best is None:
        first = f"{stated} has no best value"
    else:
        ground = "the claim is proved there" if found.proved else "by search alone"
        verb = "is too strong, and must be" if found.refutes_as_stated else "could be"
        move = "is already the best" if found.best == found.stated else f"{verb} {wording.number(found.best, 8)}"
        first = f"{stated} {move} ({ground})"
    need = {
        True: "; it is needed, since the claim is false at 0",
        False: "; no violation was found even at 0",
        None: "",
    }
    lines = [first + need[found.needed] + (f"; {found.remark}" if found.remark else "")]
    if example := found.counterexample:
        at = f"{name} = {wording.number(example.constants.get(name), 8)}"
        lines.append(
            f"refuted at {at} ({found.certificate}): {wording.sides(example.outcome)}, at {wording.inputs(example)}"
        )
    if found.edges:
        lines.append(
            f"warning: this best value is set by the edge of a range, with {', and '.join(found.edges)}. "
            "It gets weaker on a wider range, so it is the lemma's own only if the lemma ends there too"
        )
    return lines


def constants(found: Mapping[str, Constant]) -> list[str]:
    return [line for name, own in found.items() for line in constant(name, own)]


def _move(link: Link) -> str:
    if link.best == link.stated:
        return f"stays {wording.number(link.stated)} ({link.claim})"
    ground = "proved" if link.proved else "by search alone"
    return f"{wording.number(link.stated)} → {wording.number(link.best)} ({link.claim}, {ground})"


def gain(found: Gain) -> str:
    links = (f"{name} {_move(link)}" for name, link in found.links.items())
    return (
        f"at the best constants the bound gains a factor {wording.ratio(found.factor)}, "
        f"and {wording.ratio(found.proved_factor)} with only those that are proved: {'; '.join(links)}"
    )


def sharpened(result: Result) -> list[str]:
    return constants(result.constants) + ([gain(result.gain)] if result.gain else [])
