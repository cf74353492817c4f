"""leaml stats"""

import click

from leaml_cli.cli import options


@click.command()
@options.metrics_option
@options.test_options
@options.format_option
@options.source_options
def stats(
    source: options.Source,
    metrics: tuple[str, ...],
    control: str | None,
    rope: float | None,
    alpha: float,
    form: str,
) -> None:
    """Test whether the methods differ.

    It prints the Friedman, Bonferroni-Dunn, Nemenyi and Bayesian signed-rank tests.
    """
    from leaml_cli.reporting.tables.significance import significance_tables

    options.show(significance_tables(source.study(metrics), metrics, control, rope, alpha), form)
