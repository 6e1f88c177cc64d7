"""Runs of millions of steps. The compiled engine stands in for the learner under test only while the two agree."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from hypothesis import strategies as st

from lemmalab.claims.definition import Experiment
from lemmalab.claims.fields import Count, Index, Positive
from lemmalab.errors import CannotJudge
from lemmalab.maths import Array
from lemmalab.mdp import MixtureMDP, hard_instance
from lemmalab.mdp.fields import MixtureModel
from lemmalab.mdp.named import ladder
from lemmalab.runs.environment import streams
from lemmalab.runs.long.agreement import check_vtr
from lemmalab.runs.long.cases import STAND_IN, Engine, Kept, compared_length, only_in_floats
from lemmalab.runs.long.plain import plain_steps
from lemmalab.runs.long.record import LongRun
from lemmalab.runs.setting import P, Setting
from lemmalab.runs.supervision import supervised

SMALL_FACTOR = 0.3  # the ellipsoid then binds within a short run

_KEPT = Kept()


@dataclass(frozen=True)
class Long:
    model: MixtureMDP
    told: Setting
    record: LongRun

    @property
    def caveat(self) -> str:
        return "" if self.told.factor == 1 else "the statement itself is about a radius factor of 1"

    def member(self, name: str) -> Array:
        """Of each episode."""
        if name not in self.record.plans:
            raise CannotJudge(f"the learner does not offer `episode.{name}`")
        return self.record.plans[name]


def long_run(
    model: MixtureModel, steps: Count, radius_factor: Positive = 1.0, seed: Index = 0, engine: Engine = "compiled"
) -> Long:
    """Option 1, at λ = 1/B² and ε = 1/√T. The plain engine is slow, but runs the learner under test itself."""
    only_in_floats()
    told = Setting.of(model, "hoeffding", steps, None, None, radius_factor)

    def plain(cls: type, build: Callable[..., Any]) -> LongRun:
        learner = build(**told.arguments(model, streams(seed)[1]), **told.scaling(cls))
        return plain_steps(learner, model, steps=steps, seed=seed)

    def compiled(_: list[int]) -> list[LongRun]:
        from lemmalab.runs.long.compiled_vtr import CompiledVTR  # Numba is slow to import

        return [CompiledVTR(model, told, seed).run(steps)]

    if engine == "plain":
        return Long(model, told, supervised("ucrl2-vtr", ("long", model, told, steps, seed), plain))
    check_vtr(model, told, steps=min(steps, 3 * compared_length(steps)))
    check_vtr(model, replace(told, factor=SMALL_FACTOR), steps=min(steps, 2000))
    return Long(model, told, *_KEPT((model, told, steps), [seed], compiled))


def compiled_runs(*, failure_rate: float = P) -> list[Experiment]:
    def runs(name: str, model: MixtureMDP, steps: int, *, deep_only: bool = False) -> Experiment:
        return Experiment(
            f"{steps:,} compiled steps, {name}",
            {"model": st.just(model), "steps": st.just(steps)},
            regime="theory",
            effort=0.0053 if deep_only else 0.053,
            refine=0,
            failure_rate=failure_rate,
            shared=True,
            in_quick=0,
            deep_only=deep_only,
            stand_in=STAND_IN,
        )

    signs = [1, -1, 1, 1, -1, -1, 1]
    return [
        runs("the hard instance, d = 2, D = 3", hard_instance(signs=[1], delta=1 / 3, gap=0.3), 4 * 10**6),
        runs("a ladder, d = 3", ladder(signs=[1, -1], states=3), 2 * 10**6),
        runs(
            "the hard instance, d = 8, D = 3", hard_instance(signs=signs, delta=1 / 3, gap=0.3), 10**8, deep_only=True
        ),
        runs("a ladder, d = 5", ladder(signs=signs[:4], states=4), 10**8, deep_only=True),
    ]
