"""Friedman's test of whether methods' ranks differ, in Iman and Davenport's F form."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import fdtrc, fdtri

from leaml_cli.errors import InputError
from leaml_cli.evaluation.ranks import ALPHA

# The F distribution is a poor guide to few data sets or few methods. For 2, 3 and 4 methods the
# exact one is used up to these many data sets, and for other small tables a sample of it.
_EXACT = {2: 200, 3: 30, 4: 10}
_SMALL, _PERMUTATIONS = 10, 50_000

Ranks = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Friedman:
    statistic: float
    critical: float  # a larger statistic is significant
    p_value: float
    distribution: Literal["F", "exact", "permutation"]

    @property
    def significant(self) -> bool:
        return self.statistic > self.critical


def friedman(ranks: ArrayLike, alpha: float = ALPHA) -> Friedman:
    """The test of (data sets, methods) ranks. Its statistic is infinite if all rows agree."""
    R = np.asarray(ranks, dtype=np.float64)
    if R.ndim != 2 or min(R.shape) < 2:
        raise InputError("The Friedman test needs at least two data sets and two methods.")
    n, k = R.shape
    statistic, exact = float(_statistic(R.sum(axis=0), n)), n <= _EXACT.get(k, 0)
    if not exact and (n >= _SMALL or k > _SMALL):
        freedom = (k - 1, (k - 1) * (n - 1))
        # No result is rarer than all rows agreeing.
        p = max(fdtrc(*freedom, statistic), math.exp((1 - n) * math.lgamma(k + 1)))
        return Friedman(statistic, float(fdtri(*freedom, 1 - alpha)), float(p), "F")
    sums, chances = (_enumerated if exact else _sampled)(tuple(map(tuple, np.sort(R).tolist())))
    values, places = np.unique(_statistic(sums, n), return_inverse=True)
    tails = np.bincount(places, chances)[::-1].cumsum()[::-1]
    p = chances[values[places] >= statistic].sum() + (0 if exact else 1 / (_PERMUTATIONS + 1))
    critical = float(values[tails > alpha].max())
    return Friedman(statistic, critical, min(1, float(p)), "exact" if exact else "permutation")


def _statistic(sums: NDArray, n: int) -> NDArray:
    """F = (n-1)χ² / (n(k-1) - χ²) from the rank sums, with both terms exact in floating point."""
    k = sums.shape[-1]
    spread = 12 * ((sums - n * (k + 1) / 2) ** 2).sum(axis=-1)
    with np.errstate(divide="ignore"):
        return (n - 1) * spread / (n * n * k * (k * k - 1) - spread)


@lru_cache(maxsize=16)
def _enumerated(ranks: Ranks) -> tuple[NDArray, NDArray]:
    """Every set of rank sums that shuffling within the rows can give, and its chance."""
    chances = {(0.0,) * len(ranks[0]): 1.0}
    for row in ranks:
        orders, after = set(permutations(row)), defaultdict[tuple[float, ...], float](float)
        for sums, chance in chances.items():
            for order in orders:
                after[tuple(sorted(map(float.__add__, sums, order)))] += chance / len(orders)
        chances = dict(after)
    return np.array(list(chances)), np.array(list(chances.values()))


@lru_cache(maxsize=16)
def _sampled(ranks: Ranks) -> tuple[NDArray, NDArray]:
    rng = np.random.default_rng(0)
    sums = np.sum([rng.permuted(np.tile(row, (_PERMUTATIONS, 1)), axis=1) for row in ranks], axis=0)
    return sums, np.full(_PERMUTATIONS, 1 / (_PERMUTATIONS + 1))
