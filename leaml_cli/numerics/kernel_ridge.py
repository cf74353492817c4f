"""Kernel ridge regression that is cheap to repeat as its targets change.

Both forms fit f = KΘ + b to targets T, minimising α‖T - f‖² + ½tr(ΘᵀKΘ).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import linalg

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.kernels import mean_distance, rbf_kernel
from leaml_cli.numerics.low_rank import KernelMap, kernel_factor
from leaml_cli.numerics.matrices import blocks, compact
from leaml_cli.numerics.sharing import shared

EXACT_ROWS = 6000
EMBEDDING_RANK = 512
_LARGE_DATA_RANK = 1024


class Fit(NamedTuple):
    weights: Array
    f: Array  # (n, q), on the training rows


@dataclass(frozen=True)
class KernelModel:
    terms: Callable[[Matrix], Array]
    weights: Array
    intercept: Array

    def __call__(self, X: Matrix) -> Array:
        """The (m, q) values of f at new rows."""
        parts = blocks(X.shape[0], len(self.weights), 2**23)
        return np.vstack([self.terms(X[rows]) @ self.weights for rows in parts]) + self.intercept


class ExactRidge:
    """With the whole kernel. A fit is one float32 product with a stored inverse."""

    def __init__(self, X: Matrix, alpha: float) -> None:
        self.alpha, self._X = alpha, compact(X)
        self._inverse, self._mean_row = _centred_inverse(self._X, alpha)

    def all_ones(self, labels: int) -> Fit:
        """The fit whose Θ and b are all ones."""
        ones = np.ones((len(self._inverse), labels))
        return Fit(ones, len(ones) * self._mean_row[:, None] + ones)

    def fit(self, targets: Array) -> Fit:
        centred = (targets - targets.mean(axis=0)).astype(np.float32)
        theta = (self._inverse @ centred).astype(np.float64)
        theta -= theta.mean(axis=0)
        return Fit(theta, targets - theta / (2 * self.alpha))

    def product(self, a: Fit, b: Fit) -> float:
        """tr(Θ_aᵀKΘ_b), so the penalty is half of a fit's product with itself."""
        return np.vdot(a.weights, b.f) - a.weights.sum(axis=0) @ self._intercept(b)

    def model(self, fit: Fit) -> KernelModel:
        terms = partial(rbf_kernel, self._X, mean_distance(self._X))
        return KernelModel(terms, fit.weights, self._intercept(fit))

    def _intercept(self, fit: Fit) -> Array:
        return fit.f.mean(axis=0) - self._mean_row @ fit.weights


@shared
def _centred_inverse(X: Matrix, alpha: float) -> tuple[Array, Array]:
    """The matrix that gives Θ from T, under 1ᵀΘ = 0; and the kernel's mean row."""
    K = rbf_kernel(X, mean_distance(X))
    mean_row = K.mean(axis=0)
    # Centring removes the kernel's one large eigenvalue, so that float32 is enough.
    K -= mean_row
    K -= (mean_row - mean_row.mean())[:, None]
    K.flat[:: len(K) + 1] += 1 / (2 * alpha)
    factor = linalg.cholesky(K.astype(np.float32).T, overwrite_a=True, check_finite=False)
    upper = linalg.lapack.spotri(factor, overwrite_c=True)[0]
    return upper + np.triu(upper, 1).T, mean_row


class LowRankRidge:
    """In the span of K ≈ ΦΦᵀ, with a further penalty tr(fᵀRf), where R is `roughness`.

    R must send constants to zero.
    """

    def __init__(self, X: Matrix, alpha: float, rank: int, roughness: Matrix | None = None) -> None:
        self.alpha = alpha
        self._map, self._mean, self._basis, self._gains, self._terms = _diagonal_form(
            X, rank, roughness
        )

    def all_ones(self, labels: int) -> Fit:
        w = np.outer(len(self._terms) * self._mean, np.ones(labels))
        v = np.linalg.solve(self._basis, w)
        return Fit(v, self._terms @ v + self._mean @ w + 1)

    def fit(self, targets: Array) -> Fit:
        # In float32, rounding would send the SVR's iteration another way.
        pull = targets.T @ self._terms
        v = (pull / (self._gains + 1 / (2 * self.alpha))).T
        return Fit(v, self._terms @ v + targets.mean(axis=0))

    def product(self, a: Fit, b: Fit) -> float:
        return float(np.vdot(a.weights, b.weights))

    def model(self, fit: Fit) -> KernelModel:
        w = self._basis @ fit.weights
        return KernelModel(self._map, w, fit.f.mean(axis=0) - self._mean @ w)


@shared
def _diagonal_form(
    X: Matrix, rank: int, roughness: Matrix | None
) -> tuple[KernelMap, Array, Array, Array, Array]:
    """φ and its mean row; the basis B in which the penalty is I and ΦᵀΦ diagonal; that; and ΦB."""
    phi, kernel_map = kernel_factor(X, rank)
    # With Φ centred, f = Φw + b and the best b is the targets' mean.
    phi = np.subtract(phi, mean := phi.mean(axis=0), order="C")
    penalty = np.eye(len(mean)) + (0 if roughness is None else 2 * phi.T @ (roughness @ phi))
    gains, basis = linalg.eigh(phi.T @ phi, penalty)
    return kernel_map, mean, basis, gains, phi @ basis


Ridge: TypeAlias = ExactRidge | LowRankRidge


def kernel_ridge(X: Matrix, alpha: float) -> Ridge:
    exact = X.shape[0] <= EXACT_ROWS
    return ExactRidge(X, alpha) if exact else LowRankRidge(X, alpha, _LARGE_DATA_RANK)


def ridge_bytes(rows: int) -> int:
    """Roughly the memory that `kernel_ridge` needs."""
    return 22 * rows**2 if rows <= EXACT_ROWS else 20 * rows * _LARGE_DATA_RANK
