"""The arguments of the `lemmalab` command. Each command imports its work when it runs, so that `--help` is quick."""

import io
import shlex
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from lemmalab.cli.errors import one_line_errors
from lemmalab.cli.verifying import papers, run_suite, verify_help
from lemmalab.errors import writing

PASSED_ON = {"allow_extra_args": True, "ignore_unknown_options": True}  # to pytest

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

ClaimFiles = Annotated[
    list[Path] | None, typer.Option("--claims", metavar="FILE", help="Also load your own claims from this Python file.")
]
ClaimId = Annotated[str, typer.Argument(metavar="ID", help="A claim's id, as `lemmalab list` shows it.")]
Classes = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ROLE=FILE:CLASS",
        help="Run your class in place of the learner called ROLE. FILE:CLASS is like mine.py:MyLearner.",
    ),
]


def _show_version(asked: bool) -> None:
    if asked:
        print(f"lemmalab {version('lemmalab')}")
        raise typer.Exit


@app.callback()
def main(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Check the lemmas of a paper on many cases, and see how loose each bound is.

    \b
    To begin:
      lemmalab verify --lab-profile quick    check the built-in papers
      lemmalab new NAME                      start on lemmas of your own
      lemmalab COMMAND --help                see what a command takes
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has Greek letters


@app.command(add_help_option=False, context_settings=PASSED_ON)
def verify(context: typer.Context) -> None:
    """Check the built-in papers, and write a report."""
    if {"-h", "--help"} & set(context.args):
        print(verify_help())
    else:
        with one_line_errors():
            status = run_suite(context.args)
        raise typer.Exit(status)


@app.command(context_settings=PASSED_ON)
def baseline(
    context: typer.Context,
    seeds: Annotated[int, typer.Option(min=2, max=1000, help="How many seeds to run.")] = 10,
    output: Annotated[Path, typer.Option(metavar="FILE", help="The baseline to update.")] = Path(
        "reports/baseline.json"
    ),
    claims: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Run your own claims from this file, and not the built-in ones."),
    ] = None,
) -> None:
    """Save the present results, to compare later runs with.

    It runs the checks on several seeds, to learn how much each figure varies by chance. Give the file to a later run
    as --lab-baseline. Other arguments go to pytest, and the profile is quick unless you choose another.
    """
    from lemmalab.cli.baselines import write_baseline

    with one_line_errors():
        write_baseline(output, seeds=seeds, arguments=context.args, own_claims=claims or [])


@app.command()
def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="A baseline, a report.json, or a report's folder.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="Another, to compare with it.")],
    spread: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A baseline that says how much each figure varies by chance.")
    ] = None,
    verdicts_only: Annotated[
        bool, typer.Option("--verdicts-only", help="Ignore the figures. Runs of two profiles need this.")
    ] = False,
) -> None:
    """Compare two reports or baselines.

    Every row about a learner is listed, with the largest moves first. A ! marks a change, which is a new verdict or a
    figure that has moved by more than chance explains.
    Exits with 1 if there is a change, and with 2 if a file is wrong or the two cannot be compared.
    """
    from lemmalab.report.baseline import difference
    from lemmalab.report.terminal import moves
    from lemmalab.report.wording import text

    with one_line_errors():
        found = difference(old, new, spread_file=spread, verdicts_only=verdicts_only)
    blocks = [moves(found.entries), [*found.changes, " ".join(found.remarks)]]
    print(text("\n\n".join("\n".join(lines) for lines in blocks if lines)))
    raise typer.Exit(bool(found.changes))


class _RunCommand(TyperCommand):
    def format_epilog(self, context: Any, formatter: Any) -> None:
        from lemmalab.cli.running import learners_help

        with one_line_errors():
            formatter.write(f"\n{learners_help()}\n")


@app.command(cls=_RunCommand, context_settings=PASSED_ON, options_metavar="LEARNER [OPTIONS]")
def run(
    context: typer.Context,
    model: Annotated[
        str, typer.Option(metavar="MODEL", help="A JSON file, FILE.py:NAME, or a family such as simplex:d=4,H=3.")
    ],
    algorithm: Classes = None,
    seeds: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="How many runs.")] = 1,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The first run's seed.")] = 0,
    jobs: Annotated[int, typer.Option(min=1, max=256, metavar="N", help="How many processes.")] = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Run a learner on one model, and show its regret.

    It also shows the terms into which the paper's proof splits that regret.
    """
    from lemmalab.cli.running import run_and_show

    with one_line_errors():
        run_and_show(context.args, model, range(seed, seed + seeds), algorithm or [], jobs=jobs, as_json=as_json)


@app.command()
def sweep(
    spec: Annotated[Path, typer.Argument(metavar="SPEC", help="A TOML file of models, learners and horizons.")],
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. For grid.toml the default is grid-results.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, metavar="N", help="How many processes; by default one a core.")
    ] = None,
    dask: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler, or on a new 'local' cluster.")
    ] = None,
) -> None:
    """Run a grid of learners, models and horizons.

    It writes a table of the runs, plots, and the exponents with which the regret grows. If it is stopped, the same
    command resumes it. Exits with 1 if a run failed, and with 2 if a file is wrong.
    """
    from lemmalab.cli.sweeping import sweep_and_show

    with one_line_errors():
        failed = sweep_and_show(spec, output or spec.parent / f"{spec.stem}-results", jobs=jobs, dask=dask)
    raise typer.Exit(failed)


@app.command("list")
def list_claims(claims: ClaimFiles = None) -> None:
    """List the claims, with their ids.

    A claim has the reading `printed`, which is the paper's text, and also `repaired` if that text needs a change.
    """
    from lemmalab.claims.discovery import known_claims
    from lemmalab.cli.describe import listing

    with one_line_errors():
        print(listing(known_claims(claims or [])))


@app.command()
def explain(
    id: ClaimId,
    claims: ClaimFiles = None,
    report: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The report to quote; reports/latest by default.")
    ] = None,
) -> None:
    """Show what a claim says, and what the last run found.

    This gives its statement, intuition, hypotheses and inputs, and rechecks any counterexample that is kept with it.
    """
    from lemmalab.claims.discovery import known_claims, readings_of
    from lemmalab.cli.describe import explanation, findings

    with one_line_errors():
        readings = readings_of(id, known_claims(claims or []))
        print(explanation(readings), findings(readings[0].id, report), sep="\n\n")


@app.command()
def slack(
    id: ClaimId,
    claims: ClaimFiles = None,
    over: Annotated[
        list[str] | None, typer.Option(metavar="NAME=V,V,…", help="Vary this size or scalar input, as in d=2,4,8.")
    ] = None,
    at: Annotated[list[str] | None, typer.Option(metavar="NAME=V", help="Hold another size at this value.")] = None,
    algorithm: Classes = None,
    profile: Annotated[
        str, typer.Option(metavar="NAME", help="How hard to search: quick, default or deep.")
    ] = "default",
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The seed of every draw.")] = 0,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The SVG plot; by default in reports/slack/.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Measure how loose a bound is, or find its best constants.

    With --over, it shows the tightness (the largest lhs/rhs found) at each value of a size, as a table and a plot.
    Without it, it finds the best value of each constant that the claim names, and shows the claim's own curves.
    """
    from lemmalab.claims.discovery import known_claims
    from lemmalab.cli.slack import measure_and_show
    from lemmalab.tightness import last_reading

    with one_line_errors():
        claim = last_reading(id, known_claims(claims or []))
        measure_and_show(
            claim, over or [], at or [], algorithm or [], profile=profile, seed=seed, output=output, as_json=as_json
        )


@app.command()
def report(
    record: Annotated[Path, typer.Argument(metavar="REPORT", help="A report.json, or its folder.")],
    output: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write; beside it by default.")] = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="Write a README.md with figures, for a repository.")
    ] = False,
    latex: Annotated[bool, typer.Option("--latex", help="Write a LaTeX appendix into latex/.")] = False,
) -> None:
    """Turn a saved report into a page, a summary or LaTeX.

    It runs no check. By default it writes report.html and report.md again.
    """
    from lemmalab.report.files import read_record, save_appendix, save_summary, save_views

    folder = output or (record if record.is_dir() else record.parent)
    jobs = [(save_summary, folder / "README.md")] if summary else []
    jobs += [(save_appendix, (output or folder / "latex") / "appendix.tex")] if latex else []
    for save, file in jobs or [(save_views, folder / "report.html")]:
        with one_line_errors(), writing(file.parent):
            save(read_record(record), file.parent)
        print(f"Wrote {file}")


@app.command()
def new(name: Annotated[str, typer.Argument(metavar="NAME", help="It begins the id of each claim.")]) -> None:
    """Write test_NAME.py, with three example claims to edit."""
    from lemmalab.cli.starter import write_starter

    with one_line_errors():
        file = write_starter(name, Path())
    print(f"Wrote {file}. Run it with:\n  pytest {file} --lab-drop-hypotheses")


@app.command()
def copy(
    learner: Annotated[str, typer.Argument(metavar="LEARNER", help="Its name, as in `lemmalab verify --help`.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The Python file to write.")] = Path("mine.py"),
) -> None:
    """Write a copy of a paper's learner, for you to edit."""
    from lemmalab.cli.starter import write_copy
    from lemmalab.report.wording import text

    with one_line_errors():
        role, name = write_copy(learner, file)
    runner = f"lemmalab verify {role}" if role in papers() else "pytest"
    option = shlex.quote(f"{role}={file}:{name}")
    print(text(f"Wrote {file}. Edit it, and check it with:\n  {runner} --lab-profile quick --lab-algorithm {option}"))


@app.command("eval")
def evaluate_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Such as those in reports/latest/instances/.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each file.")] = False,
    claims: ClaimFiles = None,
    algorithm: Classes = None,
    time_limit: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0, max=1e6, help="Stop a learner whose one call takes longer."),
    ] = None,
) -> None:
    """Compute both sides of a claim on a saved case.

    Each file is JSON, with a claim's id and a value for each of its inputs.
    Exits with 1 if a claim is violated or undecided, and with 2 if a file is wrong.
    """
    from lemmalab.claims.discovery import known_claims
    from lemmalab.cli.evaluation import evaluate_and_show

    with one_line_errors():
        status = evaluate_and_show(
            files, known_claims(claims or []), algorithm or [], seconds=time_limit, as_json=as_json
        )
    raise typer.Exit(status)
