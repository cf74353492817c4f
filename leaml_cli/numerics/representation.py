"""Low-rank representation (Liu et al., 2013): each row as a combination of all the rows."""

import numpy as np
from scipy import linalg

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.matrices import squared_norms
from leaml_cli.numerics.principal import centred, gram_eigenvectors
from leaml_cli.numerics.sharing import shared

_LEAST_EIGENVALUE = 1e-12
_GROWTH = 1.1
_TOLERANCE = 1e-4
_MOST_ROUNDS = 400


@shared
def low_rank_representation(X: Matrix, beta: float) -> tuple[Array, Array]:
    """U and S, each (n, r), where C = USᵀ minimises ‖C‖_* + β‖E‖₂,₁ subject to Z = ZC + E.

    Z is the transpose of centred X = UΣVᵀ. If no row of UΣ⁻¹ is longer than β, then C = UUᵀ.
    """
    U, sigma = _principal_axes(X)
    U, sigma = U.astype(np.float32), sigma.astype(np.float32)
    exact = squared_norms(U / sigma).max() <= beta**2
    return U, (U if exact else _augmented_lagrangian(U, sigma, beta))


def _augmented_lagrangian(U: Array, sigma: Array, beta: float) -> Array:
    """The authors' inexact ALM, transposed and on the principal axes, where A = ZU is diagonal.

    Its fast-growing μ can freeze it short of the minimum. LESC's published numbers rest on that.
    """
    Z, mu = U * sigma, 1e-6
    S, E, fit, rank = (np.zeros_like(Z) for _ in range(4))  # The last two are Λ₁/μ and Λ₂/μ.
    for _ in range(_MOST_ROUNDS):
        J = _shrink_singular_values(S + rank, 1 / mu)
        T = Z + fit
        S = (sigma * (T - E) + J - rank) / (1 + sigma**2)
        T -= sigma * S
        E = T * (1 - beta / np.maximum(mu * np.sqrt(squared_norms(T)), beta))[:, None]
        T -= E
        gap = S - J
        if np.abs(gap).max() < _TOLERANCE and np.abs(T - fit).max() < _TOLERANCE:
            break
        fit, rank, mu = T / _GROWTH, (rank + gap) / _GROWTH, mu * _GROWTH
    return S


def _shrink_singular_values(A: Array, amount: float) -> Array:
    """A (n, r), with its singular values lowered by `amount` but not below 0."""
    if np.vdot(A, A) <= amount**2 or np.linalg.norm(gram := A.T @ A, 1) <= amount**2:
        return np.zeros_like(A)
    values, vectors = linalg.eigh(gram, driver="evd", check_finite=False)
    kept = values > amount**2
    values, vectors = values[kept], vectors[:, kept]
    return np.linalg.multi_dot([A, vectors * (1 - amount / np.sqrt(values)), vectors.T])


def _principal_axes(X: Matrix) -> tuple[Array, Array]:
    """U (n, r) and Σ (r,) of centred X, from the smaller of its two Gram matrices."""
    values, vectors = gram_eigenvectors(X)
    kept = values > _LEAST_EIGENVALUE * max(1, values[-1])
    sigma, vectors = np.sqrt(values[kept]), np.ascontiguousarray(vectors[:, kept])
    if X.shape[1] > X.shape[0]:
        return vectors, sigma
    vectors /= sigma
    rows, centre = centred(X)
    U = rows @ vectors
    U -= centre @ vectors
    return U, sigma
