"""leaml audit"""

from pathlib import Path

import click

from leaml_cli.cli.options import format_option, show
from leaml_cli.errors import InputError


@click.command()
@click.argument("file")
@click.option(
    "--decimals",
    type=click.IntRange(0, 15),
    help="Trust no figure beyond these decimals.  [default: what most of a metric's figures show]",
)
@format_option
def audit(file: str, decimals: int | None, form: str) -> None:
    """Find values that no method could produce.

    FILE has the columns dataset, method, metric and value, or names a shipped paper such as
    leaml-2023. Its values are checked against the ranges and inequalities that every pair of
    distributions obeys, allowing for their rounding.
    """
    from leaml_cli.evaluation.metrics import METRICS
    from leaml_cli.papers import audit as rules
    from leaml_cli.papers.published import scores_of
    from leaml_cli.reporting.tables.audit import audit_table

    scores = scores_of(file)
    found = rules.audit(scores, decimals)
    if unknown := ", ".join(dict.fromkeys(s.metric for s in scores if s.metric not in METRICS)):
        unchecked = f"There are no rules for {unknown}, only for {', '.join(METRICS)}."
        if not found.checks:
            raise InputError(unchecked)
        click.echo(unchecked, err=True)
    table = audit_table(found, Path(file).name)
    if form == "csv":
        click.echo(table.caption, err=True)
    show([table], form)
