"""leaml export"""

from pathlib import Path

import click


@click.command()
@click.argument("config")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to.",
)
def export(config: str, output: Path) -> None:
    """Write what a method may see of a config's data, as MATLAB files.

    Predictions made from them elsewhere can then enter the run, as a method with `files`.
    """
    from leaml_cli.experiment import exports
    from leaml_cli.experiment.config import read_config

    click.echo(f"Wrote {exports.export(read_config(config), output)} files in {output}.", err=True)
