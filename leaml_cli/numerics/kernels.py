"""The Gaussian kernel exp(-‖x - y‖² / 2s²), whose width s is the mean distance between rows."""

import numpy as np
from numpy.typing import DTypeLike

from leaml_cli.arrays import Array, Matrix
from leaml_cli.notes import detail
from leaml_cli.numerics.distances import Distances
from leaml_cli.numerics.matrices import blocks, compact, dense, entries, sample_rows
from leaml_cli.numerics.sharing import shared
from leaml_cli.numerics.symmetric import Symmetric

_WIDTH_SAMPLE = 4000
_ROUNDING = 1e-15
# exp(-60) is nothing beside 1, and smaller float32 numbers slow arithmetic down.
LEAST_EXPONENT = -60.0


@shared
def mean_distance(X: Matrix) -> float:
    """The mean Euclidean distance over pairs of rows, or 1 if all rows are the same."""
    if X.shape[0] > _WIDTH_SAMPLE:
        detail(f"The kernel's width is the mean distance among {_WIDTH_SAMPLE:,} sampled rows.")
        X = X[sample_rows(X.shape[0], _WIDTH_SAMPLE)]
    _, unit, width = _squares_and_width(X, np.float64)
    return unit * width


def own_kernel(X: Matrix, dtype: DTypeLike) -> tuple[Symmetric, float]:
    """The kernel among the rows of X, and its width."""
    K, unit, width = _squares_and_width(X, dtype)
    for band in K.bands:
        _exponentiate(band, width)
    return K, unit * width


def rbf_kernel(
    X: Matrix, width: float, queries: Matrix | None = None, dtype: DTypeLike = np.float64
) -> Array:
    """The (m, n) kernel between `queries`, by default X's own rows, and the rows of X."""
    distances = Distances(compact(X) / width, dtype)
    K = distances.among().toarray() if queries is None else distances.to(queries / width)
    _exponentiate(K, 1)
    return K


def centre(K: Array | Symmetric) -> Array:
    """Centre a kernel in place, and give the mean row that it had."""
    if isinstance(K, Symmetric):
        mean_row, bands = K @ np.full(len(K), 1 / len(K)), list(K)
    else:
        mean_row, bands = K.mean(axis=1, dtype=np.float64), [(slice(0, None), K)]
    for rows, band in bands:
        band -= mean_row[rows.start :].astype(band.dtype)
        band -= (mean_row[rows] - mean_row.mean()).astype(band.dtype)[:, None]
    return mean_row


def bounded_exp(logs: Array) -> Array:
    """In place, for values of at most 1, whose logarithms rounding can leave far above 0."""
    return np.exp(np.clip(logs, LEAST_EXPONENT, 0, out=logs), out=logs)


def _squares_and_width(X: Matrix, dtype: DTypeLike) -> tuple[Symmetric, float, float]:
    """The squared distances, in a unit that suits float32; that unit; and the width in it."""
    X = compact(X)
    low, high = dense(X.min(axis=0)), dense(X.max(axis=0))
    if high[low == high].any():
        X = compact(X * (low < high))  # a large constant would set the unit
    n, unit, total = X.shape[0], float(np.abs(entries(X)).max(initial=0)) or 1.0, 0.0
    squares = Distances(X / unit, dtype).among()
    scratch = np.empty(squares.bands[0].size, dtype)
    for band in squares.bands:
        roots = np.sqrt(np.abs(band, out=band), out=scratch[: band.size].reshape(band.shape))
        total += 2 * float(roots.sum()) - float(roots[:, : len(band)].sum())
    width = total / max(1, n * (n - 1))
    return (squares, unit, width) if width > _ROUNDING else (squares, 1.0, 1.0)


def _exponentiate(squares: Array, width: float) -> None:
    for rows in blocks(len(squares), squares.shape[1], 2**17):
        block = squares[rows]
        block *= -0.5 / width**2
        bounded_exp(block)
