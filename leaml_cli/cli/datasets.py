"""leaml datasets and leaml fetch"""

import click

from leaml_cli.cli.options import format_option, show
from leaml_cli.cli.progress import showing_progress
from leaml_cli.names import resolve


@click.command()
@format_option
def datasets(form: str) -> None:
    """List the data sets that are known by name."""
    from leaml_cli.reporting.tables.datasets import dataset_tables

    show(dataset_tables(), form)


@click.command()
@click.argument("names", nargs=-1)
def fetch(names: tuple[str, ...]) -> None:
    """Download data sets: the named ones, or all.

    Files that are on disk are checked against their checksums, and never replaced.
    """
    from leaml_cli.datasets import download
    from leaml_cli.datasets.loading import registered_files
    from leaml_cli.datasets.registry import REGISTRY

    chosen = [resolve(name, REGISTRY, "data set") for name in names or REGISTRY]
    with showing_progress():
        download.fetch(chosen)
    for name in chosen:
        if REGISTRY[name].files:
            click.echo(f"{name}\t{registered_files(REGISTRY[name]).path}")
