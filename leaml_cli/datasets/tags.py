"""Labels that are written as words: columns of tags, of class names, or of lists."""

import re
from dataclasses import replace

import numpy as np

from leaml_cli.datasets.readers.lists import is_list, items
from leaml_cli.datasets.readers.sheet import Sheet, plain, plain_value
from leaml_cli.datasets.readers.spelling import is_gap, is_number, truth_values
from leaml_cli.errors import InputError
from leaml_cli.notes import note

MOST_LABEL_CELLS = 500_000_000
_SEPARATORS = ("|", ";", ",", "\n", "\t")


def holds_tags(sheet: Sheet) -> bool:
    """Whether the labels are the columns' values, rather than the columns themselves."""
    if len(sheet.names) == 1 and sheet.names[0] not in sheet.categories:
        values = np.unique(sheet.values[np.isfinite(sheet.values)]) if sheet.dense else [0]
        whole = not (np.asarray(values) % 1).any()
        return whole and not (set(values) <= {0, 1} or set(values) <= {-1, 1})
    vocabularies = [
        {plain(w) for w in sheet.categories.get(n, ()) if not is_gap(w)} for n in sheet.names
    ]
    if (
        any(n in sheet.problems and n not in sheet.lists for n in sheet.names)
        and len(sheet.names) > 1
    ):
        return False
    marks = set().union(*vocabularies)
    if truth_values(marks) is not None or all(len(words) < 2 for words in vocabularies):
        return False
    # Several columns of tags share their words. One word in a column of yes and no is a slip.
    spelt = [words for words in vocabularies if words]
    empty = [
        n for n in sheet.names if n not in sheet.categories and np.isnan(sheet.column(n)).all()
    ]
    slip = len(sheet.names) > 1 and any(truth_values([word]) for word in marks if len(word) > 1)
    return len(spelt) + len(empty) == len(sheet.names) and not slip


def count_tags(sheet: Sheet, separator: str | None) -> Sheet:
    """A column for each tag, with the number of times that each row has it."""
    columns = [sheet.text(name) for name in sheet.names]
    cells = sorted({cell for column in columns for cell in column} - {""})
    mark = (
        _separator(sheet, cells)
        if separator is None
        else {"none": "", "space": " "}.get(separator, separator)
    )
    spellings: dict[str, str] = {}
    written = {cell: _split(cell, mark) for cell in cells}
    tags = {
        cell: [spellings.setdefault(plain_value(tag), tag) for tag in own]
        for cell, own in written.items()
    }
    if tags != written:
        note(f"{sheet.names[0]} has tags that differ only in case or a dot. They count as one.")
    names = sorted(spellings.values(), key=_natural)
    if not names or len(names) * sheet.rows > MOST_LABEL_CELLS:
        raise InputError(
            f"{sheet.source}: {sheet.names[0]!r} holds {len(names):,} different tags. There must "
            f"be some, and rows times tags may be at most {MOST_LABEL_CELLS:,}."
        )
    places, counts = {name: j for j, name in enumerate(names)}, np.zeros((sheet.rows, len(names)))
    for column in columns:
        pairs = [
            (row, places[tag]) for row, cell in enumerate(column) for tag in tags.get(cell, ())
        ]
        np.add.at(counts, tuple(np.array(pairs, int).reshape(-1, 2).T), 1)
        counts[[cell == "?" for cell in column]] = np.nan
    return replace(sheet, names=names, values=counts, categories={}, problems={}, named=True)


def _split(cell: str, mark: str) -> list[str]:
    if is_gap(cell) and cell.casefold() != "na":  # NA may be a name
        return []
    parts = (
        items(cell)
        if is_list(cell)
        else cell.split(None if mark == " " else mark)
        if mark
        else [cell]
    )
    return [" ".join(part.split()) for part in parts if part.strip()]


def _natural(name: str) -> tuple[float, str]:
    return float(name) if re.fullmatch(r"-?\d+", name) else np.inf, name.casefold()


def _separator(sheet: Sheet, cells: list[str]) -> str:
    """What stands between a cell's tags, or "" if each cell is one name."""
    cells = [cell for cell in cells if not is_list(cell)]
    used = [mark for mark in _SEPARATORS if any(mark in cell for cell in cells)]
    if len(used) > 1:
        raise _unclear(sheet, f"has both {used[0]!r} and {used[1]!r} between its words")
    if used or not (long := [cell for cell in cells if len(cell.split()) > 1]):
        return "".join(used)
    words = [word for cell in cells for word in cell.split()]
    distinct = set(words)
    if all(map(is_number, distinct)) or len(cells) > 2 * len(distinct):
        return " "
    alone = any(word in distinct.intersection(cells) for cell in long for word in cell.split())
    if not alone and len(distinct) >= len(cells):
        return ""  # New York, New Jersey
    if re.search(r"[^isu]s$", plain(sheet.names[0])):  # tags, genres
        return " "
    raise _unclear(sheet, f"has {long[0]!r}, which could be one label or several")


def _unclear(sheet: Sheet, what: str) -> InputError:
    return InputError(
        f"{sheet.source}: {sheet.names[0]!r} {what}. Say what separates the labels: `separator` in "
        "a config, or --separator. It may be a sign, space or none."
    )
