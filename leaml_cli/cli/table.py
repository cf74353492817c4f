"""leaml table"""

import click

from leaml_cli.cli.options import (
    Source,
    alpha_option,
    format_option,
    metrics_option,
    show,
    source_options,
)


@click.command()
@metrics_option
@format_option
@click.option("--decimals", type=click.IntRange(0, 15), help="[default: 4, and 3 for seconds]")
@click.option(
    "--control",
    metavar="NAME",
    help="Mark where this method is significantly better (•) or worse (◦), over the splits.",
)
@click.option(
    "--test",
    type=click.Choice(["corrected", "plain"]),
    default="corrected",
    show_default=True,
    help="The paired t-test for --control. The plain one ignores that training rows overlap.",
)
@alpha_option
@source_options
def table(
    source: Source,
    metrics: tuple[str, ...],
    form: str,
    decimals: int | None,
    control: str | None,
    test: str,
    alpha: float,
) -> None:
    """Print a metric's table, with ranks.

    It reads the latest run that has the metric. With no --metric, it prints every table of the
    latest run. The best value of each row is starred, or bold.
    """
    from leaml_cli.reporting.tables.ranked import ranked_table

    study = source.study(metrics)
    tables = [ranked_table(study, metric, decimals) for metric in metrics or study.metrics]
    if control is not None:
        from leaml_cli.reporting.tables.paired import with_control

        tables = [with_control(t, study, control, test == "corrected", alpha) for t in tables]
    show(tables, form)
