"""Identifying values by their content."""

import dataclasses
import hashlib
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

_PLAIN = (type(None), bool, int, float, str, bytes, type, np.generic, np.dtype)


def digest(*values: Any) -> str:
    """A digest of arrays, plain values, and containers of those. A mapping's order is ignored."""
    found = hashlib.sha256()
    for part in _parts(values):
        if isinstance(part, np.ndarray):
            found.update(f"{part.dtype}{part.shape}".encode())
            found.update(np.ascontiguousarray(part).data)
        elif isinstance(part, _PLAIN):
            found.update(f"{part!r},".encode())
        else:
            raise TypeError(f"A {type(part).__name__} cannot be identified by its content.")
    return found.hexdigest()[:32]


def read_only(value: Any) -> int:
    """Forbid writing to the arrays inside `value`, and give their size in bytes."""
    arrays = [part for part in _parts(value) if isinstance(part, np.ndarray)]
    for array in arrays:
        array.flags.writeable = False
    return sum(array.nbytes for array in arrays)


def _parts(value: Any) -> Iterator[Any]:
    sparse = sys.modules.get("scipy.sparse")  # not imported for this alone: it is slow
    if sparse and sparse.issparse(value):
        rows = value.tocsr()
        yield from (str(rows.shape), rows.data, rows.indices, rows.indptr)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        yield from _parts([getattr(value, field.name) for field in dataclasses.fields(value)])
    elif isinstance(value, Mapping):
        yield from _parts(sorted(value.items(), key=lambda item: repr(item[0])))
    elif isinstance(value, np.ndarray) and value.dtype == object:
        yield from _parts(value.tolist())
    elif isinstance(value, tuple | list):
        yield f"{len(value)} items"
        for item in value:
            yield from _parts(item)
    else:
        yield value
