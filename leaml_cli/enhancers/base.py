"""The shell that every enhancer shares."""

from typing import Self

from numpy.typing import ArrayLike

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Method
from leaml_cli.notes import collect_notes


class Enhancer(Method):
    """Recovers a label distribution for each row that it is fitted on.

    Fitted state: `distributions_` (n, c), and `notes_`, which names any approximation made.
    """

    def fit(self, X: ArrayLike, L: ArrayLike) -> Self:
        """Fit to features X (n, d), dense or sparse, and logical labels L (n, c) in {0, 1}."""
        with collect_notes() as self.notes_:
            self.distributions_ = self._enhance(*self._check_training(X, L))
        return self

    def fit_transform(self, X: ArrayLike, L: ArrayLike) -> Array:
        """The (n, c) distributions: each row is non-negative and sums to 1."""
        return self.fit(X, L).distributions_

    def _enhance(self, X: Matrix, L: Array) -> Array:
        raise NotImplementedError
