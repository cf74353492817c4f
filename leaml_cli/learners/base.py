"""The shell that every distribution learner shares."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from leaml_cli.arrays import Array, Matrix
from leaml_cli.errors import InputError
from leaml_cli.estimator import Method
from leaml_cli.notes import collect_notes


class Learner(Method):
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to features X (n, d), dense or sparse, and distributions y (n, c)."""
        features, degrees = self._check_training(X, y)
        with collect_notes() as self.notes_:
            self._fit(features, degrees / degrees.sum(axis=1, keepdims=True))
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The (m, c) distributions of new rows."""
        check_is_fitted(self)
        return self._predict(self._check_features(X, reset=False))

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The mean intersection similarity of the predictions with y. It is 1 at best."""
        return float(np.minimum(self.predict(X), np.asarray(y)).sum(axis=1).mean())

    def _check_labels(self, L: Array) -> None:
        valid = (L >= 0).all(axis=1) & np.isclose(L.sum(axis=1), 1, atol=0.01 * L.shape[1])
        if not (valid := valid & L.any(axis=1)).all():
            raise InputError(f"Row {valid.argmin() + 1} of the labels is not a distribution.")

    def _fit(self, X: Matrix, D: Array) -> None:
        raise NotImplementedError

    def _predict(self, X: Matrix) -> Array:
        raise NotImplementedError
