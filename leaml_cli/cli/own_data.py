"""leaml enhance, leaml fit and leaml predict"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from leaml_cli.cli.file_options import FILE, data_spec, file_options
from leaml_cli.cli.progress import showing_progress
from leaml_cli.errors import InputError, about
from leaml_cli.notes import collect_notes, for_the_user, note

if TYPE_CHECKING:
    from leaml_cli.datasets.dataset import Dataset
    from leaml_cli.datasets.spec import DataSpec
    from leaml_cli.models.model import Model
    from leaml_cli.models.saving import SavedModel

_CHOICE = ("method", "params", "scale", "seed")


@click.command()
@click.argument("data", type=FILE)
@file_options("BayesLE")
@click.option(
    "--rated",
    type=FILE,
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
    rated: Path | None,
    contradictions: int | None,
    intervals: bool,
    level: float,
    **options: Any,
) -> None:
    """Recover a distribution for each row of a file with 0/1 labels or counts of votes."""
    from leaml_cli.datasets.loading import input_files, load
    from leaml_cli.datasets.rated import read_rated
    from leaml_cli.datasets.writing import check_output, write_rows
    from leaml_cli.experiment import own_data

    choice = {key: options.pop(key) for key in _CHOICE}
    spec = data_spec(data, options)
    check_output(output, [*input_files(spec).values(), *filter(None, [rated])])
    with _telling(), _method("enhancer", data, **choice) as (_, call):
        dataset = _summarised(data, load(spec))
        known = read_rated(rated, dataset, spec) if rated else {}
        found = call(own_data.enhance, dataset, known, level if intervals else None, contradictions)
    write_rows(output, dataset.ids, dataset.label_names, found.columns)
    click.echo(f"Wrote {dataset.X.shape[0]:,} distributions to {output}.", err=True)
    for line in found.summary:
        click.echo(click.wrap_text(line), err=True)
    if contradictions:
        _list_contradictions(found.contradictions, dataset)


def _list_contradictions(found: list[Any], data: Dataset) -> None:
    click.echo(f"The features contradict {'these' if found else 'no'} rows.", err=True)
    for row, marked, suggested, _ in found:
        name = f"{data.ids.name} {data.ids.values[row]}" if data.ids else f"Row {row + 1}"
        has, lacks = data.label_names[marked], data.label_names[suggested]
        click.echo(f"{name} has {has}, but its features suggest {lacks}.", err=True)


@click.command()
@click.argument("train", type=FILE)
@file_options("KernelBlend", output="The model file to write.")
def fit(train: Path, output: Path, **options: Any) -> None:
    """Train on a file, and save the model for `leaml predict`.

    The model file holds the training rows too, so that any later leaml can fit it again.
    """
    from leaml_cli.datasets.loading import input_files
    from leaml_cli.datasets.writing import check_not_input
    from leaml_cli.experiment import own_data
    from leaml_cli.models.saving import save

    with _telling():
        spec, dataset, choice, saved = _training(train, options)
        check_not_input(output, [] if saved else input_files(spec).values())
        with _method(source=train, **choice) as (model, call):
            save(output, model, spec, dataset, call(own_data.fit, dataset))
    click.echo(f"Saved {model.name} to {output}. Try: leaml predict {output} NEW -o OUT", err=True)


@click.command()
@click.argument("train", metavar="MODEL", type=FILE)
@click.argument("new", type=FILE)
@file_options("KernelBlend")
def predict(train: Path, new: Path, output: Path, **options: Any) -> None:
    """Label the rows of a file.

    MODEL is a file that `leaml fit` saved, or else a file to train on now. The output has each
    label's score, then its 0/1 decision as <label>_predicted. If the training file holds
    distributions or votes, the output has a distribution for each row.
    """
    from leaml_cli.datasets.files import read_new_rows
    from leaml_cli.datasets.loading import input_files
    from leaml_cli.datasets.readers.opening import check_file
    from leaml_cli.datasets.writing import check_output, write_rows
    from leaml_cli.experiment import own_data

    check_file(new)
    if train == new == Path("-"):
        raise InputError("Standard input can be only one of the two files.")
    check_output(output, [train, new])
    with _telling():
        spec, dataset, choice, saved = _training(train, options)
        check_output(output, [] if saved else input_files(spec).values())
        rows = _summarised(new, read_new_rows(new, spec, dataset))
        with _method(source=train, **choice) as (_, call):
            scores, decisions = call(own_data.predict, dataset, rows.inputs, saved)
    columns = {"": scores} | ({} if decisions is None else {"_predicted": decisions})
    write_rows(output, rows.ids, dataset.label_names, columns)
    click.echo(f"Wrote predictions for {len(scores):,} rows to {output}.", err=True)


def _training(
    path: Path, options: dict[str, Any]
) -> tuple[DataSpec, Dataset, dict[str, Any], SavedModel | None]:
    """How the training rows were read, those rows, and the method: from a file or a saved model."""
    from leaml_cli.datasets.loading import load
    from leaml_cli.datasets.readers.formats import is_data_file
    from leaml_cli.datasets.readers.opening import check_file
    from leaml_cli.models import saving

    choice = {key: options.pop(key) for key in _CHOICE}
    check_file(path)
    if is_data_file(path) and not saving.is_model(path):
        spec = data_spec(path, options)
        data = _summarised(path, load(spec))
        return spec, data, choice | {"role": _role(choice["method"], data)}, None
    saved, context = saving.load(path), click.get_current_context()
    reading = {key: options.pop(key) for key in ("sheet", "decimal", "encoding")}
    for option in context.command.params:
        given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if given and option.name in (*choice, *options):
            raise InputError(
                f"{path} is a saved model, so {option.opts[0]} was settled when it was fitted."
            )
    spec = saved.spec.model_copy(update={key: value for key, value in reading.items() if value})
    return spec, saved.data, saved.description.model_dump(include={"role", *_CHOICE}), saved


def _role(method: str, data: Dataset) -> str:
    """Distributions and votes train a learner, unless the method can only classify."""
    from leaml_cli.learners import LEARNERS
    from leaml_cli.names import find

    may_learn = ":" in method or find(method, LEARNERS)
    return "learner" if may_learn and data.logical is None else "classifier"


def _summarised(path: Path, data: Dataset) -> Dataset:
    from leaml_cli.datasets.summary import summarise

    click.echo("\n".join(summarise(str(path), data)), err=True)
    return data


@contextmanager
def _method(
    role: str, source: Path, method: str, params: dict[str, Any], scale: Any, seed: int
) -> Iterator[tuple[Model, Callable[..., Any]]]:
    """The model, and a way to call a function on it. A failure is told in one line."""
    from leaml_cli.experiment.jobs import MethodError
    from leaml_cli.experiment.own_data import configured, noting
    from leaml_cli.experiment.workers import ModelMaker

    def call(function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            with about(f"{method} on {source}"), showing_progress():
                result, notes = maker.call(noting, model, function, *arguments)
        except MethodError as error:
            click.echo(f"Failed: {method} on {source}: {error}", err=True)
            sys.exit(1)
        for text in notes:
            note(text)
        return result

    with closing(ModelMaker(Path(), seed)) as maker:
        model = replace(maker.find(method, role, own=":" in method), scale=scale)
        model = maker.call(configured, model, params)
        yield model, call


@contextmanager
def _telling() -> Iterator[None]:
    with collect_notes() as notes:
        yield
    for text in for_the_user(notes):
        click.echo(f"Note: {text}", err=True)
