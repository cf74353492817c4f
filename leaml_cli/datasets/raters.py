"""A file with one row for each rating, summed into one row for each item."""

from dataclasses import replace

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.datasets.dataset import Ratings
from leaml_cli.datasets.readers.sheet import Sheet
from leaml_cli.errors import InputError
from leaml_cli.numerics.matrices import dense


def by_item(labels: Sheet, items: list[str], raters: list[str]) -> tuple[Sheet, Ratings, Array]:
    """The summed labels, each rater's own, and the item of each of the file's rows."""
    for row in (row for row, item in enumerate(items) if not item):
        raise InputError(f"{labels.place(row)}: the rating's identifier is empty.")
    values = dense(labels.values)
    values = (values > 0) * 1.0 if np.isin(values, (-1, 1)).all() else values
    item, rating = _numbered(items), _numbered(list(zip(items, raters, strict=True)))
    own, times = np.zeros((2, rating.max() + 1, values.shape[1]))
    np.add.at(own, rating, values)
    np.add.at(times, rating, values != 0)  # a rater's labels may stand on several rows
    for row in np.flatnonzero(times.max(axis=1)[rating] > 1)[::-1]:
        raise InputError(
            f"{labels.place(row)}: {raters[row]!r} has rated {items[row]!r} before. Keep one."
        )
    ratings, sums = Ratings(item[first_rows(rating)], own), np.zeros((item.max() + 1, own.shape[1]))
    np.add.at(sums, *ratings)
    return replace(labels.take(first_rows(item)), values=sums), ratings, item


def first_rows(numbers: Array) -> Array:
    return np.unique(numbers, return_index=True)[1]


def one_row_each(features: Sheet, item: Array) -> tuple[Sheet, list[str]]:
    """Each item's features, and the columns that differ between its ratings. Empty cells agree."""
    values = dense(features.values)
    low, high = np.full((2, item.max() + 1, values.shape[1]), np.nan)
    np.fmin.at(low, item, values)
    np.fmax.at(high, item, values)
    varying = [
        name
        for name, differs in zip(features.names, (low < high).any(axis=0), strict=True)
        if differs
    ]
    return replace(features.take(first_rows(item)), values=low).without(varying), varying


def _numbered(keys: list) -> Array:
    """A number for each different key, in the order in which they first appear."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
