"""The sides of Lemmas B.4 to B.6, which their printed and repaired readings and Appendix C share."""

from dataclasses import replace

import numpy as np

from lemmalab import AtMost
from lemmalab.maths import Array, maximum
from lemmalab.mdp import optimal_q

from .replay import Replay
from .runs import Run


def error_over_width(run: Run) -> AtMost:
    return AtMost(
        run.bellman_error / maximum(run.own_width, 1e-100),
        run.beta[:, None, None, None],
        axes=run.axes("state", "action"),
        trivial=run.own_bonus > run.model.H + 1,
    )


def shortfall(run: Run) -> AtMost:
    """Q* - Q against 0, as a share of the bonus. A Q as large as the number of steps left cannot fall short."""
    steps_left = np.arange(run.model.H, 0, -1)[:, None, None]
    return AtMost(
        optimal_q(run.model) - run.trace.Q,
        0,
        scale=run.own_bonus,
        trivial=steps_left <= run.trace.Q,
        axes=run.axes("state", "action"),
    )


RECURSION = r"\delta_h^k - \delta_{h+1}^k - \zeta_{h+1}^k \le 2\beta \|\phi_h^k\|_{(\Lambda_h^k)^{-1}}"


def as_played(values: Array, run: Run) -> Array:
    """(K, H), from (K, H, S, A)."""
    k, h = np.indices(run.played.shape[:2])
    return np.asarray(values[k, h, run.played[..., 0], run.played[..., 1]])


def gap_gained(run: Run) -> AtMost:
    """The policy's own values cancel from δ_h - δ_{h+1} - ζ_{h+1}, which leaves V_h(x) - r(x, a) - P V_{h+1}(x, a)."""
    V = np.broadcast_to(run.trace.Q.max(axis=-1, keepdims=True), run.trace.Q.shape)
    allowed = 2 * as_played(run.own_bonus, run)
    return AtMost(as_played(V - run.backup, run), allowed, axes=run.axes(), trivial=allowed >= run.model.H)


def at_the_first_step(plans: Replay) -> AtMost:
    return replace(gap_gained(plans), given=np.arange(plans.model.H) == 0)
