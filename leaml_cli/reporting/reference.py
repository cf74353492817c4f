"""Copying runs to results/reference, without their cells: no row of a data set is shipped.

python -m leaml_cli.reporting.reference results/le results/mll
"""

from pathlib import Path

import click

from leaml_cli.errors import InputError
from leaml_cli.output import write_text
from leaml_cli.papers.comparison import Comparison
from leaml_cli.papers.pairing import pairings
from leaml_cli.reporting.figures.drawing import saved, styled
from leaml_cli.reporting.sections import rank_picture
from leaml_cli.reporting.study import Study
from leaml_cli.reporting.tables.comparison import overview
from leaml_cli.reporting.tables.formats import render
from leaml_cli.reporting.tables.ranked import ranked_table
from leaml_cli.reporting.tables.significance import Significance
from leaml_cli.shipped_files import REFERENCE
from leaml_cli.store.results import Run


def export(run: Run, folder: Path) -> None:
    """Write into `folder` the scores, the manifest, what `compare` needs, tables and a diagram."""
    study = Study.from_run(run)
    tests = Significance.of(study)
    tables = [*(ranked_table(study, metric) for metric in study.metrics), *tests.tables()]
    for comparison in map(Comparison, pairings([run])):
        if comparison.derived.notes:
            raise InputError(" ".join(comparison.derived.notes))
        if comparison.pairing.paper.in_depth:
            comparison.derived.save(folder)
        tables += overview(comparison, comparison.cells)
    for name in ("scores.csv", "run.json"):
        write_text(folder / name, (run.folder / name).read_text(encoding="utf-8"))
    write_text(folder / "tables.md", f"# {study.name}\n\n{render(tables, 'markdown')}")
    with styled():
        diagram = saved(rank_picture(tests, tests.grids[0]).figure, "svg")
    write_text(folder / "ranks.svg", diagram.decode())


@click.command()
@click.argument("runs", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--into", type=click.Path(path_type=Path), default=REFERENCE)
def main(runs: tuple[Path, ...], into: Path) -> None:
    """Make the reference results from these folders of runs."""
    try:
        for run in map(Run.open, runs):
            export(run, into / run.manifest.name)
    except InputError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
