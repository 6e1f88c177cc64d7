"""Counts the false statements that lemmalab refutes, beside three general optimisers with the same CPU time.

python benchmarks/search/compare.py tuning|kept-aside [NAME OR KIND]... [--seeds N] [--only-ours | --twins]

lemmalab runs at the default profile, and all of its CPU time counts. It stops early when it refutes, so a peer gets
the larger of lemmalab's time on that problem and seed, and its mean time over the chosen problems.
Problems that are kept aside are shown by number, so that measuring them does not reveal them.
"""

import argparse
import importlib
import os
import statistics
import sys
from dataclasses import dataclass

from peers import PEERS, attempt
from problems import Problem

import lemmalab


@dataclass(frozen=True)
class Run:
    verdict: str
    seconds: float

    @property
    def refuted(self) -> bool:
        return self.verdict == "refuted"


def cpu_seconds() -> float:
    return sum(os.times()[:4])  # user and system, of this process and its children


def ours(label: str, problem: Problem, seed: int) -> Run:
    start = cpu_seconds()
    checked = lemmalab.check(problem.claim(), seed=seed)
    run = Run(checked.verdict, cpu_seconds() - start)
    tightness = "none" if checked.tightness is None else f"{checked.tightness:.7g}"
    print(f"{label:36} seed {seed}  {run.verdict:10} tightness {tightness:12} {run.seconds:6.2f} CPU s", flush=True)
    return run


def theirs(problems: dict[str, Problem], our_runs: dict[str, list[Run]]) -> dict[str, dict[str, list[Run]]]:
    mean = statistics.mean(run.seconds for runs in our_runs.values() for run in runs)
    columns = {name: {label: [] for label in problems} for name in PEERS}
    for label, problem in problems.items():
        for seed, our_run in enumerate(our_runs[label]):
            for name, peer in PEERS.items():
                found = attempt(peer, problem, seconds=max(our_run.seconds, mean), seed=seed)
                run = Run("refuted" if found.refuted else "missed", found.seconds)
                columns[name][label].append(run)
                outcome = f"{run.verdict:10} excess    {found.excess:<+12.2e} {run.seconds:6.2f} CPU s"
                print(f"{label:36} seed {seed}  {outcome}  {name}", flush=True)
    return columns


def table(problems: dict[str, Problem], columns: dict[str, dict[str, list[Run]]], total: str) -> str:
    def cell(runs: list[Run]) -> str:
        seconds = statistics.mean(run.seconds for run in runs)
        return f"{sum(run.refuted for run in runs)} of {len(runs)} ({seconds:.1f} s)"

    rows = [["Problem", *columns], ["---"] * (1 + len(columns))]
    rows += [[label, *(cell(column[label]) for column in columns.values())] for label in problems]
    rows += [[total, *(cell([run for runs in column.values() for run in runs]) for column in columns.values())]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", choices=["tuning", "kept-aside"])
    parser.add_argument("names", nargs="*", help="problems or kinds; all by default")
    parser.add_argument("--seeds", type=int, default=1, metavar="N", help="run the seeds from 0 to N - 1")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--only-ours", action="store_true", help="run no peer")
    mode.add_argument("--twins", action="store_true", help="count lemmalab's false alarms on the true twins")
    arguments = parser.parse_intermixed_args()
    if arguments.seeds < 1:
        parser.error(f"--seeds {arguments.seeds} must be at least 1")

    problems = importlib.import_module(arguments.set.replace("-", "_")).PROBLEMS
    if arguments.set == "kept-aside":
        problems = {str(number): problem for number, problem in enumerate(problems.values(), 1)}
    known = [*problems, *dict.fromkeys(problem.kind for problem in problems.values())]
    if unknown := [name for name in arguments.names if name not in known]:
        parser.error(f"there is no problem or kind {unknown[0]!r}; choose from {', '.join(known)}")
    wanted = set(arguments.names or known)
    problems = {label: problem for label, problem in problems.items() if wanted & {label, problem.kind}}
    if arguments.twins:
        problems = {label: problem.twin for label, problem in problems.items() if problem.twin}
        if not problems:
            parser.error("none of the chosen problems has a true twin")

    seeds = range(arguments.seeds)
    our_runs = {label: [ours(label, problem, seed) for seed in seeds] for label, problem in problems.items()}
    columns = {"lemmalab": our_runs}
    if not (arguments.only_ours or arguments.twins):
        columns |= theirs(problems, our_runs)
    print("\nEach cell gives the runs that ended in a refutation, and the mean CPU time of a run.\n")
    print(table(problems, columns, "**False alarms**" if arguments.twins else "**Refuted**"))
    return int(arguments.twins and any(run.refuted for runs in our_runs.values() for run in runs))


if __name__ == "__main__":
    sys.exit(main())
