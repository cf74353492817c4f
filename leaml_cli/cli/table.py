"""leaml table"""

import click

from leaml_cli.cli.options import Source, format_option, metrics_option, show, source_options


@click.command()
@metrics_option
@format_option
@click.option("--decimals", type=click.IntRange(0, 15), help="[default: 4, and 3 for seconds]")
@source_options
def table(source: Source, metrics: tuple[str, ...], form: str, decimals: int | None) -> None:
    """Print a metric's table, with ranks.

    It reads the latest run that has the metric. With no --metric, it prints every table of the
    latest run. The best value of each row is starred, or bold.
    """
    from leaml_cli.reporting.tables.ranked import ranked_table

    study = source.study(metrics)
    show([ranked_table(study, metric, decimals) for metric in metrics or study.metrics], form)
