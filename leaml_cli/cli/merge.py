"""leaml merge"""

from pathlib import Path

import click

from leaml_cli.errors import InputError
from leaml_cli.notes import collect_notes

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("runs", nargs=-1, required=True, type=_FOLDER)
@click.option("-o", "--output", required=True, type=_FOLDER, help="The new run's folder.")
def merge(runs: tuple[Path, ...], output: Path) -> None:
    """Join runs, such as yours and a labmate's, into one.

    Each RUN is a folder such as results/le. They need the same task, seed and split, and a name
    that they share must mean the same data set or method.
    """
    from leaml_cli.store import merging
    from leaml_cli.store.results import Run

    for folder in runs:
        if not (folder / "run.json").is_file():
            raise InputError(f"{folder} has no run.json. Name a run's own folder, like results/le.")
    with collect_notes() as notes:
        merged = merging.merge([Run.open(folder) for folder in runs], output)
    for note in notes:
        click.echo(f"Note: {note}", err=True)
    click.echo(f"Wrote {len(merged.cells):,} cells to {output}.", err=True)
