"""Nearest rows by Euclidean distance, with exact ties going to the lower index."""

import numpy as np
from scipy import sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.errors import InputError
from leaml_cli.numerics.distances import Distances, paired_distances
from leaml_cli.numerics.matrices import blocks, compact, entries, squared_norms, stored_like
from leaml_cli.numerics.sharing import shared

_FLOAT32 = np.finfo(np.float32)


def require_rows(k: int, rows: int, needed: int) -> None:
    if rows < needed:
        raise InputError(
            f"k = {k} neighbours need at least {needed} rows, but there are {rows}. "
            "Choose a smaller k."
        )


@shared
def nearest(X: Matrix, k: int, queries: Matrix | None = None) -> Array:
    """The (m, k) indices of the rows of X nearest to each query, nearest first.

    Without `queries`, X's own rows are the queries, and each is left out of its own list by index:
    a duplicate of it is still a neighbour.
    """
    n = X.shape[0]
    require_rows(k, n, k + (queries is None))
    X = compact(X)
    if queries is not None:
        return _search(X, k, stored_like(queries, X))[0]
    found = _search(X, k + 1, X)[0]
    # A row with more than k earlier copies is missing from its own list, and drops the last.
    own = found == np.arange(n)[:, None]
    own[:, -1] = ~own[:, :-1].any(axis=1)
    return found[~own].reshape(n, k)


def _search(X: Matrix, k: int, queries: Matrix) -> tuple[Array, Array]:
    """Indices and squared distances, each (m, k).

    A float32 product shortlists every row that could be among the k nearest, given its rounding.
    Distances from differences then decide, so the result does not depend on how BLAS rounds.
    """
    n, m = X.shape[0], queries.shape[0]
    exact = _small_integers(X) and _small_integers(queries)
    scale = 1.0 if exact else 1 / (np.abs(entries(X)).max(initial=0) or 1)
    rough = Distances(X * scale, np.float32, centre=not exact)
    indices, squares = np.empty((m, k), np.intp), np.empty((m, k))
    for rows in blocks(m, n, max(2**19, min(256 * n, 2**24))):
        block = queries[rows] * scale
        estimates = rough.to(block)
        limit = _kth_at_most(estimates, k)
        if not exact:
            limit += _rounding(limit, rough.lengths(block), X)
        i, j = np.divmod(np.flatnonzero(estimates <= limit[:, None]), n)
        found = estimates[i, j] if exact else paired_distances(queries[rows], i, X, j)
        # The sort is stable and j ascends, which settles the ties.
        first = np.searchsorted(i, np.arange(len(limit)))
        best = np.lexsort((found, i))[first[:, None] + np.arange(k)]
        indices[rows], squares[rows] = j[best], found[best]
    return indices, squares


def _small_integers(X: Matrix) -> bool:
    """Whether float32 holds every term of a squared distance exactly."""
    values = entries(X)
    return bool((values == np.rint(values)).all() and squared_norms(X).max(initial=0) < 2**22)


def _kth_at_most(values: Array, k: int) -> Array:
    """A close upper bound on each row's kth smallest value: the kth smallest group minimum."""
    m, n = values.shape
    groups = min(n, max(256, 8 * k))
    minima = values[:, : n - n % groups].reshape(m, -1, groups).min(axis=1)
    return np.partition(minima, k - 1, axis=1)[:, k - 1]


def _rounding(squares: Array, lengths: Array, X: Matrix) -> Array:
    """Twice the most by which float32 can miss a squared distance of about `squares`.

    The error is below γ(‖q‖ + ‖x‖)², and ‖x‖ is at most ‖q‖ plus the distance.
    """
    terms = min(X.shape[1], 4096) if sparse.issparse(X) else X.shape[1]
    gamma = (terms + 8) * _FLOAT32.eps / 2
    return 2 * gamma * (8 * lengths + 2 * np.abs(squares)) + terms * _FLOAT32.tiny
