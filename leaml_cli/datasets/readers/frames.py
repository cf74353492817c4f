"""From the cells of a sheet to columns of numbers or categories."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from leaml_cli.arrays import Array
from leaml_cli.datasets.readers.lists import as_vectors, is_list, written
from leaml_cli.datasets.readers.sheet import Expected, Sheet, sounds_like_identifier
from leaml_cli.datasets.readers.spelling import is_code, is_prose, number, tidy
from leaml_cli.errors import InputError
from leaml_cli.notes import note
from leaml_cli.output import unguard_formula

_SUMMARY = re.compile(r"(grand |sub)?(total|sum|mean|average|avg)s?\W*", re.IGNORECASE)
_UNIT = re.compile(r"[-–]|[(\[][^\d,'\"]{1,8}[)\]]")
_WITH_UNIT = re.compile(r"[<>~≈]?\s?[+-]?\d+([.,]\d+)?\s?[^\d\s]{0,4}|[A-Z]{3} [+-]?[\d.,]+")


def keeps_text(name: str, expected: Expected) -> bool:
    """Whether a column is read as written, so that the identifier 007 stays 007."""
    return expected.is_text(name) or sounds_like_identifier(name)


def from_records(source: str, frame: pd.DataFrame, expected: Expected, unit: str) -> Sheet:
    """A frame from a format that has no titles, remarks or totals. Every row counts."""
    header = list(map(str, frame.columns))
    frame = frame.set_axis(range(len(header)), axis=1)
    return _sheet(source, frame, header, expected.spec.decimal, expected, unit)


def from_cells(
    source: str,
    frame: pd.DataFrame,
    header: list[str] | None,
    decimal: str | None,
    expected: Expected,
) -> Sheet:
    """`frame` has the rows' numbers as its index, and its columns count from 0."""
    for j in _text_columns(frame):
        blank = [cell for cell in frame[j].unique() if isinstance(cell, str) and not cell.strip()]
        frame[j] = frame[j].mask(frame[j].isin(blank))
    frame = frame[_data_rows(source, frame, header, decimal or ".")]
    return _sheet(source, frame, header, decimal, expected, "row")


def _sheet(
    source: str,
    frame: pd.DataFrame,
    header: list[str] | None,
    decimal: str | None,
    expected: Expected,
    unit: str,
) -> Sheet:
    if not len(frame):
        raise InputError(f"{source} has no rows of data.")
    columns: dict[str, Array] = {}
    categories, problems, lists, spelt_gaps = {}, {}, set(), set()
    for j, name in _names(source, frame, header).items():
        cells = frame[j]
        numeric, as_text = pd.api.types.is_numeric_dtype(cells), keeps_text(name, expected)
        if numeric and not as_text and not (cells.dtype.kind in "iu" and cells.abs().max() > 2**53):
            columns[name] = cells.to_numpy(float, na_value=np.nan)
            continue
        filled = cells.dropna()
        if len(filled) and not as_text and all(map(is_list, filled)):
            if (vectors := as_vectors(cells)) is not None:
                columns |= {f"{name}.{i}": column for i, column in enumerate(vectors.T, 1)}
                continue
            lists.add(name)
        codes, distinct = pd.factorize(cells.map(written) if cells.dtype == object else cells)
        words = [_written(cell) for cell in distinct]
        numbers = [number(c, decimal or ".") if isinstance(c, str) else _value(c) for c in distinct]
        if gaps := [word for word, value in zip(words, numbers, strict=True) if value != value]:
            spelt_gaps.add(name)
            if None not in numbers and {*gaps} - {"", "?", "NA"}:
                note(f"{source}: {name} has {' and '.join(map(repr, gaps))} for missing values.")
        if as_text or numeric or None in numbers or any(map(is_code, words)):
            categories[name] = sorted(set(words) - {""})
            places = {word: i for i, word in enumerate(categories[name])}
            if not as_text and (odd := _odd_cell(words, numbers, codes)):
                problems[name] = (
                    f"{source}, {unit} {frame.index[odd[0]]}: {name!r} seems to hold numbers, but "
                    f"has {odd[1]!r}. Write a plain number with {decimal or '.'!r} as its decimal "
                    "mark, leave the cell empty, or ignore the column."
                )
            numbers = [places.get(word, np.nan) for word in words]
        columns[name] = np.array([*numbers, np.nan])[codes]
    return Sheet(
        *(source, list(columns), np.column_stack(list(columns.values())), categories, problems),
        lists=frozenset(lists),
        spelt_gaps=frozenset(spelt_gaps),
        named=bool(header),
        decimal=decimal,
        positions=frame.index.to_numpy(),
        unit=unit,
    )


def _text_columns(frame: pd.DataFrame) -> list[int]:
    return [j for j, kind in enumerate(frame.dtypes) if not pd.api.types.is_numeric_dtype(kind)]


def _value(cell: object) -> float | None:
    return float(cell) if isinstance(cell, int | float | np.number | np.bool_) else None


def _written(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell).strip()


def _odd_cell(
    words: list[str], numbers: list[float | None], codes: Array
) -> tuple[int, str] | None:
    """The row and text of the first cell that is no number, if most of its column are."""
    numeric = [
        bool(_WITH_UNIT.fullmatch(word)) or value is not None
        for word, value in zip(words, numbers, strict=True)
    ]
    counts = np.bincount(codes[codes >= 0], minlength=len(words))
    counts[[value is not None and np.isnan(value) for value in numbers]] = 0
    if None not in numbers or 2 * counts[numeric].sum() < counts.sum():
        return None
    return int(np.argmax(codes == numbers.index(None))), words[numbers.index(None)]


def _data_rows(source: str, frame: pd.DataFrame, header: list[str] | None, decimal: str) -> Array:
    """Which rows are not blank, a remark, the header again, or a total of those above."""
    filled = frame.notna().sum(axis=1).to_numpy()
    kept, texts = filled > 0, _text_columns(frame)
    if blank := np.count_nonzero(~np.trim_zeros(kept)):
        note(f"{source}: {blank:,} blank rows were passed over.")
    if header and len(texts) == frame.shape[1]:
        kept &= (frame.to_numpy(object, na_value="") != np.array(header, object)).any(axis=1)
    if not (texts and kept.any()):
        return kept
    first = frame.iloc[kept.argmax()].dropna().tolist()
    if header and all(isinstance(cell, str) and _UNIT.fullmatch(cell) for cell in first):
        note(f"{source}: row {frame.index[int(kept.argmax())]} holds only units, and was left out.")
        kept[kept.argmax()] = False
    prose = {j for j in texts if is_prose(frame[j][filled > 1].dropna()[:200].astype(str), 1.5)}
    for row in np.flatnonzero((filled == 1) & (np.median(filled[kept]) > 2)).tolist():
        ((j, cell),) = frame.iloc[row].dropna().items()
        # One word under an identifier's heading, or a sentence among sentences, is a row of data.
        if (
            isinstance(cell, str)
            and j not in prose
            and number(cell, decimal) is None
            and re.search(r"^#|^```|\S[\s:]+\S", cell)
        ):
            kept[row] = False
            note(f"{source}: row {frame.index[row]} holds only a remark, and was left out.")
    summaries = []
    for row in np.flatnonzero(kept)[:-10:-1].tolist():
        first = frame.iloc[row].dropna().iloc[0]
        if not (isinstance(first, str) and _SUMMARY.fullmatch(tidy(first))):
            break
        summaries.append(row)
    for row in summaries:
        above = frame.iloc[: min(summaries)][kept[: min(summaries)]]
        if _summarises(frame.iloc[row], above):
            kept[row] = False
            note(f"{source}: row {frame.index[row]} sums up the others, and was left out.")
    return kept


def _summarises(row: pd.Series, above: pd.DataFrame) -> bool:
    above = above.select_dtypes("number").dropna(axis=1, how="all")
    given = row[above.columns].to_numpy(float)
    return np.isfinite(given).any() and any(
        (np.isclose(given, summary, rtol=0.01, atol=0.005) | np.isnan(given)).all()
        for summary in (above.sum(), above.mean())
    )


def _names(source: str, frame: pd.DataFrame, header: list[str] | None) -> dict[int, str]:
    """The name of each column that counts, by its place in the frame."""
    used = frame.notna().any().to_numpy()
    if header is None:
        return {int(j): f"x{i + 1}" for i, j in enumerate(np.flatnonzero(used))}
    names = {j: " ".join(unguard_formula(n).split()) for j, n in enumerate(header) if n or used[j]}
    for j in list(names)[1:]:
        if not names[j]:
            raise InputError(
                f"{source}, row {frame[j].dropna().index[0]}: column {j + 1} has a value but no "
                "heading. Name the column, or quote a cell that holds the delimiter."
            )
    for name, count in Counter(names.values()).items():
        if count > 1:
            raise InputError(f"{source} has {count} columns named {name!r}. Rename them.")
    return names
