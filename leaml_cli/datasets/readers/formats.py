"""Choosing a file's reader, and turning whatever goes wrong into a message."""

import zipfile
from collections.abc import Collection
from pathlib import Path

from leaml_cli.arrays import Matrix
from leaml_cli.datasets.readers.opening import check_file, check_size
from leaml_cli.datasets.readers.table import Table
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError

_DELIMITED = (".csv", ".tsv", ".tab", ".txt", ".dat")
_SUFFIXES = (*_DELIMITED, ".xlsx", ".xlsm", ".parquet", ".pq", ".arff", ".mat", ".npz", ".npy")


def is_data_file(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def read_file(path: Path, spec: DataSpec, texts: Collection[str] = ()) -> Table | dict[str, Matrix]:
    """A table of columns, or matrices by name. `texts` names columns that are text."""
    check_file(path)
    if (suffix := path.suffix.lower()) not in _SUFFIXES:
        raise InputError(
            f"{path} has an ending that leaml does not read. Save it as {', '.join(_SUFFIXES)}."
        )
    try:
        if suffix in (".xlsx", ".xlsm", ".npz"):
            with zipfile.ZipFile(path) as archive:
                check_size(path, sum(member.file_size for member in archive.infolist()))
        return _read(path, suffix, spec, texts)
    except (InputError, MemoryError, PermissionError):
        raise
    except ModuleNotFoundError as error:
        raise InputError(
            f'Reading {path} needs {error.name}. Install leaml with its "formats" extra.'
        ) from None
    except Exception as error:
        # The libraries have no one error for a damaged file.
        raise InputError(f"{path} is damaged, or is not a {suffix} file: {error}") from None


def _read(
    path: Path, suffix: str, spec: DataSpec, texts: Collection[str]
) -> Table | dict[str, Matrix]:
    # Each reader is imported when it is needed, since some are slow to import or optional.
    match suffix:
        case ".arff":
            from leaml_cli.datasets.readers.arff import read_arff

            return read_arff(path, spec)
        case ".mat" | ".npz" | ".npy":
            from leaml_cli.datasets.readers.matrices import read_mat, read_numpy

            return read_mat(path) if suffix == ".mat" else read_numpy(path)
        case ".xlsx" | ".xlsm":
            from leaml_cli.datasets.readers.workbook import read_workbook

            return read_workbook(path, spec, texts)
        case ".parquet" | ".pq":
            from leaml_cli.datasets.readers.parquet import read_parquet

            return read_parquet(path, spec, texts)
        case _:
            from leaml_cli.datasets.readers.delimited import read_delimited

            return read_delimited(path, spec, texts)
