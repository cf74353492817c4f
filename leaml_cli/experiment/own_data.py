"""One method on a user's file, with no config. These functions run where the method may."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from leaml_cli.arrays import Array, Inputs
from leaml_cli.datasets.binarise import binarise
from leaml_cli.datasets.dataset import Dataset
from leaml_cli.errors import InputError
from leaml_cli.experiment.jobs import running
from leaml_cli.memory import available_memory, too_large
from leaml_cli.models.model import Model
from leaml_cli.models.roles import Prediction
from leaml_cli.models.saving import SavedModel, freeze, thaw
from leaml_cli.notes import collect_notes, note


class Enhanced(NamedTuple):
    columns: dict[str, Array]  # by the ending of their headings
    summary: list[str]
    contradictions: list[Any]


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
    y, options = _targets(model, data), {"method__rated": rated} if rated else {}
    with running(model):
        columns = {
            "": (pipeline := model.pipeline(X := data.inputs)).fit_predict(X, y, **options).scores
        }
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
    y, known = _targets(model, data), slice(data.n_train)  # a file's own test rows never train
    rows = np.arange(len(y))[known]
    if model.role == "learner" and not (voted := y[rows].any(axis=1)).all():
        note(f"{np.sum(~voted):,} rows have no vote, and were left out of training.")
        rows = rows[voted]
    with running(model):
        return model.pipeline(data.inputs).fit(data.inputs[rows], y[rows])


def _targets(model: Model, data: Dataset) -> Array:
    """All that the method is shown of the labels."""
    needed = model.memory(data.X.shape[0], data.X.shape[1], len(data.label_names))
    if needed > (free := available_memory()):
        raise InputError(f"It {too_large(needed, free)}.")
    if data.logical is not None:
        if data.truth is not None:
            note("The file's true distributions are not used: the method sees its 0/1 labels.")
        return data.logical.astype(float)
    assert data.truth is not None
    if model.role == "learner":
        sums = data.truth.sum(axis=1, keepdims=True)
        return data.truth / np.where(sums > 0, sums, 1)
    if data.votes is not None and getattr(model.cls, "takes_votes", False):
        return data.votes
    kind = "distributions" if data.votes is None else "counts of votes"
    note(f"The labels are {kind}. The method sees only 0/1 labels made from them.")
    return binarise(data.truth).astype(float)
