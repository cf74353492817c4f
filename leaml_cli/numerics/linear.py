"""The two products of a linear model's training step, for a few labels and many rows."""

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.economy import working_type
from leaml_cli.numerics.principal import centred


class Linear:
    """Large features are held in float32. They are centred first, so that no offset is rounded."""

    def __init__(self, X: Matrix) -> None:
        rows, left = centred(X)
        self._kind = working_type(X.size // 4)
        self._rows, self._mean = rows.astype(self._kind), X.mean(axis=0) - left

    def scores(self, W: Array) -> Array:
        """WXᵀ (c, n), for weights W (c, d)."""
        return np.add(W.astype(self._kind) @ self._rows.T, (W @ self._mean)[:, None], order="C")

    def gradient(self, slopes: Array) -> Array:
        """The (c, d) gradient in the weights, from the (c, n) one in the scores."""
        return slopes.astype(self._kind) @ self._rows + np.outer(slopes.sum(axis=1), self._mean)
