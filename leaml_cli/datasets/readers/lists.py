"""Cells that hold lists, as JSON, Python or NumPy write them."""

import json
import re
from typing import Any

import numpy as np
import pandas as pd

from leaml_cli.arrays import Array

_ITEM = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^,'"]+)""")
_BRACKETS = ("[]", "{}")


def is_list(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell[:1] + cell[-1:] in _BRACKETS
    return isinstance(cell, list | np.ndarray)


def items(cell: str) -> list[str]:
    """The items of a list that is written out."""
    try:
        return [item if isinstance(item, str) else json.dumps(item) for item in json.loads(cell)]
    except ValueError:
        inner = cell[1:-1]
        if not re.search("[,'\"]", inner) and not re.search(r"[^\s\d.e+-]", inner):
            return inner.split()
        return [item for parts in _ITEM.findall(inner) if (item := "".join(parts).strip())]


def written(cell: Any) -> Any:
    """A list as text, so that it can be compared and counted like any other cell."""
    if isinstance(cell, list | np.ndarray):
        return json.dumps(list(cell) if isinstance(cell, list) else cell.tolist(), default=str)
    return cell


def as_vectors(cells: pd.Series) -> Array | None:
    """The (n, k) numbers, if every cell lists k of them, and they are no sets of label numbers."""
    if cells.isna().any():
        return None
    try:
        rows = [items(cell) if isinstance(cell, str) else cell for cell in cells]
        values = np.array(rows, dtype=float)
    except (ValueError, TypeError):
        return None
    if values.ndim != 2 or values.shape[1] < 2:
        return None
    repeats = (np.diff(np.sort(values), axis=1) == 0).any()
    measured = (values != values.round()).any() or values.min() < 0
    return values if repeats or measured or np.ptp(values.sum(axis=1)) == 0 else None
