"""Where a claim's cases come from. The sources of one regime make one row of the report."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Real
from typing import Any, Literal, get_args

from hypothesis.strategies import SearchStrategy

from lemmalab.claims.result import Regime
from lemmalab.errors import InputError
from lemmalab.fields import taking
from lemmalab.spaces.base import Space, check_sizes
from lemmalab.spaces.numbers import Integers

Input = Space | SearchStrategy[Any] | Callable[..., Space | SearchStrategy[Any]]  # the last, of earlier inputs
Rate = float | Callable[..., float]  # the last, of any of the inputs
Profile = Literal["quick", "default", "deep"]

PROFILES: tuple[Profile, ...] = get_args(Profile)
FEWEST_CASES = 10
CASES_SCALE = {"quick": 0.2, "default": 1, "deep": 10}


@dataclass(frozen=True, eq=False, kw_only=True)
class Cases:
    """What all sources have.

    profile is the lightest that includes this source.
    vacuous gives the reason why none of its cases is expected to be able to fail. Without it, a vacuous row fails.
    """

    name: str
    regime: Regime | None = None
    profile: Profile = "quick"
    vacuous: str = ""

    def __post_init__(self) -> None:
        if self.profile not in PROFILES:
            raise InputError(f"profile={self.profile!r} must be one of {', '.join(PROFILES)}")
        if self.regime not in (None, *get_args(Regime)):
            raise InputError(f"regime={self.regime!r} must be 'theory' or 'calibrated', or be left out")

    def runs_in(self, profile: str) -> bool:
        return profile in PROFILES[PROFILES.index(self.profile) :]


@dataclass(frozen=True, eq=False)
class Drawn(Cases):
    """Cases that are drawn. An input is a space, a Hypothesis strategy, or a function of earlier inputs that gives one.

    n is the number of draws in the default profile. The quick one takes a fifth and the deep one ten times as many,
    and none takes fewer than ten. Or it gives the number for each profile that is to have any, as in {"deep": 16}.
    failure_rate makes the claim "with probability 1 - failure_rate". The input `seed` is then fresh for each case.
    derive turns what was drawn into the claim's inputs.
    takes_any_model says whether `--lab-model` may replace the input `model`. If not, it leaves this source out.
    """

    inputs: Mapping[str, Input]
    _: KW_ONLY
    name: str = "drawn inputs"
    n: float | Mapping[str, int] = 300
    failure_rate: Rate | None = None
    derive: Callable[..., dict[str, Any]] | None = None
    takes_any_model: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        counts = self.n if isinstance(self.n, Mapping) else {"default": self.n}
        if not counts or not all(key in PROFILES and isinstance(n, Real) and n > 0 for key, n in counts.items()):
            raise InputError(f"n={self.n!r} must be a positive number, or one by profile, as in {{'deep': 16}}")
        if not isinstance(self.inputs, Mapping):
            raise InputError("inputs must be a dictionary by parameter, as in inputs={'x': spaces.reals(0, 1)}")
        for i, (name, space) in enumerate(self.inputs.items()):
            if not isinstance(space, Space | SearchStrategy):
                _check_dependent(name, space, earlier=list(self.inputs)[:i])
        object.__setattr__(self, "inputs", _with_sizes_from_inputs(self.inputs))

    def runs_in(self, profile: str) -> bool:
        return super().runs_in(profile) and (not isinstance(self.n, Mapping) or profile in self.n)

    def draws(self, profile: str) -> int:
        if isinstance(self.n, Mapping):
            return self.n[profile]
        return max(FEWEST_CASES, math.ceil(round(self.n * CASES_SCALE[profile], 6)))


@dataclass(frozen=True, eq=False)
class Search(Drawn):
    """Draws from which an optimiser then climbs towards the worst case.

    evaluations is the optimiser's budget in the default profile; the quick one has a tenth, and the deep one five
    times as many. With a failure rate, a fifth of it goes to finding the inputs that fail most, and a fifth to testing.
    """

    _: KW_ONLY
    evaluations: float = 20_000


@dataclass(frozen=True, eq=False)
class Sample(Drawn):
    """Draws that no claim steers. Claims that name the same sample get the same cases, so they share their runs.

    towards is for a sample with a failure rate. It scores a claim's run, and the later half of the cases are then
    varied from the one that has scored highest. Each has a fresh seed, so the test of the rate stays exact.
    """

    _: KW_ONLY
    towards: Callable[[Any], float] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.towards and self.failure_rate is None:
            raise InputError("towards= is for a sample with a failure_rate; Search steers any other claim")


@dataclass(frozen=True, eq=False)
class Example(Cases):
    """One instance, made for the purpose. With takes_any_model, `--lab-model` may replace its `model`."""

    name: str = field(kw_only=False)
    values: Mapping[str, Any]
    takes_any_model: bool = field(default=False, kw_only=True)


@dataclass(frozen=True, eq=False)
class Family(Cases):
    """Instances against a claim that "there is a constant", by the constant at which each is tried.

    They refute it if there are three or more, each is a certified violation, and the constant at least doubles.
    """

    name: str = field(kw_only=False)
    members: Mapping[float, Mapping[str, Any]]


def _check_dependent(name: str, given: object, *, earlier: Sequence[str]) -> None:
    """An input that is no space must be a function of earlier inputs, which gives one."""
    if not callable(given):
        raise InputError(
            f"input {name}={given!r} must be a space or a Hypothesis strategy, such as spaces.reals(0, 1) for a range, "
            "st.sampled_from([1, 2]) for a choice, or st.just(x) for one value"
        )
    for needed, parameter in inspect.signature(given).parameters.items():
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if parameter.default is parameter.empty and not is_variadic and needed not in earlier:
            raise InputError(
                f"input {name} is a function of {needed!r}, which is not an earlier input. List {needed!r} before it, "
                "or call the function if it is a space, as in spaces.reals(0, 1)"
            )


def _with_sizes_from_inputs(inputs: Mapping[str, Input]) -> Mapping[str, Input]:
    """A size that has the name of an input is that input, which is then drawn first."""

    def named(given: Input) -> list[str]:
        return [size for size in dict.fromkeys(given.sizes) if size in inputs] if isinstance(given, Space) else []  # type: ignore[misc]

    def of_its_sizes(space: Space) -> Input:
        def resized(**sizes: int) -> Space:
            larger = space.resized(dict(sizes.items()))
            check_sizes(shape=tuple(filter(None, larger.sizes)))
            return larger

        return taking((inspect.Parameter(size, inspect.Parameter.KEYWORD_ONLY) for size in named(space)), resized)

    sizes = {size: inputs[size] for given in inputs.values() for size in named(given)}
    for size, given in sizes.items():
        is_a_count = isinstance(given, Integers) and given.low >= 1 and not given.is_unbounded
        if not (is_a_count or isinstance(given, SearchStrategy)):
            raise InputError(
                f"{size} names both a size and an input, so it needs a range such as spaces.integers(1, 10). "
                f"To let the size grow by itself, drop the input and read {size} from the array's shape"
            )
    if not sizes:
        return inputs
    return sizes | {
        name: of_its_sizes(own) if isinstance(own, Space) and named(own) else own for name, own in inputs.items()
    }


def drawn_among(sources: Sequence[Cases]) -> list[Drawn]:
    return [source for source in sources if isinstance(source, Drawn)]


def has_a_rate(source: Cases) -> bool:
    return isinstance(source, Drawn) and source.failure_rate is not None
