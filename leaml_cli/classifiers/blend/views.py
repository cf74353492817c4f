"""Views of the features in which no column counts for more because of its unit."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.matrices import compact, dense, stored_like

# A column, or a whole table, with a smaller share of non-zero values is treated like word counts.
_FILLED_SHARE = 0.25
_MOST_DEVIATIONS = 5.0
_TAIL = 0.02


class Views:
    """Maps of new rows, fitted on the rows of X. Constant columns are left out."""

    def __init__(self, X: Matrix) -> None:
        X = compact(X)
        n, varies = X.shape[0], dense(X.max(axis=0) != X.min(axis=0))
        # With no varying column any one will do: all training rows look the same.
        self._columns = np.flatnonzero(varies) if varies.any() else np.array([0])
        X = X[:, self._columns]
        counts = (X != 0).sum(axis=0)
        self.is_sparse = 0 < counts.mean() < _FILLED_SHARE * n
        self._filled = counts >= _FILLED_SHARE * n
        self._ladders = [_ladder(column) for column in dense(X[:, self._filled]).T]
        self._typical = abs(X[:, ~self._filled]).sum(axis=0) / np.maximum(counts[~self._filled], 1)
        in_level_order = np.r_[counts[self._filled], counts[~self._filled]]
        self._rarity = 1 + np.log((1 + n) / (1 + in_level_order))
        if not self.is_sparse:
            X = _tamed(dense(X))
            # Dividing by the peak first keeps squares from overflowing or vanishing.
            peak = _or_one(np.abs(X).max(axis=0))
            self._mean, self._spread = X.mean(axis=0), _or_one((X / peak).std(axis=0) * peak)

    def levels(self, X: Matrix) -> Matrix:
        """Values between -1 and 1, in each column's own order, with 0 kept as 0.

        A filled column gives its values' quantiles. In the others nearly every non-zero value has
        the same quantile, so x becomes x / (|x| + m), with m the mean size of those values.
        """
        X = X[:, self._columns]
        filled = dense(X[:, self._filled])
        for column, (values, quantiles) in zip(filled.T, self._ladders, strict=True):
            column[:] = np.interp(column, values, quantiles)
        rare = sparse.csr_array(X[:, ~self._filled])
        rare.sum_duplicates()
        rare.data /= _or_one(np.abs(rare.data) + self._typical[rare.indices])
        if self.is_sparse:
            return stored_like(sparse.hstack([sparse.csr_array(filled), rare]), rare)
        return np.hstack([filled, dense(rare)])

    def weighted(self, levels: Matrix) -> Matrix:
        """tf-idf: the levels, weighted by their column's rarity, in rows of length 1."""
        return sparse.csr_array(normalize(levels * self._rarity))

    def zscores(self, X: Matrix) -> Array:
        """Standard scores, clipped so that one wild value cannot set a row apart."""
        Z = (dense(X[:, self._columns]) - self._mean) / self._spread
        return np.clip(Z, -_MOST_DEVIATIONS, _MOST_DEVIATIONS)


def _ladder(column: Array) -> tuple[Array, Array]:
    """The distinct values, and their mid-quantiles less that of 0."""
    values, counts = np.unique(column, return_counts=True)
    quantiles = (np.cumsum(counts) - counts / 2) / len(column)
    return values, quantiles - np.interp(0, values, quantiles)


def _tamed(X: Array) -> Array:
    """X with values far outside the bulk of their column pulled in, lest they set its spread."""
    low = np.quantile(X, _TAIL, axis=0, method="higher")
    high = np.quantile(X, 1 - _TAIL, axis=0, method="lower")
    reach = np.where(high > low, 2 * (high - low), np.inf)
    return np.clip(X, low - reach, high + reach)


def _or_one(divisors: Array) -> Array:
    return np.where(divisors > 0, divisors, 1)
