"""The shell that every multi-label classifier shares."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Method
from leaml_cli.notes import collect_notes


class Classifier(ClassifierMixin, Method):
    """Scores each label of a new row, and calls it relevant at `threshold_` or more."""

    threshold_: float | Array

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to features X (n, d), dense or sparse, and logical labels y (n, q) in {0, 1}."""
        features, labels = self._check_training(X, y)
        self.classes_ = np.arange(labels.shape[1])
        with collect_notes() as self.notes_:
            self._fit(features, labels)
        return self

    def label_scores(self, X: ArrayLike) -> Array:
        """The (m, q) scores of new rows, in the method's own units. Higher is more relevant."""
        check_is_fitted(self)
        return self._score(self._check_features(X, reset=False))

    def margins(self, scores: Array) -> Array:
        """How far each of `label_scores` lies above its threshold. Above 0 it is relevant."""
        return scores - np.nextafter(self._thresholds(scores), -np.inf)

    def decision_function(self, X: ArrayLike) -> Array:
        """The (m, q) margins of new rows."""
        return self.margins(self.label_scores(X))

    def predict(self, X: ArrayLike) -> Array:
        """The (m, q) decisions, 0 or 1, for new rows."""
        return (self.decision_function(X) > 0).astype(np.int8)

    def _thresholds(self, scores: Array) -> float | Array:
        return self.threshold_

    def _fit(self, X: Matrix, L: Array) -> None:
        raise NotImplementedError

    def _score(self, X: Matrix) -> Array:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.classifier_tags.multi_class = tags.target_tags.single_output = False
        return tags


class ProbabilityClassifier(Classifier):
    """A classifier whose scores are probabilities."""

    def predict_proba(self, X: ArrayLike) -> Array:
        """The (m, q) probability that each label is relevant to each new row."""
        return self.label_scores(X)
