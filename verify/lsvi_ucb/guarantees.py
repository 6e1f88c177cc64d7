"""The sides of Lemmas B.4 to B.6, which their printed and repaired readings and Appendix C share.

A long run keeps only the entry that came nearest. On a misspecified model that entry includes Appendix C's terms in ζ.
"""

from dataclasses import replace

import numpy as np

from lemmalab import AtMost
from lemmalab.arithmetic.border import in_floats
from lemmalab.maths import Array, Indices, maximum
from lemmalab.mdp import LinearMDP, optimal_q
from lemmalab.runs.radius import theory_growth, theory_radius

from .long_runs import Long
from .radii import first_uncapped_horizon
from .replay import Replay
from .runs import Run


def error_over_width(run: Run | Long) -> AtMost:
    if isinstance(run, Long):
        return run.worst("bellman_error", lambda error, bonus, beta: AtMost(beta * error / bonus, beta))
    return AtMost(
        run.bellman_error / maximum(run.own_width, 1e-100),
        run.beta[:, None, None, None],
        axes=run.axes("state", "action"),
        trivial=run.own_bonus > run.model.H + 1,
    )


def steps_left(model: LinearMDP) -> Indices:
    """(H, 1, 1): the paper's H + 1 - h."""
    return np.arange(model.H, 0, -1)[:, None, None]


def shortfall(run: Run | Long) -> AtMost:
    """Q* - Q against 0, as a share of the bonus. A Q as large as the number of steps left cannot fall short."""
    if isinstance(run, Long):
        return run.worst("shortfall", lambda short, bonus, _: AtMost(short, 0, scale=bonus))
    return AtMost(
        optimal_q(run.model) - run.trace.Q,
        0,
        scale=run.own_bonus,
        trivial=steps_left(run.model) <= run.trace.Q,
        axes=run.axes("state", "action"),
    )


RECURSION = r"\delta_h^k - \delta_{h+1}^k - \zeta_{h+1}^k \le 2\beta \|\phi_h^k\|_{(\Lambda_h^k)^{-1}}"


def as_played(values: Array, run: Run) -> Array:
    """(K, H), from (K, H, S, A)."""
    k, h = np.indices(run.played.shape[:2])
    return np.asarray(values[k, h, run.played[..., 0], run.played[..., 1]])


def gap_gained(run: Run | Long) -> AtMost:
    """The policy's own values cancel from δ_h - δ_{h+1} - ζ_{h+1}, which leaves V_h(x) - r(x, a) - P V_{h+1}(x, a)."""
    if isinstance(run, Long):
        return run.worst("gap_gained", lambda gained, allowed, _: AtMost(gained, allowed))
    V = np.broadcast_to(run.trace.Q.max(axis=-1, keepdims=True), run.trace.Q.shape)
    allowed = 2 * as_played(run.own_bonus, run)
    return AtMost(as_played(V - run.backup, run), allowed, axes=run.axes(), trivial=allowed >= run.model.H)


def at_the_first_step(plans: Replay) -> AtMost:
    return replace(gap_gained(plans), given=np.arange(plans.model.H) == 0)


def with_a_probability(sides: AtMost, run: Run | Long) -> AtMost:
    """What a lemma that holds on the event of Lemma B.3 adds to its sides."""
    d, H, zeta = run.model.d, run.model.H, in_floats(run.model.zeta)
    needed = theory_radius(d, H, run.K, zeta=zeta) + theory_growth(d, H, zeta) * run.K**0.5
    covered = run.ridge == 1 and np.allclose(in_floats(run.beta), needed, rtol=1e-12)
    caveat = "" if covered else f"the lemma itself is about λ = 1 and the theory's radius, here {needed:.4g}"
    horizon = sides.informative_at if isinstance(run, Long) else first_uncapped_horizon(in_floats(run.model))
    return replace(sides, informative_at=horizon, caveat=caveat, figures=sides.figures or {"regret": run.regret})
