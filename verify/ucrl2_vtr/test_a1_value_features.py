"""The length of φ_w, which the radii and the potential bounds rest on."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from lemmalab import AtMost, claim
from lemmalab.claims.fields import Numbers
from lemmalab.claims.result import Erratum
from lemmalab.claims.spaces.draws import arrays_of
from lemmalab.errors import InputError
from lemmalab.maths import Array, Value, largest, norm
from lemmalab.mdp.assumptions import MIXTURE_ASSUMPTIONS
from lemmalab.mdp.fields import MixtureModel
from lemmalab.mdp.strategies import mixture_mdps

from ..common import drawn
from . import PAPER


@dataclass(frozen=True)
class Valued:
    lengths: Array  # (S, A): of φ_w
    half: Value  # the least D/2 that bounds |w|


def valued(model: MixtureModel, w: Numbers) -> Valued:
    if w.shape != (model.S,):
        raise InputError(f"w has shape {w.shape}, and must have one entry for each of the {model.S} states")
    return Valued(norm(w @ model.features), largest(np.abs(w)))


@claim(
    "vtr.feature-norm",
    source=f"{PAPER}, section D.4, which takes ‖x_t‖ ≤ √d/2",
    statement=r"|w| \le D/2 \ \Rightarrow\ \|\phi_w(s,a)\| \le D/2",
    hypotheses=MIXTURE_ASSUMPTIONS,
    erratum=Erratum(
        kind="wrong step",
        cause="φ_F is bounded for F in [0, 1], and a centred w takes both signs. Option 2's radii need log(1 + t/λ).",
        main_result_survives=True,
    ),
    run=valued,
    experiments=[
        drawn(
            {"model": mixture_mdps(), "w": lambda model: arrays_of(st.sampled_from([1, -1, 0.5, -0.5]), model.S)},
            refine=0,
            shared=True,
        )
    ],
)
def half_the_diameter(values: Valued) -> AtMost:
    """Features of opposite signs add up under a w of opposite signs, to nearly twice what a w of one sign gives."""
    return AtMost(values.lengths, values.half, axes=["state", "action"])


@half_the_diameter.repaired(statement=r"|w| \le D/2 \ \Rightarrow\ \|\phi_w(s,a)\| \le D")
def the_whole_diameter(values: Valued) -> AtMost:
    """w is the difference of its positive and its negative part, and the normalisation bounds each."""
    return AtMost(values.lengths, 2 * values.half, axes=["state", "action"])
