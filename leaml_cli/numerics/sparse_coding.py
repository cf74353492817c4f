"""Each row as a sparse combination of the others, by the ADMM of MLFE's authors."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.notes import note
from leaml_cli.numerics.local_grams import local_grams
from leaml_cli.numerics.matrices import compact, dense, from_rows, squared_norms
from leaml_cli.numerics.neighbours import nearest

_MOST_ROUNDS = 1000
_ABSOLUTE, _RELATIVE = 1e-4, 1e-2

# Given right-hand sides for some rows, and which rows those are: (AᵀA + I)⁻¹ times each.
Solver = Callable[[Array, Array], Array]


def sparse_weights(X: Matrix, share: float, candidates: int | None = None) -> Matrix:
    """W (n, n). Row i minimises ½‖Aw - x_i‖² + λ_i‖w‖₁, with λ_i = share·‖Aᵀx_i‖∞.

    A has the other rows as its columns: all of them, or the `candidates` nearest to x_i.
    """
    X = compact(X)
    n = X.shape[0]
    if candidates is None or candidates >= n - 1:
        return _among_all(X, share)
    note(f"Each row is rebuilt from its {candidates} nearest rows, not from all {n - 1:,}.")
    patches = np.column_stack([np.arange(n), nearest(X, candidates)])
    weights = np.empty((n, candidates))
    for rows, grams in local_grams(X, patches, sparse.csr_array(X.shape), budget=2**20):
        weights[rows] = _among_few(grams[:, 1:, 1:], grams[:, 0, 1:], share)
    W = from_rows(patches[:, 1:], weights, n)
    W.eliminate_zeros()
    return W


def _among_all(X: Matrix, share: float) -> Array:
    products = dense(X @ X.T)
    n = len(products)
    Q = linalg.inv(products + np.eye(n))
    np.fill_diagonal(products, 0)
    rough, thin = Q.astype(np.float32), None
    if 3 * X.shape[1] < n:  # Q = I - ZZᵀ is then the cheaper product
        U, values, _ = linalg.svd(dense(X), full_matrices=False)
        thin = (U * values / np.hypot(values, 1)).astype(np.float32)

    def solve(R: Array, rows: Array) -> Array:
        inverse, own = Q if R.dtype == Q.dtype else rough, (np.arange(len(rows)), rows)
        W = R @ inverse if thin is None or inverse is Q else R - R @ thin @ thin.T
        # Leaving row i out of A changes Q by rank one.
        W -= (W[own] / inverse[rows, rows])[:, None] * inverse[rows]
        W[own] = 0
        return W

    return _admm(solve, products, share, n - 1).astype(np.float64)


def _among_few(grams: Array, products: Array, share: float) -> Array:
    k = grams.shape[1]
    exact = np.linalg.inv(grams + np.eye(k))
    rough, held = exact.astype(np.float32), np.arange(len(grams))

    def solve(R: Array, rows: Array) -> Array:
        nonlocal rough, held
        if len(rows) < len(held):
            rough, held = rough[np.searchsorted(held, rows)], rows
        return ((exact if R.dtype == exact.dtype else rough) @ R[:, :, None])[:, :, 0]

    return _admm(solve, products, share, k)


def _admm(solve: Solver, products: Array, share: float, size: int) -> Array:
    """All rows advance together, and each stops by its own residuals. `products` holds Aᵀx_i."""
    rows = np.arange(len(products))
    # Aᵀx can be huge beside w, so its part is solved once in float64. The rest is small.
    ridge = solve(products, rows).astype(np.float32)
    limit = (share * np.abs(products).max(axis=1, keepdims=True)).astype(np.float32)
    z, u, result = (np.zeros_like(ridge) for _ in range(3))
    floor = _ABSOLUTE * np.sqrt(size)

    def length(V: Array) -> Array:
        return np.sqrt(squared_norms(V))

    for _ in range(_MOST_ROUNDS):
        w = ridge + solve(z - u, rows)
        u += (w + z) / 2
        previous, z = z, u - np.clip(u, -limit, limit)  # soft thresholding
        u -= z
        going = length(w - z) >= floor + _RELATIVE * np.maximum(length(w), length(z))
        going |= length(z - previous) >= floor + _RELATIVE * length(u)
        if not going.all():
            result[rows[~going]] = z[~going]
            rows, ridge, limit, z, u = (a[going] for a in (rows, ridge, limit, z, u))
        if not len(rows):
            break
    result[rows] = z
    return result
