"""The rows that a user has had rated, in the forms that Python offers."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.errors import InputError


def rated_rows(rated: Any, shape: tuple[int, ...], *like: Any) -> tuple[Array, Array]:
    """The positions of the rated rows, and their distributions.

    `rated` is a mapping from rows to degrees, a DataFrame of some rows, or an (n, c) array with
    NaN in the other rows. The first DataFrame in `like` gives the names of the rows.
    """
    frame = next((table for table in like if hasattr(table, "columns")), None)
    if hasattr(rated, "columns"):
        names = list(getattr(like[0], "columns", []))
        if names and (absent := [name for name in names if name not in rated.columns]):
            raise InputError(f"rated has no column for the label {absent[0]!r}.")
        keys, values = list(rated.index), rated[names] if names else rated
    elif isinstance(rated, Mapping):
        keys, values = list(rated), list(rated.values()) or np.empty((0, shape[1]))
    else:
        keys, values, frame = list(range(shape[0])), rated, None
    D = np.asarray(values, dtype=float)
    if D.shape != (len(keys), shape[1]):
        raise InputError(
            f"rated has shape {D.shape}, but should be {(len(keys), shape[1])}. Give it as "
            "{row: degrees}, or as an array like the labels with NaN in the rows not rated."
        )
    rows, given = _positions(keys, frame, shape[0]), ~np.isnan(D).all(axis=1)
    for i in np.flatnonzero(given & ~(np.isfinite(D) & (D >= 0)).all(axis=1) | (D == 0).all(1)):
        raise InputError(
            f"The rated row {keys[i]!r} is {D[i].tolist()}, but should have a degree or a count "
            "for every label: none below 0, and not all 0."
        )
    order = np.argsort(rows[given])
    return rows[given][order], (D[given] / D[given].sum(axis=1, keepdims=True))[order]


def _positions(keys: list[Any], frame: Any, rows: int) -> Array:
    names = range(rows) if frame is None else frame.index
    places = {name: place for place, name in enumerate(names)}
    if len(places) < rows or len(set(keys)) < len(keys):
        raise InputError("Rated rows are matched by the index, but it repeats a value.")
    for key in keys:
        if key not in places:
            raise InputError(f"rated names the row {key!r}, which the data does not have.")
    return np.array([places[key] for key in keys], dtype=np.intp)
