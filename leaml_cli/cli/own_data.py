"""leaml enhance and leaml predict"""

from __future__ import annotations

import csv
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from leaml_cli.cli.options import Command, together
from leaml_cli.cli.progress import showing_progress
from leaml_cli.errors import InputError
from leaml_cli.notes import collect_notes

if TYPE_CHECKING:
    from leaml_cli.datasets.dataset import Dataset
    from leaml_cli.datasets.spec import DataSpec
    from leaml_cli.enhancers.bayes.trust import Contradiction

_FILE = click.Path(dir_okay=False, path_type=Path)


def _names(ctx: click.Context, param: click.Parameter, text: str | None) -> list[str] | int | None:
    if text and param.name == "labels" and re.fullmatch(r"-?[1-9]\d*", text):
        return int(text)
    return [name.strip() for name in next(csv.reader([text])) if name.strip()] if text else None


def _params(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    from leaml_cli.experiment.yaml_file import parse_value

    parts = [pair.partition("=") for pair in pairs]
    if not all(key and value for key, _, value in parts):
        raise click.BadParameter("Write it as KEY=VALUE.")
    return {key.strip(): parse_value(value) for key, _, value in parts}


def _options(default: str) -> Callable[[Command], Command]:
    listing: dict[str, Any] = {"metavar": "A,B", "callback": _names}
    return together(
        click.option("-o", "--output", required=True, type=_FILE, help="The CSV file to write."),
        click.option("--labels", **listing, help="The label columns, or -3 for the last three."),
        click.option(
            "--method", default=default, show_default=True, help="A name, or module:Class."
        ),
        click.option(
            "--param",
            "params",
            multiple=True,
            metavar="KEY=VALUE",
            callback=_params,
            help="A parameter of the method.",
        ),
        click.option(
            "--scale",
            type=click.Choice(["none", "zscore", "minmax", "maxabs", "unit"]),
            default="none",
            help="Scale the features first.",
        ),
        click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True),
        click.option("--features", **listing, help="The feature columns.  [default: the others]"),
        click.option("--ignore", **listing, help="Columns to leave out."),
        click.option("--id", metavar="NAME", help="The identifier column, which the output keeps."),
        click.option(
            "--label-file", "label_path", type=_FILE, help="The labels, if in a second file."
        ),
        click.option("--xml", type=_FILE, help="Mulan's list of an ARFF file's labels."),
        click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        click.option("--encoding", metavar="NAME", help="The text's encoding.  [default: Unicode]"),
        click.option(
            "--transposed/--not-transposed",
            default=None,
            help="Whether a label matrix is stored labels x rows.",
        ),
    )


@click.command()
@click.argument("data", type=_FILE)
@_options("BayesLE")
@click.option(
    "--rated",
    type=_FILE,
    help="A file with the true degrees, percentages or vote counts of a few rows.",
)
@click.option(
    "--contradictions",
    type=click.IntRange(min=1),
    metavar="N",
    help="List the N rows whose labels the features contradict most.",
)
@click.option(
    "--intervals", is_flag=True, help="Add credible intervals: <label>_lower, <label>_upper."
)
@click.option(
    "--level",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.9,
    show_default=True,
    help="The intervals' level.",
)
def enhance(
    data: Path,
    output: Path,
    method: str,
    params: dict[str, Any],
    scale: Any,
    seed: int,
    rated: Path | None,
    contradictions: int | None,
    intervals: bool,
    level: float,
    **reading: Any,
) -> None:
    """Recover a distribution for each row of a file with 0/1 labels or counts of votes."""
    from leaml_cli.datasets.loading import input_files, load
    from leaml_cli.datasets.rated import read_rated
    from leaml_cli.enhancers import BayesLE
    from leaml_cli.experiment import adapters, own_data
    from leaml_cli.experiment.catalogue import check_takes_rated
    from leaml_cli.experiment.features import prepare

    spec, step = _spec(data, reading), own_data.make_step(method, params, "enhancer", seed)
    own_data.check_output(output, [*input_files(spec).values(), *filter(None, [rated])])
    for name, wanted in (("intervals", intervals), ("contradictions", contradictions)):
        if wanted and not hasattr(step.cls, name):
            raise InputError(f"{method} gives no {name}. BayesLE does.")
    if rated:
        check_takes_rated(step.cls)
    with _telling():
        dataset = load(spec)
        own_data.check_memory(step, dataset)
        X, model = prepare(dataset.X, None, scale)[0], step.build()
        options = {"rated": read_rated(rated, dataset, spec)} if rated else {}
        L = own_data.logical_labels(dataset, getattr(model, "takes_votes", False))
        with _fitting(method, data), showing_progress():
            groups = {"": adapters.enhance(model, X, L, None, **options)}
            if intervals:
                groups["_lower"], groups["_upper"] = model.intervals(level)
    own_data.write_rows(output, dataset.ids, dataset.label_names, groups)
    click.echo(f"Wrote {X.shape[0]:,} distributions to {output}.", err=True)
    for line in model.summary() if isinstance(model, BayesLE) else ():
        click.echo(click.wrap_text(line), err=True)
    if contradictions:
        _list_contradictions(model.contradictions(contradictions), dataset)


def _list_contradictions(found: list[Contradiction], data: Dataset) -> None:
    click.echo(f"The features contradict {'these' if found else 'no'} rows.", err=True)
    for row, marked, suggested, _ in found:
        name = f"{data.ids.name} {data.ids.values[row]}" if data.ids else f"Row {row + 1}"
        has, lacks = data.label_names[marked], data.label_names[suggested]
        click.echo(f"{name} has {has}, but its features suggest {lacks}.", err=True)


@click.command()
@click.argument("train", type=_FILE)
@click.argument("new", type=_FILE)
@_options("KernelBlend")
def predict(
    train: Path,
    new: Path,
    output: Path,
    method: str,
    params: dict[str, Any],
    scale: Any,
    seed: int,
    **reading: Any,
) -> None:
    """Train a classifier on one file, and label the rows of another.

    The output has each label's score, then its 0/1 decision as <label>_predicted.
    """
    from leaml_cli.datasets.files import read_new_rows
    from leaml_cli.datasets.loading import input_files, load
    from leaml_cli.datasets.readers.opening import check_file
    from leaml_cli.experiment import adapters, own_data
    from leaml_cli.experiment.features import prepare

    spec, step = _spec(train, reading), own_data.make_step(method, params, "classifier", seed)
    check_file(new)
    own_data.check_output(output, [new, *input_files(spec).values()])
    with _telling():
        dataset = load(spec)
        own_data.check_memory(step, dataset)
        unlabelled, ids = read_new_rows(new, spec, dataset)
        known = slice(dataset.n_train)  # a file's own test rows never train
        X, X_new = prepare(dataset.X[known], unlabelled, scale)
        assert X_new is not None
        with _fitting(method, train):
            L = own_data.logical_labels(dataset)[known]
            scores, decisions = adapters.classify(step.build(), X, L, X_new)
    own_data.write_rows(output, ids, dataset.label_names, {"": scores, "_predicted": decisions})
    click.echo(f"Wrote scores and decisions for {len(scores):,} rows to {output}.", err=True)


def _spec(path: Path, reading: dict[str, Any]) -> DataSpec:
    from pydantic import ValidationError

    from leaml_cli.datasets.spec import DataSpec

    given = {key: value for key, value in reading.items() if value is not None}
    try:
        return DataSpec(name=path.name or "data", path=path, **given)
    except ValidationError as error:
        raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


@contextmanager
def _telling() -> Iterator[None]:
    with collect_notes() as notes:
        yield
    for text in notes:
        click.echo(f"Note: {text}", err=True)


@contextmanager
def _fitting(method: str, path: Path) -> Iterator[None]:
    """A method's failure, in a line that names it and the file."""
    from leaml_cli.experiment.fitting import describe
    from leaml_cli.experiment.user_code import importing_from

    try:
        with importing_from(Path.cwd()):
            yield
    except InputError as error:
        raise InputError(f"{method} on {path}: {error}") from None
    except Exception as error:
        click.echo(f"Failed: {method} on {path}: {describe(error, Path.cwd())}", err=True)
        sys.exit(1)
