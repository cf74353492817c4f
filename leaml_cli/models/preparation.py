"""The steps that come before a method. Each is fitted on the training rows alone."""

from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    Normalizer,
    StandardScaler,
)

from leaml_cli.arrays import Inputs, Matrix, WithText
from leaml_cli.models.units import CommonUnit
from leaml_cli.notes import note
from leaml_cli.numerics.matrices import compact, dense, entries, stored_like

Scale = Literal["auto", "none", "zscore", "minmax", "maxabs", "unit"]

_SHIFTING = {"zscore": StandardScaler, "minmax": MinMaxScaler}  # zeros do not stay zeros
_SCALERS = _SHIFTING | {"auto": CommonUnit, "maxabs": MaxAbsScaler, "unit": Normalizer}


class Preparation(Pipeline):
    """Its steps pass on arrays, even if a user's code has asked scikit-learn for data frames."""

    @config_context(transform_output="default")
    def fit_transform(self, X: Inputs, y: object = None) -> Matrix:
        return super().fit_transform(X)

    @config_context(transform_output="default")
    def transform(self, X: Inputs) -> Matrix:
        return super().transform(X)


def preparation(X: Inputs, scale: Scale = "none") -> Preparation:
    """For rows like X. Only the numbers are scaled, and not the text's features."""
    if isinstance(X, WithText):
        from leaml_cli.models.text import TextFeatures

        parts = [(f"text{j}", TextFeatures(j)) for j in range(X.texts.shape[1])]
        if X.numbers.shape[1]:
            numbers = make_pipeline(FunctionTransformer(_numbers), preparation(X.numbers, scale))
            parts.insert(0, ("numbers", numbers))
        return Preparation([("join", FeatureUnion(parts)), ("csr", FunctionTransformer(_as_array))])
    steps = [("store", Compact()), ("fill", FillGaps())]
    if scale in _SHIFTING:
        steps.append(("dense", FunctionTransformer(dense)))
    return Preparation(steps if scale == "none" else [*steps, ("scale", _SCALERS[scale]())])


def _numbers(X: WithText) -> Matrix:
    return X.numbers


def _as_array(X: Any) -> Matrix:
    return sparse.csr_array(X)


class Compact(TransformerMixin, BaseEstimator):
    """Sparse if the training rows are mostly zeros, and dense otherwise, whatever the file."""

    def fit(self, X: Matrix, y: object = None) -> Self:
        self.like_ = compact(X)[:0].copy()
        return self

    def transform(self, X: Matrix) -> Matrix:
        return stored_like(X, self.like_)


class FillGaps(TransformerMixin, BaseEstimator):
    """Each column's mean for its missing values. Unlike SimpleImputer, it is quick without any."""

    def fit(self, X: Matrix, y: object = None) -> Self:
        missing, known = X != X, _filled(X, np.zeros(X.shape[1]))
        self.means_ = known.sum(axis=0) / np.maximum(X.shape[0] - missing.sum(axis=0), 1)
        return self

    def transform(self, X: Matrix) -> Matrix:
        if (filled := _filled(X, self.means_)) is not X:
            note("Missing values were filled with their column's mean over the training rows.")
        return filled


def _filled(X: Matrix, values: Any) -> Matrix:
    if not (missing := np.isnan(entries(X))).any():
        return X
    X = X.copy()
    columns = missing.nonzero()[1] if isinstance(X, np.ndarray) else X.indices[missing]
    entries(X)[missing] = values[columns]
    return X
