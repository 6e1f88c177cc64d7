"""Whether a compiled run may stand in for the learner under test: the two must agree on one random stream."""

import math
from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from lemmalab.errors import CannotJudge
from lemmalab.maths import Indices
from lemmalab.mdp import LinearMDP, MixtureMDP
from lemmalab.runs.environment import FaultyLearner, streams
from lemmalab.runs.long.plain import plain_episodes, plain_steps
from lemmalab.runs.long.record import LongRun
from lemmalab.runs.setting import Setting
from lemmalab.runs.supervision import supervised

T = TypeVar("T")

# Relative to the larger of 1 and the size. UCRL2-VTR's values come from a cone solver.
TOLERANCES = {"lsvi-ucb": 1e-8, "ucrl2-vtr": 1e-5}
NEEDED = {"lsvi-ucb": ("Q",), "ucrl2-vtr": ("start", "w", "center", "gram", "radius")}

_COMPARED = WeakKeyDictionary[LongRun, str]()  # a plain run is kept as long as its class and inputs are the same


def check_lsvi(model: LinearMDP, *, episodes: int, beta: float, ridge: float, growth: float, seed: int = 0) -> None:
    """The compiled run takes the learner's choice among tied actions, so any rule for ties agrees."""

    def plain(_: type, build: Callable[..., Any]) -> tuple[LongRun, Indices]:
        sizes, actions = {"d": model.d, "H": model.H}, list[Indices]()
        learner = build(**sizes, beta=lambda k: beta + growth * math.sqrt(k), lam=ridge, rng=streams(seed)[1])
        run = plain_episodes(learner, model, episodes=episodes, seed=seed, played=actions.append)
        return run, np.concatenate(actions)

    def compiled() -> LongRun:
        from lemmalab.runs.long.compiled_lsvi import Batch  # Numba is slow to import

        batch = Batch(model, [seed], lanes=1, sized=False, beta=beta, ridge=ridge, growth=growth)
        return batch.run(episodes, wishes=actions)[0]

    run, actions = _of_the_learner("lsvi-ucb", (model, episodes, beta, ridge, growth, seed), plain)
    rounding = 1e-13 * episodes / ridge  # the plain learner inverts a Gram matrix of this condition
    _compare("lsvi-ucb", run, compiled, f"at β = {beta:.4g}", rounding=rounding)


def check_vtr(model: MixtureMDP, told: Setting, *, steps: int, seed: int = 0) -> None:
    """Here the rule for ties decides the run, so it must be the same."""

    def plain(cls: type, build: Callable[..., Any]) -> LongRun:
        learner = build(**told.arguments(model, streams(seed)[1]), **told.scaling(cls))
        return plain_steps(learner, model, steps=steps, seed=seed)

    def compiled() -> LongRun:
        from lemmalab.runs.long.compiled_vtr import CompiledVTR

        return CompiledVTR(model, told, seed).run(steps)

    run = _of_the_learner("ucrl2-vtr", (model, told, steps, seed), plain)
    _compare("ucrl2-vtr", run, compiled, f"at radius factor {told.factor:g}")


def _of_the_learner(role: str, key: object, run: Callable[[Any, Callable[..., Any]], T]) -> T:
    try:
        return supervised(role, ("agreement", key), run)
    except (FaultyLearner, CannotJudge) as fault:
        raise CannotJudge(f"the compiled run could not be compared with the learner: {fault}") from None


def _compare(role: str, plain: LongRun, compiled: Callable[[], LongRun], setting: str, *, rounding: float = 0) -> None:
    """An error in the compiled engine passes through: it is ours, and must fail the row."""
    if plain not in _COMPARED:
        _COMPARED[plain] = first_difference(role, plain, compiled(), rounding=min(rounding, 1e-4))
    if difference := _COMPARED[plain]:
        raise CannotJudge(f"the compiled run does not agree with the learner: {setting}, {difference}")


def first_difference(role: str, plain: LongRun, compiled: LongRun, *, rounding: float = 0) -> str:
    """In words, or nothing if they agree in all that the plain run shows."""
    if missing := [name for name in NEEDED[role] if name not in plain.plans]:
        return f"it does not offer `episode.{missing[0]}`"
    unit, found = "episode" if role == "lsvi-ucb" else "step", []
    tolerance = max(TOLERANCES[role], rounding)
    for kind in ("plans", "curves"):
        times = compiled.plans.get("start", plain.times) if kind == "plans" else plain.times
        for name, own in getattr(plain, kind).items():
            for time, ours, theirs in zip(times, getattr(compiled, kind).get(name, ()), own, strict=False):
                ours, theirs = np.asarray(ours, dtype=float), np.asarray(theirs, dtype=float)
                if ours.shape != theirs.shape:
                    return f"its {name} has shape {theirs.shape}, and not {ours.shape}"
                apart = np.abs(ours - theirs)
                if not apart.max() <= (0 if name == "start" else tolerance * max(1, np.abs(ours).max())):
                    values = f"{theirs.flat[apart.argmax()]:.9g} against {ours.flat[apart.argmax()]:.9g}"
                    found.append((time, f"by {unit} {time:,} its {name} is {values}"))
                    break
    return min(found, key=lambda fault: fault[0])[1] if found else ""
