"""Nearest rows by Euclidean distance, with exact ties going to the lower index."""

import numpy as np
from scipy import sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.errors import InputError
from leaml_cli.notes import detail
from leaml_cli.numerics.distances import Distances, paired_distances
from leaml_cli.numerics.matrices import (
    blocks,
    compact,
    entries,
    from_rows,
    sample_rows,
    squared_norms,
    stored_like,
)
from leaml_cli.numerics.sharing import shared

EXACT_ROWS = 100_000
_CELL_ROWS = 4000
_PROBES = 12
_USUAL_MOST = 19
_QUERIES_AT_ONCE = 256
_FLOAT32 = np.finfo(np.float32)


def require_rows(k: int, rows: int, needed: int) -> None:
    if rows < needed:
        raise InputError(
            f"k = {k} neighbours need at least {needed} rows, but there are {rows}. "
            "Choose a smaller k."
        )


def nearest(X: Matrix, k: int, queries: Matrix | None = None) -> Array:
    """The (m, k) indices of the rows of X nearest to each query, nearest first.

    Without `queries`, X's own rows are the queries, and each is left out of its own list by index:
    a duplicate of it is still a neighbour.
    """
    n = X.shape[0]
    require_rows(k, n, k + (queries is None))
    X = compact(X)
    # In sparse rows a few more cost almost nothing, and one search then serves most methods.
    wanted = max(k, min(_USUAL_MOST, n - 1)) if sparse.issparse(X) and queries is None else k
    return np.ascontiguousarray(_nearest(X, wanted, queries)[:, :k])


@shared
def _nearest(X: Matrix, k: int, queries: Matrix | None) -> Array:
    n = X.shape[0]
    search = _search if n <= EXACT_ROWS else _search_cells
    if queries is not None:
        return search(X, k, stored_like(queries, X))[0]
    found = search(X, k + 1, X)[0]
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
    # Rows are screened in groups, by the group's least estimate. Padding fills the last groups.
    depth = int(np.clip(n // (16 * k), 1, 16))
    groups = -(-n // depth)
    buffer = np.full((min(m, _QUERIES_AT_ONCE), depth * groups), np.inf, np.float32)
    for rows in blocks(m, 1, _QUERIES_AT_ONCE):
        block = queries[rows] * scale
        estimates = buffer[: block.shape[0]]
        rough.to(block, out=estimates[:, :n])
        minima = estimates.reshape(-1, depth, groups).min(axis=1)
        limit = np.partition(minima, k - 1, axis=1)[:, k - 1]
        if not exact:
            limit += _rounding(limit, rough.lengths(block), X)
        i, group = np.divmod(np.flatnonzero(minima <= limit[:, None]), groups)
        members = (i * depth * groups + group)[:, None] + groups * np.arange(depth)
        shortlist = np.sort(members[estimates.take(members) <= limit[i, None]])
        i, j = np.divmod(shortlist, depth * groups)
        found = estimates[i, j] if exact else paired_distances(queries[rows], i, X, j)
        # The sort is stable and j ascends, which settles the ties.
        first = np.searchsorted(i, np.arange(len(limit)))
        best = np.lexsort((found, i))[first[:, None] + np.arange(k)]
        indices[rows], squares[rows] = j[best], found[best]
    return indices, squares


def _search_cells(X: Matrix, k: int, queries: Matrix) -> tuple[Array, Array]:
    """Like `_search`, but each query looks only in the k-means cells nearest to it."""
    n, m = X.shape[0], queries.shape[0]
    centres = _centres(X, max(_PROBES, n // _CELL_ROWS))
    homes, probes = (
        _search(centres, count, stored_like(rows, centres))[0]
        for rows, count in ((X, 1), (queries, _PROBES))
    )
    indices, squares = np.full((m, k), -1), np.full((m, k), np.inf)
    for cell in np.unique(homes):
        members, asking = (
            np.flatnonzero(homes == cell),
            np.flatnonzero((probes == cell).any(axis=1)),
        )
        found, lengths = _search(X[members], min(k, len(members)), queries[asking])
        found = np.hstack([indices[asking], members[found]])
        lengths = np.hstack([squares[asking], lengths])
        best = np.lexsort((found, lengths))[:, :k]
        indices[asking], squares[asking] = (
            np.take_along_axis(a, best, 1) for a in (found, lengths)
        )
    short = np.flatnonzero(indices[:, -1] < 0)
    indices[short], squares[short] = _search(X, k, queries[short])
    checked = sample_rows(m, 500)
    recall = np.mean(squares[checked] <= _search(X, k, queries[checked])[1][:, -1:])
    detail(f"Neighbours are approximate: in a sample of rows, {recall:.0%} are among the nearest.")
    return indices, squares


def _centres(X: Matrix, count: int) -> Matrix:
    """A few rounds of k-means on a sample, which is enough to make cells compact."""
    X = X[sample_rows(X.shape[0], 200 * count)]
    centres = X[sample_rows(X.shape[0], count)]
    for _ in range(5):
        members = from_rows(_search(centres, 1, X)[0], np.ones(X.shape[0]), count).T
        centres = sparse.diags_array(1 / np.maximum(members.sum(axis=1), 1)) @ (members @ X)
    return centres


def _small_integers(X: Matrix) -> bool:
    """Whether float32 holds every term of a squared distance exactly."""
    values = entries(X)
    return bool((values == np.rint(values)).all() and squared_norms(X).max(initial=0) < 2**22)


def _rounding(squares: Array, lengths: Array, X: Matrix) -> Array:
    """Twice the most by which float32 can miss a squared distance of about `squares`.

    The error is below γ(‖q‖ + ‖x‖)², and ‖x‖ is at most ‖q‖ plus the distance.
    """
    terms = min(X.shape[1], 4096) if sparse.issparse(X) else X.shape[1]
    gamma = (terms + 8) * _FLOAT32.eps / 2
    return 2 * gamma * (8 * lengths + 2 * np.abs(squares)) + terms * _FLOAT32.tiny
