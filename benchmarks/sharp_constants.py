"""`python benchmarks/sharp_constants.py`: the default search on sharp inequalities, true and 0.01% too strong."""

import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from sharp import SHARP, scaled

from lemmalab.evidence.judge import judge

if __name__ == "__main__":
    wrong = []
    for factor, verdict in ((0.9999, "refuted"), (1, "holds")):
        start = time.process_time()
        results = {name: judge(scaled(name, factor)) for name in SHARP}
        right = [name for name, own in results.items() if own.verdict == verdict and (own.tightness or 0) > 0.99]
        wrong += [f"{name} at {factor}: {own.reason}" for name, own in results.items() if name not in right]
        print(f"At {factor}: {len(right)} of {len(SHARP)} are {verdict!r}, in {time.process_time() - start:.0f} CPU s")
    sys.exit("\n".join(wrong) or None)
