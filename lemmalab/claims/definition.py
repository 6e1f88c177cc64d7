"""A claim is one definition, which pytest, the report and `lemmalab explain` all read."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from hypothesis.strategies import SearchStrategy

from lemmalab.claims.comparison import Comparison
from lemmalab.claims.result import Erratum, Reading, Regime
from lemmalab.claims.spaces import Space
from lemmalab.errors import InputError

Input = Space | SearchStrategy[Any] | Callable[..., Space | SearchStrategy[Any]]  # the last, of earlier inputs
Hypothesis = Callable[..., Comparison | bool]  # of any of the inputs, by name
Sides = Callable[..., Comparison]

DEFINED = "_lemmalab_claims"  # in a module, all the claims that it defines


@dataclass(frozen=True)
class Experiment:
    """One source of cases for a claim. The experiments of one regime make one row of the report.

    derive turns what was drawn into the claim's inputs, by running a learner for instance.
    effort scales the profile's number of cases.
    failure_rate makes the claim "with probability 1 - failure_rate". The input `seed` is then fresh for each case.
    vacuous gives the reason why no case is expected to be informative. Without it, a vacuous row fails.
    """

    name: str
    inputs: Mapping[str, Input]
    _: KW_ONLY
    derive: Callable[..., dict[str, Any]] | None = None
    regime: Regime | None = None
    effort: float = 1.0
    failure_rate: float | None = None
    vacuous: str = ""


@dataclass(frozen=True)
class Claim:
    """One reading of one statement. Calling it gives both sides."""

    id: str
    function: Sides
    experiments: Sequence[Experiment]
    reading: Reading = "printed"
    source: str = ""
    statement: str = ""
    hypotheses: Mapping[str, Hypothesis] = field(default_factory=dict)
    uses: Sequence[str] = ()
    erratum: Erratum | None = None
    run: Callable[..., Any] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not re.fullmatch(r"\w[\w.-]{0,99}", self.id):
            raise InputError(f"id={self.id!r} must be 1 to 100 letters, digits, '.', '-' or '_', as in 'mine.lemma-1'")
        if self.reading not in get_args(Reading):
            raise InputError(f"{self.id}: reading={self.reading!r} must be 'printed' or 'repaired'")
        if isinstance(self.uses, str):
            raise InputError(f"{self.id}: uses={self.uses!r} must be a list of ids, as in uses=[{self.uses!r}]")
        if not self.experiments:
            raise InputError(f"{self.id} needs inputs, as in inputs={{'x': spaces.reals(0, 1)}}")
        for experiment in self.experiments:
            self._check_inputs(experiment)
        for name, hypothesis in self.hypotheses.items():
            if not callable(hypothesis) or not set(inspect.signature(hypothesis).parameters) <= set(self.parameters):
                raise InputError(f"{self.id}: hypothesis {name!r} must be a function of {', '.join(self.parameters)}")

    def _check_inputs(self, experiment: Experiment) -> None:
        for name, space in experiment.inputs.items():
            if not (isinstance(space, Space | SearchStrategy) or callable(space)):
                raise InputError(f"{self.id}: input {name}={space!r} must be a space or a Hypothesis strategy")
        supplied = {} if experiment.failure_rate is None else {"seed": 0}
        try:
            inspect.signature(experiment.derive or self.receiver).bind(**{**experiment.inputs, **supplied})
        except TypeError as error:
            raise InputError(f"{self.id}: the inputs do not fit the function's parameters: {error}") from None

    @property
    def receiver(self) -> Callable[..., Any]:
        """The function whose parameters are the claim's inputs."""
        return self.run or self.function

    @property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.receiver).parameters

    @property
    def intuition(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def regimes(self) -> list[Regime | None]:
        return list(dict.fromkeys(experiment.regime for experiment in self.experiments))

    @property
    def file(self) -> Path:
        return Path(inspect.getfile(inspect.unwrap(self.function)))

    def row_id(self, regime: Regime | None) -> str:
        """Names a row in pytest and in the report's instance files."""
        return "-".join(filter(None, [self.id, self.reading, regime]))

    def __call__(self, *args: Any, **inputs: Any) -> Comparison:
        return self.function(self.run(*args, **inputs)) if self.run else self.function(*args, **inputs)

    def repaired(self, **changes: Any) -> Callable[[Sides], "Claim"]:
        """Define the repaired reading. It takes over from this one whatever is not changed."""
        return lambda function: _listed(replace(self, function=function, reading="repaired", erratum=None, **changes))


def claim(
    id: str,
    *,
    inputs: Mapping[str, Input] | None = None,
    reading: Reading = "printed",
    source: str = "",
    statement: str = "",
    hypotheses: Mapping[str, Hypothesis] | None = None,
    uses: Sequence[str] = (),
    erratum: Erratum | None = None,
    experiments: Sequence[Experiment] = (),
    run: Callable[..., Any] | None = None,
) -> Callable[[Sides], Claim]:
    """Make a function that returns both sides into a claim, which pytest collects from any test file.

    inputs gives a space or a Hypothesis strategy for each parameter, and experiments adds other sources of cases.
    hypotheses are functions of the inputs, by name. A case that fails one is left out.
    run, if given, takes the inputs in the function's place, and the function takes its result: a trace, say.
    """
    if callable(id):
        raise InputError("@claim needs an id and inputs, as in @claim('mine.lemma-1', inputs={...})")
    drawn = [] if inputs is None else [Experiment("drawn inputs", inputs)]
    return lambda function: _listed(
        Claim(id, function, [*drawn, *experiments], reading, source, statement, hypotheses or {}, uses, erratum, run)
    )


def _listed(claim: Claim) -> Claim:
    """Keep the claim in its module's list. A loop or a reused function name would otherwise drop it in silence."""
    getattr(inspect.unwrap(claim.function), "__globals__", {}).setdefault(DEFINED, []).append(claim)
    return claim


def claims_under(name: str, value: object) -> list[Claim]:
    """The claims that one attribute of a module holds."""
    if name == DEFINED and isinstance(value, list):
        return value
    return [value] if type(value) is Claim else []


def call_by_name(function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    """Call a function with those of the values that it has parameters for."""
    return function(**{name: values[name] for name in inspect.signature(function).parameters if name in values})
