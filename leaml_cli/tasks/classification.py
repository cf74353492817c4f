"""Multi-label learning: train on 0/1 labels, and score and decide the labels of other rows."""

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.datasets.dataset import Dataset
from leaml_cli.errors import InputError
from leaml_cli.evaluation.metrics import LABEL_METRICS
from leaml_cli.models.roles import Normalise, Prediction
from leaml_cli.tasks.base import Fold, Scored, Shown, Task


class Classification(Task):
    name, role, keys = "mll", "classifier", ("methods", "binarise", "split")
    metrics = LABEL_METRICS

    def check_data(self, has_truth: bool) -> None:
        """Any labels will do."""

    def answered(self, data: Dataset) -> Dataset:
        return data

    def scored(self, fold: Fold, shown: Shown) -> Scored:
        return Scored(fold.rows.test, fold.L[fold.rows.test])

    def tuning_metric(self, use_truth: bool) -> str:
        super().tuning_metric(use_truth)
        return "average_precision"

    def check_output(self, normalise: Normalise, threshold: float | None, files: bool) -> None:
        if normalise and not files:
            raise InputError("normalise is for methods that give distributions.")
        if files and threshold is None:
            raise InputError(
                "Give the `threshold` at which a score means that a label is relevant."
            )

    def from_file(self, scores: Array, normalise: Normalise, threshold: float | None) -> Prediction:
        assert threshold is not None
        return Prediction(scores, (scores >= threshold).astype(np.int8))
