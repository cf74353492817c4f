"""Kernel ridge regression whose held-out scores, and so its ridge, need no refit."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from scipy import linalg
from scipy.spatial.distance import cdist, pdist, squareform

from leaml_cli.arrays import Array, Matrix
from leaml_cli.notes import note
from leaml_cli.numerics.kernels import rbf_kernel
from leaml_cli.numerics.matrices import blocks, dense, sample_rows, squared_norms

RIDGES = np.logspace(-2, 3, 11, dtype=np.float32)
_LEAST_EIGENVALUE = 1e-6
_LANDMARK_JITTER = 1e-4
_BATCHES = 15
_LARGEST_BATCH = 500


@dataclass(frozen=True)
class Gaussian:
    """exp(-γ‖x - y‖² / m), with m the mean of ‖x - y‖² over the training rows."""

    sharpness: float  # γ

    def width(self, X: Matrix) -> float:
        variance = squared_norms(X).mean() - (X.mean(axis=0) ** 2).sum()  # m / 2
        return float(np.sqrt(variance / self.sharpness)) if variance > 1e-12 else 1.0

    def __call__(self, X: Matrix, width: float, queries: Matrix | None, dtype: DTypeLike) -> Array:
        return rbf_kernel(X, width, queries, dtype)


@dataclass(frozen=True)
class Laplacian:
    """exp(-γ‖x - y‖₁ / m), with m the mean of ‖x - y‖₁ over the training rows."""

    sharpness: float  # γ

    def width(self, X: Matrix) -> float:
        n = X.shape[0]
        # In a sorted column, value i is the larger of i pairs and the smaller of n - 1 - i.
        mean = 2 * (2 * np.arange(n) - n + 1) @ np.sort(dense(X), axis=0).sum(axis=1) / n**2
        return float(mean / self.sharpness) if mean > 1e-12 else 1.0

    def __call__(self, X: Matrix, width: float, queries: Matrix | None, dtype: DTypeLike) -> Array:
        if queries is None:
            distances = squareform(pdist(X, "cityblock"))
        else:
            distances = cdist(queries, X, "cityblock")
        return np.exp(distances / -width, dtype=dtype)


class _Basis(NamedTuple):
    """The centred kernel as UUᵀ, where UᵀU = diag(eigenvalues)."""

    U: Array
    eigenvalues: Array
    to_centres: Array  # turns weights on the columns of U into weights on the kernel's centres
    mean_row: Array  # of the kernel between the training rows and the centres


class KernelRidge:
    """Ridge regression of Y with a free intercept, at the ridge of least leave-one-out error.

    With hat matrix H and residuals R = Y - HY, a fit without the rows B would miss them by
    (I - H_BB)⁻¹ R_B. `held_out` leaves out one row at a time, and `batch_held_out` a run of
    consecutive rows. With `landmarks`, that many sampled rows are the only centres (Nyström).
    """

    def __init__(
        self, kernel: Gaussian | Laplacian, X: Matrix, Y: Array, landmarks: int | None = None
    ) -> None:
        n, mean = len(Y), Y.mean(axis=0)
        self._kernel, self._width = kernel, kernel.width(X)
        self.centres = X if landmarks is None else X[sample_rows(n, landmarks)]
        basis = self._exact_basis() if landmarks is None else self._landmark_basis(X)
        U, centred = basis.U, (Y - mean).astype(np.float32)

        inverses = 1 / (basis.eigenvalues + RIDGES[:, None])
        leverages = np.vstack([U[rows] ** 2 @ inverses.T for rows in blocks(*U.shape)]).T + 1 / n
        weights = inverses[:, :, None] * (U.T @ centred)
        errors = [
            squared_norms(centred - U @ W) @ (1 - h) ** -2
            for W, h in zip(weights, leverages, strict=True)
        ]
        best = np.argmin(errors)
        residuals = centred - U @ weights[best]

        self.ridge = float(RIDGES[best])
        self.held_out = Y - residuals / (1 - leverages[best, :, None])
        self.batch_held_out = Y.copy()
        for rows in batches(n):
            hat = (U[rows] * inverses[best]) @ U[rows].T + 1 / n
            self.batch_held_out[rows] -= np.linalg.solve(np.eye(len(hat)) - hat, residuals[rows])
        self._weights = (basis.to_centres @ weights[best]).astype(np.float64)
        self._intercept = mean - basis.mean_row @ self._weights

    def __call__(self, X: Matrix) -> Array:
        """The (m, q) scores of new rows."""
        K = self._kernel(self.centres, self._width, X, np.float64)
        return K @ self._weights + self._intercept

    def _exact_basis(self) -> _Basis:
        K = self._kernel(self.centres, self._width, None, np.float32)
        mean_row = K.mean(axis=1, dtype=np.float64)
        K -= mean_row
        K -= (mean_row - mean_row.mean())[:, None]
        eigenvalues, V = _spectrum(K)
        return _Basis(V * np.sqrt(eigenvalues), eigenvalues, V / np.sqrt(eigenvalues), mean_row)

    def _landmark_basis(self, X: Matrix) -> _Basis:
        n, m = X.shape[0], self.centres.shape[0]
        note(f"The kernels are approximated through {m:,} sampled rows.")
        among = self._kernel(self.centres, self._width, None, np.float64)
        root = linalg.cholesky(among + _LANDMARK_JITTER * np.eye(m)).astype(np.float32)
        K = np.empty((n, m), np.float32)
        for rows in blocks(n, m):
            K[rows] = self._kernel(self.centres, self._width, X[rows], np.float32)
        mean_row = K.mean(axis=0, dtype=np.float64)
        K -= mean_row
        U = linalg.solve_triangular(root, K.T, trans="T", overwrite_b=True, check_finite=False).T
        eigenvalues, V = _spectrum(U.T @ U)
        for rows in blocks(n, m):
            U[rows] = U[rows] @ V
        return _Basis(U, eigenvalues, linalg.solve_triangular(root, V), mean_row)


def batches(rows: int) -> list[slice]:
    """Runs of consecutive rows that cover them all."""
    return list(blocks(rows, 1, min(-(-rows // _BATCHES), _LARGEST_BATCH)))


def _spectrum(symmetric: Array) -> tuple[Array, Array]:
    eigenvalues, V = linalg.eigh(symmetric.T, driver="evd", overwrite_a=True, check_finite=False)
    return np.maximum(eigenvalues, _LEAST_EIGENVALUE), V
