"""leaml run"""

from __future__ import annotations

import shlex
import signal
import sys
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from leaml_cli.cli.options import selection_options
from leaml_cli.cli.progress import showing_progress
from leaml_cli.errors import InputError, describe_os_error
from leaml_cli.names import fold

if TYPE_CHECKING:
    from leaml_cli.experiment.plan import Cell
    from leaml_cli.experiment.runner import Outcome, Runner

_MOST_LISTED = 20


def _files(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Path]:
    parts = [pair.partition("=") for pair in pairs]
    if not all(name and file for name, _, file in parts):
        raise click.BadParameter("Write it as NAME=FILE.")
    return {name: Path(file).expanduser() for name, _, file in parts}


@click.command()
@click.argument("config")
@selection_options
@click.option(
    "--use",
    multiple=True,
    metavar="NAME=FILE",
    callback=_files,
    help="Take a data set from another file. Tables show it under the file's name.",
)
@click.option(
    "--results",
    type=click.Path(file_okay=False, path_type=Path),
    default="results",
    show_default=True,
    help="The folder of runs.",
)
@click.option("--jobs", type=click.IntRange(min=1), help="Cores to use.  [default: all]")
@click.option("--scheduler", metavar="ADDRESS", help="Run the cells on this Dask cluster.")
@click.option(
    "--memory",
    type=click.FloatRange(min=0, max=1e6, min_open=True),
    metavar="GB",
    help="Memory that cells may use on one machine.  [default: what is free]",
)
@click.option("--force", is_flag=True, help="Refit cells that are stored.")
@click.option(
    "--prune", is_flag=True, help="Then delete the stored cells that the config does not use."
)
@click.option("--dry-run", is_flag=True, help="Check the config, and list what would be fitted.")
def run(
    config: str,
    datasets: tuple[str, ...],
    methods: tuple[str, ...],
    use: dict[str, Path],
    results: Path,
    jobs: int | None,
    scheduler: str | None,
    memory: float | None,
    force: bool,
    prune: bool,
    dry_run: bool,
) -> None:
    """Run the experiment in a config.

    CONFIG is a YAML file, or the name of a shipped config such as quick, le or mll. Each finished
    cell is stored at once, so running again repeats nothing.
    """
    start, started = time.perf_counter(), None
    if not (dry_run or scheduler or jobs == 1 or (results / Path(config).stem).exists()):
        from leaml_cli.experiment.worker import Worker

        # It imports on another core while this process does.
        click.get_current_context().call_on_close((started := Worker()).close)
    from leaml_cli.experiment.config import read_config
    from leaml_cli.experiment.plan import make_plan
    from leaml_cli.experiment.runner import Resources, Runner

    if fold(results.name) == "reference" and results.resolve().parent.name == "results":
        raise InputError(f"{results} is kept for the shipped results. Choose another folder.")
    plan = make_plan(read_config(config), use)
    selected = plan.select(datasets, methods)
    runner = Runner(plan, results, Resources(jobs, scheduler, memory, started))
    if dry_run:
        runner.ledger.dry = True
        pending = runner.ledger.pending(selected, force)
        for line in runner.ledger.summaries():
            click.echo(line, err=True)
        _list(pending, len(selected))
        if prune:
            click.echo(runner.ledger.prune(), err=True)
        return
    stopped = _run(runner, selected, force, prune)
    outcome = runner.outcome
    _tell(outcome)
    click.echo(
        f"{plan.file.config.name}: {outcome.fitted} cells fitted, {outcome.reused} reused, "
        f"{len(outcome.failures)} failed, in {time.perf_counter() - start:.1f} s.",
        err=True,
    )
    if stopped:
        click.echo(f"{stopped} Finished cells are stored: run again to go on.", err=True)
    elif outcome.fitted or outcome.reused:
        metric = plan.file.config.metric_names[0]
        where = [] if results == Path("results") else ["--results", str(results)]
        command = shlex.join(["leaml", "table", "--metric", metric, *where])
        click.echo(f"Results are in {runner.ledger.store.folder}. Try: {command}", err=True)
    sys.exit(1 if stopped or outcome.failures else 0)


def _run(runner: Runner, selected: list[Cell], force: bool, prune: bool) -> str | None:
    """If the run is cut short, the reason why."""
    # A batch system ends a job with SIGTERM, and its tables should be written as after Ctrl-C.
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with showing_progress():
            runner.run(selected, force, prune)
    except KeyboardInterrupt:
        return "Interrupted."
    except OSError as error:
        if not runner.outcome.started:
            raise
        return f"Stopped. {describe_os_error(error)}"
    finally:
        signal.signal(signal.SIGTERM, usual)
    return None


def _list(pending: list[Cell], selected: int) -> None:
    for (dataset, method), count in Counter(
        (cell.dataset.name, cell.column.record.name) for cell in pending
    ).items():
        click.echo(f"{dataset}\t{method}" + (f"\t{count} splits" if count > 1 else ""))
    click.echo(f"{len(pending)} cells to fit, {selected - len(pending)} stored.", err=True)


def _tell(outcome: Outcome) -> None:
    """Print the notes of what was fitted, then every failure. Those that recur stand once."""
    notes = _grouped(outcome.notes)
    if len(notes) > _MOST_LISTED:
        notes[_MOST_LISTED:] = [f"{len(notes) - _MOST_LISTED} more notes are in run.json."]
    failures = _grouped([(f.dataset, f.method, f.message) for f in outcome.failures])
    for line in (*(f"Note: {n}" for n in notes), *(f"Failed: {f}" for f in failures)):
        click.echo(line, err=True)
    for remark in outcome.remarks:
        click.echo(remark, err=True)


def _grouped(items: list[tuple[str, str, str]]) -> list[str]:
    places: dict[str, dict[str, dict[str, None]]] = {}
    for dataset, method, text in items:
        places.setdefault(text, {}).setdefault(dataset, {})[method] = None
    lines = []
    for text, methods_by_dataset in places.items():
        datasets_by_methods: dict[str, list[str]] = {}
        for dataset, methods in methods_by_dataset.items():
            datasets_by_methods.setdefault(", ".join(sorted(methods)), []).append(dataset)
        for names, datasets in datasets_by_methods.items():
            lines.append(f"{names and f'{names} on '}{', '.join(datasets)}: {text}")
    return lines
