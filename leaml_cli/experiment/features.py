"""Filling and scaling features, by what the training rows alone show."""

from typing import Literal

import numpy as np
from scipy import sparse

from leaml_cli.arrays import Matrix
from leaml_cli.notes import note
from leaml_cli.numerics.matrices import dense

Scale = Literal["none", "zscore", "minmax", "maxabs", "unit"]


def prepare(train: Matrix, test: Matrix | None, scale: Scale) -> tuple[Matrix, Matrix | None]:
    """Both sets of rows with no missing value, and scaled."""
    parts = [train] if test is None else [train, test]
    if any(np.isnan(X.data if sparse.issparse(X) else X).any() for X in parts):
        parts = _fill(parts)
    if scale != "none":
        parts = _scale(parts, scale)
    return parts[0], None if test is None else parts[1]


def _fill(parts: list[Matrix]) -> list[Matrix]:
    from sklearn.impute import SimpleImputer

    note("Missing feature values were filled with their column's mean over the training rows.")
    imputer = SimpleImputer(keep_empty_features=True).fit(parts[0])
    return [imputer.transform(X) for X in parts]


def _scale(parts: list[Matrix], scale: Scale) -> list[Matrix]:
    from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, Normalizer, StandardScaler

    if scale in ("zscore", "minmax"):  # these shift, so zeros do not stay zeros
        parts = [dense(X) for X in parts]
    scaler = {
        "zscore": StandardScaler,
        "minmax": MinMaxScaler,
        "maxabs": MaxAbsScaler,
        "unit": Normalizer,
    }[scale]().fit(parts[0])
    return [scaler.transform(X) for X in parts]
