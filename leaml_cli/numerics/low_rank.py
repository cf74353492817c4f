"""The Gaussian kernel where an n x n matrix is too large, or more than its rank deserves."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from leaml_cli.arrays import Array, Matrix
from leaml_cli.notes import detail
from leaml_cli.numerics.kernels import mean_distance, own_kernel, rbf_kernel
from leaml_cli.numerics.matrices import DENSE_ROWS, compact, squared_norms
from leaml_cli.numerics.sharing import shared
from leaml_cli.numerics.symmetric import Symmetric

_PIVOTS_AT_ONCE = 128
_LEAST_PIVOT = 1e-8
# Every model here has a ridge of about 1, and cannot tell kernels whose traces are this close.
_NEGLIGIBLE_TRACE = 0.01
_LARGE_DATA_RANK = 1024


@dataclass(frozen=True)
class KernelMap:
    """A map φ with φ(x)·φ(y) ≈ K(x, y)."""

    landmarks: Matrix
    width: float
    triangle: Array  # φ of the landmarks

    def __call__(self, X: Matrix) -> Array:
        return linalg.solve_triangular(self.triangle, self.kernel(X).T, lower=True).T

    def kernel(self, X: Matrix) -> Array:
        return rbf_kernel(self.landmarks, self.width, X)

    def dual(self, weights: Array) -> Array:
        """φ(X) @ weights is kernel(X) @ dual(weights), which spares forming φ(X)."""
        return linalg.solve_triangular(self.triangle, weights, lower=True, trans="T")


@shared
def kernel_factor(X: Matrix, rank: int, width: float | None = None) -> tuple[Array, KernelMap]:
    """Φ (n, r) with ΦΦᵀ ≈ K and r ≤ `rank`, and the map that gives a new row its row of Φ.

    Randomly pivoted Cholesky (Chen, Epperly, Tropp and Webber): landmarks are drawn in proportion
    to what the factor still misses of their rows, so outliers get their own.
    """
    X = compact(X)
    n, width, random = X.shape[0], width or mean_distance(X), np.random.default_rng(0)
    factor = np.empty((min(n, rank), n))
    missed, pivots = np.ones(n), np.empty(0, np.intp)
    while (r := len(pivots)) < len(factor) and missed.sum() > max(_NEGLIGIBLE_TRACE, 1e-7 * n):
        count = min(_PIVOTS_AT_ONCE, len(factor) - r, int(np.count_nonzero(missed)))
        drawn = random.choice(n, count, replace=False, p=missed / missed.sum())
        rows = rbf_kernel(X, width, X[drawn])
        rows -= factor[:r, drawn].T @ factor[:r]
        corner, order, kept, _ = linalg.lapack.dpstrf(rows[:, drawn], tol=_LEAST_PIVOT, lower=True)
        order = order[:kept] - 1
        inverse = linalg.solve_triangular(corner[:kept, :kept], np.eye(kept), lower=True)
        new = np.matmul(inverse, rows[order], out=factor[r : r + kept])
        missed = np.maximum(missed - squared_norms(new.T), 0)
        missed[drawn] = 0
        pivots = np.append(pivots, drawn[order])
    if r == rank and missed.sum() > _NEGLIGIBLE_TRACE:
        detail(f"The kernel is approximated at rank {r:,}, less {missed.mean():.1e} of its trace.")
    return factor[:r].T, KernelMap(X[pivots], width, factor[:r, pivots].T)


@dataclass(frozen=True)
class LowRankKernel:
    """ΦΦᵀ, plus the diagonal that makes K(x, x) exactly 1."""

    factor: Array
    diagonal: Array

    def __matmul__(self, V: Array) -> Array:
        return self.factor @ (self.factor.T @ V) + self.diagonal * V


@shared
def kernel_operator(X: Matrix) -> Symmetric | LowRankKernel:
    """The float32 kernel among the rows of X, to be multiplied by (n, c) float32 arrays."""
    if X.shape[0] <= DENSE_ROWS:
        return own_kernel(X, np.float32)[0]
    factor = kernel_factor(X, _LARGE_DATA_RANK)[0].astype(np.float32)
    return LowRankKernel(factor, 1 - squared_norms(factor)[:, None])


def kernel_bytes(rows: int) -> int:
    """Roughly the memory that `kernel_operator` needs."""
    return 2 * rows**2 if rows <= DENSE_ROWS else 15 * rows * _LARGE_DATA_RANK
