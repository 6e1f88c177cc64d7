"""Where things go in the page's plots. The templates draw them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lemmalab.claims.result import Result
from lemmalab.report import wording

MOST_TICKS = 5


@dataclass(frozen=True)
class Axis:
    """From values to the pixels between start and end."""

    low: float
    high: float
    start: float
    end: float
    log: bool

    @classmethod
    def over(cls, values: Iterable[float], start: float, end: float, *, log: bool = False) -> "Axis":
        low, high = min(values := list(values)), max(values)
        if log:
            first = max(math.floor(math.log10(low)), -300)
            return cls(first, max(math.ceil(math.log10(high)), first + 1), start, end, log)
        return cls(low, high if high - low > 1e-9 * max(abs(low), 1e-290) else low + max(abs(low), 1), start, end, log)

    def __call__(self, value: float) -> float:
        share = ((math.log10(value) if self.log else value) - self.low) / (self.high - self.low)
        return round(self.start + max(share, 0) * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        if self.log:
            step = math.ceil((self.high - self.low) / MOST_TICKS)
            values = [10.0**power for power in range(int(self.high), int(self.low) - 1, -step)]
        else:
            unit = 10.0 ** math.floor(math.log10((self.high - self.low) / MOST_TICKS))
            gap = next(m * unit for m in (1, 2, 5, 10) if (self.high - self.low) / (m * unit) <= MOST_TICKS)
            values = [i * gap for i in range(math.ceil(self.low / gap), math.floor(self.high / gap + 1e-9) + 1)]
        return [(self(value), wording.number(value).replace("e+0", "e").replace("e-0", "e-")) for value in values]


def tightness_axis(result: Result, start: float, end: float) -> tuple[Axis, list[float]] | None:
    """With the ratios to show. It is logarithmic where they are all tiny, or some huge."""
    ratios = sorted(ratio for _, _, ratio in result.seen if ratio is not None and abs(ratio) < 1e300)
    if not ratios:
        return None
    log = ratios[-1] > 0 and not 0.05 < ratios[-1] < 20
    ratios = [ratio for ratio in ratios if ratio > 0 or not log]
    return Axis.over([*ratios, 1, *[0] * (not log)], start, end, log=log), ratios


def sides_axis(result: Result, start: float, end: float) -> Axis:
    values = [side for case in result.seen for side in case[:2]]
    return Axis.over(values, start, end, log=min(values) > 0 and max(values) > 100 * min(values))


def chain_axis(chain: Mapping[str, float], start: float, end: float) -> Axis:
    return Axis.over(chain.values(), start, end, log=True)


def column(measured: Iterable[Mapping[str, float]], name: str) -> list[float]:
    return [figures[name] for figures in measured]
