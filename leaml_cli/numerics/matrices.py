"""Operations that read the same on dense and sparse matrices."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from leaml_cli.arrays import Array, Matrix

# No method forms an n x n matrix for more rows than this.
DENSE_ROWS = 10_000
_SPARSE_SHARE = 0.1
_SPARSE_TREE_SHARE, _MOST_TREE_CELLS = 0.03, 20_000_000


def dense(X: Matrix) -> Array:
    return X if isinstance(X, np.ndarray) else X.toarray()


def compact(X: Matrix) -> Matrix:
    """X as CSR if it is mostly zeros, and dense otherwise, whichever way it came."""
    filled = X != 0
    count = np.count_nonzero(filled) if isinstance(filled, np.ndarray) else filled.nnz
    if count > _SPARSE_SHARE * X.shape[0] * X.shape[1]:
        return dense(X)
    return sparse.csr_array(X).sorted_indices()


def stored_like(rows: Matrix, X: Matrix) -> Matrix:
    """`rows`, dense or CSR as X is."""
    return sparse.csr_array(rows).sorted_indices() if sparse.issparse(X) else dense(rows)


def with_ones(X: Matrix) -> Matrix:
    """X and a last column of ones, for an intercept."""
    parts = [X, np.ones((X.shape[0], 1))]
    return np.hstack(parts) if isinstance(X, np.ndarray) else sparse.hstack(parts, format="csr")


def entries(X: Matrix) -> Array:
    """The stored values of X."""
    return X if isinstance(X, np.ndarray) else X.data


def squared_norms(X: Matrix) -> Array:
    """The squared length of each row."""
    return np.einsum("ij,ij->i", X, X) if isinstance(X, np.ndarray) else X.power(2).sum(axis=1)


def row_size(X: Matrix) -> int:
    """The mean number of values stored for a row."""
    return max(1, entries(X).size // max(1, X.shape[0]))


def blocks(rows: int, size: int, budget: int = 2**21) -> Iterator[slice]:
    """Slices over `rows` rows of `size` numbers each, about `budget` numbers at a time."""
    step = max(1, budget // max(1, size))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def sample_rows(rows: int, most: int) -> Array:
    """Up to `most` row numbers, in order. The draw is random, but the same in every call."""
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, most), replace=False))


def from_rows(columns: Array, values: Array, width: int) -> sparse.csr_array:
    """The (m, width) matrix whose row i holds `values[i]` at `columns[i]`, both (m, k)."""
    m, k = columns.shape
    index = sparse.get_index_dtype(maxval=max(m * k, width))
    columns, starts = columns.astype(index), np.arange(0, m * k + 1, k, dtype=index)
    return sparse.csr_array((values.ravel(), columns.ravel(), starts), shape=(m, width), copy=True)


def unit_variance(X: Matrix) -> Matrix:
    """z-scores, with divisor n - 1, but not centred, so that sparse rows stay sparse.

    A constant column becomes 0.
    """
    X = compact(X)
    n, mean = X.shape[0], X.mean(axis=0)
    if isinstance(X, np.ndarray):
        squares, varies = squared_norms((X - mean).T), np.ptp(X, axis=0) > 0
    else:
        squares = squared_norms(X.T) - n * mean**2
        varies = dense(X.max(axis=0) - X.min(axis=0)) > 0
    varies &= squares > 0
    scale = varies * np.sqrt((n - 1) / np.where(varies, squares, 1))
    return compact(X * scale)


def range_scales(X: Matrix) -> Array:
    """1 over each column's range, and 0 for a constant column."""
    ranges = dense(X.max(axis=0) - X.min(axis=0))
    return np.divide(1, ranges, out=np.zeros_like(ranges), where=ranges > 1e-300)


def for_trees(X: Matrix) -> Matrix:
    """X in the types that scikit-learn's trees take, and stored as they split it sooner."""
    X, cells = X.astype(np.float32), X.shape[0] * X.shape[1]
    if cells < min(_MOST_TREE_CELLS, entries(X).size / _SPARSE_TREE_SHARE):
        return dense(X)
    if isinstance(X, sparse.csr_array):
        X.indices, X.indptr = sparse.safely_cast_index_arrays(X, np.int32)
    return X
