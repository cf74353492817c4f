"""Measures between true distributions d and estimates p, each giving one value for each row.

The arrays are (labels, rows), so that every sum runs along the long axis. 0/0 and 0 ln 0 are 0.
"""

import numpy as np
from numpy.typing import NDArray

_EPSILON = np.finfo(np.float64).eps


def cheb(d: NDArray, p: NDArray) -> NDArray:
    return np.abs(d - p).max(axis=0)


def clark(d: NDArray, p: NDArray) -> NDArray:
    gaps = _relative_gaps(d, p)
    return np.sqrt(_dots(gaps, gaps))


def canberra(d: NDArray, p: NDArray) -> NDArray:
    return _relative_gaps(d, p).sum(axis=0)


def kl(d: NDArray, p: NDArray) -> NDArray:
    """The estimate is floored at epsilon, so that one zero does not make the mean infinite."""
    return _dots(d, np.log(np.where(d > 0, d / np.maximum(p, _EPSILON), 1)))


def cosine(d: NDArray, p: NDArray) -> NDArray:
    return _dots(d, p) / np.sqrt(_dots(d, d) * _dots(p, p))


def intersection(d: NDArray, p: NDArray) -> NDArray:
    return np.minimum(d, p).sum(axis=0)


def _relative_gaps(d: NDArray, p: NDArray) -> NDArray:
    total = d + p
    return np.abs(d - p) / np.where(total > 0, total, 1)


def _dots(A: NDArray, B: NDArray) -> NDArray:
    return np.einsum("ij,ij->j", A, B)
