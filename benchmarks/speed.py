"""`python benchmarks/speed.py`: every figure of speed, memory and accuracy in docs/benchmarks.md, from one run.

The first run installs the peer in benchmarks/.peer. It exits with 1 if a figure misses its target.
"""

import statistics
import subprocess
import sys
import tempfile
import tracemalloc
import venv
from pathlib import Path

import accuracy
import numpy as np
import planner

from lemmalab.algorithms.lsvi_ucb import LSVIUCB
from lemmalab.mdp import families
from lemmalab.report.terminal import columns
from lemmalab.runs.plain_engines import plain_episodes
from lemmalab.verify.lsvi_ucb.compiled.engine import compiled_lsvi
from lemmalab.verify.ucrl2_vtr.compiled.engine import CompiledVTR
from lemmalab.verify.ucrl2_vtr.support.learner_arguments import Setting

HERE = Path(__file__).parent
PEER = ["--no-deps", "rlberry-scool==0.7.3", "rlberry==0.7.3", "adastop==0.1.3"]
ITS_NEEDS = "numba numpy scipy pandas matplotlib gymnasium==0.29.1 dill tqdm pyyaml joblib tabulate"
MODEL, BETA, ROUNDS = families.simplex(d=4, H=3, S=6, A=3), 7.0, 5
HARD = families.hard(d=4, D=3)


def peer_python():
    folder = HERE / ".peer"
    python = folder / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not (folder / "installed").exists():
        print(f"Installing the peer in {folder}", flush=True)
        venv.create(folder, with_pip=True)
        for packages in (PEER, ITS_NEEDS.split()):
            subprocess.run([python, "-m", "pip", "install", "-q", "--no-warn-conflicts", *packages], check=True)
        (folder / "installed").touch()
    return python


def peer(python, episodes=1000):
    with tempfile.TemporaryDirectory() as folder:
        np.savez(file := Path(folder, "model.npz"), features=MODEL.features, r=MODEL.r, P=MODEL.P)
        output = subprocess.check_output([python, HERE / "peer.py", file, str(episodes)], text=True)
    return episodes / float(output.split()[-1])


def plain(episodes=1000, seeds=5):
    runs = [plain_episodes(LSVIUCB(d=4, H=3, beta=BETA), MODEL, episodes=episodes, seed=seed) for seed in range(seeds)]
    return episodes * seeds / sum(run.seconds for run in runs)


def compiled(episodes, seeds=1):
    runs = compiled_lsvi(MODEL, episodes=episodes, seeds=range(seeds), beta=BETA)
    return episodes * seeds / sum(run.seconds for run in runs)


def vtr(steps, option="hoeffding"):
    return steps / CompiledVTR(HARD, Setting.of(HARD, option, steps, None, None, 1), 0).run(steps).seconds


def peak(rate, horizon):
    """The loops allocate nothing, so all the memory is NumPy's and Python's, which tracemalloc sees."""
    tracemalloc.start()
    rate(horizon)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return most


def one_round(python):
    """Rates, measured side by side so that a slow spell of the machine touches both sides of a ratio."""
    rates = {"plain": plain(), "peer": peer(python), "one": compiled(10**6), "long": compiled(10**7)}
    rates |= {"many": compiled(10**6, 32), "vtr": vtr(3 * 10**6), "vtr long": vtr(3 * 10**7)}
    return rates | {"option 2": vtr(3 * 10**7, "bernstein")}


def main():
    python, rounds, rows = peer_python(), [], []
    for i in range(ROUNDS):
        print(f"round {i + 1} of {ROUNDS}", flush=True)
        rounds.append(one_round(python))

    def add(name, values, *, least=0, most=None):
        middle, target = statistics.median(values), f"≥ {least:,}" if least else f"≤ {most}"
        shown = [f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in (middle, min(values), max(values))]
        met = middle >= least if least else middle <= most
        rows.append([name, shown[0], " to ".join(shown[1:]) * (len(values) > 1), target, "met" if met else "MISSED"])

    def ratios(one, other, factor=1):
        return [factor * rates[one] / rates[other] for rates in rounds]

    add("plain LSVI-UCB, over the peer", ratios("plain", "peer"), least=20)
    add("compiled, one run, over the peer", ratios("long", "peer"), least=6000)
    add("compiled, 32 seeds, over the peer", ratios("many", "peer"), least=11000)
    for factor in (1, 0.01):
        add(f"planner at factor {factor}", [planner.speed_up(factor, seed) for seed in range(3)], least=100)
    add("LSVI-UCB at 10 times the horizon: time", ratios("one", "long", 10), most=11)
    add("UCRL2-VTR at 10 times the horizon: time", ratios("vtr", "vtr long", 10), most=11)
    for name, rate in (("LSVI-UCB", compiled), ("UCRL2-VTR", vtr)):
        add(f"{name} at 10 times the horizon: memory", [peak(rate, 10**7) / peak(rate, 10**6)], most=1.05)
    print("\n".join(columns([["measure", "median", "range", "target", ""], *rows], right={1, 2, 3})))
    medians = (f"{name} {statistics.median(rates[name] for rates in rounds):,.0f}" for name in rounds[0])
    print(f"\nEpisodes or steps a CPU second: {'; '.join(medians)}\n", flush=True)
    print("\n".join(columns(accuracy.table())))
    return any(row[-1] == "MISSED" for row in rows)


if __name__ == "__main__":
    sys.exit(main())
