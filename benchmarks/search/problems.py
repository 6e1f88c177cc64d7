"""What a problem of the search's benchmark is: a false statement, a point that violates it, and often a true twin."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from lemmalab import AtMost, claim


@dataclass(frozen=True)
class Problem:
    name: str
    kind: str
    sides: Callable  # of the inputs, giving (lhs, rhs); the statement is lhs ≤ rhs
    inputs: dict
    hypotheses: dict
    point: dict  # no optimiser sees its values, though the peers are told its shapes
    twin: "Problem | None" = None

    def claim(self) -> object:
        sides = self.sides

        def compared(**values: object) -> AtMost:
            return AtMost(*sides(**values))

        parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in self.inputs]
        compared.__signature__ = inspect.Signature(parameters)
        return claim(self.name, inputs=self.inputs, hypotheses=self.hypotheses or None)(compared)


def collecting(problems: dict[str, Problem]) -> Callable:
    """A decorator that adds problems to the dictionary.

    `at` is the violating point. `true_with` is what makes the statement a theorem: other spaces for some of the
    inputs, or other values for the function's keyword-only constants.
    """

    def problem(kind: str, *, at: dict, true_with: dict | None = None, hypotheses: dict | None = None, **inputs):
        def register(sides: Callable) -> Callable:
            false = Problem(sides.__name__, kind, sides, inputs, hypotheses or {}, at)
            if true_with:
                spaces = {name: true_with.get(name, space) for name, space in inputs.items()}
                constants = {name: value for name, value in true_with.items() if name not in inputs}
                false = replace(false, twin=replace(false, sides=partial(sides, **constants), inputs=spaces))
            problems[false.name] = false
            return sides

        return register

    return problem
