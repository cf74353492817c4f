"""Each row as a sparse combination of the others, by the ADMM of MLFE's authors."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.notes import detail
from leaml_cli.numerics.local_grams import local_grams
from leaml_cli.numerics.matrices import compact, dense, from_rows
from leaml_cli.numerics.neighbours import nearest

_MOST_ROUNDS = 1000
# A round is a short step along a path. Where that hardly bends, large problems take three in one.
_STRIDE, _MOST_BEND, _LARGE = 3, 0.04, 300
_ABSOLUTE, _RELATIVE = 1e-4, 1e-2

# From some rows' right-hand sides r, their numbers and their ridge solutions: (AᵀA + I)⁻¹(Aᵀx + r).
Solver = Callable[[Array, Array, Array], Array]


def sparse_weights(X: Matrix, share: float, candidates: int | None = None) -> Matrix:
    """W (n, n). Row i minimises ½‖Aw - x_i‖² + λ_i‖w‖₁, with λ_i = share·‖Aᵀx_i‖∞.

    A has the other rows as its columns: all of them, or the `candidates` nearest to x_i.
    """
    X = compact(X)
    n = X.shape[0]
    if candidates is None or candidates >= n - 1:
        return _among_all(X, share)
    detail(f"Each row is rebuilt from its {candidates} nearest rows, not from all {n - 1:,}.")
    patches = np.column_stack([np.arange(n), nearest(X, candidates)])
    weights = np.empty((n, candidates))
    for rows, grams in local_grams(X, patches, sparse.csr_array(X.shape), budget=2**20):
        weights[rows] = _among_few(grams[:, 1:, 1:], grams[:, 0, 1:], share)
    W = from_rows(patches[:, 1:], weights, n)
    W.eliminate_zeros()
    return W


def _among_all(X: Matrix, share: float) -> Array:
    products = dense(X @ X.T)
    n, Q, thin = len(products), _inverse(products), None
    np.fill_diagonal(products, 0)
    # Leaving row i out of A changes Q by rank one, and gives its ridge solution outright.
    ridge = (np.eye(n) - Q / Q.diagonal()[:, None]).astype(np.float32)
    Q = Q.astype(np.float32)
    if 3 * X.shape[1] < n:  # Q = I - ZZᵀ is then the cheaper product
        U, values, _ = linalg.svd(dense(X), full_matrices=False)
        thin = (U * values / np.hypot(values, 1)).astype(np.float32)

    def solve(R: Array, rows: Array, ridge: Array) -> Array:
        W, own = R @ Q if thin is None else R - R @ thin @ thin.T, (np.arange(len(rows)), rows)
        W += (1 + W[own])[:, None] * ridge
        W[own] = 0
        return W

    return _admm(solve, ridge, share * np.abs(products).max(axis=1), n - 1).astype(np.float64)


def _among_few(grams: Array, products: Array, share: float) -> Array:
    Q, held = _inverse(grams), np.arange(len(grams))
    ridge, Q = (Q @ products[:, :, None])[:, :, 0].astype(np.float32), Q.astype(np.float32)

    def solve(R: Array, rows: Array, ridge: Array) -> Array:
        nonlocal Q, held
        if len(rows) < len(held):
            Q, held = Q[np.searchsorted(held, rows)], rows
        return ridge + (Q @ R[:, :, None])[:, :, 0]

    return _admm(solve, ridge, share * np.abs(products).max(axis=1), grams.shape[1])


def _inverse(grams: Array) -> Array:
    """(G + I)⁻¹. Beside huge features I would be lost in rounding, so there it grows."""
    least = np.maximum(1, 1e-13 * np.linalg.trace(grams))[..., None, None]
    return np.linalg.inv(grams + least * np.eye(grams.shape[-1]))


def _admm(solve: Solver, ridge: Array, lambdas: Array, size: int) -> Array:
    """All rows advance together, and each stops by its own residuals.

    `ridge` is (AᵀA + I)⁻¹Aᵀx_i, the one part of a round that needs float64.
    """
    rows, limit = np.arange(len(ridge)), lambdas.clip(max=1e30)[:, None].astype(np.float32)
    z, u, result = (np.zeros_like(ridge) for _ in range(3))
    floor = _ABSOLUTE * np.sqrt(size)

    def length(V: Array) -> Array:
        return np.sqrt(np.vecdot(V, V))

    last, stride = np.zeros_like(z), np.ones(len(z), np.float32)
    left = _MOST_ROUNDS * stride
    while len(rows):
        w = solve(z - u, rows, ridge)
        move = w - z
        if size > _LARGE:
            straight = length(move - last) < _MOST_BEND * stride * length(move)
            last, stride = move, np.minimum(np.where(straight, _STRIDE, np.float32(1)), left)
        u += z + stride[:, None] / 2 * move
        previous, z = z, u - np.clip(u, -limit, limit)  # soft thresholding
        u -= z
        left -= stride
        going = length(w - z) >= floor + _RELATIVE * np.maximum(length(w), length(z))
        going |= length(z - previous) / stride >= floor + _RELATIVE * length(u)
        if not (going := going & (left > 0)).all():
            result[rows[~going]] = z[~going]
            state = rows, ridge, limit, z, u, last, left, stride
            rows, ridge, limit, z, u, last, left, stride = (a[going] for a in state)
    return result
