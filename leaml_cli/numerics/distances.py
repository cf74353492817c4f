"""Squared Euclidean distances between rows."""

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.matrices import blocks, dense, row_size, squared_norms, stored_like
from leaml_cli.numerics.symmetric import Symmetric

# A column filled more than this is multiplied faster by BLAS than by a sparse product.
_COMMON_SHARE = 0.04


class Distances:
    """Squared distances to the rows of X, as ‖q‖² - 2 q·x + ‖x‖² in one matrix product.

    Rounding is relative to the rows' lengths, so the filled columns are centred first. Without
    centring, small whole numbers give exact distances.
    """

    def __init__(self, X: Matrix, dtype: DTypeLike = np.float64, *, centre: bool = True) -> None:
        self.X, self.dtype = X, dtype
        if sparse.issparse(X):
            self._common = (X != 0).sum(axis=0) > _COMMON_SHARE * X.shape[0]
        self._origin = 0.0
        if centre:
            self._origin = self._split(X)[0].mean(axis=0)
        common, rare, self.norms = self._split(X)
        self._right = np.column_stack([-2 * common, np.ones(len(common)), self.norms]).astype(dtype)
        self._rare = None if rare is None else (-2 * rare).T.tocsr().astype(dtype)

    def to(self, queries: Matrix, out: Array | None = None) -> Array:
        """The (m, n) squared distances from `queries`. Rounding can make a zero negative."""
        return self._product(*self._left(stored_like(queries, self.X)), 0, out)

    def among(self) -> Symmetric:
        """The (n, n) squared distances among the rows of X."""
        squares, (left, rare) = Symmetric.empty(self.X.shape[0], self.dtype), self._left(self.X)
        for rows, band in squares:
            self._product(left[rows], None if rare is None else rare[rows], rows.start, band)
            np.fill_diagonal(band, 0)
        return squares

    def lengths(self, queries: Matrix) -> Array:
        """The squared lengths to which the rounding of `to(queries)` is proportional."""
        return self._split(queries)[2]

    def _left(self, rows: Matrix) -> tuple[Array, sparse.csr_array | None]:
        common, rare, norms = self._split(rows)
        left = np.column_stack([common, norms, np.ones(len(common))]).astype(self.dtype)
        return left, None if rare is None else rare.astype(self.dtype)

    def _product(
        self, left: Array, rare: sparse.csr_array | None, first: int, out: Array | None
    ) -> Array:
        """The squared distances to the rows of X from `first` on."""
        squares = np.matmul(left, self._right[first:].T, out=out)
        if rare is not None:
            squares += safe_sparse_dot(rare, self._rare, dense_output=True)[:, first:]
        return squares

    def _split(self, rows: Matrix) -> tuple[Array, sparse.csr_array | None, Array]:
        """The centred common columns, the rare columns, and the squared length of both."""
        if isinstance(rows, np.ndarray):
            common = rows - self._origin
            return common, None, squared_norms(common)
        common, rare = dense(rows[:, self._common]) - self._origin, rows[:, ~self._common]
        return common, rare, squared_norms(common) + squared_norms(rare)


def paired_distances(A: Matrix, i: Array, B: Matrix, j: Array) -> Array:
    """‖A[i] - B[j]‖² for each pair, from the differences: equal rows give equal results."""
    squares = np.empty(len(i))
    for part in blocks(len(i), row_size(B), 2**20 if sparse.issparse(B) else 2**16):
        squares[part] = squared_norms(A[i[part]] - B[j[part]])
    return squares
