"""The Gaussian kernel exp(-‖x - y‖² / 2s²), whose width s is the mean distance between rows."""

import numpy as np
from numpy.typing import DTypeLike

from leaml_cli.arrays import Array, Matrix
from leaml_cli.notes import detail
from leaml_cli.numerics.distances import Distances
from leaml_cli.numerics.matrices import DENSE_ROWS, blocks, compact, sample_rows
from leaml_cli.numerics.sharing import shared

_WIDTH_SAMPLE = 4000
# exp(-60) is nothing beside 1, and smaller float32 numbers slow arithmetic down.
LEAST_EXPONENT = -60.0


@shared
def mean_distance(X: Matrix) -> float:
    """The mean Euclidean distance over pairs of rows, or 1 if all rows are the same."""
    if X.shape[0] > DENSE_ROWS:
        detail(f"The kernel's width is the mean distance among {_WIDTH_SAMPLE:,} sampled rows.")
        X = X[sample_rows(X.shape[0], _WIDTH_SAMPLE)]
    X = compact(X)
    n, distances, total = X.shape[0], Distances(X), 0.0
    for rows in blocks(n, n, 2**19):
        squares = distances.to(X[rows])
        np.fill_diagonal(squares[:, rows], 0)
        total += np.sqrt(np.abs(squares, out=squares), out=squares).sum()
    return float(total / (n * (n - 1))) if total else 1.0


def rbf_kernel(
    X: Matrix, width: float, queries: Matrix | None = None, dtype: DTypeLike = np.float64
) -> Array:
    """The (m, n) kernel between `queries`, by default X's own rows, and the rows of X."""
    distances = Distances(compact(X) / width, dtype)
    K = distances.among() if queries is None else distances.to(queries / width)
    for rows in blocks(len(K), X.shape[0], 2**17):
        block = K[rows]
        block *= -0.5
        np.exp(np.clip(block, LEAST_EXPONENT, 0, out=block), out=block)
    return K
