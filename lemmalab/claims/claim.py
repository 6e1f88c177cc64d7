"""A claim is one definition, which pytest, the report and `lemmalab explain` all read."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from lemmalab.arithmetic.containers import copied
from lemmalab.arithmetic.conversion import in_floats
from lemmalab.arithmetic.libraries import interposed
from lemmalab.claims.cases import Cases, Drawn, Example, Family, Input, Rate, Search, drawn_among
from lemmalab.claims.comparison import BigO, Comparison, Truth
from lemmalab.claims.curves import Curve, Line, check_number
from lemmalab.claims.errata import ID, Erratum
from lemmalab.claims.learners import Learner
from lemmalab.claims.pictures import Picture
from lemmalab.claims.registry import current_list
from lemmalab.claims.result import Reading, Regime
from lemmalab.claims.sharing import shared
from lemmalab.errors import CannotJudge, InputError, about
from lemmalab.fields import without_parameters
from lemmalab.words import folded, suggestion

if TYPE_CHECKING:
    from lemmalab.claims.paper import Paper

Hypothesis = Callable[..., Comparison | bool]  # of any of the inputs, by name
Sides = Callable[..., Comparison]
Check = Callable[[dict[str, Any]], Comparison]  # the sides or a hypothesis, of all the inputs

MAX_EFFORT = 1000
SHORT = 60  # a source of up to this many characters may serve as a title
WRONG_RETURNS: list[tuple[Any, str]] = [
    (bool | np.bool_ | np.ndarray, "For a <= b write AtMost(a, b), so that the slack can be measured"),
    (tuple | list, "Put both sides in one AtMost, as arrays if there are several inequalities"),
    (type(None), "Return the comparison, and do not assert it"),
]


@dataclass(eq=False)
class Claim:
    """One reading of one statement. Calling it gives both sides."""

    id: str
    function: Sides
    cases: Sequence[Cases]
    reading: Reading = "printed"
    source: str = ""
    statement: str = ""
    hypotheses: Mapping[str, Hypothesis] = field(default_factory=dict)
    uses: Sequence[str] = ()
    erratum: Erratum | None = None
    run: Callable[..., Any] | None = None
    without: Mapping[str, Mapping[str, Input]] = field(default_factory=dict)
    prove: bool = False
    waived_with: Sequence[str] = ()
    ours: bool = False
    paper: "Paper | None" = None
    learner: Learner | None = None  # the paper's own, unless another is put in
    model_name: str = ""  # of the user's model, once it has taken the place of the sources' own
    constants: Mapping[str, float] = field(default_factory=dict)
    curves: Sequence[Curve] = ()
    lines: Sequence[Line] = ()
    picture: Callable[..., Picture] | None = None
    steps: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.__name__ = self.id  # pytest's marks apply only to a callable with a name
        if not isinstance(self.id, str) or not re.fullmatch(ID, self.id):
            raise InputError(f"id={self.id!r} must be 1 to 100 letters, digits, '.', '-' or '_', as in 'mine.lemma-1'")
        self.cases = [self.cases] if isinstance(self.cases, Cases) else self.cases
        self.run = self.run and shared(self.run)
        if self.learner is None and self.paper and self.paper.learner:
            self.learner = Learner(self.paper.learner)
        with about(self.id):
            self._check_texts()
            self._check_slack()
            self._check_drawings()
            self._check_references()
            self._check_erratum()
            self._check_cases()

    def _check_texts(self) -> None:
        for name, given in {"source": self.source, "statement": self.statement}.items():
            if not isinstance(given, str):
                raise InputError(f"{name}={given!r} must be text in quotes")

    def _check_slack(self) -> None:
        for name, given, kind in (("curves", self.curves, Curve), ("lines", self.lines, Line)):
            if not (isinstance(given, Sequence) and all(isinstance(each, kind) for each in given)):
                raise InputError(f"{name} must be a list, as in {name}=[{kind.__name__}(...)]")
        if not isinstance(self.constants, Mapping):
            raise InputError(f"constants={self.constants!r} must give their values by name, as in {{'c': 2}}")
        for name, value in self.constants.items():
            check_number(f"the constant {name}", value)
            if name not in (parameters := inspect.signature(self.function).parameters):
                raise InputError(
                    f"the constant {name!r} is no parameter of the function.{suggestion(name, parameters)}"
                )
            if any(name in source.inputs for source in drawn_among(self.cases)):
                raise InputError(f"{name} is both a constant and an input; keep one")

    def _check_drawings(self) -> None:
        if self.picture is not None and not callable(self.picture):
            raise InputError("picture must be a function that takes what the claim takes, and returns a Picture")
        if not (isinstance(self.steps, Mapping) and all(isinstance(id, str) for id in self.steps.values())):
            raise InputError(f"steps={self.steps!r} must give an id for each link, as in {{'optimism': 'mine.L1'}}")

    def _check_references(self) -> None:
        if self.reading not in get_args(Reading):
            raise InputError(f"reading={self.reading!r} must be 'printed' or 'repaired'")
        for name, ids in {"uses": self.uses, "waived_with": self.waived_with}.items():
            if isinstance(ids, str):
                raise InputError(f"{name}={ids!r} must be a list of ids, as in {name}=[{ids!r}]")
        if folded(self.id) in map(folded, self.uses):
            raise InputError("it names itself in `uses`, which is for the claims that its proof rests on")
        lines = self.learner.role.lines if self.learner else ()
        for line in (line for line in self.waived_with if line not in lines):
            raise InputError(
                f"waived_with names {line!r}, which is not among its role's lines.{suggestion(line, lines)}"
            )
        if self.is_about_the_learner and self.learner is None:
            raise InputError("its run takes a `learner`, so its paper needs learner=Role(...)")
        for name, given in {"hypotheses": self.hypotheses, "without": self.without}.items():
            if not (isinstance(given, Mapping) and all(isinstance(key, str) for key in given)):
                value = "lambda x: AtMost(x, 1)" if name == "hypotheses" else "{'x': spaces.reals(0, 5)}"
                raise InputError(f"{name} must be a dictionary by each hypothesis's name, as in {{'x ≤ 1': {value}}}")
        for name, hypothesis in self.hypotheses.items():
            known = [*self.parameters, *self.constants]
            if not callable(hypothesis) or not set(inspect.signature(hypothesis).parameters) <= set(known):
                raise InputError(f"hypothesis {name!r} must be a function of {', '.join(known)}")

    def _check_erratum(self) -> None:
        if isinstance(self.erratum, Erratum):
            self.erratum.check_declared()
        elif self.erratum is not None:
            raise InputError(f"erratum={self.erratum!r} must be an Erratum(title, severity=..., cause=...)")

    def _check_cases(self) -> None:
        if not self.cases or not all(isinstance(source, Cases) for source in self.cases):
            raise InputError("it needs inputs, as in inputs={'x': spaces.reals(0, 1)} or cases=Search({'x': ...})")
        wider = []
        for name, spaces in self.without.items():
            if name not in self.hypotheses:
                hint = suggestion(str(name), self.hypotheses)
                raise InputError(f"without has the key {name!r}, which must name a hypothesis.{hint}")
            if not (isinstance(spaces, Mapping) and drawn_among(self.cases)):
                raise InputError(f"without[{name!r}] must give spaces by input, as `inputs` does")
            wider.append(self.widened(name))
        for source in [*self.cases, *wider]:
            self._check_fit(source)

    def _check_fit(self, source: Cases) -> None:
        receiver = self.receiver
        supplied: list[dict[str, Any]] = []
        if isinstance(source, Drawn):
            receiver, supplied = shared(source.derive) if source.derive else receiver, [dict(source.inputs)]
            if source.failure_rate is not None:
                self._check_rate(source.failure_rate, source, receiver)
                supplied[0]["seed"] = 0
        elif isinstance(source, Example | Family):
            supplied = list(map(dict, source.members.values() if isinstance(source, Family) else [source.values]))
        for inputs in supplied:
            try:
                inspect.Signature(list(inputs_of(receiver).values())).bind(**inputs)
            except TypeError as error:
                misfit = _misfit(inputs_of(receiver), list(inputs)) or error
                raise InputError(f"the inputs do not fit the function's parameters: {misfit}") from None

    def _check_rate(self, rate: Rate, source: Drawn, receiver: Callable[..., Any]) -> None:
        of_inputs = callable(rate) and set(inspect.signature(rate).parameters) <= set(source.inputs)
        if not (of_inputs or (isinstance(rate, Real) and 0 < float(rate) < 1)):
            raise InputError(f"failure_rate={rate!r} must lie in (0, 1), or be a function of the inputs")
        if "seed" in source.inputs or "seed" not in inputs_of(receiver):
            raise InputError(
                "with a failure_rate, the function takes a parameter `seed` that is not among the inputs; "
                "draw its randomness from np.random.default_rng(seed)"
            )
        if self.prove:
            raise InputError("prove=True is for a claim that always holds; drop it, or the failure_rate")

    def widened(self, hypothesis: str) -> Drawn:
        """Its first drawn source, with the wider spaces in which to search when this hypothesis is dropped."""
        first = drawn_among(self.cases)[0]
        return replace(first, inputs={**first.inputs, **self.without[hypothesis]})

    @property
    def receiver(self) -> Callable[..., Any]:
        """The function whose parameters are the claim's inputs."""
        return self.run or (
            without_parameters(self.function, tuple(self.constants)) if self.constants else self.function
        )

    def at(self, constants: Mapping[str, float]) -> "Claim":
        """The same claim with other values for some of its constants."""
        other = copy(self)
        other.constants = {**self.constants, **constants}
        vars(other).pop("conditions", None)
        return other

    @property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        return inputs_of(self.receiver)

    @cached_property
    def is_about_the_learner(self) -> bool:
        """A lemma that only borrows a run's features, through `derive`, holds whatever the learner does."""
        return bool(self.run and takes_a_learner(self.run))

    @property
    def is_false(self) -> bool:
        """Whether it is declared to be, so that its row passes only if it is refuted."""
        return bool(self.erratum and self.erratum.is_false)

    @property
    def title(self) -> str:
        """Its paper's name for it. Or else its source, with its function's name unless the source has a description."""
        if self.paper and (given := self.paper.titles.get(self.id) or self.paper.key_lemmas.get(self.id)):
            return given
        place, comma, _ = self.source.partition(", ")
        place = place if not comma or re.fullmatch(r".{0,20}\d.{0,3}", place) else ""  # as "Lemma 3" is, and no author
        topic = "" if self.definition.__name__ == "<lambda>" else self.definition.__name__.replace("_", " ").strip()
        title = self.source if comma and len(self.source) <= SHORT else ", ".join(filter(None, [place, topic]))
        return title[:1].upper() + title[1:] if title[:1].isascii() else title

    @property
    def citation(self) -> str:
        authors = "Ours" if self.ours else self.paper.authors if self.paper else ""
        return ", ".join(filter(None, [authors, self.source]))

    @cached_property
    def conditions(self) -> dict[str, Check]:
        """Each hypothesis as a function of all the inputs, which gives a comparison even where it is a bool."""

        def condition(name: str) -> Check:
            hypothesis = by_name(self.hypotheses[name])
            return lambda inputs: _as_comparison(name, hypothesis(self.given(inputs)))

        return {name: condition(name) for name in self.hypotheses}

    def given(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """All that a hypothesis may take."""
        return {**self._defaults, **inputs, **self.constants}

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        return {name: p.default for name, p in self.parameters.items() if p.default is not p.empty}

    def derived(self, source: Drawn, drawn: dict[str, Any]) -> dict[str, Any]:
        """Its inputs, from what the source drew."""
        if source.derive is None:
            return drawn
        return source.derive(**copied(drawn), **({"learner": self.learner} if takes_a_learner(source.derive) else {}))

    def sides(self, inputs: dict[str, Any]) -> Comparison:
        """The function gets its own copy of the inputs, as each hypothesis does."""
        if not isinstance(sides := self(**copied(inputs)), Comparison):
            wanted = f"a claim must return AtMost(lhs, rhs) or Equal(lhs, rhs), not {type(sides).__name__}"
            raise TypeError(". ".join([wanted, *(hint for kind, hint in WRONG_RETURNS if isinstance(sides, kind))]))
        return sides

    @property
    def definition(self) -> Any:
        """The function as it was written, without decorators or `functools.partial` around it."""
        function = inspect.unwrap(self.function)
        while not inspect.isroutine(function):
            function = inspect.unwrap(function.func if isinstance(function, partial) else type(function).__call__)
        return function

    @property
    def intuition(self) -> str:
        return inspect.getdoc(self.definition) or ""

    @property
    def regimes(self) -> list[Regime | None]:
        return list(dict.fromkeys(source.regime for source in self.cases))

    @property
    def file(self) -> Path:
        return Path(inspect.getfile(self.definition))

    def row_id(self, regime: Regime | None) -> str:
        """Names a row in pytest and in the report's instance files."""
        return "-".join(filter(None, [self.id, self.reading, regime]))

    def with_learner(self, learners: Mapping[str, Learner]) -> "Claim":
        """The same claim about the learner that is given for its role, if one is."""
        learner = self.learner and learners.get(self.learner.role.name)
        return replace(self, learner=learner) if learner else self

    def __call__(self, *args: Any, **inputs: Any) -> Comparison:
        constants = {name: inputs.pop(name, stated) for name, stated in self.constants.items()}
        if self.run is None:
            if constants and args:  # a constant may stand before an input, or be given by position
                inputs, args = dict(zip([*self.parameters, *constants], args, strict=False)) | inputs, ()
            return interposed(self.function)(*args, **constants | inputs)  # type: ignore[no-any-return]
        if not (self.is_about_the_learner and self.learner):
            return self.function(self.run(*args, **inputs), **constants)
        departures = self.learner.departures()
        for line in (line for line in (self.id, *self.waived_with) if line in departures):
            raise CannotJudge(f"waived, since the learner departs from {line}: {departures[line]}")
        named = dict(zip(self.parameters, args, strict=False)) | inputs
        for name, change in self.learner.assumptions().items():
            if "model" in named and change(model := in_floats(named["model"])) is not model:
                raise CannotJudge(f"the learner assumes a model that is {name}, and this one is not")
        return self.function(self.run(learner=self.learner, **named), **constants)

    def run_on(self, inputs: dict[str, Any]) -> Any:
        """What its function is given: the run on these inputs, or without a run the inputs themselves."""
        if self.run is None:
            return inputs
        return self.run(**copied(inputs), **({"learner": self.learner} if self.is_about_the_learner else {}))

    def repaired(self, source: str | None = None, **changes: Any) -> Callable[[Sides], "Claim"]:
        """Define the repaired reading. It takes over from this one whatever is not changed."""
        changes |= {"source": source or self.source, "reading": "repaired", "erratum": None}
        return lambda function: listed(replace(self, function=function, **changes))


def claim(
    id: str,
    *,
    inputs: Mapping[str, Input] | None = None,
    reading: Reading = "printed",
    source: str = "",
    statement: str = "",
    hypotheses: Mapping[str, Hypothesis] | None = None,
    without: Mapping[str, Mapping[str, Input]] | None = None,
    uses: Sequence[str] = (),
    failure_rate: Rate | None = None,
    prove: bool = False,
    effort: float = 1.0,
    constants: Mapping[str, float] | None = None,
    curves: Sequence[Curve] = (),
    lines: Sequence[Line] = (),
    picture: Callable[..., Picture] | None = None,
    steps: Mapping[str, str] | None = None,
) -> Callable[[Sides], Claim]:
    """Make a function that returns both sides into a claim, which pytest collects from any test file.

    inputs gives a space or a Hypothesis strategy for each parameter.
    hypotheses are functions of the inputs, by name. A case that fails one is left out.
    without gives, for a hypothesis that the inputs meet by construction, the wider spaces to search when it is dropped.
    failure_rate makes it a claim "with probability 1 - failure_rate". The function then also takes a `seed`.
    prove asks for a proof on top of the search.
    effort scales the number of evaluations.
    constants are passed to the function by name. `slack` and --lab-sharpen find the best value of each.
    curves are drawn in the report, and lines give the instances for them where the inputs will not do.
    picture takes inputs by name and returns a Picture. The report draws it for the tightest case.
    steps gives, for each link of a chain, the id of the claim that supplies it.
    """
    if callable(id):
        raise InputError("@claim needs an id and inputs, as in @claim('mine.lemma-1', inputs={...})")
    if not (isinstance(effort, Real) and 0 < effort <= MAX_EFFORT):
        raise InputError(f"{id}: effort={effort!r} must lie in (0, {MAX_EFFORT}]")
    budget: dict[str, Any] = {"n": Search.n * effort, "evaluations": Search.evaluations * effort}
    with about(id):
        cases = [] if inputs is None else [Search(inputs, failure_rate=failure_rate, **budget)]
    details = reading, source, statement, hypotheses or {}, uses
    more: dict[str, Any] = {"without": without or {}, "prove": prove}
    more |= {"constants": constants or {}, "curves": curves, "lines": lines, "picture": picture, "steps": steps or {}}
    return lambda function: listed(Claim(id, function, cases, *details, **more))


def takes_a_learner(function: Callable[..., Any]) -> bool:
    return "learner" in inspect.signature(function).parameters


def inputs_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Its parameters, but for the learner, which the harness supplies to a run."""
    parameters = dict(inspect.signature(function).parameters)
    if "learner" in parameters and getattr(function, "is_shared", False):
        del parameters["learner"]
    return parameters


def _misfit(parameters: Mapping[str, inspect.Parameter], inputs: Sequence[str]) -> str:
    """The first input that is no parameter, or else the first parameter that is no input, and what to do about it."""
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        for name in (name for name in inputs if name not in parameters):
            return f"the input {name!r} is not among ({', '.join(parameters)}). Give the function that parameter"
    for name, parameter in parameters.items():
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if name in inputs or is_variadic or parameter.default is not parameter.empty:
            continue
        if name == "seed":
            return (
                "nothing supplies `seed`. A claim that takes a `seed` needs a failure_rate, such as failure_rate=0.05 "
                "for 'with probability 0.95'. If it must hold for every seed, add 'seed': spaces.integers(0, 10**9) "
                "to its inputs"
            )
        return (
            f"nothing supplies {name!r}. Add it to the inputs, as in {name!r}: spaces.integers(1, 10), or to the "
            "constants. If it is the size of an array, read it from that array's shape"
        )
    return ""


def _as_comparison(name: str, answer: object) -> Comparison:
    if isinstance(answer, bool | np.bool_):
        return Truth(int(not answer), 0)
    if not isinstance(answer, Comparison) or isinstance(answer, BigO):
        wanted = f"the hypothesis {name!r} must return a bool, AtMost or Equal, not {type(answer).__name__}"
        raise TypeError(wanted + ". AtMost(a, b) compares arrays entry by entry" * isinstance(answer, np.ndarray))
    return answer


def listed(claim: Claim) -> Claim:
    current_list().append(claim)
    return claim


def by_name(function: Callable[..., Any]) -> Callable[[Mapping[str, Any]], Any]:
    """Calls the function with copies of those of the values that it has parameters for."""
    names = list(inspect.signature(function).parameters)
    return lambda values: interposed(function)(**{name: copied(values[name]) for name in names if name in values})
