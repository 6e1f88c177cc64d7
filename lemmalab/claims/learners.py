"""The learner under test: the role that it plays in a paper, and the class that plays it in this run."""

import importlib
import inspect
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from lemmalab.errors import CannotJudge, FaultyLearner, InputError, LearnerTimedOut, described
from lemmalab.fingerprints import fingerprint
from lemmalab.loading import import_file
from lemmalab.misuse import usage
from lemmalab.time_limit import OutOfTime, watched
from lemmalab.words import as_name, suggestion


@dataclass(frozen=True)
class NoOptions:
    pass


@dataclass(frozen=True, eq=False)
class Engines:
    """How `lemmalab run` and `lemmalab sweep` play a learner on a model of this class.

    plain makes one run. It takes any of learner, model, horizon, seed, options and progress, by name. It returns the
    running totals by name, each with a value for every step and one of them "regret", or else a LongRun.
    compiled takes seeds in place of seed, and returns a LongRun for each. It serves only the shipped source, and
    the models that compiled_for accepts.
    leap is like plain, and may also take eta. It feeds the learner counts, and replans when they have grown by 1 + eta.
    options is a frozen dataclass, whose fields are the flags of `run` and the keys of `sweep`.
    measures says what each total means, and `worst` names those that are shown at their worst over the seeds.
    """

    plain: Callable[..., Any]
    model: type
    _: KW_ONLY
    unit: str = "steps"
    options: type = NoOptions
    compiled: Callable[..., Any] | None = None
    compiled_for: Callable[[Any], bool] = lambda model: True
    leap: Callable[..., Any] | None = None
    measures: Mapping[str, str] = field(default_factory=dict)
    worst: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Role:
    """The part that a learner plays in a paper. `--lab-algorithm NAME=FILE:CLASS` gives it to another class.

    default is the class, or "module:Class" for one that is imported only when it is needed.
    lines are the ids of the claims that say "follows the pseudocode". Only these can be waived.
    must_offer describes the optional members without which a class cannot be judged, by name.
    assumptions are those that a class may name in its `assumes`. Each changes a model to meet it, and gives back the
    same object if it already does.
    fingerprints are those of the versions of the default class that behave alike.
    """

    name: str
    default: type | str
    _: KW_ONLY
    lines: Sequence[str] = ()
    must_offer: Mapping[str, str] = field(default_factory=dict)
    engines: Engines | None = None
    fingerprints: Sequence[str] = ()
    assumptions: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.name or self.name != as_name(self.name) or set(self.name) & set("= "):
            raise InputError(f"the role's name {self.name!r} must be in lower case, with - between its words")

    def default_class(self) -> type:
        if not isinstance(self.default, str):
            return self.default
        module, _, name = self.default.partition(":")
        cls: type = getattr(importlib.import_module(module), name)
        return cls

    def class_in(self, target: str) -> type:
        """That of FILE:CLASS. A relative import finds the file beside it, or else the one beside the default class."""
        file, _, name = target.rpartition(":")
        default = self.default if isinstance(self.default, str) else self.default.__module__
        package = default.partition(":")[0].rpartition(".")[0]
        module = import_file(Path(file), fallback=importlib.import_module(package).__path__ if package else ())
        if not inspect.isclass(found := getattr(module, name, None)):
            defined = [key for key, value in vars(module).items() if inspect.isclass(value)]
            raise InputError(f"{file} has no class {name!r}; it has {', '.join(defined) or 'none'}")
        return found


class Learner:
    """The class under test. A run function with a parameter `learner` is given one, and calls it to build a learner.

    Whatever that learner raises, and any call of it that takes too long, is reported as its fault.
    """

    def __init__(self, role: Role, cls: type | None = None, *, seconds: float | None = None) -> None:
        self.role, self.is_default, self.seconds = role, cls is None, seconds
        self._cls, self._hung = cls, False
        self._call_began: float | None = None

    @cached_property
    def cls(self) -> Any:
        return self._cls or self.role.default_class()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _Supervised(self._called(self.cls, *args, **kwargs), self._called)

    def takes(self, name: str, method: str = "__init__") -> bool:
        """Whether the method has that parameter: by name, or through **options that reach a parent which does."""
        return self._parameter(name, method) is not None

    def has_default(self, name: str) -> bool:
        """Whether the constructor may be called without that argument."""
        return (parameter := self._parameter(name, "__init__")) is not None and parameter.default is not parameter.empty

    def _parameter(self, name: str, method: str) -> inspect.Parameter | None:
        for parent in (parent for parent in self.cls.__mro__[:-1] if method in vars(parent)):
            parameters = inspect.signature(getattr(parent, method)).parameters
            if name in parameters or all(p.kind is not p.VAR_KEYWORD for p in parameters.values()):
                return parameters.get(name)
        return None

    def is_a_variant(self) -> bool:
        """Whether it is another class, or departs from the pseudocode. Its bound may then say nothing for longer."""
        return not self.is_default or bool(getattr(self.cls, "departs_from", None))

    def departures(self) -> Mapping[str, str]:
        """The lines from which the class says that it departs, each with its reason."""
        declared, lines = getattr(self.cls, "departs_from", {}), self.role.lines
        if not (isinstance(declared, Mapping) and all(isinstance(x, str) for pair in declared.items() for x in pair)):
            raise FaultyLearner(f"departs_from={declared!r} must give a reason by id, as in {{'ID': 'why'}}")
        for line in (line for line in declared if line not in lines):
            allowed = f"only {', '.join(lines)}" if lines else "no claim of this paper"
            raise FaultyLearner(f"departs_from names {line!r}, but {allowed} can be waived.{suggestion(line, lines)}")
        return declared

    def assumptions(self) -> Mapping[str, Callable[[Any], Any]]:
        """What the class says that it assumes of a model, each with the change that makes a model meet it."""
        declared, known = getattr(self.cls, "assumes", ()), self.role.assumptions
        names = [declared] if isinstance(declared, str) or not isinstance(declared, Iterable) else list(declared)
        for name in (name for name in names if as_name(name) not in known):
            allowed = f"only {', '.join(map(repr, known))}" if known else "nothing in this paper"
            raise FaultyLearner(f"assumes names {name!r}, but a class may assume {allowed}")
        return {as_name(name): known[as_name(name)] for name in names}

    def equivalent_fingerprints(self) -> Sequence[str]:
        """Those under which this code's results may have been saved."""
        return self.role.fingerprints if self.is_as_shipped() else [fingerprint(self.cls)]

    def is_as_shipped(self) -> bool:
        return self.is_default and fingerprint(self.cls) in self.role.fingerprints

    def description(self) -> dict[str, str]:
        try:
            file = Path(inspect.getfile(self.cls))
            shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
            return {"class": self.cls.__name__, "file": shown.as_posix(), "sha256": fingerprint(self.cls)}
        except Exception as error:  # the rows that need this learner already report it
            return {"error": f"{type(error).__name__}: {error}"}

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Once is enough to know that it hangs, and each time would cost the whole limit."""
        message = f"a call of the learner did not return within {self.seconds or 0:g} s (see --lab-time-limit)"
        if self._hung:
            raise LearnerTimedOut(message)
        try:
            with watched(self._is_late if self.seconds else None):
                yield
        except OutOfTime:
            self._hung = True
            raise LearnerTimedOut(message) from None

    def _is_late(self) -> bool:
        return self._call_began is not None and time.monotonic() > self._call_began + (self.seconds or 0)

    def _called(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        self._call_began = time.monotonic()
        try:
            return function(*args, **kwargs)
        except (InputError, CannotJudge):
            raise
        except (Exception, SystemExit) as error:
            if function is getattr and isinstance(error, AttributeError):
                if error.name == args[1] and (wanted := self._usage(args[1])):
                    raise AttributeError(f"the learner has no method {wanted}, which {self.role.name} needs") from None
                raise
            if isinstance(error, TypeError) and (misfit := self._misfit(function, args, kwargs)):
                raise FaultyLearner(misfit) from None
            is_a_write = isinstance(error, ValueError) and "read-only" in str(error)  # NumPy has no type for this
            fault = "wrote into an array that it was given; it must copy first." if is_a_write else "raised"
            raise FaultyLearner(f"the learner {fault} {described(error)}") from None
        finally:
            self._call_began = None

    def _usage(self, name: str) -> str:
        """How the role's own class declares that method, if it has one."""
        method = getattr(self.role.default_class(), name, None)
        return usage(name, method) if inspect.isfunction(method) else ""

    def _misfit(self, function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
        """Why the constructor or the method cannot take these arguments, or nothing if it can."""
        try:
            inspect.signature(function).bind(*args, **kwargs)
        except TypeError as error:
            name = getattr(function, "__name__", "")
            called = f"{name}({', '.join(['…'] * len(args) + [f'{key}=…' for key in kwargs])})"
            if function is self.cls:
                called += ". It must take each of those, and any other parameter needs a default"
            else:
                called = self._usage(name) or called
            return f"the learner's {usage(name, function)} does not fit ({error}): {self.role.name} calls {called}"
        except ValueError:  # it has no signature
            pass
        return ""


class _Supervised:
    def __init__(self, learner: object, called: Callable[..., Any]) -> None:
        self.__wrapped__, self._called = learner, called

    def __getattr__(self, name: str) -> Any:
        if not callable(member := self._called(getattr, self.__wrapped__, name)):
            return member
        return lambda *args, **kwargs: self._called(member, *args, **kwargs)


def learners_named(
    specifications: Sequence[str], roles: Callable[[str], Mapping[str, Role]], *, seconds: float | None = None
) -> dict[str, Learner]:
    """By role, those that ROLE=FILE:CLASS arguments name. roles gives those that are known, given one to look for."""
    learners: dict[str, Learner] = {}
    for specification in specifications:
        name, target = role_in(specification), specification.partition("=")[2]
        if name not in (known := roles(name)) or ":" not in target[1:]:
            example = f"{name if name in known else next(iter(known), 'ROLE')}=mine.py:MyLearner"
            wanted = f"must be ROLE=FILE:CLASS, where ROLE is {' or '.join(known)}, as in {example}"
            raise InputError(f"{specification!r} {wanted}")
        if name in learners:
            raise InputError(f"the role {name} is given twice; keep one")
        learners[name] = Learner(known[name], known[name].class_in(target), seconds=seconds)
    return learners


def role_in(specification: str) -> str:
    return as_name(specification.partition("=")[0])
