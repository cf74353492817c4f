"""Where the table stands in a delimited file, told from the file's first rows."""

import csv
import re
from dataclasses import dataclass
from itertools import islice
from statistics import median_high

from leaml_cli.datasets.readers.opening import DELIMITERS
from leaml_cli.datasets.readers.spelling import is_number, number, tidy
from leaml_cli.datasets.readers.table import plain
from leaml_cli.errors import InputError

_SAMPLED_COLUMNS = 60


@dataclass(frozen=True)
class Layout:
    delimiter: str
    decimal: str
    header: list[str] | None
    width: int
    # Before the first row of data: the rows as a spreadsheet counts them, and the file's lines.
    rows_above: int
    lines_above: int


def find_layout(source: str, lines: list[str], wanted: list[str], decimal: str | None) -> Layout:
    """`wanted` has names that the header should hold."""
    delimiter = max(DELIMITERS, key=lambda d: _numbers_found(lines, d))
    rows, ends = _split(lines, delimiter)
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        raise InputError(f"{source} is empty.")
    usual = median_high([count for count in filled if count > 1] or [1])
    first = next(i for i, count in enumerate(filled) if count >= max(min(usual, 2), usual - 1))
    asked = set(map(plain, wanted))
    hits = [
        len(asked & {plain(c) for c in row if not is_number(c)}) if asked else 0
        for row in rows[:50]
    ]
    if max(hits) and filled[hits.index(max(hits))] > usual / 2:
        first = hits.index(max(hits))
    has_header = _is_header(rows[first], rows[first + 1 : first + 21], asked)
    if not has_header:  # rows with gaps may come before the first full one
        first = next(i for i, row in enumerate(rows) if i == first or sum(map(is_number, row)) > 1)
    start = first + has_header
    cells = {cell for row in rows[start:] for cell in row if "," in cell or "." in cell}
    return Layout(
        delimiter,
        decimal or _decimal_mark(source, sorted(cells), delimiter),
        rows[first] if has_header else None,
        max(map(len, rows[first:])),
        start,
        ends[start - 1] if start else 0,
    )


def _split(lines: list[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The rows' cells, and the line on which each row ends."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, ends = [], []
    for row in reader:
        rows.append([tidy(cell) for cell in row])
        ends.append(reader.line_num)
    return rows, ends


def _numbers_found(lines: list[str], delimiter: str) -> int:
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    ends = (row[:_SAMPLED_COLUMNS] + row[_SAMPLED_COLUMNS:][-5:] for row in islice(rows, 60))
    try:
        # Padding around another delimiter would split at spaces just as well, so spaces come last.
        return sum(is_number(cell) for row in ends for cell in row) * (1 if delimiter == " " else 2)
    except csv.Error:
        return -1


def _is_header(row: list[str], below: list[list[str]], asked: set[str]) -> bool:
    names = [cell for cell in row if cell]
    if (
        names in ([str(i + start) for i in range(len(names))] for start in (0, 1))
        and len(names) > 2
    ):
        return True
    if not any(re.search(r"\d", cell) for cell in names) and not all(map(is_number, names)):
        return True
    for j, cell in enumerate(row):
        under = [other[j] for other in below if j < len(other) and other[j]]
        numeric = 2 * sum(map(is_number, under)) >= len(under)
        if numeric and number(cell) is None and not is_number(cell):
            return True
    return bool(asked) and asked <= set(map(plain, names))


def _decimal_mark(source: str, cells: list[str], delimiter: str) -> str:
    """The mark that the numbers prove: 0,5 does, and 1,234 does not."""
    proofs: dict[str, list[str]] = {".": [], ",": []}
    unclear = []
    for cell in cells[:: 1 + len(cells) // 5000]:
        marks = [mark for mark in proofs if number(cell, mark) is not None]
        if len(marks) == 1:
            proofs[marks[0]].append(cell)
        elif marks and is_number(cell):
            unclear.append(cell)
    if any(proofs.values()):  # a cell that goes against the others is refused with its row
        return max(proofs, key=lambda mark: len(proofs[mark]))
    for cell in unclear:
        if "," in cell or delimiter == ";":
            raise InputError(
                f"{source}: {cell!r} could have decimals or a thousands separator. Name the "
                'decimal mark: `decimal: ","` in a config, or --decimal ",".'
            )
    return "."
