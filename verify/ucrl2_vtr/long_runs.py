"""Runs of millions of steps. The compiled engine stands in for the learner under test only while the two agree."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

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

from ..common import fixed
from .models import stay_or_switch
from .planning import rules_something_out

SMALL_FACTORS = {"hoeffding": 0.3, "bernstein": 0.03}  # the ellipsoid then binds within a short run
TIMES_COMPARED = {"hoeffding": 3, "bernstein": 1}

_KEPT = Kept()


@dataclass(frozen=True)
class Long:
    model: MixtureMDP
    told: Setting
    record: LongRun

    @property
    def caveat(self) -> str:
        return "" if self.told.factor == 1 else "the statement itself is about a radius factor of 1"

    @property
    def T(self) -> int:
        return self.record.horizon

    def total(self, name: str) -> float:
        if name not in self.record.curves:
            raise CannotJudge(f"only the compiled engine keeps the total `{name}`")
        return self.record.totals[name]

    @property
    def cuts(self) -> list[bool]:
        """For each episode, whether its ellipsoid has seen data and leaves out some valid kernel."""
        episodes = zip(*map(self.member, ("start", "center", "gram", "radius")), strict=True)
        return [start > 1 and rules_something_out(self.model, *ellipsoid) for start, *ellipsoid in episodes]

    def member(self, name: str) -> Array:
        """Of each episode."""
        if name not in self.record.plans:
            raise CannotJudge(f"the learner does not offer `episode.{name}`")
        return self.record.plans[name]


def _long(model: MixtureMDP, told: Setting, steps: int, seed: int, engine: str) -> Long:
    def plain(cls: type, build: Callable[..., Any]) -> LongRun:
        learner = build(**told.arguments(model, streams(seed)[1]), **told.scaling(cls))
        return plain_steps(learner, model, steps=steps, seed=seed)

    def compute(_: list[int]) -> list[LongRun]:
        from lemmalab.runs.long.compiled_vtr import CompiledVTR  # Numba is slow to import

        return [CompiledVTR(model, told, seed).run(steps)]

    if engine == "plain":
        return Long(model, told, supervised("ucrl2-vtr", ("long", model, told, steps, seed), plain))
    check_vtr(model, told, steps=min(steps, TIMES_COMPARED[told.option] * compared_length(steps)))
    check_vtr(model, replace(told, factor=SMALL_FACTORS[told.option]), steps=min(steps, 2000))
    return Long(model, told, *_KEPT((model, told, steps), [seed], compute))


def long_run(
    model: MixtureModel, steps: Count, radius_factor: Positive = 1.0, seed: Index = 0, engine: Engine = "compiled"
) -> Long:
    """Option 1, at λ = 1/B² and ε = 1/√T. The plain engine is slow, but runs the learner under test itself."""
    only_in_floats()
    return _long(model, Setting.of(model, "hoeffding", steps, None, None, radius_factor), steps, seed, engine)


def long_run_of_option_2(model: MixtureModel, steps: Count, radius_factor: Positive = 1.0, seed: Index = 0) -> Long:
    only_in_floats()
    return _long(model, Setting.of(model, "bernstein", steps, None, None, radius_factor), steps, seed, "compiled")


def clipped_at_zero(model: MixtureModel, steps: Count, seed: Index = 0) -> Long:
    """The harness's compiled option 2, with its estimated mean clipped to [0, D/2]."""
    from lemmalab.runs.long.compiled_vtr import CompiledVTR

    only_in_floats()
    told = Setting.of(model, "bernstein", steps, None, None, 1)
    return Long(model, told, CompiledVTR(model, told, seed, lowest_mean=0).run(steps))


def compiled(name: str, model: MixtureMDP, steps: int, *, deep_only: bool = False) -> Experiment:
    """Twelve runs at the theory's radius, in the lightest profile that has them."""
    return Experiment(
        f"{steps:,} compiled steps, {name}",
        fixed(model=model, steps=steps),
        regime="theory",
        effort=0.004 if deep_only else 0.04,
        refine=0,
        failure_rate=P,
        shared=True,
        in_quick=0,
        deep_only=deep_only,
        stand_in=STAND_IN,
    )


SIGNS = [1, -1, 1, 1, -1, -1, 1]
OF_OPTION_1 = [
    compiled("the hard instance, d = 2, D = 3", hard_instance(signs=[1], delta=1 / 3, gap=0.3), 4 * 10**6),
    compiled("a ladder, d = 3", ladder(signs=[1, -1], states=3), 2 * 10**6),
    compiled(
        "the hard instance, d = 8, D = 3", hard_instance(signs=SIGNS, delta=1 / 3, gap=0.3), 10**8, deep_only=True
    ),
    compiled("a ladder, d = 5", ladder(signs=SIGNS[:4], states=4), 10**8, deep_only=True),
]
# The variance lemmas say something only where D is well above 8, and soonest where d is 1.
OF_OPTION_2 = [
    compiled("the hard instance, d = 2, D = 16", hard_instance(signs=[1], delta=1 / 16, gap=1 / 20), 10**6),
    compiled("a ladder, d = 3", ladder(signs=[1, -1], states=3), 3 * 10**7, deep_only=True),
    compiled("a slow chain, d = 1, D = 100", stay_or_switch(0.01, 0.5), 2 * 10**8, deep_only=True),
]
