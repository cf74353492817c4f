"""leaml compare"""

from collections.abc import Iterable
from pathlib import Path

import click

from leaml_cli.cli import options
from leaml_cli.errors import InputError
from leaml_cli.names import resolve_all


@click.command()
@options.metrics_option
@click.option("--summary", is_flag=True, help="Leave out the single cells.")
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1),
    default=0.05,
    show_default=True,
    help="The share of the printed error by which a reproduced value may differ.",
)
@options.format_option
@options.run_options
def compare(
    metrics: tuple[str, ...],
    summary: bool,
    tolerance: float,
    form: str,
    results: Path | None,
    experiment: str | None,
    datasets: tuple[str, ...],
    methods: tuple[str, ...],
) -> None:
    """Show our values beside the printed ones.

    Each method gets a summary, and each printed value that was run a verdict. For each paper it
    reads the run that repeats most of it.
    """
    from leaml_cli.evaluation.metrics import known_metric
    from leaml_cli.papers.comparison import Comparison
    from leaml_cli.papers.pairing import pairings
    from leaml_cli.reporting.study import Study
    from leaml_cli.reporting.tables.comparison import cell_table, overview
    from leaml_cli.store.results import find_runs

    comparisons = [Comparison(pair, tolerance) for pair in pairings(find_runs(results, experiment))]
    if not comparisons:
        raise InputError(
            "No run here repeats a paper's methods on its data sets. Try `leaml run le` or "
            "`leaml run lklr`, or see the shipped results with --results results/reference."
        )
    for run in {c.pairing.run.folder: c.pairing.run for c in comparisons}.values():
        options.tell_source(Study.from_run(run))
    every = [cell for comparison in comparisons for cell in comparison.cells]
    rows = _picked(datasets, (cell.dataset for cell in every), "data set")
    columns = _picked(methods, (cell.method for cell in every), "method")
    spelled = [known_metric(name) or name for name in metrics]
    measures = _picked(spelled, (cell.printed.metric for cell in every), "metric")
    details, overviews = [], []
    for comparison in comparisons:
        if cells := [
            cell
            for cell in comparison.cells
            if cell.dataset in rows and cell.method in columns and cell.printed.metric in measures
        ]:
            details.append(cell_table(comparison, cells))
            overviews += overview(comparison, cells)
    if not (overviews if summary else details):
        raise InputError("No paper has a cell to judge for that data set, method and metric.")
    if summary:
        options.show(overviews, form)
    else:
        # One CSV holds one kind of row, and the cells' rows carry the yardstick.
        options.show(details if form == "csv" else overviews + details, form)


def _picked(asked: Iterable[str], known: Iterable[str], kind: str) -> set[str]:
    names = dict.fromkeys(known)
    return set(resolve_all(asked, names, kind) or names)
