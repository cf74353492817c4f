"""Bringing columns such as age, income and year to the size that the published methods assume."""

from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import StandardScaler

from leaml_cli.arrays import Matrix
from leaml_cli.notes import note
from leaml_cli.numerics.matrices import stored_like

_LARGE, _TINY = 10, 0.01


class CommonUnit(TransformerMixin, BaseEstimator):
    """z-scores, but only if some column is far from size 1: they blur embeddings and components.

    Columns of 0 and 1 are kept. A mostly zero column keeps its zeros, and its values get size 1.
    """

    def fit(self, X: Matrix, y: object = None) -> Self:
        moments = StandardScaler(with_mean=False).fit(X)
        spread, counts = np.sqrt(moments.var_), (X != 0).sum(axis=0)
        size, measured = np.hypot(moments.mean_, spread), counts > (X == 1).sum(axis=0)
        filled = measured & (counts > X.shape[0] / 2)
        drowned = filled & (moments.scale_ < _TINY * spread.max())
        self.needed_ = bool(
            size.max() > _LARGE
            or (size.max() > 1 and drowned.any())
            or (measured.any() and np.linalg.norm(spread) < _TINY)
        )
        typical = np.where(measured, size * np.sqrt(X.shape[0] / counts.clip(1)), 1)
        self.shift_, self.unit_ = moments.mean_ * filled, np.where(filled, moments.scale_, typical)
        return self

    def transform(self, X: Matrix) -> Matrix:
        if not self.needed_:
            return X
        note(
            "The features were standardised, since their units would mislead the method. To keep "
            "them as they are, set `scale: none` in a config, or --scale none."
        )
        if isinstance(X, np.ndarray):
            return (X - self.shift_) / self.unit_
        shifts = sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(self.shift_[None])
        return stored_like((X - shifts) / self.unit_, X)
