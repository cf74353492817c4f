"""Reconstruction weights: each row as an affine combination of its nearest rows."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dposv

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.local_grams import local_grams
from leaml_cli.numerics.matrices import from_rows, squared_norms
from leaml_cli.numerics.neighbours import nearest
from leaml_cli.numerics.sharing import shared

LLE_RIDGE = 1e-3
_LEAST_RIDGE = 1e-9
_MANY_NEIGHBOURS = 40


@shared
def reconstruction_weights(
    X: Matrix, k: int, queries: Matrix | None = None, *, ridge: float | None = None
) -> sparse.csr_array:
    """W (m, n), whose row i rebuilds query i from its k nearest rows of X, and sums to 1.

    Without `queries`, X's own rows are rebuilt and the diagonal is zero. `ridge` is a share of each
    Gram matrix's trace. The default is ML²'s: `LLE_RIDGE` if k exceeds the number of features, and
    otherwise just enough to cope with duplicate rows.
    """
    if ridge is None:
        ridge = LLE_RIDGE if k > X.shape[1] else _LEAST_RIDGE
    neighbours = nearest(X, k, queries)
    weights = np.empty(neighbours.shape)
    for rows, grams in local_grams(X, neighbours, queries):
        diagonals = np.einsum("ijj->ij", grams)
        traces = diagonals.sum(axis=1, keepdims=True)
        diagonals += np.where(traces > 0, ridge * traces, 1)
        weights[rows] = _solve_for_ones(grams)
    return from_rows(neighbours, weights / weights.sum(axis=1, keepdims=True), X.shape[0])


def _solve_for_ones(grams: Array) -> Array:
    """Cholesky's method takes half the work, but needs a call for each matrix."""
    ones = np.ones(grams.shape[1])
    if len(ones) >= _MANY_NEIGHBOURS:
        results = (dposv(gram.T, ones, lower=True) for gram in grams)
        _, solutions, failed = zip(*results, strict=True)
        if not any(failed):
            return np.array(solutions)
    return np.linalg.solve(grams, ones)


@dataclass
class ReconstructionCost:
    """M = (I - W)ᵀ(I - W), kept as its factors, which have about k times fewer entries."""

    W: Matrix

    def __post_init__(self) -> None:
        identity = sparse.eye_array(self.W.shape[0], format="csr", dtype=self.W.dtype)
        self.residual = identity - sparse.csr_array(self.W)
        self._transposed = self.residual.T.tocsr()
        self.shape, self.nnz = self.residual.shape, 2 * self.residual.nnz

    def __matmul__(self, V: Array) -> Array:
        return self._transposed @ (self.residual @ V)

    def astype(self, kind: type) -> "ReconstructionCost":
        return ReconstructionCost(self.W.astype(kind))

    def diagonal(self) -> Array:
        return squared_norms(self._transposed)

    def toarray(self) -> Array:
        residual = self.residual.toarray()
        return residual.T @ residual

    def tocsr(self) -> sparse.csr_array:
        return self._transposed @ self.residual
