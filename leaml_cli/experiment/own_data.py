"""One method on a user's file, with no config. These functions run where the method may."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from leaml_cli.arrays import Array, Inputs
from leaml_cli.datasets.dataset import Dataset
from leaml_cli.errors import InputError
from leaml_cli.experiment.jobs import running
from leaml_cli.memory import available_memory, too_large
from leaml_cli.models.model import Model
from leaml_cli.models.roles import Prediction
from leaml_cli.models.saving import SavedModel, freeze, thaw
from leaml_cli.notes import collect_notes
from leaml_cli.tasks import task_of
from leaml_cli.tasks.base import Given


class Enhanced(NamedTuple):
    columns: dict[str, Array]  # by the ending of their headings
    summary: list[str]
    contradictions: list[Any]


def configured(model: Model, params: dict[str, Any]) -> Model:
    defaults = {} if model.code else model.cls.file_defaults
    return task_of(model.role).for_file(model).with_params(defaults | params)


def noting(model: Model, function: Callable[..., Any], *arguments: Any) -> tuple[Any, list[str]]:
    """The result of one of the functions below, with its notes, which would stay in a worker."""
    with collect_notes(private=True) as notes:
        return function(model, *arguments), notes


def enhance(
    model: Model, data: Dataset, rated: dict[int, Array], level: float | None, count: int | None
) -> Enhanced:
    """With intervals if there is a `level`, and with `count` contradictions."""
    for name, wanted in (("intervals", level), ("contradictions", count)):
        if wanted and not hasattr(model.cls, name):
            raise InputError(f"It gives no {name}. BayesLE does.")
    if rated:
        model.check_takes_rated()
    given, options = _given(model, data), {"method__rated": rated} if rated else {}
    with running(model):
        pipeline = model.pipeline(given.X)
        columns = {"": pipeline.fit_predict(given.X, given.y, **options).scores}
        method = pipeline[-1].estimator
        if level:
            columns["_lower"], columns["_upper"] = method.intervals(level)
        summary = method.summary() if hasattr(method, "contradictions") else []
        return Enhanced(columns, summary, method.contradictions(count) if count else [])


def fit(model: Model, data: Dataset) -> bytes | None:
    """The fitted pipeline, in the form in which it is saved."""
    return freeze(_fitted(model, data), model)


def predict(model: Model, data: Dataset, new: Inputs, saved: SavedModel | None) -> Prediction:
    pipeline = (saved and thaw(saved, model)) or _fitted(model, data)
    with running(model):
        return pipeline.predict(new)


def _fitted(model: Model, data: Dataset) -> Pipeline:
    if not data.features:
        raise InputError("No column is a feature, so there is nothing to predict from.")
    if data.n_train:  # a file's own test rows never train
        data = data.take(np.arange(data.n_train))
    given = _given(model, data)
    with running(model):
        return model.pipeline(given.X).fit(given.X, given.y)


def _given(model: Model, data: Dataset) -> Given:
    needed = model.memory(data.X.shape[0], data.X.shape[1], len(data.label_names))
    if needed > (free := available_memory()):
        raise InputError(f"It {too_large(needed, free)}.")
    return task_of(model.role).given_by_file(data, model)
