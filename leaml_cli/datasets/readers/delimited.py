"""CSV, TSV and other delimited text."""

import csv
import re
import warnings
from itertools import islice
from pathlib import Path
from typing import IO, Any, TextIO

import pandas as pd

from leaml_cli.datasets.readers.frames import from_cells, keeps_text
from leaml_cli.datasets.readers.layout import Layout, find_layout
from leaml_cli.datasets.readers.opening import as_text
from leaml_cli.datasets.readers.sheet import Expected, Sheet
from leaml_cli.errors import InputError

_SAMPLED_LINES = 300


def read(path: Path, file: IO[bytes], expected: Expected) -> Sheet:
    with as_text(path, file, expected.spec.encoding) as text:
        return parse_delimited(str(path), text, expected)


def parse_delimited(source: str, file: TextIO, expected: Expected) -> Sheet:
    try:
        layout = find_layout(source, list(islice(file, _SAMPLED_LINES)), expected)
        header = layout.header and layout.header + [""] * (layout.width - len(layout.header))
        texts = {j for j, name in enumerate(header or ()) if keeps_text(name, expected)}
        frame = _cells(source, file, layout, texts | layout.codes)
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(
            f"{source} is not a table: a quote is left open, or a row has more cells than the "
            f"header. Counting from the first row of data: {str(error).strip()}"
        ) from None
    return from_cells(source, frame, header, layout.decimal, expected)


def _cells(source: str, file: TextIO, layout: Layout, texts: set[int]) -> pd.DataFrame:
    def parsed(quoting: Any) -> pd.DataFrame:
        file.seek(0)
        for _ in range(layout.lines_above):
            file.readline()
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                file,
                sep=layout.delimiter,
                decimal=layout.decimal or ".",
                header=None,
                names=range(layout.width),
                dtype=dict.fromkeys(texts, str),
                quoting=quoting,
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=[""],
            )
        if not isinstance(frame.index, pd.RangeIndex):  # pandas makes an index of extra cells
            raise pd.errors.ParserError("the first row has too many.")
        return frame.set_axis(frame.index + layout.rows_above + 1)

    # Files with tabs are often written with no quoting at all, so a quote may be just a sign.
    unquoted = layout.delimiter == "\t" and _has_even_lines(file, layout)
    try:
        frame = parsed(csv.QUOTE_MINIMAL)
    except pd.errors.ParserError:
        if not unquoted:
            raise
        return parsed(csv.QUOTE_NONE)
    if (row := _swallowing_row(frame, layout)) is None:
        return frame
    if unquoted:
        return parsed(csv.QUOTE_NONE)
    raise InputError(
        f"{source}, row {row}: a quote opens a cell, and runs on over what look like further rows. "
        'Close it, or write a quote inside a cell as "".'
    )


def _has_even_lines(file: TextIO, layout: Layout) -> bool:
    file.seek(0)
    lines = islice(file, layout.lines_above, None)
    return all(line.count("\t") == layout.width - 1 for line in lines if line.strip())


def _swallowing_row(frame: pd.DataFrame, layout: Layout) -> int | None:
    """A row with a cell that holds whole rows. Prose has a space after its commas."""
    bare = re.escape(layout.delimiter) + ("" if layout.delimiter == "\t" else r"(?![ \n])")
    for j in (j for j in frame if not pd.api.types.is_numeric_dtype(frame[j])):
        for row, cell in frame[j].items():
            lines = cell.count("\n") if isinstance(cell, str) else 0
            if lines and len(re.findall(bare, cell)) >= lines * (layout.width - 1) > 0:
                return int(str(row))
    return None
