"""What the report says about one study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from leaml_cli.evaluation.scores import Grid
from leaml_cli.papers.comparison import Comparison
from leaml_cli.papers.pairing import pairings
from leaml_cli.reporting.figures import plots
from leaml_cli.reporting.figures.rank_diagram import rank_diagram
from leaml_cli.reporting.figures.simplex import simplex_plots
from leaml_cli.reporting.study import Study
from leaml_cli.reporting.tables import provenance
from leaml_cli.reporting.tables.comparison import cell_table, overview
from leaml_cli.reporting.tables.findings import findings
from leaml_cli.reporting.tables.ranked import heading, ranked_table
from leaml_cli.reporting.tables.significance import Significance, UntestableError
from leaml_cli.reporting.tables.table import Table
from leaml_cli.store.manifest import MethodRecord
from leaml_cli.store.results import Run

_EXAMPLE_DATASETS, _EXAMPLE_METHODS = 3, 4
_LONG_SWEEP, _SHOWN_OF_A_SWEEP = 20, 5
_MOST_DRAWN = 40  # methods in a diagram


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    tables: Sequence[Table] = ()
    pictures: Sequence[Picture] = ()
    folded: Sequence[Table] = ()  # long ones, closed at first
    code: str = ""
    for_print: bool = True


def sections(study: Study, control: str | None, rope: float | None, alpha: float) -> list[Section]:
    whole, study = study, _thinned(study, control)
    grids, run = [study.grid(metric) for metric in study.metrics], study.run
    text, tables = findings(study, grids, rope, alpha)
    if len(study.methods) < len(whole.methods):
        text += (
            f" Of each long sweep, the tables and tests take {_SHOWN_OF_A_SWEEP} evenly spaced "
            "settings. The sensitivity plots have them all, and so has `leaml table`."
        )
    found = [Section("What was found", text, tables)]
    if run:
        found.append(Section("Data sets", tables=[provenance.dataset_table(study, run.manifest)]))
    found.append(Section("Results", tables=[ranked_table(study, name) for name in study.metrics]))
    try:
        found += _tests(Significance.of(study, (), control, rope, alpha))
    except UntestableError as error:
        found.append(Section("Tests", str(error)))
    found.append(Section("Error against time", pictures=list(_timing(study, grids))))
    if run:
        found += [
            Section("Sensitivity", pictures=list(_sweeps(whole))),
            *([_examples(study, run, grids[0])] if grids[0].metric.kind == "distributions" else []),
            *_comparisons(run),
            Section(
                "How the run was made",
                tables=provenance.making(study, run.manifest),
                code=provenance.config_text(run.manifest),
                for_print=False,
            ),
        ]
    return [section for section in found if section.text or section.tables or section.pictures]


def rank_picture(tests: Significance, grid: Grid, control: str | None = None) -> Picture:
    label = tests.study.label
    ranks = {label(method): rank for method, rank in grid.average_ranks.items()}
    if control is None:
        name, figure = "nemenyi", rank_diagram(ranks, tests.nemenyi(grid))
        test = "Nemenyi"
    else:
        name, figure = (
            "bonferroni-dunn",
            rank_diagram(ranks, tests.bonferroni_dunn(grid), label(control)),
        )
        test = f"Bonferroni-Dunn around {control}"
    caption = f"{heading(grid.metric)}: {test}, on {grid.shape[0]} data sets."
    return Picture(f"{name}-{grid.metric.name}", caption, figure)


def _tests(tests: Significance) -> list[Section]:
    if len(tests.study.methods) > _MOST_DRAWN:
        text = f"Diagrams are drawn for up to {_MOST_DRAWN} methods. Choose some with --method."
        return [Section("Tests", text, tests.tables())]
    diagrams, triangles = [], []
    for grid in tests.grids:
        if posteriors := tests.posteriors[grid.metric.name]:
            diagrams.append(rank_picture(tests, grid, tests.control))
        diagrams.append(rank_picture(tests, grid))
        if posteriors and grid.metric.kind != "cost":
            figure = simplex_plots({tests.study.label(m): p for m, p in posteriors.items()})
            caption = f"{heading(grid.metric)}: {tests.control}, at rope {tests.rope_of(grid):g}."
            triangles.append(Picture(f"posterior-{grid.metric.name}", caption, figure))
    return [
        Section("Tests", tables=tests.tables()),
        Section(
            "Critical differences",
            f"Average ranks, best on the left, at α = {tests.alpha}. Bonferroni-Dunn: the methods "
            "off the bar differ from the control. Nemenyi: two methods differ unless a bar joins "
            "them.",
            pictures=diagrams,
        ),
        Section(
            "Posteriors",
            f"The signed-rank test of {tests.control} against each method. The shade is the "
            "density of the draws, on a log scale, and the dot their mean. Each figure is the "
            "share of draws in that corner's third.",
            pictures=triangles,
        ),
    ]


def _timing(study: Study, grids: list[Grid]) -> Iterator[Picture]:
    errors = next((grid for grid in grids if grid.metric.kind != "cost"), None)
    if errors and "seconds" in study.metrics and len(study.methods) <= _MOST_DRAWN:
        labels = {method: study.label(method) for method in study.methods}
        if figure := plots.error_against_time(errors, study.grid("seconds"), labels):
            caption = f"{heading(errors.metric)} against time, both averaged over the data sets."
            yield Picture(f"time-{errors.metric.name}", caption, figure)


def _swept(study: Study) -> dict[str, list[MethodRecord]]:
    sweeps: dict[str, list[MethodRecord]] = {}
    for record in study.run.manifest.methods if study.run else ():
        if record.sweep_of and record.name in study.methods:
            sweeps.setdefault(record.sweep_of, []).append(record)
    return sweeps


def _thinned(study: Study, control: str | None) -> Study:
    """With a few settings of each long sweep. Choosing the best ones would bias the tests."""
    dropped: set[str] = set()
    for columns in _swept(study).values():
        if len(columns) > _LONG_SWEEP:
            kept = np.linspace(0, len(columns) - 1, _SHOWN_OF_A_SWEEP).round()
            dropped |= {column.name for i, column in enumerate(columns) if i not in kept}
    return study.only(methods=[m for m in study.methods if m == control or m not in dropped])


def _sweeps(study: Study) -> Iterator[Picture]:
    for name, columns in _swept(study).items():
        grids = [study.grid(metric) for metric in study.metrics if metric != "seconds"]
        varied = [p for p in columns[0].swept if len({str(c.swept[p]) for c in columns}) > 1]
        averaged = ", averaged over the data sets" if len(varied) > 1 else ""
        for parameter in varied:
            caption = f"{name}: each metric against {parameter}{averaged}."
            figure = plots.sensitivity(grids, columns, parameter)
            yield Picture(f"sweep-{name}-{parameter}", caption, figure)
            if len(study.datasets) > 1:
                caption = f"{name}: {heading(grids[0].metric)} against {parameter}, on each set."
                figure = plots.sensitivity_by_dataset(grids[0], columns, parameter)
                yield Picture(f"sweep-{name}-{parameter}-sets", caption, figure)


def _examples(study: Study, run: Run, grid: Grid) -> Section:
    best = sorted(grid.average_ranks, key=grid.average_ranks.__getitem__)
    own_first = sorted(best, key=lambda method: "user" not in study.methods[method])
    records = [record for record in run.manifest.datasets if record.name in study.datasets]
    pictures, legend = [], list(map(study.label, study.methods))
    for record in records[:_EXAMPLE_DATASETS]:
        if predictions := {
            study.label(method): stored
            for method in own_first[:_EXAMPLE_METHODS]
            if (stored := run.predictions(record.name, method))
        }:
            caption = f"{record.name}: the true and the estimated degrees of a few rows."
            figure = plots.distributions(predictions, record.label_names, legend)
            pictures.append(Picture(f"rows-{record.name}", caption, figure))
    absent = "These results hold no predictions. Run the experiment to see rows here."
    return Section("A few rows", "" if pictures else absent, pictures=pictures)


def _comparisons(run: Run) -> Iterator[Section]:
    for comparison in map(Comparison, pairings([run])):
        yield Section(
            f"Beside {comparison.pairing.paper.name}",
            tables=overview(comparison, comparison.cells),
            folded=[cell_table(comparison, comparison.cells)],
        )
