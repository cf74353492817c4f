"""Excel and OpenDocument workbooks. A sheet is read as its CSV would be, at full precision."""

import csv
import io
import re
import warnings
import zipfile
from pathlib import Path
from typing import IO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from leaml_cli.datasets.readers.delimited import parse_delimited
from leaml_cli.datasets.readers.opening import inner_name
from leaml_cli.datasets.readers.sheet import Expected, Sheet, plain
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError
from leaml_cli.names import resolve

MOST_CELLS = 50_000_000
_HEADER_ROWS = 50
# The end of a formula, and then no value or an empty one.
_NO_RESULT = re.compile(rb"f>\s*<(?:/|(?:\w+:)?v\s*(?:/>|></))")
_ZERO = re.compile(rb"f>\s*<(?:\w+:)?v>0<")

_Rows = list[list[object]]


def read(path: Path, file: IO[bytes], expected: Expected) -> Sheet:
    with CalamineWorkbook.from_filelike(file) as book:
        sheet = _choose(path, book, expected.spec)
    rows = _rows(sheet)
    _check_formulas(path, file, sheet.name, rows)
    # Cells merged downwards all show the top one's value.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if _shows_merging(path) else ():
        if top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    text.seek(0)
    return parse_delimited(str(path), text, expected)


def _shows_merging(path: Path) -> bool:
    """calamine cannot see an OpenDocument sheet's merged cells."""
    return inner_name(path).suffix.lower() != ".ods"


def _choose(path: Path, book: CalamineWorkbook, spec: DataSpec) -> CalamineSheet:
    """The sheet that is named, or the only one that could be meant."""
    visible = {
        about.name: about.visible == SheetVisibleEnum.Visible
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet
    }
    names = [resolve(spec.sheet, visible, "sheet")] if spec.sheet else visible
    sheets = [_load(path, book, name) for name in names]
    found = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1] or sheets[:1]
    asked = set(map(plain, spec.wanted))

    def has_header(sheet: CalamineSheet) -> bool:
        rows = _rows(sheet, _HEADER_ROWS)
        return any(asked <= {plain(str(cell)) for cell in row} for row in rows)

    for suits in (has_header, lambda sheet: visible[sheet.name]):
        found = list(filter(suits, found)) or found
    if len(found) > 1:
        raise InputError(
            f"{path} has data in the sheets {', '.join(repr(sheet.name) for sheet in found)}. "
            "Name one: `sheet: NAME` in a config, or --sheet NAME."
        )
    return found[0]


def _load(path: Path, book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=_shows_merging(path))
        bottom, right = sheet.end or (0, 0)
        if (bottom + 1) * (right + 1) <= MOST_CELLS:
            return sheet
    except CalamineError as error:
        if "limit exceeded" not in str(error):  # its own limit, which is above ours
            raise
    raise InputError(
        f"{path}: the sheet {name!r} spans more than the limit of {MOST_CELLS:,} cells. "
        "Delete the unused rows and columns, or save it as CSV."
    )


def _rows(sheet: CalamineSheet, count: int | None = None) -> _Rows:
    rows = sheet.to_python(False, count, preserve_errors=True, empty_as_none=True)
    return [list(map(_shown, row)) for row in rows]


def _shown(cell: object) -> object:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    return cell.value if isinstance(cell, CellError) else cell


def _check_formulas(path: Path, file: IO[bytes], name: str, rows: _Rows) -> None:
    """A program can write a formula with no result, or with 0 and a request to be recalculated."""
    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        names = archive.namelist()
        stale = any(
            b"fullCalcOnLoad" in archive.read(n) for n in names if n.endswith("workbook.xml")
        )
        parts = (archive.read(part) for part in names if "worksheets/" in part)
        if not any(_NO_RESULT.search(part) or (stale and _ZERO.search(part)) for part in parts):
            return
    import openpyxl  # slow, but it can see formulas

    values = {(i, j): c for i, row in enumerate(rows, 1) for j, c in enumerate(row, 1)}
    with warnings.catch_warnings(action="ignore"):
        sheet = openpyxl.load_workbook(file, read_only=True)[name]
        cells = (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f")
        results = {cell.coordinate: values.get((cell.row, cell.column)) for cell in cells}
    placeholders = stale and all(result == 0 for result in results.values())
    for place in (place for place, result in results.items() if result is None or placeholders):
        raise InputError(
            f"{path}: cell {place} has a formula with no stored result. "
            "Open the file in a spreadsheet, recalculate it, and save it."
        )
