"""leaml report"""

from pathlib import Path

import click

from leaml_cli.cli import options
from leaml_cli.notes import collect_notes


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="report",
    show_default=True,
    help="The folder to write.",
)
@options.test_options
@options.source_options
def report(
    source: options.Source, output: Path, control: str | None, rope: float | None, alpha: float
) -> None:
    """Write one HTML page, with LaTeX tables and figures beside it.

    It covers every run, unless --experiment names one.
    """
    from leaml_cli.reporting.page import write_report

    with collect_notes() as notes:
        page = write_report(source.studies(), output, control, rope, alpha)
    for note in notes:
        click.echo(f"Note: {note}", err=True)
    click.echo(page)
