"""Choosing a file's reader, and turning whatever goes wrong into a message."""

import re
import zipfile
from importlib import import_module
from pathlib import Path
from typing import IO

from leaml_cli.arrays import Matrix
from leaml_cli.datasets.readers.opening import (
    as_text,
    check_file,
    check_size,
    inner_name,
    open_bytes,
)
from leaml_cli.datasets.readers.sheet import Expected, Sheet
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError

# The module that reads each ending. It is imported when needed, since some are slow or optional.
_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dat"), "delimited"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json_lines"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".svm", ".libsvm"), "libsvm"),
    **dict.fromkeys((".mat", ".npz", ".npy"), "matrices"),
    ".arff": "arff",
}
# These endings, and a stream, do not say what the text is, so its first lines do.
_VAGUE = ("", ".txt", ".dat")
_BEGINNINGS = {
    "json_lines": r'\s*(\[\s*)?\{\s*"',
    "arff": r"(?i)(\s|%.*)*@relation",
    "libsvm": r"(#.*\n)*(\d+ \d+ \d+ *\n)?([-+\d,.]* *\n)*"
    r"[-+\d,.]*[ \t]+\d+:[-+.\de]+( \d+:|\s*\n)",
}

Content = Sheet | dict[str, Matrix]


def is_data_file(path: Path) -> bool:
    packed = inner_name(path) != path
    return packed or not path.is_file() or path.suffix.lower() in _READERS


def read_file(path: Path, spec: DataSpec, expected: Expected | None = None) -> Content:
    """A sheet of columns, or matrices by name."""
    check_file(path)
    expected = expected or Expected(spec)
    try:
        if path.is_dir():
            return import_module(f"{__package__}.parquet").read(path, None, expected)
        with open_bytes(path) as (file, suffix):
            reader = import_module(f"{__package__}.{_reader(path, file, suffix, spec)}")
            return reader.read(path, file, expected)
    except (InputError, MemoryError, PermissionError):
        raise
    except ModuleNotFoundError as error:
        raise InputError(
            f'Reading {path} needs {error.name}. Install leaml with its "formats" extra.'
        ) from None
    except Exception as error:
        # The libraries have no one error for a damaged file.
        kind = "Parquet folder" if path.is_dir() else f"{path.suffix.lower()} file"
        raise InputError(f"{path} is damaged, or is not a {kind}: {error}") from None


def _reader(path: Path, file: IO[bytes], suffix: str, spec: DataSpec) -> str:
    if suffix in _VAGUE:
        with as_text(path, file, spec.encoding) as text:
            start = text.read(5000)
        found = (name for name, pattern in _BEGINNINGS.items() if re.match(pattern, start))
        return next(found, "delimited")
    if suffix not in _READERS:
        raise InputError(
            f"{path} has an ending that leaml does not read. Save it as {', '.join(_READERS)}."
        )
    if suffix in (".xlsx", ".xlsm", ".ods", ".npz"):
        with zipfile.ZipFile(file) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        file.seek(0)
    return _READERS[suffix]
