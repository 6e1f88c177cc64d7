"""Compiled runs of LSVI-UCB: the Python side, which draws, keeps checkpoints and renews the rank-one updates."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from lemmalab.maths import Array, Indices
from lemmalab.mdp import LinearMDP, optimal_q
from lemmalab.runs.environment import streams
from lemmalab.runs.long import lsvi_kernel
from lemmalab.runs.long.lsvi_kernel import CHECKS, RATIO, TOTALS, Arrays
from lemmalab.runs.long.record import LANES, LongRun, Progress, Worst, by_name, checkpoints, silent, stretches

RENEWAL = 2**14  # episodes between two rebuilds from the counts
SMALL_MODEL = 6000  # numbers in a lane, up to which the loop is compiled for the sizes and keeps them on the stack
WORTH_COMPILING = 10**5  # episodes, over all seeds


def compiled_lsvi(
    model: LinearMDP,
    *,
    episodes: int,
    seeds: Sequence[int],
    beta: float,
    ridge: float = 1.0,
    growth: float = 0.0,
    progress: Progress = silent,
    unchecked: int = 0,
    with_visits: bool = False,
) -> list[LongRun]:
    """At radius beta + growth·√k. Ties go to the first action.

    The checks forget the episodes up to `unchecked`, which must be a checkpoint. with_visits keeps the counts at each.
    """
    (H, S, A), d = model.r.shape, model.d
    numbers = H * ((S + 3) * (A * (S + 6) + d) + d * d) + (S + 3) * A * (d + model.truth.d) // LANES
    sized = numbers <= SMALL_MODEL and episodes * len(seeds) >= WORTH_COMPILING
    runs: list[LongRun] = []
    while left := seeds[len(runs) :]:
        lanes = LANES if sized and len(left) > LANES * 2 / 3 else 1
        batch = Batch(model, left[:lanes], lanes=lanes, sized=sized, beta=beta, ridge=ridge, growth=growth)
        runs += batch.run(episodes, progress, unchecked=unchecked, with_visits=with_visits)
    return runs


class Batch:
    """Seeds that run in step. Spare lanes play on zeros, and are not read."""

    def __init__(
        self,
        model: LinearMDP,
        seeds: Sequence[int],
        *,
        lanes: int,
        sized: bool,
        beta: float,
        ridge: float,
        growth: float,
    ) -> None:
        self.model, self.seeds, self.lanes, self.ridge = model, seeds, lanes, ridge
        self.radius = float(beta), float(growth)
        self.x = self._argument = _arrays(model, lanes, model.S + (-model.S % 4 if sized and lanes == 1 else 0))
        if sized:  # as the fields of one record, the arrays have shapes and places that the compiler knows
            fields = [(name, float, array.shape) for name, array in self.x._asdict().items()]
            record = np.array([tuple(self.x)], dtype=np.dtype(fields, align=True))
            self.x, self._argument = Arrays(*(record[name][0] for name in Arrays._fields)), record[0]
        self._kernel = lsvi_kernel.kernel((*model.r.shape, model.d, self.x.phi.shape[1], lanes) if sized else ())
        self.play(np.empty((lanes, 0, model.H)), 0)  # compiles

    def play(self, uniforms: Array, first: int, wishes: Indices | None = None) -> None:
        wished = np.empty((0, 0), np.int64) if wishes is None else np.array(wishes, order="C")
        self._kernel(self._argument, uniforms, wished, first, int(self.model.start), self.radius)

    def run(
        self,
        episodes: int,
        progress: Progress = silent,
        wishes: Indices | None = None,
        *,
        unchecked: int = 0,
        with_visits: bool = False,
    ) -> list[LongRun]:
        """Where wishes[k, h] is among the tied actions, it is played."""
        began, times, x, S = time.process_time(), checkpoints(episodes), self.x, self.model.S
        generators = [streams(seed)[0] for seed in self.seeds]
        totals, drift, rows = np.zeros_like(x.totals), np.zeros(self.lanes), list[dict[str, Any]]()
        buffer = np.zeros(self.lanes * min(episodes, RENEWAL) * self.model.H)
        self.renew()
        for start, end in zip([0, *times[:-1].tolist()], times.tolist(), strict=True):
            for first, n in stretches(start, end, RENEWAL):
                uniforms = buffer[: self.lanes * n * self.model.H].reshape(self.lanes, n, -1)
                for rng, own in zip(generators, uniforms, strict=False):
                    rng.random(out=own)
                self.play(uniforms, first, None if wishes is None else wishes[first : first + n])
                totals, x.totals[...] = totals + x.totals, 0
                drift = np.maximum(drift, self.renew())
                progress(n * len(self.seeds))
            if end == unchecked:
                _forget(x.worst)
            capped, Q = x.capped[:S].sum(axis=0) / (end * self.model.r.size), x.Q[:, :, :S].swapaxes(1, 2).copy()
            row = {"capped": capped, "log_det": self.log_det}
            row |= {"visits": np.moveaxis(x.visits, 0, -1).copy()} if with_visits else {}
            rows.append(dict(zip(TOTALS, totals, strict=True)) | row | {"drift": drift, "Q": Q})
        curves = by_name(rows)
        plans: dict[str, Array] = {name: curves.pop(name) for name in ("Q", "visits") if name in curves}
        seconds = (time.process_time() - began) / len(self.seeds)

        def of_lane(arrays: dict[str, Array], j: int) -> dict[str, Array]:
            return {name: values[..., j] for name, values in arrays.items()}

        return [
            LongRun(seed, times, of_lane(curves, j), of_lane(plans, j), seconds, self._worst(j))
            for j, seed in enumerate(self.seeds)
        ]

    def renew(self) -> Array:
        """Rebuild the learner from the counts, which are exact. Gives how far each lane's updates had drifted.

        Updates alone would fail in the end: beside a direction that is never tried, Λ⁻¹ has entries near 1, and after
        1e8 episodes an update is 1e-16.
        """
        x, model, N = self.x, self.model, self.x.r.shape[-1]
        (H, S, A), d = model.r.shape, model.d
        phi, into = model.features.reshape(S * A, d), x.visits.reshape(-1, H, S * A, S)
        tried = into.sum(axis=-1, keepdims=True)
        # The Gram matrix has the square of these rows' condition number, so it is never formed.
        ridge = np.broadcast_to(np.sqrt(self.ridge) * np.eye(d), (self.lanes, H, d, d))
        root_inverse = np.linalg.inv(np.linalg.qr(np.concatenate([np.sqrt(tried) * phi, ridge], axis=2), mode="r"))
        whitened = phi @ root_inverse
        self.log_det = -np.log(self.ridge * root_inverse.diagonal(0, 2, 3) ** 2).reshape(self.lanes, -1).sum(axis=1)
        fits = root_inverse @ (whitened.mT @ np.concatenate([into, tried * model.r.reshape(H, -1, 1)], axis=-1))
        squared = np.moveaxis(_by_action((whitened**2).sum(axis=-1).reshape(-1, H, S, A), N), 0, -1)

        updated = np.moveaxis(np.concatenate([x.of_state[:, :, :S], x.of_reward[:, :, None]], axis=2), -1, 0)
        in_fits = np.abs(phi @ np.ascontiguousarray(updated - fits)).max(axis=(1, 2, 3))
        in_widths = np.abs(np.sqrt(x.squared / squared) - 1).max(axis=(0, 1, 2))
        x.inverse[...], x.squared[...] = np.moveaxis(root_inverse @ root_inverse.mT, 0, -1), squared
        x.of_state[:, :, :S], x.of_reward[...] = np.moveaxis(fits[..., :S], 0, -1), np.moveaxis(fits[..., S], 0, -1)
        return np.asarray(np.maximum(in_widths, in_fits))

    def _worst(self, j: int) -> dict[str, Worst]:
        found = {}
        for check, (ratio, value, bonus, place) in zip(CHECKS, self.x.worst[..., j].tolist(), strict=True):
            if place >= 0:
                episode, entry = divmod(int(place), self.model.r.size)
                h, s, a = map(int, np.unravel_index(entry, self.model.r.shape))
                found[check] = Worst(ratio, value, bonus, {"episode": episode, "step": h, "state": s, "action": a})
        return found


def _by_action(values: Array, N: int) -> Array:
    """From (..., S, A) to the kernel's (..., A, N)."""
    return np.asarray(values.mT[..., np.minimum(np.arange(N), values.shape[-2] - 1)])


def _arrays(model: LinearMDP, L: int, N: int) -> Arrays:
    (H, S, A), d, truth, Q_star = model.r.shape, model.d, model.truth, optimal_q(model)
    features = model.features if truth is model else np.concatenate([model.features, truth.features], axis=-1)
    phi, allowance = _by_action(np.moveaxis(features, -1, 0), N).swapaxes(0, 1), np.array([4.0 * H * model.zeta])
    least_Q = Q_star - allowance * np.arange(H, 0, -1)[:, None, None]
    known = [phi, truth.mu.mT, truth.theta, allowance, _by_action(model.r, N)]
    known += [model.P.cumsum(axis=-1).swapaxes(1, 2), _by_action(least_Q, N)]
    learner = [(H, d, d), (H, A, N), (H, d), (H, d, N)]
    plan = [(d,), (truth.d,), (truth.d,), *[(H, A, N)] * 5, (H + 1, N), (H + 1, N), (H, N), (N,)]
    step = [(), (d,), (), (), (d,), ()]
    by_lane = [np.zeros((*shape, L)) for shape in [*learner, *plan, *step, (N,), (len(TOTALS),), (len(CHECKS), 4)]]
    copies = [np.array(array, order="C") for array in (*known, Q_star[0].max(axis=-1))]
    x = Arrays._make([*copies, *by_lane, np.zeros((L, H, S, A, S))])
    _forget(x.worst)
    return x


def _forget(worst: Array) -> None:
    worst[...] = -1
    worst[:, RATIO] = -1e100
