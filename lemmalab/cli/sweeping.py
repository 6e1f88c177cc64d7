"""`lemmalab sweep`."""

import sys
from collections.abc import Callable
from pathlib import Path

from lemmalab.cli.errors import complain
from lemmalab.cli.progress import progress
from lemmalab.errors import writing
from lemmalab.report import wording
from lemmalab.report.ownership import Signature, check_replaceable, is_ours, write_together
from lemmalab.sweeps import contest, tables
from lemmalab.sweeps.cells import OTHER_CODE, Cells, Store, keep_only_present_code
from lemmalab.sweeps.fits import fits
from lemmalab.sweeps.spec import Contest, Sweep, read_sweep

_RUNS: Signature = (r"\A(model,.*,horizon,(.*,)?)?seed,time(,regret|\n)",)
_PLOT: Signature = (r"<!-- (Means? (over the seeds, )?with 95% |Nothing to show)", r'<g id="figure_1">')
RESULTS: dict[str, Signature] = {
    "runs.csv": _RUNS,
    "tuning.csv": _RUNS,
    "exponents.csv": (r"\A.*variable,from,to,seeds,exponent,low,high,theorem",),
    "standings.csv": (r"\Alabel,model,.*,candidates,seeds,",),
    "orderings.csv": (r"\Asetting,better,worse,lead,margin,verdict",),
    "regret.svg": _PLOT,
    "exponents.svg": _PLOT,
}
OF_A_GRID = ("runs.csv", "exponents.csv", "regret.svg", "exponents.svg")
OF_A_CONTEST = ("runs.csv", "tuning.csv", "standings.csv", "orderings.csv", "regret.svg")


def sweep_and_show(spec: Path, folder: Path, *, jobs: int | None, dask: str | None) -> bool:
    """Whether some run failed."""
    sweep, stores = read_sweep(spec), list[Store]()
    with writing(folder):
        for name in OF_A_CONTEST if isinstance(sweep, Contest) else OF_A_GRID:
            check_replaceable(folder / name, RESULTS[name], kind="a sweep's result")
        if moved := keep_only_present_code(folder, {point.player for point in sweep.points}):
            cells = wording.counted(moved, "cell")
            complain(f"note: other code for the learner made {cells}, now set aside in {folder / OTHER_CODE}")
    for note in filter(None, dict.fromkeys(point.player.engine_note() for point in sweep.points)):
        complain(f"note: {note}")
    for source in dict.fromkeys(point.source for point in sweep.points):
        if doubt := source.doubt():
            complain(f"warning: {source.name}: {doubt}")

    def completed(stage: Sweep, what: str) -> Cells:
        stores.append(store := Store(stage, folder))
        if total := len(stage.points) * len(stage.seeds):
            print(f"{total:,} {what}, of which {len(store):,} are saved already", file=sys.stderr, flush=True)
            with progress(total - len(store), "cells") as advance:
                store.complete(jobs=jobs, dask=dask, progress=advance)
        return store.cells

    with writing(folder):
        files, lines = _contest(sweep, completed) if isinstance(sweep, Contest) else _grid(completed(sweep, "cells"))
        earlier = [folder / name for name, signature in RESULTS.items() if is_ours(folder / name, signature)]
        write_together(folder, files, outdated=earlier)
    closing = [*lines, "", f"Wrote {', '.join(files)} in {folder}"] if files else ["No run finished."]
    print(wording.text("\n".join(closing)))
    _name_failures(sweep, stores)
    return any(store.failures for store in stores)


def _grid(cells: Cells) -> tuple[dict[str, str], list[str]]:
    """The files by name, and the lines to show."""
    from lemmalab.sweeps import plots  # Matplotlib is slow to import

    if not cells:
        return {}, []
    found = fits(cells)
    files = {"runs.csv": tables.runs_csv(cells), "exponents.csv": tables.exponents_csv(found)}
    files |= {"regret.svg": plots.regret_svg(cells), "exponents.svg": plots.exponents_svg(cells, found)}
    return files, tables.summary(cells, found)


def _contest(sweep: Contest, completed: Callable[[Sweep, str], Cells]) -> tuple[dict[str, str], list[str]]:
    from lemmalab.sweeps import plots

    chosen = contest.winners(sweep, tuned := completed(contest.heats(sweep), "cells for tuning"))
    finalists = dict.fromkeys(point for field in chosen.values() for point in field.values())
    if not (cells := completed(Sweep(list(finalists), sweep.seeds), "cells")):
        return {}, []
    results = contest.standings(sweep, tuned, cells)
    found = list(contest.findings(sweep, results))
    files = {"runs.csv": tables.runs_csv(cells), "tuning.csv": tables.runs_csv(tuned)}
    files |= {"standings.csv": tables.standings_csv(results), "orderings.csv": tables.orderings_csv(results, found)}
    return files | {"regret.svg": plots.contest_svg(results)}, tables.contest_summary(results, found)


def _name_failures(sweep: Sweep, stores: list[Store]) -> None:
    name = tables.namer(point.columns for point in sweep.points)
    for point, seeds, cause in (failure for store in stores for failure in store.failures):
        which = f"{'seed' if len(seeds) == 1 else 'seeds'} {', '.join(map(str, seeds))}"
        complain(f"failed, and left out above: {name(point.columns)}, {which}: {cause}")
