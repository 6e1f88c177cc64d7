"""`python benchmarks/false_alarms.py`: 30 seeds a role, dealt round the shipped learner and its rewrites."""

from itertools import cycle

from harness import SOUND, edited, failing_rows, in_parallel

SEEDS = range(100, 130)


def row(job):
    role, seed, name = job
    return job, failing_rows(role, edited(SOUND[role].get(name, [])), seed=seed)


if __name__ == "__main__":
    jobs = [(role, seed, name) for role in SOUND for seed, name in zip(SEEDS, cycle(["shipped", *SOUND[role]]))]
    alarms = [(job, failing) for job, failing in in_parallel(row, jobs) if failing]
    print(*alarms, f"{len(alarms)} alarms in {len(jobs)} runs", sep="\n")
