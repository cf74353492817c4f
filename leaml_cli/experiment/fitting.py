"""The work of one cell, wherever it runs."""

import sys
import threading
import time
import traceback
import warnings
from contextlib import nullcontext, redirect_stdout
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from threadpoolctl import threadpool_limits

from leaml_cli.arrays import Array, Matrix
from leaml_cli.errors import InputError
from leaml_cli.estimator import Method
from leaml_cli.evaluation.metrics import METRICS, score_classification, score_distributions
from leaml_cli.experiment import adapters
from leaml_cli.experiment.features import Scale, prepare
from leaml_cli.experiment.user_code import importing_from
from leaml_cli.notes import collect_notes, note
from leaml_cli.numerics.sharing import SharedWork
from leaml_cli.tasks.splits import Split

SHARED_BYTES = 600_000_000


@dataclass(frozen=True)
class Step:
    """An estimator to be made, and what is done before and after it."""

    cls: type
    params: dict[str, Any]
    scale: Scale = "none"
    normalise: adapters.Normalise = None

    def build(self) -> Any:
        return self.cls(**self.params)


@dataclass(frozen=True)
class Search:
    grid: dict[str, list[Any]]
    metric: str
    folds: int
    seed: int


@dataclass(frozen=True)
class Recipe:
    """Classify; or enhance; or enhance and then learn; or, with no method, learn from the truth."""

    method: Step | None
    classifies: bool = False
    learner: Step | None = None
    search: Search | None = None

    @property
    def steps(self) -> list[Step]:
        return [step for step in (self.method, self.learner) if step]

    @property
    def shipped(self) -> bool:
        return all(step.cls.__module__.startswith("leaml_cli.") for step in self.steps)

    def memory(self, rows: int, features: int, labels: int) -> int:
        """Roughly the bytes that fitting needs. Of others' code, only a dense X is foreseen."""
        return max(
            step.build().memory(rows, features, labels)
            if issubclass(step.cls, Method)
            else 8 * rows * features
            for step in self.steps
        )


@dataclass(frozen=True)
class Inputs:
    """All that a cell is shown. The scored rows' truth stays with the runner.

    `truth` is the training rows', and is given only to a column that is marked as using it.
    """

    X: Matrix
    L: Array
    new: Matrix | None = None
    truth: Array | None = None
    rated: dict[int, Array] | None = None


@dataclass(frozen=True)
class Output:
    scores: Array
    decisions: Array | None = None
    seconds: float | None = None
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Job:
    # Pickled beforehand, so that a user's class travels with it and a failure to load it is caught.
    recipe: bytes
    inputs: Inputs
    threads: int
    folder: Path | None  # where a user's class finds the modules that it imports late


class _Local(threading.local):
    def __init__(self) -> None:
        self.work = SharedWork(SHARED_BYTES)


_local = _Local()


def run_job(job: Job) -> Output | str:
    """A cell's output, or the reason why it failed."""
    try:
        with (
            importing_from(job.folder) if job.folder else nullcontext(),
            threadpool_limits(job.threads),
            collect_notes() as notes,
            _local.work.charge() as bill,
        ):
            recipe = cloudpickle.loads(job.recipe)
            start = time.perf_counter()
            output = apply(recipe, job.inputs)
            seconds = time.perf_counter() - start + bill.reused_seconds
    except InputError as error:
        return str(error)
    except (Exception, SystemExit) as error:
        return describe(error, job.folder)
    return replace(output, seconds=seconds, notes=notes)


def run_job_quietly(job: Job) -> Output | str:
    """`run_job`, where it has the process to itself: warnings become the cell's notes."""
    with warnings.catch_warnings(record=True) as caught, redirect_stdout(sys.stderr):
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", DeprecationWarning)
        output = run_job(job)
    if isinstance(output, Output):
        first = {w.category.__name__: str(w.message).splitlines()[0] for w in reversed(caught)}
        output.notes.extend(f"{kind}: {text}" for kind, text in first.items())
    return output


def apply(recipe: Recipe, inputs: Inputs) -> Output:
    """Fit a recipe, and give its predictions."""
    if recipe.search:
        recipe = _tuned(recipe, recipe.search, inputs)
    D = inputs.truth
    if step := recipe.method:
        X, new = prepare(inputs.X, inputs.new if recipe.classifies else None, step.scale)
        if new is not None:
            return Output(*adapters.classify(step.build(), X, inputs.L, new))
        options = {"rated": inputs.rated} if inputs.rated else {}
        D = adapters.enhance(step.build(), X, inputs.L, step.normalise, **options)
    assert D is not None
    if step := recipe.learner:
        X, new = prepare(inputs.X, inputs.new, step.scale)
        assert new is not None
        D = adapters.learn(step.build(), X, D, new, step.normalise)
    return Output(D)


def combinations(grid: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def spell(params: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in params.items())


def _tuned(recipe: Recipe, search: Search, inputs: Inputs) -> Recipe:
    """The recipe with the grid's best parameters; of equally good ones, the first."""
    step = recipe.method
    assert step
    grid = combinations(search.grid)
    trials = [
        replace(recipe, method=replace(step, params=step.params | params), search=None)
        for params in grid
    ]
    with collect_notes(private=True):
        values = np.array([_validate(trial, search, inputs) for trial in trials])
    if np.isnan(values).all():
        raise InputError(f"{search.metric} is undefined on the training rows, so cannot tune.")
    best = np.nanargmax(values if METRICS[search.metric].higher_is_better else -values)
    note(f"Tuning chose {spell(grid[best])}, by {search.metric}.")
    return trials[best]


def _validate(recipe: Recipe, search: Search, inputs: Inputs) -> float:
    if inputs.new is None:  # recovery has no held-out rows: only the truth can judge it
        assert inputs.truth is not None
        return score_distributions(inputs.truth, apply(recipe, inputs).scores)[search.metric]
    folds, values = Split(kind="kfold", folds=search.folds), []
    for fold in range(search.folds):
        train, held = folds.rows(fold, len(inputs.L), search.seed)
        output = apply(recipe, Inputs(inputs.X[train], inputs.L[train], inputs.X[held]))
        if inputs.truth is not None:
            scores = score_distributions(inputs.truth[held], output.scores)
        else:
            above_even = output.scores > 1 / inputs.L.shape[1]
            decisions = above_even if output.decisions is None else output.decisions
            scores = score_classification(inputs.L[held], output.scores, decisions)
        values.append(scores.get(search.metric, np.nan))
    return float(np.ma.masked_invalid(values).mean() if np.isfinite(values).any() else np.nan)


def describe(error: BaseException, folder: Path | None) -> str:
    """The error in a line, with its place in the user's code if it passed through there."""
    text = f"{type(error).__name__}: {error}"
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        path = Path(frame.f_globals.get("__file__") or "")  # pickled code has no file name
        if folder and path.is_relative_to(folder) and "site-packages" not in path.parts:
            return f"{text} ({path.name}, line {line})"
    return text
