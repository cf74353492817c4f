"""JSON Lines, or one JSON list of rows. A nested object's fields become columns such as cats.a."""

import json
from pathlib import Path
from typing import IO, Any

import pandas as pd

from leaml_cli.datasets.readers.frames import from_records
from leaml_cli.datasets.readers.opening import as_text
from leaml_cli.datasets.readers.sheet import Expected, Sheet
from leaml_cli.errors import InputError


def read(path: Path, file: IO[bytes], expected: Expected) -> Sheet:
    with as_text(path, file, expected.spec.encoding) as text:
        content = text.read()
    if listed := content.lstrip().startswith("["):
        rows = dict(enumerate(_parsed(path, content, 1), 1))
    else:
        lines = enumerate(content.split("\n"), 1)
        rows = {number: _parsed(path, line, number) for number, line in lines if line.strip()}
    unit = "row" if listed else "line"
    for number, row in rows.items():
        if not isinstance(row, dict):
            raise InputError(f'{path}, {unit} {number}: each row should be an object, {{"x": 1}}.')
    frame = pd.json_normalize(list(rows.values())).set_axis(list(rows))
    return from_records(str(path), frame, expected, unit)


def _parsed(path: Path, text: str, line: int) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_fields)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {line + error.lineno - 1} is not JSON: {error.msg}, at column "
            f"{error.colno}. The file should hold one object on each line, or one list of them."
        ) from None
    except InputError as error:
        raise InputError(f"{path}, line {line}: {error}") from None


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        names = [name for name, _ in pairs]
        raise InputError(f"the field {max(names, key=names.count)!r} is given twice.")
    return fields
