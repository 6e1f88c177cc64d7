"""`lemmalab run`."""

import json
import math
import multiprocessing
import threading
from collections.abc import Sequence
from dataclasses import fields, make_dataclass
from pathlib import Path
from typing import Any, cast

import joblib
import numpy as np

from lemmalab.claims.learners import role_in
from lemmalab.claims.papers import built_in_papers, project_papers
from lemmalab.cli.errors import complain
from lemmalab.cli.progress import progress
from lemmalab.errors import InputError, Unreadable
from lemmalab.fields import read_arguments
from lemmalab.loading import no_imports_from_here
from lemmalab.mdp.by_name import family_and_sizes, kind_of
from lemmalab.mdp.fields import model_defined_in
from lemmalab.report import wording
from lemmalab.report.terminal import columns
from lemmalab.runs.long_run import LongRun, Progress
from lemmalab.sweeps.fits import margin
from lemmalab.sweeps.players import Player, defaults, playable, read_player
from lemmalab.sweeps.points import Horizon, Point, Source, families_for, label
from lemmalab.words import as_name, suggestion

AT_THE_CAP = "\nNearly every Q value was at the cap, so little was learnt. Try a longer run, or a smaller --beta."
ENGINE_HELP = "or plain (the Python class), or leap (the class, many steps at a time)"
COMPILING = "Compiling, once for each size"


def learners_help() -> str:
    """Each learner with its horizon and its options, at their defaults."""
    lines = ["Each learner, with its horizon and its own options at their defaults:"]
    for name, (_, role) in playable([*built_in_papers(), *project_papers([Path()])]).items():
        assert role.engines
        notes = {field.name: getattr(field.type, "__metadata__", ()) for field in fields(role.engines.options)}
        lines.append(f"  {name} --{role.engines.unit} N")
        for option, value in defaults(role.engines).items():
            if option != "engine" or role.engines.compiled:
                words = "; ".join(note for note in notes.get(option, [ENGINE_HELP]) if type(note) is str)
                flag = f"--{option.replace('_', '-')} {'X' if value is None else value}"
                lines.append(f"      {flag:24}{words}".rstrip())
    return "\n".join(lines)


def run_and_show(
    words: Sequence[str], model: str, seeds: range, classes: Sequence[str], *, jobs: int, as_json: bool
) -> None:
    point = _point(*_name_and_options(words), model, classes)
    player, unit = point.player, point.player.engines.unit
    if note := player.engine_note():
        complain(f"note: {note}")
    if doubt := point.source.doubt():
        complain(f"warning: {doubt}")
    with progress(point.horizon * len(seeds), unit, before=COMPILING if player.engine == "compiled" else "") as advance:
        runs = _runs(point, seeds, jobs, advance)
    figures, seconds = _figures(runs, player), sum(run.seconds for run in runs)
    if as_json:
        headline = {name: _headline(player, name, values) for name, values in figures.items()}
        finite = {name: value if math.isfinite(value) else None for name, value in headline.items()}
        about = {
            "seconds": seconds,
            "regrets": figures["regret"].tolist(),
            unit: point.horizon,
            "engine": player.engine,
        }
        print(json.dumps(finite | about))
    else:
        print(wording.text("\n".join(_lines(point, figures, seconds))))


def _name_and_options(words: Sequence[str]) -> tuple[str, dict[str, str]]:
    """From a learner's name, and options written as --name value or --name=value."""
    names, options, left = [], {}, list(words)
    while left:
        if not (word := left.pop(0)).startswith("--"):
            names.append(word)
            continue
        option, equals, value = word[2:].partition("=")
        if not (equals or left):
            raise InputError(f"--{option} needs a value")
        options[option.replace("-", "_")] = value if equals else left.pop(0)
    if len(names) != 1:
        raise InputError(f"name one learner, not {' and '.join(names) or 'none'}; `lemmalab run --help` lists them")
    return names[0], options


def _point(name: str, options: dict[str, str], model: str, classes: Sequence[str]) -> Point:
    for other in (role for role in map(role_in, classes) if role != as_name(name)):
        raise InputError(f"--algorithm names the role {other}, but this is a run of {name}; write ROLE=FILE:CLASS")
    if len(classes) > 1 or not all(":" in specification.partition("=")[2] for specification in classes):
        raise InputError(f"--algorithm={classes[-1]} must be ROLE=FILE:CLASS, and be given once")
    target = classes[0].partition("=")[2] if classes else ""
    unit = read_player(name, {}).engines.unit
    horizons = {key: options.pop(key) for key in (unit, "episodes", "steps") if key in options}
    player = read_player(name, ({"engine": "plain"} if classes else {}) | options, target=target)
    if list(horizons) != [unit]:
        raise InputError(f"{player.name} needs its horizon as --{unit}, as in --{unit} 1e6")
    source, kind = _source(model, player), kind_of(player.engines.model)
    if source.kind != kind:
        raise InputError(f"{player.name} needs a {kind} model, and {model} is a {source.kind} one")
    [horizon] = read_arguments(make_dataclass("Horizon", [(unit, Horizon)]), horizons).values()
    return Point(source, player, horizon)


def _source(model: str, player: Player) -> Source:
    family, families = model.partition(":")[0], families_for([player])
    file, _, attribute = model.rpartition(":")
    if file.endswith(".py"):
        if not isinstance(found := model_defined_in(Path(file), attribute), kind := player.engines.model):
            raise InputError(
                f"{player.name} needs a {kind_of(kind)} model, and {model} is of type {type(found).__name__}"
            )
        return Source(model, {}, cast(Any, found))
    if as_name(family) in families and not Path(model).is_file():
        builders = {name: home.paper.families[name] for name, home in families.items()}
        return Source.of_family(*family_and_sizes(model, builders), families)
    try:
        return Source.of_file(Path(model), model)
    except Unreadable as error:
        hint = suggestion(family, families)
        raise InputError(
            f"{error}. Give a model file, FILE.py:NAME, or a family: {', '.join(families)}.{hint}"
        ) from None


def _runs(point: Point, seeds: range, jobs: int, advance: Progress) -> list[LongRun]:
    size = math.ceil(len(seeds) / jobs)
    if len(shares := [seeds[i : i + size] for i in range(0, len(seeds), size)]) == 1:
        return point.run(seeds, advance)
    with no_imports_from_here(), multiprocessing.get_context("spawn").Manager() as manager:
        queue: Any = manager.Queue()
        listener = threading.Thread(target=_relay, args=(queue, advance))
        listener.start()
        try:
            calls = (joblib.delayed(point.run)(share, queue.put) for share in shares)
            return [run for runs in joblib.Parallel(len(shares))(calls) for run in runs]
        finally:
            queue.put(None)
            listener.join()


def _relay(queue: Any, advance: Progress) -> None:
    for done in iter(queue.get, None):
        advance(done)


def _figures(runs: Sequence[LongRun], player: Player) -> dict[str, Any]:
    """By name, the values of the seeds that have one, in the order of the paper's measures."""
    values: dict[str, list[float]] = {name: [] for name in player.engines.measures}
    for run in runs:
        for name, value in (run.totals | run.peaks).items():
            values.setdefault(name, []).append(value)
    return {name: np.array(own) for name, own in values.items() if own}


def _headline(player: Player, name: str, values: Any) -> float:
    return float(values.max() if name in player.engines.worst else values.mean())


def _row(player: Player, name: str, values: Any) -> list[str]:
    value, spread = _headline(player, name, values), ""
    if name in player.engines.worst:
        spread = "at worst"
    elif len(values) > 1:
        half = float(margin(values))
        spread = f"± {half:,.0f}" if half > 100 else f"± {half:,.2f}"
    return [
        name,
        f"{value:,.1f}" if abs(value) >= 100 else f"{value:.4g}",
        spread,
        player.engines.measures.get(name, ""),
    ]


def _lines(point: Point, figures: dict[str, Any], seconds: float) -> list[str]:
    n, player = len(figures["regret"]), point.player
    lines = [
        f"{label(player.name, point.options)}, on {label(point.source.name, point.source.arguments)}",
        f"{wording.counted(n, 'run')} of {point.horizon:,} {player.engines.unit}, in {seconds:.2f} s of CPU time.",
        "\nMeans, with 95% intervals:" if n > 1 else "",
        *columns([_row(player, name, values) for name, values in figures.items()], right={1}),
    ]
    return [*lines, AT_THE_CAP] if np.mean(figures.get("capped", 0)) > 0.9 else lines
