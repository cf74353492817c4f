"""Low-rank representation (Liu et al., 2013): each row as a combination of all the rows."""

import numpy as np
from scipy import linalg, sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.notes import note
from leaml_cli.numerics.matrices import dense, squared_norms
from leaml_cli.numerics.sharing import shared

_LEAST_EIGENVALUE = 1e-12
_MOST_ROUNDS = 200


@shared
def low_rank_representation(X: Matrix, beta: float, gap: float = 1e-4) -> tuple[Array, Array]:
    """U and S, each (n, r), where C = USᵀ minimises ‖C‖_* + β‖E‖₂,₁ subject to Z = ZC + E.

    Z is the transpose of centred X = UΣVᵀ. With u_i and s_i the rows of U and S, the problem is
    to minimise ‖S‖_* + β Σ_i ‖Σ(u_i - s_i)‖. As ‖S‖_* is the least ½tr(SΩ⁻¹Sᵀ + Ω), the solver
    alternates between the best S for Ω and the best Ω for S, until the duality gap is below `gap`.
    That is the solution which the authors' augmented Lagrangian reaches in hundreds of rounds.
    """
    U, sigma = _principal_axes(X)
    if squared_norms(U / sigma).max() <= beta**2:
        return U, U
    scores, omega = U * sigma, np.eye(len(sigma))
    for _ in range(_MOST_ROUNDS):
        spread, axes = np.linalg.eigh(sigma[:, None] * omega * sigma)
        rotated = scores @ axes
        duals, errors = _shrink(rotated, np.maximum(spread, 1e-15 * spread[-1]), beta)
        subgradient = duals @ (axes.T * sigma)
        gram = subgradient.T @ subgradient
        values, vectors = np.linalg.eigh(omega @ gram @ omega)
        singular = np.sqrt(np.maximum(values, 1e-14))
        upper = singular.sum() + beta * errors.sum()
        lower = np.vdot(duals, rotated) / max(1, np.linalg.eigvalsh(gram)[-1]) ** 0.5
        previous, omega = omega, vectors * singular @ vectors.T
        if upper - lower <= gap * upper:
            break
    else:
        note(f"The low-rank representation is approximate: its gap is {1 - lower / upper:.0e}.")
    return U, subgradient @ previous


def _principal_axes(X: Matrix) -> tuple[Array, Array]:
    """U (n, r) and Σ (r,) of centred X, from the smaller of its two Gram matrices."""
    (n, d), mean = X.shape, X.mean(axis=0)
    if not sparse.issparse(X):
        X, mean = X - mean, np.zeros(d)
    if d < n:
        gram = dense(X.T @ X) - n * np.outer(mean, mean)
    else:
        gram = dense(X @ X.T)
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
    values, vectors = linalg.eigh(gram, driver="evd", overwrite_a=True, check_finite=False)
    kept = values > _LEAST_EIGENVALUE * max(1, values[-1])
    sigma, vectors = np.sqrt(values[kept]), np.ascontiguousarray(vectors[:, kept])
    if d >= n:
        return vectors, sigma
    vectors /= sigma
    U = X @ vectors
    U -= mean @ vectors
    return U, sigma


def _shrink(B: Array, spread: Array, beta: float) -> tuple[Array, Array]:
    """For each row b, the t that minimises ½ Σ t²/spread + β‖b - t‖, as t/spread and ‖b - t‖.

    t/spread = b/(spread + ν), with the least ν ≥ 0 that keeps its length within β. Newton's method
    on the reciprocal length climbs to that ν from below, as in a trust-region step.
    """
    squares = B * B
    nu = np.maximum(np.sqrt(squares.sum(axis=1)) / beta - spread[-1], 0)
    rows = np.flatnonzero(squares.any(axis=1))
    while rows.size:
        inverse = 1 / (spread + nu[rows, None])
        terms = squares[rows] * inverse * inverse
        length = terms.sum(axis=1)
        excess = np.maximum(np.sqrt(length) / beta - 1, 0)
        nu[rows] += excess * length / np.einsum("ij,ij->i", terms, inverse)
        rows = rows[excess > 1e-4]
    return B / (spread + nu[:, None]), beta * nu
