"""A learner with its options, as `run` and `sweep` play it."""

import dataclasses
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from lemmalab.claims.claim import by_name
from lemmalab.claims.learners import Engines, Learner, Role
from lemmalab.claims.paper import Paper, Theorem
from lemmalab.claims.papers import built_in_papers, papers_in, papers_with_role
from lemmalab.claims.places import path_of, place_of
from lemmalab.errors import InputError, about, described
from lemmalab.fields import one_of, read_arguments
from lemmalab.fingerprints import fingerprint
from lemmalab.runs.leaps import Eta
from lemmalab.runs.long_run import LANES, LongRun, Progress, checkpoints
from lemmalab.words import as_name, folded

OF_THE_ENGINE = ("engine", "eta")
ETA = 0.02  # the regret is then within 2% of that of a run which replans at every step


@dataclass(frozen=True)
class Home:
    """Where a paper is, in a form that can be sent to a worker."""

    place: str
    id: str

    @classmethod
    def of(cls, paper: Paper) -> "Home":
        return cls(place_of(paper.file, Path.cwd()) if paper in built_in_papers() else str(paper.file), paper.id)

    @cached_property
    def paper(self) -> Paper:
        return next(paper for paper in papers_in(path_of(self.place, Path.cwd())) if paper.id == self.id)

    def __reduce__(self) -> tuple[Any, ...]:
        return _home, (self.place, self.id)


@cache
def _home(place: str, id: str) -> Home:
    return Home(place, id)


@dataclass(frozen=True)
class Player:
    """It holds plain data alone, so a worker can rebuild the rest."""

    home: Home
    name: str
    settings: tuple[
        tuple[str, Any], ...
    ]  # its options, defaults included, and last the engine that was asked for, with its own
    target: str = ""  # FILE:CLASS, in place of the role's own class
    suits_the_model: bool = True  # its compiled engine does

    @property
    def role(self) -> Role:
        return next(role for role in self.home.paper.roles if role.name == self.name)

    @property
    def engines(self) -> Engines:
        assert self.role.engines
        return self.role.engines

    @cached_property
    def learner(self) -> Learner:
        return Learner(self.role, self.role.class_in(self.target) if self.target else None)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @property
    def engine(self) -> str:
        """The one that runs. A compiled engine serves only the source that it was written for."""
        asked: str = dict(self.settings)["engine"]
        return "plain" if asked == "compiled" and not (self.suits_the_model and self.learner.is_as_shipped()) else asked

    def engine_note(self) -> str:
        """Why the engine is not the one that was asked for, or nothing."""
        if self.engine == dict(self.settings)["engine"]:
            return ""
        if not self.suits_the_model:
            return "the compiled engine was not written for this kind of model, so the class itself runs"
        return (
            f"{self.learner.cls.__name__} is not the code that the compiled engine was written for, "
            "so the class itself runs, which is much slower"
        )

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.settings) | {"engine": self.engine}

    @property
    def identity(self) -> dict[str, Any]:
        """Defaults are left out, so that a release can add an option and still find the cells of the last."""
        usual = defaults(self.engines)
        return {"name": self.name} | {key: value for key, value in self.settings if value != usual.get(key)}

    @property
    def batch(self) -> int:
        """How many seeds it is best to run at once."""
        return LANES if self.engine == "compiled" else 1

    @property
    def theorem(self) -> Theorem | None:
        """The one that bounds its regret."""
        paper = self.home.paper
        own = (t for t in paper.theorems if t.exponents and t.when.items() <= self.options.items())
        return paper.baselines.get(self.role) or next(own, None)

    def accepts(self, option: str, value: object) -> bool:
        """Whether the option could have been given this value."""
        given = {key: own for key, own in self.settings if own is not None}
        try:
            _read_options(self.engines, given | {option: value})
        except InputError:
            return False
        return True

    def run(self, model: object, horizon: int, seeds: Sequence[int], progress: Progress) -> list[LongRun]:
        options = self.engines.options(**{key: value for key, value in self.settings if key not in OF_THE_ENGINE})
        given = {"learner": self.learner, "model": model, "horizon": horizon, "options": options}
        if self.engine == "compiled" and self.engines.compiled:
            runs = by_name(self.engines.compiled)(given | {"seeds": list(seeds), "progress": progress})
            return [dataclasses.replace(run, plans={}) for run in runs]
        return [self._plain_run(given | {"seed": seed, "progress": progress}) for seed in seeds]

    def _plain_run(self, given: dict[str, Any]) -> LongRun:
        began, horizon = time.process_time(), given["horizon"]
        engine = self.engines.leap if self.engine == "leap" and self.engines.leap else self.engines.plain
        if isinstance(run := by_name(engine)(given | {"eta": self.options.get("eta")}), LongRun):
            return dataclasses.replace(run, plans={})
        if not (isinstance(run, Mapping) and "regret" in run and all(np.shape(v) == (horizon,) for v in run.values())):
            raise InputError(
                f"{self.name}'s {self.engine} engine must return {{'regret': …}}, with a total for every step"
            )
        times = checkpoints(horizon)
        curves = {name: np.asarray(totals, dtype=float)[times - 1] for name, totals in run.items()}
        return LongRun(given["seed"], times, curves, {}, time.process_time() - began)


def defaults(engines: Engines) -> dict[str, Any]:
    options = {field.name: field.default for field in dataclasses.fields(engines.options)}
    return options | {"engine": "compiled" if engines.compiled else "plain"}


def playable(papers: Iterable[Paper]) -> dict[str, tuple[Paper, Role]]:
    return {role.name: (paper, role) for paper in papers for role in paper.roles if role.engines}


def _read_engine(engines: Engines, given: Mapping[str, Any]) -> dict[str, Any]:
    """Only leaps have an eta, so it is part of the identity of their cells alone."""

    def of_leaps(eta: Eta) -> None: ...

    names = [name for name in ("plain", "compiled", "leap") if getattr(engines, name)]
    engine = one_of("engine", given.get("engine", defaults(engines)["engine"]), names)
    if engine == "leap":
        return {"engine": engine} | read_arguments(of_leaps, {"eta": given.get("eta", ETA)})
    if "eta" in given:
        raise InputError(f"eta={given['eta']!r} is an option of the engine 'leap', and not of {engine!r}")
    return {"engine": engine}


def _read_options(engines: Engines, given: Mapping[str, Any]) -> dict[str, Any]:
    of_engine = {folded(key): value for key, value in given.items() if folded(key) in OF_THE_ENGINE}
    others = {key: value for key, value in given.items() if folded(key) not in OF_THE_ENGINE}
    return read_arguments(engines.options, others) | _read_engine(engines, of_engine)


def read_player(name: object, given: Mapping[str, Any], *, target: str = "", folder: Path = Path()) -> Player:
    """A paper of the user's is looked for in the current folder, and in this one."""
    known = playable(papers_with_role(as_name(name), [Path(), folder]))
    paper, role = known[one_of("the learner", name, known)]
    assert role.engines
    with about(role.name):
        options = _read_options(role.engines, given)
    player = Player(Home.of(paper), role.name, tuple((defaults(role.engines) | options).items()), target)
    try:
        fingerprint(player.learner.cls)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"the code of {role.name} could not be imported: {described(error)}") from None
    return player
