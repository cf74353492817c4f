"""Kernel ridge regression that is cheap to repeat as its targets change.

Both forms fit f = KΘ + b to targets T, minimising α‖T - f‖² + ½tr(ΘᵀKΘ).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import linalg, sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.kernels import centre, own_kernel, rbf_kernel
from leaml_cli.numerics.low_rank import KernelMap, kernel_factor
from leaml_cli.numerics.matrices import blocks, compact
from leaml_cli.numerics.sharing import shared
from leaml_cli.numerics.symmetric import Symmetric, mirror

EXACT_ROWS = 6000
EMBEDDING_RANK = 512
_LARGE_DATA_RANK = 1024
_FEW_TARGETS = 0.08
_LEAST_SHARE, _FEWEST_DIRECTIONS = 0.01, 160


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
        self._inverse, self._mean_row, self._width = _centred_inverse(self._X, alpha)

    def all_ones(self, labels: int) -> Fit:
        """The fit whose Θ and b are all ones."""
        ones = np.ones((len(self._inverse), labels))
        return Fit(ones, len(ones) * self._mean_row[:, None] + ones)

    def fit(self, targets: Array) -> Fit:
        if (few := _few(targets)) is None:
            product = self._inverse @ (targets - targets.mean(axis=0)).astype(np.float32)
        else:
            product = (few.astype(np.float32) @ self._inverse).T
        theta = product.astype(np.float64, order="C")
        theta -= theta.mean(axis=0)
        return Fit(theta, targets - theta / (2 * self.alpha))

    def product(self, a: Fit, b: Fit) -> float:
        """tr(Θ_aᵀKΘ_b), so the penalty is half of a fit's product with itself."""
        return np.vdot(a.weights, b.f) - a.weights.sum(axis=0) @ self._intercept(b)

    def model(self, fit: Fit) -> KernelModel:
        terms = partial(rbf_kernel, self._X, self._width)
        return KernelModel(terms, fit.weights, self._intercept(fit))

    def _intercept(self, fit: Fit) -> Array:
        return fit.f.mean(axis=0) - self._mean_row @ fit.weights


@shared
def _centred_inverse(X: Matrix, alpha: float) -> tuple[Array, Array, float]:
    """The matrix that gives Θ from T, under 1ᵀΘ = 0; and the kernel's mean row and width."""
    kernel, mean_row, width = _centred_kernel(X)
    K = kernel.toarray(np.float32)
    K.flat[:: len(K) + 1] += 1 / (2 * alpha)
    factor = linalg.cho_factor(K.T, overwrite_a=True, check_finite=False)[0]
    return mirror(linalg.lapack.spotri(factor, overwrite_c=True)[0]).T, mean_row, width


@shared
def _centred_kernel(X: Matrix) -> tuple[Symmetric, Array, float]:
    """Centring removes the kernel's one large eigenvalue, so that float32 is then enough."""
    kernel, width = own_kernel(X, np.float64)
    return kernel, centre(kernel), width


class LowRankRidge:
    """In the span of K ≈ ΦΦᵀ, with a further penalty tr(fᵀRf), where R is `roughness`.

    R must send constants to zero. With `trim`, directions that a fit would all but ignore are left
    out, if there are many.
    """

    def __init__(
        self,
        X: Matrix,
        alpha: float,
        rank: int,
        roughness: Matrix | None = None,
        trim: bool = False,
    ) -> None:
        self.alpha = alpha
        self._map, self._mean, self._basis, self._gains, self._terms, self._ones = _diagonal_form(
            X, rank, roughness, _LEAST_SHARE / (2 * alpha) if trim else -np.inf
        )

    def all_ones(self, labels: int) -> Fit:
        v = np.outer(self._ones, np.ones(labels))
        return Fit(v, self._terms @ v + len(self._terms) * self._mean @ self._mean + 1)

    def fit(self, targets: Array) -> Fit:
        # In float32, rounding would send the SVR's iteration another way.
        few = _few(targets)
        pull = (targets.T if few is None else few) @ self._terms
        v = (pull / (self._gains + 1 / (2 * self.alpha))).T
        return Fit(v, self._terms @ v + targets.mean(axis=0))

    def product(self, a: Fit, b: Fit) -> float:
        return float(np.vdot(a.weights, b.weights))

    def model(self, fit: Fit) -> KernelModel:
        w = self._basis @ fit.weights
        terms = partial(rbf_kernel, self._map.landmarks, self._map.width)
        return KernelModel(terms, self._map.dual(w), fit.f.mean(axis=0) - self._mean @ w)


@shared
def _diagonal_form(
    X: Matrix, rank: int, roughness: Matrix | None, least_gain: float
) -> tuple[KernelMap, Array, Array, Array, Array, Array]:
    """φ and its mean row; the basis B in which the penalty is I and ΦᵀΦ diagonal; that diagonal;
    ΦB; and the weights in B of the fit whose Θ is all ones.
    """
    phi, kernel_map = kernel_factor(X, rank)
    # With Φ centred, f = Φw + b and the best b is the targets' mean.
    phi = np.subtract(phi, mean := phi.mean(axis=0), order="C")
    penalty = np.eye(len(mean)) + (0 if roughness is None else 2 * phi.T @ (roughness @ phi))
    gains, basis = linalg.eigh(phi.T @ phi, penalty)
    kept = gains >= min(least_gain, gains[-_FEWEST_DIRECTIONS:][0])
    gains, basis = gains[kept], basis[:, kept]
    return kernel_map, mean, basis, gains, phi @ basis, len(phi) * mean @ penalty @ basis


def _few(targets: Array) -> sparse.csr_array | None:
    """The transposed targets, if so few are not 0 that a sparse product is the quicker."""
    if np.count_nonzero(filled := targets != 0) > _FEW_TARGETS * targets.size:
        return None
    labels, rows = np.divmod(np.flatnonzero(filled.T), len(targets))
    starts = np.searchsorted(labels, np.arange(targets.shape[1] + 1))
    return sparse.csr_array((targets[rows, labels], rows, starts), targets.T.shape)


Ridge: TypeAlias = ExactRidge | LowRankRidge


def kernel_ridge(X: Matrix, alpha: float) -> Ridge:
    exact = X.shape[0] <= EXACT_ROWS
    return ExactRidge(X, alpha) if exact else LowRankRidge(X, alpha, _LARGE_DATA_RANK)


def ridge_bytes(rows: int) -> int:
    """Roughly the memory that `kernel_ridge` needs."""
    return 22 * rows**2 if rows <= EXACT_ROWS else 20 * rows * _LARGE_DATA_RANK
