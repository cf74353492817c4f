"""Parquet files, and folders of them."""

from dataclasses import replace
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow.parquet

from leaml_cli.datasets.readers.frames import from_records
from leaml_cli.datasets.readers.sheet import Expected, Sheet


def read(path: Path, file: IO[bytes] | None, expected: Expected) -> Sheet:
    table = pyarrow.parquet.read_table(file or path)
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    while any(pyarrow.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pyarrow.types.is_decimal(column.type):
            column = column.cast("float64")
        elif pyarrow.types.is_dictionary(column.type):
            column = column.cast("string")
        # pandas stores an index that has no name under this one.
        columns["index" if name == "__index_level_0__" else name] = column.to_pandas()
    for counted in (each for each in index if isinstance(each, dict) and each["name"]):
        steps = range(counted["start"], counted["stop"], counted["step"])
        columns |= {counted["name"]: pd.Series(steps)} if len(steps) == len(table) else {}
    frame = pd.DataFrame(columns).set_axis(pd.RangeIndex(1, len(table) + 1))
    names = (each["name"] if isinstance(each, dict) else each for each in index)
    declared = ["index" if name == "__index_level_0__" else name for name in names]
    sheet = from_records(str(path), frame, expected, "row")
    return replace(sheet, identifiers=[name for name in declared if name in sheet.names])
