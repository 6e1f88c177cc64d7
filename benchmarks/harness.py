"""What the measurements of the harness share: judging an edited learner by the quick profile."""

import os
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from lemmalab.claims.discovery import built_in_claims
from lemmalab.evidence import search, simplify
from lemmalab.evidence.judge import judge
from lemmalab.runs.roles import learners_replaced
from lemmalab.runs.supervision import SUPERVISION

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from faults import FAULTS, SOUND, edited, learner_from

__all__ = ["FAULTS", "SOUND", "edited", "failing_rows", "in_parallel"]

PREFIXES = {
    "lsvi-ucb": ("lsvi.alg1", "lsvi.B"),
    "ucrl2-vtr": ("vtr.alg1", "vtr.A1", "vtr.optimism", "vtr.span", "vtr.A3", "vtr.B2"),
}


def failing_rows(role, sources, *, seed=0, first_only=False):
    """Among the rows that judge the learner. Shrinking changes no verdict, so it is left out."""
    search.SHRINK_BUDGET, simplify.MAX_TRIES_OF_A_RUN, simplify.ROUNDINGS, SUPERVISION.seconds = 0, 0, [], 20
    warnings.simplefilter("ignore")
    try:
        learner = learner_from(role, sources)
    except Exception:
        return ["import"]
    failing = []
    with learners_replaced({role: learner}):
        for claim in built_in_claims():
            for regime in claim.regimes if claim.id.startswith(PREFIXES[role]) and not claim.erratum else []:
                if not judge(claim, regime, profile="quick", seed=seed).expected:
                    failing.append(claim.id)
                    if first_only:
                        return failing
    return list(dict.fromkeys(failing))


def _silence():
    """A mutant may turn the solver's log on."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def in_parallel(function, jobs):
    with ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=_silence) as pool:
        yield from pool.map(function, jobs)
