"""ARFF files as Weka, Mulan and MEKA write them."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
from scipy import sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.datasets.readers.arff_header import (
    Header,
    declared_labels,
    read_header,
    tokens,
    unquote,
    xml_beside,
)
from leaml_cli.datasets.readers.opening import as_text
from leaml_cli.datasets.readers.sheet import Expected, Sheet
from leaml_cli.errors import InputError
from leaml_cli.notes import note

_PUNCTUATION = frozenset("{},")


def read(path: Path, stream: IO[bytes], expected: Expected) -> Sheet:
    """A nominal value becomes its place among the declared ones, so an omitted 0 is the first."""
    spec = expected.spec
    with as_text(path, stream, spec.encoding) as file:
        header = read_header(path, file)
        numbered = enumerate(map(str.strip, chain([header.rest], file)), header.lines)
        rows = {number: line for number, line in numbered if line and line[0] != "%"}
    if not rows:
        raise InputError(f"{path} has no rows after @data.")
    try:
        values = _all_at_once(header, list(rows.values()))
    except ValueError:
        values = _row_by_row(path, header, rows)
    # The places of 0 and 1 in {0,1} are those numbers already.
    categories = {n: v for n, v in header.attributes.items() if v and v != ["0", "1"]}
    xml = None if spec.labels else spec.xml or xml_beside(path)
    return Sheet(
        str(path),
        list(header.attributes),
        values,
        categories,
        nominal=frozenset(categories.keys() - header.strings),
        spelt_gaps=frozenset(header.attributes),
        labels=declared_labels(path, header, xml),
        positions=np.array(list(rows)),
        unit="line",
    )


def _all_at_once(header: Header, rows: list[str]) -> Matrix:
    """The usual file, which holds only numbers. Any other raises ValueError."""
    width = len(header.attributes)
    # Attributes that declare the same values are decoded together.
    kinds: dict[tuple[str, ...], list[int]] = {}
    for j, declared in enumerate(header.attributes.values()):
        if declared is not None:
            kinds.setdefault(tuple(declared), []).append(j)
    if not all(row[0] == "{" and row[-1] == "}" for row in rows):
        values = np.loadtxt(rows, delimiter=",", comments=None, ndmin=2)
        _require(values.shape == (len(rows), width) and np.isfinite(values).all())
        for kind, columns in kinds.items():
            values[:, columns] = _places(values[:, columns], kind)
        return values
    counts = [row.count(",") + 1 if len(row) > 2 else 0 for row in rows]
    _require(any(row.strip("{ \t,}") for row in rows))
    pairs = chain.from_iterable(row[1:-1].split(",") for row in rows if len(row) > 2)
    index, values = np.loadtxt(pairs, "i4,f8", comments=None, ndmin=1, unpack=True)
    index, values = np.ascontiguousarray(index), np.ascontiguousarray(values)
    _require(len(index) == sum(counts) and index.min() >= 0 and index.max() < width)
    for kind, columns in kinds.items():
        of_kind = np.isin(np.arange(width), columns)[index]
        values[of_kind] = _places(values[of_kind], kind)
    starts = np.cumsum([0, *counts], dtype=np.int32)
    matrix = sparse.csr_array((values, index, starts), shape=(len(rows), width))
    _require(matrix.has_canonical_format and np.isfinite(values).all())
    return matrix


def _places(values: Array, declared: tuple[str, ...]) -> Array:
    if declared == ("0", "1"):  # by far the commonest
        _require(((values == 0) | (values == 1)).all())
        return values
    numbers = np.array(declared, dtype=float)
    _require(0 < len(set(numbers)) == len(numbers))
    order = np.argsort(numbers)
    places = order[np.searchsorted(numbers[order], values).clip(max=len(order) - 1)]
    _require((numbers[places] == values).all())
    return places


def _require(condition: bool | np.bool_) -> None:
    if not condition:
        raise ValueError


def _row_by_row(path: Path, header: Header, rows: dict[int, str]) -> Matrix:
    names = list(header.attributes)
    places = [
        v if v is None else {w: i for i, w in enumerate(v)} for v in header.attributes.values()
    ]
    index, values, starts = [], [], [0]
    for number, line in rows.items():
        try:
            for j, token in _entries(_without_weight(path, tokens(line)), len(names)):
                index.append(j)
                values.append(_value(token, names[j], places[j], names[j] in header.strings))
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}.") from None
        starts.append(len(index))
    for name in header.strings:
        header.attributes[name] = list(places[names.index(name)] or [""])
    matrix = sparse.csr_array((values, index, starts), (len(rows), len(names)), dtype=float)
    is_sparse = any(line[0] == "{" for line in rows.values())
    return matrix.sorted_indices() if is_sparse else matrix.toarray()


def _without_weight(path: Path, words: list[str]) -> list[str]:
    if len(words) < 4 or (words[-3], words[-1]) != ("{", "}"):
        return words
    if _number(words[-2], "the row's weight") != 1:
        note(f"{path} gives its rows weights, which no method here uses: all rows count alike.")
    return words[:-4] if words[-4] == "," else words[:-3]


def _entries(words: list[str], width: int) -> Iterator[tuple[int, str]]:
    """Each attribute's place and token."""
    if words[:1] != ["{"]:
        given = [word for word in words if word != ","]
        if len(given) != width or not _PUNCTUATION.isdisjoint(given):
            raise ValueError(
                f"the row has {len(given)} values, but {width} attributes are declared"
            )
        yield from enumerate(given)
        return
    given = [word for word in words[1:-1] if word != ","]
    if words[-1] != "}" or len(given) % 2 or not _PUNCTUATION.isdisjoint(given):
        raise ValueError("a sparse row should read {index value, index value, ...}")
    seen = set()
    for place, token in zip(given[::2], given[1::2], strict=True):
        if not (place.isdecimal() and len(place) < 10 and (j := int(place)) < width):
            raise ValueError(f"the index {place[:40]!r} should be from 0 to {width - 1}")
        if j in seen:
            raise ValueError(f"the index {j} is given twice")
        seen.add(j)
        yield j, token


def _value(token: str, name: str, places: dict[str, int] | None, is_string: bool) -> float:
    if token == "?":
        return math.nan
    word = unquote(token)
    if places is None:
        return _number(word, repr(name))
    if is_string:
        return places.setdefault(word, len(places))
    if word in places:
        return places[word]
    with suppress(ValueError):  # 1.0 for 1
        return int(_places(np.array([float(word)]), tuple(places))[0])
    raise ValueError(f"{word[:40]!r} is not among the values declared for {name!r}")


def _number(word: str, about: str) -> float:
    with suppress(ValueError):
        if "_" not in word and not math.isinf(value := float(word)):
            return value
    raise ValueError(f"{about} should be a finite number, but is {word[:40]!r}")
