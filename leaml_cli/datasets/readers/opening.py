"""Opening a user's file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from leaml_cli.errors import InputError
from leaml_cli.names import suggest

MOST_BYTES = 4_000_000_000
DELIMITERS = (",", ";", "\t", "|", " ")
_ADVICE = (
    "Save it as UTF-8, or name its encoding: `encoding: cp1252` in a config, or --encoding cp1252."
)


def check_file(path: Path) -> None:
    """Refuse a file that is absent or too large, without reading it."""
    if not path.is_file():
        beside = sorted(other.name for other in path.parent.glob(f"*{path.suffix}"))
        hint = f" {suggest(path.name, beside)}" if beside and path.suffix else ""
        raise InputError(f"There is no file {path}.{hint}")
    check_size(path, path.stat().st_size)


def check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{path} holds {size / 1e9:.1f} GB, and the limit is {MOST_BYTES / 1e9:g} GB. "
            "Use a sample of its rows, or call the methods from Python."
        )


@contextmanager
def open_text(path: Path, encoding: str | None = None, advice: str = _ADVICE) -> Iterator[TextIO]:
    """UTF-8, or the Unicode form that a byte-order mark names, unless `encoding` is given."""
    with path.open("rb") as start:
        encoding = encoding or json.detect_encoding(start.read(4))
    try:
        with path.open(encoding=encoding) as file:
            yield file
    except UnicodeError:
        raise InputError(f"{path} is not text in the encoding {encoding}. {advice}") from None
