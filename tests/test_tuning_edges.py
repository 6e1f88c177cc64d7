"""A sweep says when a tuned value lies at an end of its candidates, unless the regret is flat there."""

import csv
import math

import pytest

from lemmalab.cli.sweeping import sweep_and_show
from lemmalab.sweeps.edges import open_edges
from lemmalab.sweeps.spec import read_sweep

CONTEST = """
horizon = 200
tuning_seeds = 2
model = [{{name = "hard"}}]
[[learner]]
{learner}
"""
LOCK = """
horizon = 60
tuning_seeds = 1
model = {{name = "lock", H = 2, A = 2, instance = 4}}
learner = {{name = "lsvi-ucb", engine = "plain", beta = {beta}}}
"""


def edges(tmp_path, learner, regrets):
    (tmp_path / "grid.toml").write_text(CONTEST.format(learner=learner))
    scores = dict(zip(read_sweep(tmp_path / "grid.toml").points, regrets, strict=True))
    return [(edge.option, edge.value, edge.neighbour) for edge in open_edges(min(scores, key=scores.get), scores)]


@pytest.mark.parametrize(
    ("values", "regrets", "expected"),
    [
        ([0.01, 0.1, 0.5], [50, 40, 90], []),
        ([0.01, 0.1, 0.5], [94, 100, 200], [("epsilon", 0.01, 0.1)]),
        ([0.01, 0.1, 0.5], [96, 100, 200], []),  # flat
        ([0.5, 0.01, 0.1], [10, 90, 50], [("epsilon", 0.5, 0.1)]),  # the order in the file does not matter
        ([0.1, 0.101, 0.5], [99, 100, 200], [("epsilon", 0.1, 0.101)]),  # a short step is not flat
        ([0, 0.1, 0.5], [10, 50, 90], []),  # epsilon cannot be less
        ([0.1, 0.5, 1], [90, 50, 10], []),  # or more
        ([0.01, 0.1, 0.5], [-20, -10, 5], [("epsilon", 0.01, 0.1)]),
        ([0.01, 0.1, 0.5], [10, math.inf, 90], [("epsilon", 0.01, 0.5)]),  # its neighbour failed
        ([0.01, 0.1], [math.inf, math.inf], []),
        ([0.1], [10], []),
    ],
)
def test_an_edge_is_open_if_the_regret_still_falls_and_the_range_goes_on(tmp_path, values, regrets, expected):
    assert edges(tmp_path, f'name = "eps-greedy-ql"\nepsilon = {values}', regrets) == expected


def test_each_option_is_varied_alone(tmp_path):
    learner = 'name = "optimistic-ql"\ndiscount = [0.5, 0.9]\nbonus = [0.1, 1, 10]'
    assert edges(tmp_path, learner, [11, 99, 99, 50, 10, 50]) == [("discount", 0.9, 0.5)]


def test_a_word_has_no_edge(tmp_path):
    learner = 'name = "ucrl2-vtr"\noption = ["hoeffding", "bernstein"]\nradius_factor = [0.1, 1]'
    assert edges(tmp_path, learner, [10, 20, 30, 40]) == [("radius_factor", 0.1, 1)]


@pytest.mark.parametrize(("beta", "at_edge"), [('[1, 30, "theory"]', "beta"), ("[0, 1, 30]", "")])
def test_the_sweep_warns_until_the_grid_is_wide_enough(tmp_path, capsys, beta, at_edge):
    (tmp_path / "grid.toml").write_text(LOCK.format(beta=beta))
    sweep_and_show(tmp_path / "grid.toml", tmp_path, jobs=1, dask=None)
    warning = "warning: lsvi-ucb was tuned to beta=1, its smallest candidate. Add smaller ones"
    assert (warning in capsys.readouterr().out) == bool(at_edge)
    [row] = csv.DictReader((tmp_path / "standings.csv").read_text(encoding="utf-8").splitlines())
    assert (float(row["beta"]), row["at_edge"]) == (1, at_edge)
