"""Parquet files."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd
import pyarrow.parquet

from leaml_cli.datasets.readers.frames import from_frame
from leaml_cli.datasets.readers.table import Table
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError


def read_parquet(path: Path, spec: DataSpec, texts: Collection[str] = ()) -> Table:
    table = pyarrow.parquet.read_table(path)
    columns = {}
    for j, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if pyarrow.types.is_nested(column.type):
            raise InputError(f"{path}: {name!r} holds lists. Give each value a column of its own.")
        if pyarrow.types.is_decimal(column.type) or pyarrow.types.is_dictionary(column.type):
            column = column.cast("string")
        columns[j] = column.to_pandas()
    frame = pd.DataFrame(columns).set_axis(pd.RangeIndex(1, len(table) + 1))
    # pandas stores an index that has no name under this one.
    header = ["index" if name == "__index_level_0__" else name for name in table.column_names]
    return from_frame(str(path), frame, header, spec.decimal or ".", spec, texts)
