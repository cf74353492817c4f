"""Excel workbooks. A sheet is read as the CSV file that it would be saved as, at full precision."""

import csv
import io
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any

import openpyxl

from leaml_cli.datasets.readers.delimited import parse_delimited
from leaml_cli.datasets.readers.table import Table, plain
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError
from leaml_cli.names import resolve

MOST_CELLS = 50_000_000


def read_workbook(path: Path, spec: DataSpec, texts: Collection[str] = ()) -> Table:
    with warnings.catch_warnings(action="ignore"):  # of styles and extensions that go unread
        sheet = _choose(path, openpyxl.load_workbook(path, data_only=True), spec)
        if sheet.max_row * sheet.max_column > MOST_CELLS:
            raise InputError(
                f"{path}: the sheet spans {sheet.dimensions}, and the limit is {MOST_CELLS:,} "
                "cells. Delete the unused rows and columns, or save it as CSV."
            )
        rows = [list(row) for row in sheet.iter_rows(values_only=True)]
        if any(None in row for row in rows):
            _check_formulas(path, sheet)
    for merged in sheet.merged_cells.ranges:  # cells merged downwards all show the top one's value
        for row in rows[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    text.seek(0)
    return parse_delimited(str(path), text, spec, texts)


def _choose(path: Path, book: Any, spec: DataSpec) -> Any:
    """The sheet that is named, or the only one that could be meant."""
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if spec.sheet:
        return sheets[resolve(spec.sheet, sheets, "sheet")]
    found = [s for s in sheets.values() if s.max_row > 1 and s.max_column > 1] or book.worksheets[
        :1
    ]
    asked = set(map(plain, spec.wanted))

    def has_header(sheet: Any) -> bool:
        rows = sheet.iter_rows(max_row=min(50, sheet.max_row), values_only=True)
        return any(asked <= {plain(str(cell)) for cell in row} for row in rows)

    for suits in (has_header, lambda sheet: sheet.sheet_state == "visible"):
        found = list(filter(suits, found)) or found
    if len(found) > 1:
        raise InputError(
            f"{path} has data in the sheets {', '.join(repr(s.title) for s in found)}. "
            "Name one: `sheet: NAME` in a config, or --sheet NAME."
        )
    return found[0]


def _check_formulas(path: Path, sheet: Any) -> None:
    """A program can write a formula without its result, which would pass for an empty cell."""
    with path.open("rb") as file:
        for row in openpyxl.load_workbook(file, read_only=True)[sheet.title].iter_rows():
            for formula in (cell for cell in row if cell.data_type == "f"):
                result = sheet[formula.coordinate]
                if result.value is None and result.data_type == "n":
                    raise InputError(
                        f"{path}: cell {formula.coordinate} has a formula with no stored result. "
                        "Open the file in a spreadsheet and save it."
                    )
