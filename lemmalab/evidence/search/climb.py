"""The local searches of one landscape. SciPy does the optimising, and these decide what it sees."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import linalg, optimize

from lemmalab.evidence.search.hypotheses import STEP
from lemmalab.evidence.search.landscape import Landscape
from lemmalab.maths import Array

SOFTNESSES = (1 / 12, 1 / 50, 1 / 250, 1 / 2000, 1 / 30_000)
SOFT_ITERATIONS = 50
SETTLED = 0.03  # of the softness; a softened ascent that gains less than this over a window has ended
FIRST_STEP = 0.1
ADAPTING_PRICE = 0.3  # CMA-ES's own work for each point
WINDOW, HOPE = 8, 30  # a climb goes on if, at its pace over so many steps, this many times as many would lead
MAX_FENCED = 150  # coordinates; SLSQP's own work grows with their cube
ROOM = 20 * STEP  # inside a hypothesis, so that the finite differences stay inside too
NUMERICAL = (ValueError, IndexError, ArithmeticError, RuntimeError)  # as when the margins change their number


class _Stop(Exception):
    """Ends one of SciPy's optimisers."""


def admitted(land: Landscape, point: Array) -> Array | None:
    """The point, or one near it that meets the hypotheses: by solving for them, or by moving towards one that does."""
    if not land.problem.hypotheses or land.meets(point[None])[0]:
        return point
    if (solved := _solved(land, point)) is not None:
        return solved
    zero, shares = land.coordinates.zero, np.array([[0.5], [0.8], [0.95], [0.999], [1]])
    targets = [land.coordinates.origin, zero, np.full(len(point), point.mean()), np.ones(len(point))]
    for target in targets:
        nearer = point + shares * (target - point)
        if any(met := land.meets(nearer)):
            inner: Array = nearer[met.index(True)]
            return inner if met.index(True) < 4 else land.on_the_edge(inner, point[None], bisections=16)[0]
    return None


def _solved(land: Landscape, point: Array, **options: Any) -> Array | None:
    if len(point) <= MAX_FENCED:
        with suppress(*NUMERICAL):
            if (near := land.fences.nearest(point, **options)) is not None and land.meets(near[None])[0]:
                return near
    return None


def ascend(land: Landscape, start: Array, *, to_beat: float = -math.inf, soft: bool = False) -> None:
    """Follow the gradient, first of ever less softened maxima if asked. It gives up if it cannot beat that reach."""
    for softness in SOFTNESSES if soft else ():
        land.softness = softness
        try:
            start = _one_ascent(land, start, _Pace(land, -math.inf, SOFT_ITERATIONS))
        finally:
            land.softness = 0
            land.heights(start[None])
        if softness < SOFTNESSES[0] and land.reach + 3 * softness * max(abs(land.reach), 0.1) < to_beat:
            return
    _one_ascent(land, land.best if soft and land.best is not None else start, _Pace(land, to_beat, 10**6))


class _Pace:
    """Follows one ascent, and ends it when it has no hope."""

    def __init__(self, land: Landscape, to_beat: float, iterations: int) -> None:
        self._land, self._to_beat, self._iterations = land, to_beat, iterations
        self._reaches: list[float] = []
        self._heights: list[float] = []
        self.point: Array | None = None  # the highest so far
        self.height = -math.inf

    def note(self, point: Array, height: float) -> None:
        if height > self.height:
            self.point, self.height = point.copy(), height
        self._reaches.append(reach := self._land.reach)
        steps = len(self._reaches)
        self._heights.append(self.height)
        has_settled = steps > WINDOW and self.height - self._heights[-WINDOW] < SETTLED * self._land.softness
        if steps >= self._iterations or has_settled:
            raise _Stop
        if not self._land.softness and steps > 2 * WINDOW:
            window = max(WINDOW, steps // 3)
            gain = reach - self._reaches[-1 - window]
            is_far = reach < self._to_beat / 2 and gain > 0.05 * abs(reach)  # but it grows by a factor
            goal = self._to_beat - reach if reach < self._to_beat else 1e-5 * abs(1 - reach)
            if not is_far and HOPE * gain <= goal:
                raise _Stop


def _one_ascent(land: Landscape, start: Array, pace: _Pace) -> Array:
    """With L-BFGS-B, and from the first hypothesis that stands in the way with SLSQP along its edge."""
    can_follow = len(start) <= MAX_FENCED

    scale = math.nan  # of the heights. It sets the length of the first step, which would otherwise reach a corner

    def descent(point: Array) -> tuple[float, Array]:
        nonlocal scale
        height, slopes = _slopes(land, point, np.where(point + STEP <= 1, STEP, -STEP))
        is_flat = abs(slopes[((slopes > 0) & (point < 1)) | ((slopes < 0) & (point > 0))]).max(initial=0) < 1e-8
        is_highest = height >= pace.height
        pace.note(point, height)
        if (land.is_fenced and can_follow) or (is_flat and is_highest):
            raise _Stop
        if math.isnan(scale):
            scale = FIRST_STEP / (abs(slopes).max() or 1)
        if height == -math.inf:
            return scale * (1 - min(pace.height, 0)), slopes  # a wall, from which the line search backs off
        return -scale * height, -scale * slopes

    def freely(point: Array) -> None:
        options = {"ftol": 1e-14, "gtol": 0, "maxcor": 30, "maxls": 12}
        with suppress(_Stop):
            optimize.minimize(descent, point, jac=True, method="L-BFGS-B", bounds=_cube(point), options=options)  # type: ignore[call-overload]

    if not (land.is_fenced and can_follow):
        freely(start)
    if land.is_fenced and can_follow:
        with suppress(_Stop, *NUMERICAL):
            _AlongTheFences(land, pace).run(start if pace.point is None else pace.point)
        if any(hypothesis.is_opaque for hypothesis in land.problem.hypotheses):  # which it may just have learnt
            can_follow = False
            freely(start if pace.point is None else pace.point)
    return start if pace.point is None else pace.point


def _cube(point: Array) -> optimize.Bounds:
    return optimize.Bounds(np.zeros(len(point)), np.ones(len(point)))


def _slopes(land: Landscape, point: Array, steps: Array, along: Array | None = None) -> tuple[float, Array]:
    """The height, and forward differences along these directions, or backward ones where the way ahead is undefined."""
    moves = np.diag(steps) if along is None else along * steps[:, None]
    heights = land.heights(np.vstack([point, point + moves]).clip(0, 1), slide=along is None)
    if heights[0] == -math.inf:
        return -math.inf, np.zeros(len(steps))
    slopes = (heights[1:] - heights[0]) / steps
    if (blocked := np.isinf(slopes)).any():
        slopes[blocked] = (heights[0] - land.heights((point - moves[blocked]).clip(0, 1))) / steps[blocked]
    return float(heights[0]), np.where(np.isfinite(slopes), slopes, 0)


class _AlongTheFences:
    """SLSQP steps outside the hypotheses. There it gets the height at the nearest point inside, extended linearly."""

    def __init__(self, land: Landscape, pace: _Pace) -> None:
        self._land, self._fences, self._pace = land, land.fences, pace
        self._last: dict[str, tuple[bytes, Any]] = {}
        self._normals: Array | None = None  # the slopes of the margins, and of the height, where they were last taken
        self._gradient: Array | None = None

    def _once(self, kind: str, point: Array) -> Any:
        if kind not in self._last or self._last[kind][0] != point.tobytes():
            self._last[kind] = point.tobytes(), getattr(self, f"_{kind}")(point.clip(0, 1))
        return self._last[kind][1]

    def _margins(self, point: Array) -> Array:
        return np.nan_to_num(self._fences.margins(point), nan=-1e3)

    def _margin_slopes(self, point: Array) -> Array:
        self._normals = self._fences.slopes(point, self._once("margins", point))
        return self._normals

    def _inside(self, point: Array) -> Array | None:
        return point if self._land.meets(point[None])[0] else _solved(self._land, point, slopes=self._normals)

    def _descent(self, point: Array) -> float:
        inside = self._once("inside", point)
        if inside is None or (height := float(self._land.heights(inside[None])[0])) == -math.inf:
            return 1 - min(self._pace.height, 0)
        if height > self._pace.height:
            self._pace.point, self._pace.height = inside, height
        return -height - (0 if self._gradient is None else float(self._gradient @ (point - inside)))

    def _descent_slopes(self, point: Array) -> Array:
        normals, inside = self._once("margin_slopes", point), self._once("inside", point)
        if inside is None:
            raise _Stop
        deeper = _solved(self._land, inside, room=ROOM, slopes=normals)
        base, along = inside if deeper is None else deeper, np.eye(len(point))
        if self._fences.is_level.any():
            level = self._fences.slopes(base, self._fences.margins(base))[self._fences.is_level]
            along -= np.linalg.pinv(level := level[np.linalg.norm(level, axis=1) > 1e-7], rcond=1e-6) @ level
        height, self._gradient = _slopes(self._land, base, np.where(base + STEP <= 1, STEP, -STEP), along)
        self._pace.note(base, height)
        return -self._gradient

    def run(self, start: Array) -> None:
        margins, normals = self._once("margins", start), self._once("margin_slopes", start)
        if not len(margins):
            return
        is_level, lengths = self._fences.is_level, np.linalg.norm(normals, axis=1)
        units = (
            np.where(lengths > 1e-7 * abs(margins), np.maximum(lengths, 1e-3 * lengths.max()), abs(margins)) + 1e-300
        )
        equations = np.flatnonzero(is_level & (lengths > 1e-7))
        if len(equations):  # SLSQP stalls on equations that repeat each other
            _, R, order = linalg.qr((normals / units[:, None])[equations].T, mode="economic", pivoting=True)
            equations = equations[order[: (abs(R.diagonal()) > 1e-5).sum()]]
        constraints = [
            {
                "type": kind,
                "fun": lambda point, rows=rows: (self._once("margins", point) / units)[rows].clip(-1e9, 1e9),
                "jac": lambda point, rows=rows: (self._once("margin_slopes", point) / units[:, None])[rows],
            }
            for kind, rows in (("eq", equations), ("ineq", np.flatnonzero(~is_level)))
            if len(rows)
        ]
        optimize.minimize(  # type: ignore[call-overload]
            self._descent,
            start,
            jac=self._descent_slopes,
            method="SLSQP",
            bounds=_cube(start),
            constraints=constraints,
            options={"ftol": 1e-11, "maxiter": 300},
        )


def step_along_axes(land: Landscape, *, only_whole: bool = False) -> None:
    """From the best point, try each coordinate with ever shorter steps. This finds corners, kinks and integers."""
    grains, step = land.coordinates.grains, 1.0
    shortest = np.where(grains > 0, grains / 3, np.inf if only_whole else 1e-7)
    while land.best is not None and (moving := step > shortest * 1.01).any():
        point, before = land.best, land.height
        near = _neighbours(point, np.maximum(step, grains) * moving)
        heights = land.heights(near)
        if (gains := int((heights > before).sum())) > 1:  # the best two together, the best three, and so on
            land.heights((point + (near[np.argsort(-heights)[:gains]] - point).cumsum(axis=0)[1:]).clip(0, 1))
        step /= 1 if land.height > before + 1e-4 else 3


def _neighbours(point: Array, steps: Array) -> Array:
    near = np.vstack([point + np.diag(steps), point - np.diag(steps)]).clip(0, 1)
    return np.asarray(near[(abs(near - point) > 1e-12).any(axis=1)])


def wander(land: Landscape, rng: np.random.Generator, *, steps: int) -> None:
    """Tabu search among integers: take the best step, even downwards, but leave alone what has just been changed."""
    if land.best is None:
        return
    grains = land.coordinates.grains
    point, free_from = (land.best / grains).round().clip(0, 1 / grains) * grains, np.zeros(len(grains))
    for step in range(steps):
        near = _neighbours(point, grains * (free_from <= step))
        if not len(near) or (heights := land.heights(near)).max() == -math.inf:
            return
        chosen = near[rng.choice(np.flatnonzero(heights == heights.max()))]
        free_from[chosen != point] = step + 2 + rng.integers(len(point) // 3 + 1)
        point = chosen


def evolve(land: Landscape, population: Array, rng: np.random.Generator) -> None:
    """Differential evolution, for a function with many peaks or with steps. It goes on until the budget ends it."""

    def descents(points: Array) -> Array:
        land.problem.meter.charge(len(points.T) / 10)  # its own work
        return np.minimum(-land.heights(points.T), 1e3)

    optimize.differential_evolution(
        descents,  # type: ignore[arg-type]
        _cube(population[0]),
        init=population,
        strategy="currenttobest1bin" if rng.integers(2) else "rand1bin",
        recombination=0.9 if rng.integers(3) else 0.2,
        seed=rng,
        tol=1e-7,
        maxiter=10**6,
        polish=False,
        vectorized=True,
        updating="deferred",
    )


def adapt(land: Landscape, rng: np.random.Generator, *, population: int) -> None:
    """CMA-ES from a random point, for many peaks that lie on one broad hill. Its points are folded into the cube."""
    import cma  # it is slow to import, and few searches come this far

    options = {
        "popsize": population,
        "randn": lambda *shape: rng.normal(size=shape),
        "seed": math.nan,
        "tolfun": 1e-5,
        "verbose": -9,
        "signals_filename": "",
    }
    strategy = cma.CMAEvolutionStrategy(rng.random(len(land.coordinates)), 0.3, options)
    while not strategy.stop() and land.reach < 1 + 1e-4:
        land.problem.meter.charge(ADAPTING_PRICE * population)
        points = strategy.ask()
        folded = (1.1 * abs((np.array(points) + 1) % 2 - 1) - 0.05).clip(0, 1)  # a little of it lies on the faces
        strategy.tell(points, np.minimum(-land.heights(folded), 1e3).tolist())
