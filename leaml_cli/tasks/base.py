"""What a task decides. The defaults suit one that trains on some rows and predicts the others."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple

import numpy as np

from leaml_cli.arrays import Array, Inputs
from leaml_cli.datasets.binarise import binarise
from leaml_cli.datasets.dataset import Dataset
from leaml_cli.errors import InputError
from leaml_cli.evaluation.metrics import DISTRIBUTION_METRICS, METRICS, score
from leaml_cli.models.model import Model
from leaml_cli.models.roles import Normalise, Prediction, as_distributions
from leaml_cli.models.tuning import Tuning
from leaml_cli.notes import note
from leaml_cli.numerics.distributions import normalise as over_sum
from leaml_cli.tasks.degrading import Degrade
from leaml_cli.tasks.splits import Rows, Split, Unsplit


class Fold(NamedTuple):
    """One split of one data set, with the answers. No method gets this."""

    X: Inputs
    L: Array
    truth: Array | None
    rows: Rows
    seed: int
    degrade: Degrade | None = None
    groups: Array | None = None  # of the training rows


class Shown(NamedTuple):
    """How much of the truth a column may see. Tables mark a column that sees any."""

    truth: bool = False
    rated: int = 0


@dataclass(frozen=True)
class Given:
    """All that a method is given."""

    X: Inputs
    y: Array
    new: Inputs | None = None  # the rows to predict
    truth: Array | None = None  # of the rows of X, to tune by
    rated: dict[int, Array] = field(default_factory=dict)
    groups: Array | None = None  # of the rows of X, which tuning keeps whole


class Scored(NamedTuple):
    rows: Array
    truth: Array
    among: Array | slice = slice(None)  # their places in a method's output


class Task:
    name: ClassVar[str]
    role: ClassVar[str]  # of the methods that make its columns
    # The config's lists and settings that it reads. The first lists its columns.
    keys: ClassVar[tuple[str, ...]]
    metrics: ClassVar[tuple[str, ...]] = DISTRIBUTION_METRICS
    exported_as: ClassVar[str] = "{dataset}-{split}.mat"

    def stages(self) -> dict[str, "Task"]:
        """The task of each of the config's lists. One list's methods teach those of the next."""
        return {self.keys[0]: self}

    def splitter(self, asked: Split) -> Split | Unsplit:
        return asked

    def check_data(self, has_truth: bool) -> None:
        if not has_truth:
            raise InputError(
                "It has no true distributions to score against. Use `task: mll` or `leaml enhance`."
            )

    def answered(self, data: Dataset) -> Dataset:
        """The rows that have an answer, with votes and percentages as distributions."""
        assert data.truth is not None
        if not (voted := data.truth.any(axis=1)).any():
            raise InputError("No row has a vote, beside those that made its 0/1 labels.")
        if not voted.all():
            note(f"{np.sum(~voted):,} rows have no vote, and were left out.")
        data = replace(data, truth=over_sum(data.truth))
        return data if voted.all() else data.take(np.flatnonzero(voted))

    def for_file(self, model: Model) -> Model:
        """The model as `enhance`, `fit` and `predict` use it."""
        return model

    def given_by_file(self, data: Dataset, model: Model) -> Given:
        """What a method learns from in `enhance`, `fit` and `predict`, where nothing is scored."""
        if data.logical is not None:
            if data.truth is not None:
                note("The file's true distributions are not used: the method sees its 0/1 labels.")
            return Given(data.inputs, data.logical.astype(float))
        assert data.truth is not None
        if data.votes is not None and getattr(model.cls, "takes_votes", False):
            return Given(data.inputs, data.votes)
        kind = "distributions" if data.votes is None else "counts of votes"
        note(f"The labels are {kind}. The method sees only 0/1 labels made from them.")
        return Given(data.inputs, binarise(data.truth).astype(float))

    def given(self, fold: Fold, shown: Shown) -> Given:
        train, test = fold.rows
        return Given(fold.X[train], fold.L[train].astype(float), fold.X[test], groups=fold.groups)

    def scored(self, fold: Fold, shown: Shown) -> Scored:
        assert fold.truth is not None
        return Scored(fold.rows.test, fold.truth[fold.rows.test])

    def predict(self, model: Model, given: Given) -> Prediction:
        return model.pipeline(given.X).fit(given.X, given.y).predict(given.new)

    def tuning_metric(self, use_truth: bool) -> str:
        """The default. It raises an error if the task cannot tune in that way."""
        if use_truth:
            raise InputError(
                f"use_truth is for enhancers. A {self.role} is tuned on its training rows."
            )
        return self.metrics[0]

    def judge(self, model: Model, given: Given, tuning: Tuning) -> float:
        """The tuning metric, cross-validated inside the given rows."""
        split, n = Split(kind="kfold", folds=tuning.folds), len(given.y)
        folds = (split.drawn(i, n, model.seed, given.groups, None) for i in range(split.count))
        values = [
            score([tuning.metric], *self._validate(model, given, rows, tuning))[tuning.metric]
            for rows in folds
        ]
        return float(np.nanmean(values) if np.isfinite(values).any() else np.nan)

    def _validate(self, model: Model, given: Given, rows: Rows, tuning: Tuning) -> tuple:
        """The held-out rows' answers, scores and decisions."""
        inner = Given(given.X[rows.train], given.y[rows.train], given.X[rows.test])
        return given.y[rows.test], *self.predict(model, inner)

    def check_metric(self, name: str, like: str | None = None) -> None:
        suitable = [
            n for n, m in METRICS.items() if m.kind == METRICS[like or self.metrics[0]].kind
        ]
        if name not in suitable:
            raise InputError(f"{name} cannot be used here. Choose from {', '.join(suitable)}.")

    def check_output(self, normalise: Normalise, threshold: float | None, files: bool) -> None:
        if threshold is not None:
            raise InputError("threshold is for `task: mll`.")

    def from_file(self, scores: Array, normalise: Normalise, threshold: float | None) -> Prediction:
        return Prediction(as_distributions(scores, scores.shape, normalise))

    def exported(self, X: Array, y: Array, new: Array | None) -> dict[str, Array | None]:
        return {"train_features": X, "train_labels": y, "test_features": new}
