"""Where the table stands in a delimited file, told from the file's first rows."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from statistics import median_high

from leaml_cli.datasets.readers.opening import DELIMITERS
from leaml_cli.datasets.readers.sheet import Expected, plain
from leaml_cli.datasets.readers.spelling import is_code, is_number, number, tidy, truth_values
from leaml_cli.errors import InputError

_SAMPLED_COLUMNS = 60


@dataclass(frozen=True)
class Layout:
    delimiter: str
    decimal: str | None
    header: list[str] | None
    width: int
    # Before the first row of data: the rows as a spreadsheet counts them, and the file's lines.
    rows_above: int
    lines_above: int
    codes: set[int]  # the columns with cells such as 007


def find_layout(source: str, lines: list[str], expected: Expected) -> Layout:
    asked = set(map(plain, expected.spec.wanted))
    delimiter = max(DELIMITERS, key=lambda d: _evidence(lines, d, asked))
    rows, ends = _split(lines, delimiter)
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        raise InputError(f"{source} is empty.")
    usual = median_high([count for count in filled if count > 1] or [1])
    first = next(i for i, count in enumerate(filled) if count >= max(min(usual, 2), usual - 1))
    hits = [
        len(asked & {plain(c) for c in row if not is_number(c)}) if asked else 0
        for row in rows[:50]
    ]
    if max(hits) and filled[hits.index(max(hits))] > usual / 2:
        first = hits.index(max(hits))
    has_header = _is_header(rows[first], rows[first + 1 : first + 21], asked)
    if not has_header:  # rows with gaps may come before the first full one
        first = next(i for i, row in enumerate(rows) if i == first or _is_data(row))
    start = first + has_header
    cells = {cell for row in rows[start:] for cell in row if "," in cell or "." in cell}
    return Layout(
        delimiter,
        expected.spec.decimal or _decimal_mark(source, sorted(cells), delimiter, expected.decimal),
        rows[first] if has_header else None,
        max(map(len, rows[first:])),
        start,
        ends[start - 1] if start else 0,
        {j for row in rows[start:] for j, cell in enumerate(row) if is_code(cell)},
    )


def _split(lines: list[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The rows' cells, and the line on which each row ends."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, ends = [], []
    for row in reader:
        rows.append([tidy(cell) for cell in row])
        ends.append(reader.line_num)
    return rows, ends


def _is_value(cell: str) -> bool:
    return is_number(cell) or bool(truth_values([cell]))


def _is_data(row: list[str]) -> bool:
    return sum(map(_is_value, row)) > 1


def _evidence(lines: list[str], delimiter: str, asked: set[str]) -> tuple[int, int, int]:
    """For a delimiter: the asked headings that it finds, the values, and the rows of one length."""
    try:
        rows = list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 60))
    except csv.Error:
        return -1, 0, 0
    lengths = Counter(len(row) for row in rows if len(row) > 1)
    even = max(lengths.values(), default=0)
    if delimiter == " " and even < 0.7 * sum(map(any, rows)):
        return -1, 0, 0  # these are sentences
    headings = (
        max((len(asked & set(map(plain, row))) for row in rows[:20] if len(row) > 1), default=0)
        if asked
        else 0
    )
    ends = (row[:_SAMPLED_COLUMNS] + row[_SAMPLED_COLUMNS:][-5:] for row in rows)
    # Padding around another delimiter would split at spaces just as well, so spaces come last.
    values = sum(_is_value(cell) for row in ends for cell in row) * (1 if delimiter == " " else 2)
    single = len(rows) > 1 and len(rows[0]) == 1 and plain(rows[0][0]) in asked
    return (delimiter == ",") if single else headings, values, even


def _is_header(row: list[str], below: list[list[str]], asked: set[str]) -> bool:
    names = [cell for cell in row if cell]
    if (
        names in ([str(i + start) for i in range(len(names))] for start in (0, 1))
        and len(names) > 2
    ):
        return True
    if not any(re.search(r"\d", cell) for cell in names) and not all(map(_is_value, names)):
        return True
    if not any(map(any, below)) and any(map(is_number, names)):
        return False
    for j, cell in enumerate(row):
        under = [other[j] for other in below if j < len(other) and other[j]]
        numeric = 2 * sum(map(_is_value, under)) >= len(under)
        if numeric and number(cell) is None and not _is_value(cell):
            return True
    return bool(asked) and asked <= set(map(plain, names))


def _decimal_mark(source: str, cells: list[str], delimiter: str, usual: str | None) -> str | None:
    """The mark that the numbers prove, as 0,5 does and 1,234 does not; or else the usual one."""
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
    for cell in [] if usual else unclear:
        if "," in cell or delimiter == ";":
            raise InputError(
                f"{source}: {cell!r} could have decimals or a thousands separator. Name the "
                'decimal mark: `decimal: ","` in a config, or --decimal ",".'
            )
    return usual
