"""A file of rated rows: the true degrees of a few rows of a data set."""

from collections import Counter
from pathlib import Path

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.datasets.dataset import Dataset
from leaml_cli.datasets.labels import label_numbers
from leaml_cli.datasets.readers.formats import read_file
from leaml_cli.datasets.readers.sheet import Expected, Sheet
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError


def read_rated(path: Path, data: Dataset, spec: DataSpec) -> dict[int, Array]:
    """Degrees, percentages or counts, by their row in `data`. A blank row is not rated."""
    if data.ids is None:
        raise InputError(
            f"Rated rows are matched by identifier, and {spec.path} has none. Give both files "
            "such a column, and name it with --id."
        )
    reading = DataSpec(
        name="rated", path=path, labels=data.label_names, id=data.ids.name, encoding=spec.encoding
    )
    table = read_file(path, reading, Expected(reading, decimal=data.decimal))
    if not isinstance(table, Sheet):
        raise InputError(f"{path} should be a table, with {data.ids.name!r} and the labels.")
    keys = table.text(*table.resolve([data.ids.name]))
    nested = len(data.label_columns) == len(data.label_names) and table.matching(
        data.label_columns[0]
    )
    labels = table.select(table.resolve(data.label_columns if nested else data.label_names))
    values = label_numbers(labels)
    rows, repeats = {key: row for row, key in enumerate(data.ids.values)}, Counter(data.ids.values)
    rated: dict[int, Array] = {}
    for i in np.flatnonzero(~np.isnan(values).all(axis=1)):
        key, place = keys[i], table.place(i)
        if repeats[key] != 1:
            raise InputError(f"{place}: {spec.path} has {repeats[key] or 'no'} rows for {key!r}.")
        if rows[key] in rated:
            raise InputError(f"{place}: {key!r} is rated twice. Add up its ratings in one row.")
        rated[rows[key]] = _degrees(values[i], place)
    _check_rated(path, np.array(list(rated.values())))
    return rated


def _degrees(values: Array, place: str) -> Array:
    """An empty cell is 0 where the others leave no doubt: they are whole, or sum to 1 or 100."""
    given = np.nan_to_num(values)
    certain = (given == given.round()).all() or np.isclose(given.sum(), [1, 100], 0.02).any()
    if (given < 0).any() or not given.any() or (np.isnan(values).any() and not certain):
        raise InputError(
            f"{place}: a rated row needs a degree, a percentage or a count for every label: none "
            "below 0, and not all 0."
        )
    return given


def _check_rated(path: Path, values: Array) -> None:
    if not len(values):
        raise InputError(f"{path} has no rated row.")
    if np.isin(values, (0, 1)).all() and (len(values) > 30 or values.sum(axis=1).max() > 1):
        raise InputError(
            f"{path} holds only 0 and 1, like the labels. Rated rows say how much each label "
            "applies, as degrees, percentages or counts of several raters' votes."
        )
