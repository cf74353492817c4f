"""Columns that name or number the rows, and so describe nothing."""

import numpy as np

from leaml_cli.datasets.readers.sheet import Sheet, sounds_like_identifier, sounds_like_index
from leaml_cli.datasets.readers.spelling import is_prose

# With fewer rows, a column can count up, or differ on every row, by chance.
_FEWEST_COUNTED, _FEWEST_RISING = 4, 10


def find_identifiers(sheet: Sheet) -> list[str]:
    """All such columns, the likeliest identifier first."""
    counting = _counting(sheet)
    found = [name for name in sheet.names if name in counting or _identifies(sheet, name)]
    # A nameless column is the row numbers that pandas and R add, so it comes last.
    return sorted(
        found,
        key=lambda n: (
            sounds_like_index(n),
            n not in sheet.identifiers,
            not sounds_like_identifier(n),
        ),
    )


def _identifies(sheet: Sheet, name: str) -> bool:
    if name in sheet.identifiers:
        return True
    if sounds_like_identifier(name) or sounds_like_index(name):
        numbers = sheet.numbers(name)
        if numbers is not None and (np.nan_to_num(numbers) % 1).any():
            return False  # a measurement, whatever its heading
        if sounds_like_identifier(name) or sheet.differs_on_every_row(name):
            return True
    if name not in sheet.categories or name in sheet.problems or sheet.rows < _FEWEST_COUNTED:
        return False
    if not sheet.differs_on_every_row(name) or is_prose(sheet.categories[name]):
        return False
    numbers = sheet.numbers(name)  # text such as 007 is a code, and 0.07 is not
    return numbers is None or not (numbers % 1).any()


def _counting(sheet: Sheet) -> set[str]:
    """Whole numbers that run through the rows: consecutive in any order, or always rising."""
    values = sheet.values
    if not isinstance(values, np.ndarray) or sheet.rows < _FEWEST_COUNTED:
        return set()
    found, top = set(), values[:50]
    for j in np.flatnonzero((top == top.round()).all(axis=0) & (np.diff(top, axis=0) != 0).all(0)):
        if (name := sheet.names[j]) in sheet.categories or (values[:, j] % 1).any():
            continue
        steps, gaps = np.diff(values[:, j]), np.diff(np.sort(values[:, j]))
        rising = sheet.rows >= _FEWEST_RISING and abs(np.sign(steps).sum()) == len(steps)
        # A shuffled part of a longer file has gaps, but no measurement fills its range so densely.
        dense = sheet.rows >= 50 and gaps.min() > 0 and gaps.mean() < sheet.rows / 25
        if rising or dense or (gaps == 1).all():
            found.add(name)
    return found
