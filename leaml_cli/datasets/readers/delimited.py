"""CSV, TSV and other delimited text."""

import csv
import warnings
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import TextIO

import pandas as pd

from leaml_cli.datasets.readers.frames import from_frame, keeps_text
from leaml_cli.datasets.readers.layout import find_layout
from leaml_cli.datasets.readers.opening import open_text
from leaml_cli.datasets.readers.table import Table
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError

_SAMPLED_LINES = 300


def read_delimited(path: Path, spec: DataSpec, texts: Collection[str] = ()) -> Table:
    """`texts` names columns that are text even where they look like numbers."""
    with open_text(path, spec.encoding) as file:
        return parse_delimited(str(path), file, spec, texts)


def parse_delimited(source: str, file: TextIO, spec: DataSpec, texts: Collection[str]) -> Table:
    try:
        layout = find_layout(source, list(islice(file, _SAMPLED_LINES)), spec.wanted, spec.decimal)
        header = layout.header and layout.header + [""] * (layout.width - len(layout.header))
        file.seek(0)
        for _ in range(layout.lines_above):
            file.readline()
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                file,
                sep=layout.delimiter,
                decimal=layout.decimal,
                header=None,
                names=range(layout.width),
                dtype={
                    j: str for j, name in enumerate(header or ()) if keeps_text(name, spec, texts)
                },
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=[""],
            )
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(
            f"{source} is not a table: a quote is left open, or a row has more cells than the "
            f"header. Counting from the first row of data: {str(error).strip()}"
        ) from None
    frame.index = pd.RangeIndex(len(frame)) + layout.rows_above + 1
    return from_frame(source, frame, header, layout.decimal, spec, texts)
