"""The paper, its main results, and the role that a learner plays in it."""

import json
from pathlib import Path

from lemmalab import Paper, Role, Theorem
from lemmalab.mdp import families

from .contents import CONTENTS
from .support import baselines
from .support.engines import ENGINES
from .support.lines import LINES
from .titles import TITLES

FINGERPRINTS = json.loads(Path(__file__).with_name("fingerprints.json").read_bytes())
PSEUDOCODE = ("switch", "centre", "regression", "radius", "variance", "greedy", "empty", "defaults")
ITS_EPISODE = "`episode.start` and `episode.w`, the step at which its episode began and its centred values"


def baseline(name: str, cls: str, options: type[baselines.Options]) -> Role:
    default = f"lemmalab.algorithms.baselines:{cls}"
    return Role(name, default, engines=baselines.engines(options), fingerprints=FINGERPRINTS[cls])


NO_GUARANTEE = Theorem("linear", "No guarantee", exponents={"T": 1})
TWO_THIRDS = Theorem("two-thirds", "Its own bound", exponents={"T": 2 / 3})
SQUARE_ROOT = Theorem("square-root", "Its own bound", exponents={"T": 0.5})

PAPER = Paper(
    "vtr",
    title=(
        "Nearly Minimax Optimal Regret for Learning Infinite-horizon Average-reward MDPs "
        "with Linear Function Approximation"
    ),
    name="UCRL2-VTR",
    authors="Wu, Zhou and Gu (a transcription of the appendix)",
    note=(
        "The statements of UCRL2-VTR come from a transcription of its paper's appendix alone, and we rebuilt its "
        "algorithm and theorems from that. "
        "An erratum may be the transcription's, or already mended by the authors."
    ),
    theorems=[
        Theorem(
            "vtr.thm5.1",
            "Theorem 5.1",
            exponents={"T": 0.5, "d": 1, "D": 1},
            when={"option": "hoeffding"},
            links={"confidence": "vtr.thm5.1.I1", "potential": "vtr.A5", "azuma": "vtr.A4", "episodes": "vtr.A3"},
        ),
        Theorem(
            "vtr.thm5.3",
            "Theorem 5.3",
            exponents={"T": 0.5, "d": 1, "D": 0.5},
            when={"option": "bernstein"},
            provided="d ≥ D",
        ),
        Theorem("vtr.thm5.5", "Theorem 5.5"),
    ],
    titles=TITLES,
    key_lemmas={
        "vtr.A5": "Lemma A.5, elliptical potential",
        "vtr.A3": "Lemma A.3, episode count",
        "vtr.B2": "Lemma B.2, episode count with weights",
        "vtr.C4": "Lemma C.4, KL bound",
    },
    contents=CONTENTS,
    lines=LINES,
    learner=Role(
        "ucrl2-vtr",
        "lemmalab.algorithms.ucrl2_vtr:UCRL2VTR",
        lines=[f"vtr.alg1.{line}" for line in PSEUDOCODE],
        must_offer={"episode": ITS_EPISODE, "episode.w": ITS_EPISODE},
        engines=ENGINES,
        fingerprints=FINGERPRINTS["UCRL2VTR"],
    ),
    families={
        "hard": families.hard,
        "ladder": families.ladder,
        "river-swim": families.river_swim,
        "gymnasium": families.gymnasium,
    },
    baselines={
        baseline("random", "RandomActions", baselines.Options): NO_GUARANTEE,
        baseline("eps-greedy-ql", "EpsilonGreedyQLearning", baselines.EpsilonGreedy): NO_GUARANTEE,
        baseline("optimistic-ql", "OptimisticQLearning", baselines.Optimistic): TWO_THIRDS,
        baseline("ee-ql", "EEQLearning", baselines.Enhanced): NO_GUARANTEE,
        baseline("tsde", "TSDE", baselines.Thompson): SQUARE_ROOT,
        baseline("ucrl2", "UCRL2", baselines.Tabular): SQUARE_ROOT,
        baseline("scal", "SCAL", baselines.SpanConstrained): SQUARE_ROOT,
    },
)
