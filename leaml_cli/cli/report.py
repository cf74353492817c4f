"""leaml report"""

from pathlib import Path

import click

from leaml_cli.cli import options
from leaml_cli.cli.progress import showing_progress
from leaml_cli.notes import collect_notes, for_the_user


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="report",
    show_default=True,
    help="The folder to write.",
)
@click.option(
    "--style",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A matplotlib style file for the figures.",
)
@options.test_options
@options.source_options
def report(
    source: options.Source,
    output: Path,
    style: Path | None,
    control: str | None,
    rope: float | None,
    alpha: float,
) -> None:
    """Write one HTML page, with LaTeX tables and figures beside it.

    It covers every run, unless --experiment names one.
    """
    from leaml_cli.reporting.page import write_report

    with collect_notes() as notes, showing_progress():
        page = write_report(source.studies(), output, control, rope, alpha, style)
    for note in for_the_user(notes):
        click.echo(f"Note: {note}", err=True)
    click.echo(page)
