"""Kernel ridge regression whose held-out scores need no refit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.linalg.blas import strmm

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.blend.kernels import Kernel
from leaml_cli.notes import detail
from leaml_cli.numerics.economy import working_type
from leaml_cli.numerics.kernels import centre
from leaml_cli.numerics.matrices import blocks, sample_rows, squared_norms

RIDGES = np.logspace(-2, 3, 11, dtype=np.float32)
_TUNING_ROWS = 400
_LANDMARK_JITTER = 1e-4
_BATCHES = 15
_LARGEST_BATCH = 500


class _Fit(NamedTuple):
    weights: Array  # on the kernel's centres
    mean_row: Array  # of the kernel between the training rows and the centres
    residuals: Array
    slack: Callable[[slice], Array]  # a diagonal block of I - H
    own_slack: Array  # its diagonal


class KernelRidge:
    """Ridge regression of Y with a free intercept.

    The ridge is that of least leave-one-out error on a sample of the rows. With hat matrix H and
    residuals R = Y - HY, a fit without the rows B would miss them by (I - H_BB)⁻¹ R_B. `held_out`
    leaves out one row at a time and, if `batched`, `batch_held_out` a run of consecutive rows. With
    `landmarks`, that many sampled rows are the only centres (Nyström).
    """

    def __init__(
        self,
        kernel: Kernel,
        X: Matrix,
        Y: Array,
        landmarks: int | None = None,
        batched: bool = False,
    ) -> None:
        n, mean, kind = len(Y), Y.mean(axis=0), working_type(Y.size)
        self._kernel, self._width = kernel, kernel.width(X)
        chosen = sample_rows(n, landmarks or n)
        self.centres, centred = X[chosen] if landmarks else X, (Y - mean).astype(np.float32)
        K = kernel(self.centres, self._width, None, np.float64 if landmarks else np.float32)
        sample = sample_rows(len(K), _TUNING_ROWS)
        self.ridge = best_ridge(K[np.ix_(sample, sample)], centred[chosen[sample]])
        fit = self._through_landmarks(K, X, centred) if landmarks else self._exactly(K, centred)
        self.held_out = (Y - fit.residuals / (fit.own_slack[:, None] - 1 / n)).astype(kind)
        if batched:
            misses = [np.linalg.solve(fit.slack(b) - 1 / n, fit.residuals[b]) for b in batches(n)]
            self.batch_held_out = (Y - np.vstack(misses)).astype(kind)
        self._weights = fit.weights.astype(np.float64)
        self._intercept = mean - fit.mean_row @ self._weights

    def __call__(self, X: Matrix) -> Array:
        """The (m, q) scores of new rows."""
        K = self._kernel(self.centres, self._width, X, np.float64)
        return K @ self._weights + self._intercept

    def _exactly(self, K: Array, Y: Array) -> _Fit:
        mean_row = centre(K)
        T = _inverse_root(K, self.ridge)
        weights = T @ (T.T @ Y)
        weights -= weights.mean(axis=0)

        def slack(rows: slice) -> Array:
            part = T[rows, rows.start :]
            return self.ridge * (part @ part.T)

        return _Fit(weights, mean_row, self.ridge * weights, slack, self.ridge * squared_norms(T))

    def _through_landmarks(self, among: Array, X: Matrix, Y: Array) -> _Fit:
        n, m = X.shape[0], len(among)
        detail(f"The kernels are approximated through {m:,} sampled rows.")
        whitening = _inverse_root(among, _LANDMARK_JITTER).astype(np.float32)
        K = np.empty((n, m), np.float32)
        for rows in blocks(n, m, 2**23):
            K[rows] = self._kernel(self.centres, self._width, X[rows], np.float32)
        mean_row = K.mean(axis=0, dtype=np.float64)
        K -= mean_row.astype(np.float32)
        U = _times_triangle(K, whitening)
        T = _inverse_root(U.T @ U, self.ridge)
        U = _times_triangle(U, T)  # now H = UUᵀ
        along = U.T @ Y
        return _Fit(
            whitening @ (T @ along),
            mean_row,
            Y - U @ along,
            lambda rows: np.eye(rows.stop - rows.start, dtype=np.float32) - U[rows] @ U[rows].T,
            1 - squared_norms(U),
        )


def best_ridge(K: Array, Y: Array) -> float:
    """That of least leave-one-out error. One eigendecomposition serves them all."""
    centre(K := K.astype(np.float32))
    eigenvalues, V = linalg.eigh(K.T, driver="evd", overwrite_a=True, check_finite=False)
    eigenvalues, Y = np.maximum(eigenvalues, 0), Y - Y.mean(axis=0)
    kept, along = eigenvalues / (eigenvalues + RIDGES[:, None]), V.T @ Y
    slacks = 1 - 1 / len(K) - kept @ (V * V).T
    errors = [
        squared_norms(Y - V @ (share[:, None] * along)) @ slack**-2
        for share, slack in zip(kept, slacks, strict=True)
    ]
    return float(RIDGES[np.argmin(errors)])


def batches(rows: int) -> list[slice]:
    """Runs of consecutive rows that cover them all."""
    return list(blocks(rows, 1, min(-(-rows // _BATCHES), _LARGEST_BATCH)))


def _inverse_root(K: Array, ridge: float) -> Array:
    """The upper triangular T with TTᵀ = (K + ridge·I)⁻¹. It overwrites K."""
    K.flat[:: len(K) + 1] += ridge
    root = linalg.cholesky(K.T, overwrite_a=True, check_finite=False)
    return linalg.get_lapack_funcs("trtri", [root])(root, overwrite_c=True)[0]


def _times_triangle(A: Array, T: Array) -> Array:
    return strmm(1, T, A.T, trans_a=True, overwrite_b=True).T
