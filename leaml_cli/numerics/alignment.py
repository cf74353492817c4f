"""Local tangent space alignment (Zhang and Zha, 2004)."""

import numpy as np
from scipy import sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.local_grams import local_grams
from leaml_cli.numerics.matrices import from_rows
from leaml_cli.numerics.neighbours import nearest, require_rows
from leaml_cli.numerics.sharing import shared

# Duplicate rows leave a patch fewer than d directions. Keeping the rest would make B indefinite.
_LEAST_EIGENVALUE = 1e-9


@shared
def tangent_alignment(X: Matrix, k: int, d: int) -> sparse.csr_array:
    """B (n, n): fᵀBf is how far f is from linear on each row's d-dimensional tangent space.

    A row's patch has k rows, itself included.
    """
    n = X.shape[0]
    require_rows(k, n, k)
    patches = np.column_stack([np.arange(n), nearest(X, k - 1)])
    misfits = np.empty((n, k, k))
    for rows, grams in local_grams(X, patches):
        V = _tangents(grams, d)
        misfits[rows] = np.eye(k) - 1 / k - V @ V.mT  # I - GGᵀ, with G = [1/√k, V]
    # B = Σ_i S_i misfit_i S_iᵀ, where S_i selects patch i.
    select = from_rows(patches.reshape(-1, 1), np.ones((n * k, 1)), n)
    return select.T.tocsr() @ from_rows(np.repeat(patches, k, axis=0), misfits.reshape(-1, k), n)


def _tangents(grams: Array, d: int) -> Array:
    """The top d eigenvectors of each centred Gram matrix, with zeros for those that it lacks."""
    grams = grams - grams.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(grams - grams.mean(axis=2, keepdims=True))
    real = values[:, -d:] > _LEAST_EIGENVALUE * values[:, -1:]
    return vectors[:, :, -d:] * real[:, None, :]
