"""Which claim catches which planted fault: `python benchmarks/planted_faults.py` prints them as a table."""

from harness import FAULTS, edited, failing_rows, in_parallel


def row(job):
    role, name = job
    caught = ", ".join(id.partition(".")[2] for id in failing_rows(role, edited(FAULTS[role][name][1])))
    return f"| {role} | {name} | {caught or 'MISSED'} |"


if __name__ == "__main__":
    for line in in_parallel(row, [(role, name) for role in FAULTS for name in FAULTS[role]]):
        print(line, flush=True)
