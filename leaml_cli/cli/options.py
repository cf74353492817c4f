"""What the commands that read results have in common."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from leaml_cli.errors import InputError

if TYPE_CHECKING:
    from leaml_cli.reporting.study import Study
    from leaml_cli.reporting.tables.table import Table

Command = Callable[..., None]


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def names_option(flag: str, target: str, help: str) -> Callable[[Command], Command]:
    return click.option(flag, target, multiple=True, metavar="NAME", help=help)


def _metrics(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    from leaml_cli.evaluation.metrics import known_metric

    parts = [part for text in given for part in text.split(",")]
    return tuple(parts) if all(map(known_metric, parts)) else given


format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "latex", "csv"], case_sensitive=False),
    default="text",
    show_default=True,
)
metrics_option = click.option(
    "--metric",
    "metrics",
    multiple=True,
    metavar="A,B",
    callback=_metrics,
    help="Only these metrics.",
)
selection_options = together(
    names_option("--dataset", "datasets", "Only these data sets: A,B."),
    names_option("--method", "methods", "Only these methods: A,B."),
)
run_options = together(
    click.option(
        "--results",
        type=click.Path(file_okay=False, path_type=Path),
        help="The folder of runs.  [default: results, or else the shipped reference results]",
    ),
    click.option("--experiment", metavar="NAME", help="The run to read."),
    selection_options,
)
alpha_option = click.option(
    "--alpha",
    type=click.FloatRange(min=1e-6, max=0.5),
    default=0.05,
    show_default=True,
    help="The significance level.",
)
test_options = together(
    click.option(
        "--control",
        metavar="NAME",
        help="The method to test against the others.  [default: your own, or the best ranked]",
    ),
    click.option(
        "--rope",
        type=click.FloatRange(min=0),
        help="The largest difference of no practical use.  [default: the config's or the metric's]",
    ),
    alpha_option,
)


@dataclass(frozen=True)
class Source:
    """The options that say which scores to read."""

    results: Path | None
    experiment: str | None
    datasets: tuple[str, ...]
    methods: tuple[str, ...]
    scores: tuple[str, ...]
    quotes: tuple[str, ...]
    higher: tuple[str, ...]
    lower: tuple[str, ...]

    def study(self, metrics: Sequence[str]) -> Study:
        """The latest run that has the metrics, or the file of scores."""
        from leaml_cli.evaluation.metrics import METRICS, known_metric
        from leaml_cli.names import resolve

        sources = []
        for study in self._unshaped(metrics[0] if len(metrics) == 1 else None):
            wanted = (known_metric(name) or resolve(name, METRICS, "metric") for name in metrics)
            if study.run is None or set(wanted) <= set(study.metrics):
                return self._shaped(study)
            sources.append(study.source)
        raise InputError(
            f"There is no {' with '.join(metrics)} in {' or '.join(sources)}. Run a config that "
            "gives it, or see the shipped results with --results results/reference."
        )

    def studies(self) -> list[Study]:
        """Every run, or the one named, or the file of scores."""
        studies = list(self._unshaped())
        if len(studies) > 1 and (self.datasets or self.methods or self.quotes):
            raise InputError("Name the run to narrow or to quote beside, with --experiment.")
        return [self._shaped(study) for study in sorted(studies, key=lambda study: study.name)]

    def _unshaped(self, metric: str | None = None) -> Iterable[Study]:
        from leaml_cli.reporting.study import Study
        from leaml_cli.store.results import find_runs

        if not self.scores:
            return map(Study.from_run, find_runs(self.results, self.experiment))
        if self.results or self.experiment:
            raise InputError("--scores reads a file and not a run. To show both, use --quote.")
        return [reduce(Study.joined, (Study.from_file(file, metric) for file in self.scores))]

    def _shaped(self, study: Study) -> Study:
        tell_source(study)
        study = study.only(self.datasets, self.methods)
        for quote in self.quotes:
            file, colon, methods = quote.rpartition(":")
            if not colon or Path(quote).exists():
                file, methods = quote, ""
            quoted = study.from_file(file).only(methods=methods.split(",") if methods else ())
            study = study.quoting(quoted)
        return study.directed(self.higher, self.lower)


def source_options(command: Command) -> Command:
    """Add the options of a `Source`, and pass that as the command's first argument."""

    @run_options
    @click.option(
        "--scores",
        multiple=True,
        metavar="FILE",
        help="Read a table with the columns dataset, method, metric and value, instead of a run. "
        "Repeat for more.",
    )
    @click.option(
        "--quote",
        "quotes",
        multiple=True,
        metavar="FILE[:METHOD,...]",
        help="Add such a table's methods as quoted columns. FILE may name a paper: xu-2021.",
    )
    @names_option("--higher", "higher", "A metric of your own for which higher is better.")
    @names_option("--lower", "lower", "One for which lower is better.")
    @wraps(command)
    def with_source(**options: Any) -> None:
        command(Source(*(options.pop(field.name) for field in fields(Source))), **options)

    return with_source


def tell_source(study: Study) -> None:
    where = f" in {study.run.folder}" if study.run and not study.run.shipped else ""
    text = f"Source: {study.source}{where}."
    click.echo(click.wrap_text(text, width) if (width := terminal_width()) else text, err=True)


def terminal_width() -> int | None:
    """None where the output is piped, and lines may be of any length."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def show(tables: Sequence[Table], form: str) -> None:
    """Print the tables. CSV has no place for notes, so they go to standard error."""
    from leaml_cli.reporting.tables.formats import render

    click.echo(render(tables, form, terminal_width()), nl=False)
    if form == "csv":
        for note in dict.fromkeys(note for table in tables for note in table.notes):
            click.echo(note, err=True)
