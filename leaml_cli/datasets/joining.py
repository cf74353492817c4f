"""Matching the rows of two files."""

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.datasets.readers.table import Table
from leaml_cli.errors import InputError


def rows_by_key(table: Table, column: str, wanted: list[str]) -> Array:
    """The row of `table` that has each of the wanted keys."""
    if (keys := table.text(column)) == wanted:
        return np.arange(len(keys))
    rows = {key: row for row, key in enumerate(keys)}
    for row, key in enumerate(keys):
        if rows[key] != row:
            raise InputError(
                f"{table.place(row)}: {column!r} is {key!r} here and again further down, so the "
                "rows cannot be matched by it."
            )
    for key in wanted:
        if key not in rows:
            raise InputError(f"{table.source} has no row for {key!r} in {column!r}.")
    return np.array([rows[key] for key in wanted])
