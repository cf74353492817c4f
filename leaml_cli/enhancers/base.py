"""The shell that every enhancer shares."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from leaml_cli.arrays import Array, Matrix
from leaml_cli.errors import InputError
from leaml_cli.estimator import Method
from leaml_cli.notes import collect_notes


class Enhancer(TransformerMixin, Method):
    """Recovers a label distribution for each row that it is fitted on.

    Fitted state: `distributions_` (n, c), and `notes_`, which names any approximation made.
    """

    takes_votes: ClassVar[bool] = False  # whether L may hold counts

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to features X (n, d), dense or sparse, and logical labels y (n, c) in {0, 1}."""
        with collect_notes() as self.notes_:
            self.distributions_ = self._enhance(*self._check_training(X, y))
        return self

    def fit_transform(self, X: ArrayLike, y: ArrayLike, **options: Any) -> Array:
        """The (n, c) distributions: each row is non-negative and sums to 1."""
        return self.fit(X, y, **options).distributions_

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """The labels' names, which head the output after `set_output(transform="pandas")`."""
        check_is_fitted(self)
        return self.label_names_

    def _check_labels(self, L: Array) -> None:
        if not self.takes_votes:
            super()._check_labels(L)
        elif (other := L[~np.isfinite(L) | (L < 0) | (np.round(L) != L)]).size:
            raise InputError(f"Labels are 0 or 1, or counts of votes, but one is {other[0]:g}.")

    def _enhance(self, X: Matrix, L: Array) -> Array:
        raise NotImplementedError
