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


def euclidean(d: NDArray, p: NDArray) -> NDArray:
    return np.linalg.norm(d - p, axis=0)


def chi2(d: NDArray, p: NDArray) -> NDArray:
    return _dots(np.abs(d - p), _relative_gaps(d, p))


def fidelity(d: NDArray, p: NDArray) -> NDArray:
    return np.sqrt(d * p).sum(axis=0)


def js(d: NDArray, p: NDArray) -> NDArray:
    return (kl(d, (d + p) / 2) + kl(p, (d + p) / 2)) / 2


def spearman(d: NDArray, p: NDArray) -> NDArray:
    from scipy.stats import rankdata

    a, b = (rankdata(x, axis=0) - (len(x) + 1) / 2 for x in (d, p))
    return _correlation(_dots(a, b), _dots(a, a), _dots(b, b))


def kendall(d: NDArray, p: NDArray) -> NDArray:
    """τ_b."""
    sums = np.zeros((3, d.shape[1]))
    for j in range(1, len(d)):
        a, b = np.sign(d[:j] - d[j]), np.sign(p[:j] - p[j])
        sums += _dots(a, b), _dots(a, a), _dots(b, b)
    return _correlation(*sums)


def zero_one(d: NDArray, p: NDArray) -> NDArray:
    return _at_the_top(p, d < d.max(axis=0))


def error_probability(d: NDArray, p: NDArray) -> NDArray:
    return _at_the_top(p, 1 - d)


def mu(d: NDArray, p: NDArray) -> float:
    """Of all rows at once: the share of the uniform distribution's mean KL that is saved."""
    uniform = kl(d, np.full_like(d, 1 / len(d))).mean()
    return float(1 - np.minimum(kl(d, p), uniform).mean() / uniform) if uniform > 0 else np.nan


def _correlation(product: NDArray, first: NDArray, second: NDArray) -> NDArray:
    """0 where either row is constant, so that a flat estimate cannot drop rows from the mean."""
    return product / np.sqrt(np.where(first * second > 0, first * second, np.inf))


def _at_the_top(p: NDArray, losses: NDArray) -> NDArray:
    """The mean over the labels that tie for the largest estimate, so their order plays no part."""
    top = p == p.max(axis=0)
    return (top * losses).sum(axis=0) / top.sum(axis=0)


def _relative_gaps(d: NDArray, p: NDArray) -> NDArray:
    total = d + p
    return np.abs(d - p) / np.where(total > 0, total, 1)


def _dots(A: NDArray, B: NDArray) -> NDArray:
    return np.einsum("ij,ij->j", A, B)
