"""Ranks over data sets, and the tests on them (Demšar, JMLR 7, 2006)."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri

from leaml_cli.errors import InputError

ALPHA = 0.05
_SAME = 1e-12  # values this close, for their size, differ only by floating-point error


def rank_rows(values: ArrayLike, higher_is_better: bool = False) -> NDArray:
    """Ranks within each row of (data sets, methods). The best is 1, and ties share their mean."""
    errors = np.asarray(values, dtype=np.float64) * (-1 if higher_is_better else 1)
    if errors.ndim != 2 or np.isnan(errors).any():
        raise InputError("Ranks need a table of data sets by methods, with no gaps.")
    ranks = np.empty_like(errors)
    for row, out in zip(errors, ranks, strict=True):
        order = np.argsort(row)
        apart = ~np.isclose(row[order][1:], row[order][:-1], rtol=_SAME, atol=0)
        sizes = np.diff(np.flatnonzero(np.r_[True, apart, True]))
        out[order] = np.repeat(sizes.cumsum() - (sizes - 1) / 2, sizes)
    return ranks


def bonferroni_dunn_quantile(methods: int, alpha: float = ALPHA) -> float:
    return float(-ndtri(alpha / (2 * (methods - 1))))


def nemenyi_quantile(methods: int, alpha: float = ALPHA) -> float:
    """The quantile of the range of `methods` standard normals, over √2."""
    z, step = np.linspace(-10, 10, 401, retstep=True)
    weights = methods * step * np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
    low, high = 0.0, 20.0
    while high - low > 1e-10:
        width = (low + high) / 2
        if weights @ (ndtr(z + width) - ndtr(z)) ** (methods - 1) < 1 - alpha:
            low = width
        else:
            high = width
    return low / math.sqrt(2)


def bonferroni_dunn(methods: int, datasets: int, alpha: float = ALPHA) -> float:
    """The critical difference in average rank between a control and any other method."""
    return bonferroni_dunn_quantile(methods, alpha) * _standard_error(methods, datasets)


def nemenyi(methods: int, datasets: int, alpha: float = ALPHA) -> float:
    """The critical difference in average rank between any two methods."""
    return nemenyi_quantile(methods, alpha) * _standard_error(methods, datasets)


def _standard_error(methods: int, datasets: int) -> float:
    return math.sqrt(methods * (methods + 1) / (6 * datasets))


def differ(rank: float, other: float, critical_difference: float) -> bool:
    return bool(abs(rank - other) >= critical_difference)


def groups(average_ranks: dict[str, float], critical_difference: float) -> list[list[str]]:
    """The largest groups of two or more methods of which no two differ, best first."""
    names = sorted(average_ranks, key=average_ranks.__getitem__)
    found: list[list[str]] = []
    for index, first in enumerate(names):
        group = [
            name
            for name in names[index:]
            if not differ(average_ranks[first], average_ranks[name], critical_difference)
        ]
        if len(group) > 1 and not (found and found[-1][-1] == group[-1]):
            found.append(group)
    return found
