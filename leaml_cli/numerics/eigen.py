"""Extreme eigenvectors of the sparse, positive semi-definite matrices M and B."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse

from leaml_cli.arrays import Array
from leaml_cli.notes import note
from leaml_cli.numerics.matrices import DENSE_ROWS
from leaml_cli.numerics.sharing import shared

_SPARE_VECTORS = 6
_TOLERANCE = 1e-4
# Beside the mean diagonal entry, eigenvalues below this share count as zero.
_ZERO = 1e-10
_MOST_STEPS = 60


@shared
def smallest_eigenvectors(A: sparse.csr_array, count: int) -> Array:
    """Eigenvectors 2 to count + 1 of A, as (n, count) orthonormal columns.

    The first is the constant vector, which M and B both send to zero. Fewer columns come back if
    A has too few rows.
    """
    n = A.shape[0]
    constant = np.full((n, 1), n**-0.5)
    if n <= 4 * (count + _SPARE_VECTORS):
        rest = linalg.null_space(constant.T)
        return rest @ linalg.eigh(rest.T @ (A @ rest))[1][:, :count]
    zero = _ZERO * (A.diagonal().mean() or 1)
    precondition = _inverse(A + zero * sparse.eye_array(n))
    block = np.random.default_rng(0).standard_normal((n, count + _SPARE_VECTORS))
    width, V, AV, steps = block.shape[1], block[:, :0], block[:, :0], block[:, :0]
    for _ in range(_MOST_STEPS):
        new = np.column_stack([precondition(block - block.mean(axis=0)), steps])
        new = linalg.qr(np.column_stack([constant, V, new]), mode="economic")[0][
            :, 1 + V.shape[1] :
        ]
        basis, images = np.column_stack([V, new]), np.column_stack([AV, A @ new])
        values, rotation = linalg.eigh(basis.T @ images, subset_by_index=(0, width - 1))
        steps = new @ rotation[V.shape[1] :] if V.size else steps
        V, AV = basis @ rotation, images @ rotation
        block = AV - V * values
        error = np.linalg.norm(block[:, :count], axis=0).max() / (values[count] + zero / _TOLERANCE)
        if error < _TOLERANCE:
            break
    else:
        note(f"The eigenvectors are approximate: their relative residual is {error:.0e}.")
    return V[:, :count]


def _inverse(A: sparse.csr_array) -> Callable[[Array], Array]:
    if A.shape[0] <= DENSE_ROWS:
        factor = linalg.cho_factor(A.toarray().T, lower=True, overwrite_a=True, check_finite=False)
        return lambda R: linalg.cho_solve(factor, R, check_finite=False)
    diagonal = A.diagonal()[:, None]
    return lambda R: R / diagonal
