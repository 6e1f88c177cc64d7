"""`lemmalab sweep`."""

import sys
from pathlib import Path

from lemmalab.cli.progress import progress
from lemmalab.errors import InputError
from lemmalab.report import wording
from lemmalab.report.files import write_atomically
from lemmalab.sweeps import tables
from lemmalab.sweeps.cells import Store, code_of
from lemmalab.sweeps.fits import fits
from lemmalab.sweeps.spec import read_sweep


def sweep_and_show(spec: Path, folder: Path, *, jobs: int | None, dask: str | None) -> bool:
    """Whether some run failed."""
    sweep = read_sweep(spec)
    try:
        store, total = Store(sweep, folder), len(sweep.points) * len(sweep.seeds)
        print(f"{total:,} cells, of which {len(store):,} are saved already", file=sys.stderr, flush=True)
        with progress(total - len(store), "cells") as advance:
            store.complete(jobs=jobs, dask=dask, progress=advance)
        lines = _write(store)
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}. Choose another --output") from None
    print(wording.text("\n".join(lines)))

    name = tables.namer(point.columns for point in sweep.points)
    for point, seeds, cause in store.failures:
        which = f"seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}"
        print(wording.text(f"failed, and left out above: {name(point.columns)}, {which}: {cause}"), file=sys.stderr)
    codes = {name: code_of(point) for name, point in {p.learner.name: p for p in sweep.points}.items()}
    if stale := sum(cell.code != codes[point.learner.name] for point, own in store.cells.items() for cell in own):
        warning = f"{stale:,} cells come from another version of the learner's code. A new --output runs them again"
        print(f"warning: {warning}", file=sys.stderr)
    return bool(store.failures)


def _write(store: Store) -> list[str]:
    from lemmalab.sweeps import plots  # Matplotlib is slow to import

    if not (cells := store.cells):
        return ["No run finished."]
    found = fits(cells)
    files = {"runs.csv": tables.runs_csv(cells), "exponents.csv": tables.exponents_csv(found)}
    files |= {"regret.svg": plots.regret_svg(cells), "exponents.svg": plots.exponents_svg(cells, found)}
    for name, text in files.items():
        write_atomically(store.folder / name, text)
    return [*tables.summary(cells, found), "", f"Wrote {', '.join(files)} in {store.folder}"]
