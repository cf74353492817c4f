"""The smallest and the largest eigenvectors of sparse, positive semi-definite matrices."""

from contextlib import suppress

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh

from leaml_cli.arrays import Array
from leaml_cli.notes import detail, note
from leaml_cli.numerics.elimination import inverse
from leaml_cli.numerics.matrices import DENSE_ROWS
from leaml_cli.numerics.sharing import shared
from leaml_cli.numerics.weights import ReconstructionCost

_SPARE_VECTORS = 4
_TOLERANCE = 1e-4
# Beside the mean diagonal entry, eigenvalues below this share count as zero.
_ZERO = 1e-10
# With fewer rows than this for each vector, a dense solver is the quicker.
_ROWS_PER_VECTOR = 10


@shared
def smallest_eigenvectors(A: sparse.csr_array | ReconstructionCost, count: int) -> Array:
    """Eigenvectors 2 to count + 1 of A, as (n, count) orthonormal columns.

    The first is the constant vector, which M and B both send to zero. Fewer columns come back if
    A has too few rows.
    """
    n = A.shape[0]
    constant = np.full((n, 1), n**-0.5)
    zero = _ZERO * (A.diagonal().mean() or 1)
    if not count:
        return np.empty((n, 0))
    if n <= _ROWS_PER_VECTOR * (count + _SPARE_VECTORS):
        whole = A.tocsr().toarray()
        whole += (1 + 2 * linalg.norm(whole, 1)) / n  # the constant now comes last
        values, vectors = linalg.eigh(whole.T, overwrite_a=True, driver="evd")
        values, vectors = values[:-1], vectors[:, :-1]
    else:
        values, vectors = _lobpcg(A, constant, count, zero)
    if len(values) > count and values[count] < zero / 100:
        note(
            f"The embedding is not unique: the neighbourhoods leave more than {count} directions "
            "free. More neighbours would tie them down."
        )
    return vectors[:, :count].copy()


def largest_eigenvectors(A: sparse.csr_array, count: int) -> Array:
    """The (n, count) eigenvectors of the largest eigenvalues, largest first."""
    if count >= A.shape[0]:
        return linalg.eigh(A.toarray())[1][:, ::-1]
    return eigsh(A, count, v0=np.random.default_rng(0).standard_normal(A.shape[0]))[1][:, ::-1]


def eigen_bytes(rows: int) -> int:
    """Roughly the memory that `smallest_eigenvectors` needs."""
    return 8 * rows**2 if rows <= DENSE_ROWS else 20_000 * rows


def extend_basis(basis: Array, block: Array) -> Array:
    """Orthonormal columns that span what `block` adds to the orthonormal `basis`."""
    # The second pass removes what rounding left behind.
    for _ in range(2):
        block = block - (block.T @ basis @ basis.T).T
        block = _orthonormal(block)
    return block


def _orthonormal(block: Array) -> Array:
    """Q of a tall block's QR: by the far quicker Cholesky form unless columns nearly coincide."""
    gram = block.T @ block
    # SciPy's routines would wake a second BLAS, whose threads hold up NumPy's.
    with suppress(np.linalg.LinAlgError):
        triangle = np.linalg.cholesky(gram)
        if (triangle.diagonal() ** 2 > 1e-10 * gram.diagonal()).all():
            return (np.linalg.inv(triangle) @ block.T).T
    return np.linalg.qr(block)[0]


def _lobpcg(
    A: sparse.csr_array | ReconstructionCost, constant: Array, count: int, zero: float
) -> tuple[Array, Array]:
    """Knyazev's block method, kept stable by an orthonormal basis (Hetmaniuk and Lehoucq).

    SciPy's version breaks down on the clustered zeros that M and B have.
    """
    n, width = A.shape[0], count + _SPARE_VECTORS
    precondition = inverse(A.tocsr() + zero * sparse.eye_array(n))
    # Columns: the constant, the estimates, their last steps, and the preconditioned residuals.
    basis, images = (np.zeros((n, 1 + 3 * width), order="F") for _ in range(2))
    basis[:, :1], kept = constant, 1
    residuals = np.random.default_rng(0).standard_normal((n, width))
    residuals -= residuals.mean(axis=0)
    # Fuller rows make a step dearer, and the eigenvalues better separated.
    for _ in range(max(30, 14_000 // (50 + A.nnz // n))):
        end = kept + width
        basis[:, kept:end] = extend_basis(basis[:, :kept], precondition(residuals))
        images[:, kept:end] = A @ basis[:, kept:end]
        values, rotation = np.linalg.eigh(basis[:, 1:end].T @ images[:, 1:end])
        best, rest = rotation[:, :width], rotation[:, width:]
        rotation = np.column_stack([best, rest @ np.linalg.qr(rest[:width].T)[0]])
        kept = 1 + rotation.shape[1]
        for array in (basis, images):
            array[:, 1:kept] = (rotation.T @ array[:, 1:end].T).T
        vectors = basis[:, 1 : 1 + width]
        residuals = images[:, 1 : 1 + width] - vectors * values[:width]
        error = np.linalg.norm(residuals[:, :count], axis=0).max() / (values[count] + 100 * zero)
        if error < _TOLERANCE:
            break
    else:
        detail(f"The eigenvectors are approximate: their relative residual is {error:.0e}.")
    return values[:width], vectors
