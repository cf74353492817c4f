"""Solving with a sparse, positive definite matrix, in whichever way its pattern makes cheap."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import splu

from leaml_cli.arrays import Array
from leaml_cli.numerics.matrices import DENSE_ROWS

_MOST_BANDED_FLOPS = 2e11
# A round of sparse elimination pays if it removes this share of the rows.
_LEAST_SHARE = 0.045


def inverse(A: sparse.csr_array) -> Callable[[Array], Array]:
    """A's inverse where a factor is affordable, and otherwise its diagonal's."""
    if A.shape[0] <= DENSE_ROWS:
        return _exact_inverse(A)
    # Rows on a thin manifold give a narrow band and little fill. Rows in many dimensions fill the
    # factor, but their eigenvalues are far enough apart to do without it.
    place = np.argsort(reverse_cuthill_mckee(A, symmetric_mode=True))
    reach = place - np.minimum.reduceat(place[A.indices], A.indptr[:-1])
    if np.square(reach, dtype=float).sum() <= _MOST_BANDED_FLOPS:
        options = {"SymmetricMode": True}
        return splu(A.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options).solve
    diagonal = A.diagonal()[:, None]
    return lambda R: R / diagonal


def _exact_inverse(A: sparse.csr_array) -> Callable[[Array], Array]:
    """In many dimensions, most rows are few rows' neighbours. Only the hubs need a dense factor."""
    if (loose := _loose_rows(A)).mean() < _LEAST_SHARE:
        factor = linalg.cho_factor(A.toarray().T, lower=True, overwrite_a=True, check_finite=False)
        return lambda R: linalg.cho_solve(factor, R, check_finite=False)
    diagonal, links = A.diagonal()[loose, None], A[loose][:, ~loose]
    shares = sparse.csr_array(links / diagonal)
    solve_rest = _exact_inverse(A[~loose][:, ~loose] - links.T.tocsr() @ shares)

    def solve(R: Array) -> Array:
        V = np.empty(R.shape)
        V[~loose] = rest = solve_rest(R[~loose] - shares.T @ R[loose])
        V[loose] = R[loose] / diagonal - shares @ rest
        return V

    return solve


def _loose_rows(A: sparse.csr_array) -> Array:
    """A mask of rows with few entries, of which no two are linked, and which leaves some row."""
    n, sizes = A.shape[0], np.diff(A.indptr)
    loose, linked = np.zeros(n, bool), sizes > n / 15
    for row in np.argsort(sizes, kind="stable")[:-1].tolist():
        if not linked[row]:
            loose[row] = linked[A.indices[A.indptr[row] : A.indptr[row + 1]]] = True
    return loose
