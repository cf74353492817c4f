"""Writing a value for each row and label, as CSV or TSV."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.datasets.dataset import Identifiers
from leaml_cli.errors import InputError
from leaml_cli.numerics.matrices import blocks
from leaml_cli.output import guard_formula, is_stream, replacing


def check_not_input(path: Path, inputs: Iterable[Path]) -> None:
    if path.is_file() and any(other.exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path} is an input, and would be overwritten. Choose another output.")


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    check_not_input(path, inputs)
    if not is_stream(path) and path.suffix.lower() not in (".csv", ".tsv", ".txt", ""):
        raise InputError(f"The output is CSV or TSV text, so name it {path.with_suffix('.csv')}.")


def write_rows(
    path: Path, ids: Identifiers | None, labels: list[str], groups: Mapping[str, Array]
) -> None:
    """Each group of columns is an (n, c) array, headed by the labels' names and its suffix."""
    header = [*([ids.name] if ids else []), *(n + suffix for suffix in groups for n in labels)]
    for name, count in Counter(header).items():
        if count > 1:
            raise InputError(f"Two columns of the output would be named {name!r}. Rename one.")
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="")
        writer = csv.writer(
            text, delimiter="\t" if path.suffix.lower() == ".tsv" else ",", lineterminator="\n"
        )
        writer.writerow(map(guard_formula, header))
        for rows in blocks(len(groups[""]), len(header), 2**18):
            columns = [
                column for array in groups.values() for column in np.transpose(array[rows]).tolist()
            ]
            first = [map(guard_formula, ids.values[rows])] if ids else []
            writer.writerows(zip(*first, *columns, strict=True))
        text.detach()
