"""Choosing a model's parameters from a grid."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from leaml_cli.errors import InputError
from leaml_cli.evaluation.metrics import METRICS
from leaml_cli.models.model import Model
from leaml_cli.notes import collect_notes, note


@dataclass(frozen=True)
class Tuning:
    settings: list[dict[str, Any]]
    metric: str
    folds: int
    learner: Model | None = None  # through which an enhancer's settings are judged


def tuned(model: Model, tuning: Tuning, judge: Callable[[Model], float]) -> Model:
    """The model with the best of the settings; of equally good ones, the first."""
    trials = [replace(model, params=model.params | setting) for setting in tuning.settings]
    with collect_notes(private=True):
        values = np.array([judge(trial) for trial in trials])
    if np.isnan(values).all():
        raise InputError(f"{tuning.metric} is undefined on the training rows, so cannot tune.")
    best = np.nanargmax(values if METRICS[tuning.metric].higher_is_better else -values)
    note(f"Tuning chose {spell(tuning.settings[best])}, by {tuning.metric}.")
    return trials[best]


def combinations(grid: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """Unlike ParameterGrid's, these keep the order in which the user wrote the parameters."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def spell(params: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in params.items())
