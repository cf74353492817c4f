"""The shell that every distribution learner shares."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from leaml_cli.arrays import Array, Matrix
from leaml_cli.errors import InputError
from leaml_cli.estimator import Method


class Learner(Method):
    def fit(self, X: ArrayLike, D: ArrayLike) -> Self:
        """Fit to features X (n, d), dense or sparse, and distributions D (n, c)."""
        features, degrees = self._check_training(X, D)
        self._fit(features, degrees / degrees.sum(axis=1, keepdims=True))
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The (m, c) distributions of new rows."""
        check_is_fitted(self)
        return self._predict(self._check_features(X, reset=False))

    def _check_labels(self, L: Array) -> None:
        valid = (L >= 0).all(axis=1) & np.isclose(L.sum(axis=1), 1, atol=0.01 * L.shape[1])
        if not (valid := valid & L.any(axis=1)).all():
            raise InputError(f"Row {valid.argmin() + 1} of the labels is not a distribution.")

    def _fit(self, X: Matrix, D: Array) -> None:
        raise NotImplementedError

    def _predict(self, X: Matrix) -> Array:
        raise NotImplementedError
