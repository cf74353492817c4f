"""The shell that every multi-label classifier shares."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Method
from leaml_cli.notes import collect_notes


class Classifier(ClassifierMixin, Method):
    """Scores each label of a new row, and calls it relevant at `threshold_` or more."""

    threshold_: float | Array

    def fit(self, X: ArrayLike, L: ArrayLike) -> Self:
        """Fit to features X (n, d), dense or sparse, and logical labels L (n, q) in {0, 1}."""
        features, labels = self._check_training(X, L)
        self.classes_ = np.arange(labels.shape[1])
        with collect_notes() as self.notes_:
            self._fit(features, labels)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The (m, q) scores of new rows. A higher score means more relevant."""
        check_is_fitted(self)
        return self._score(self._check_features(X, reset=False))

    def decide(self, scores: Array) -> Array:
        """The (m, q) decisions, 0 or 1, for scores from `decision_function`."""
        return (scores >= self.threshold_).astype(np.int8)

    def predict(self, X: ArrayLike) -> Array:
        """The (m, q) decisions, 0 or 1, for new rows."""
        return self.decide(self.decision_function(X))

    def _fit(self, X: Matrix, L: Array) -> None:
        raise NotImplementedError

    def _score(self, X: Matrix) -> Array:
        raise NotImplementedError
