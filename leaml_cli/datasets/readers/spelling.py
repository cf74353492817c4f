"""Numbers, truth values and gaps, as people and spreadsheets spell them."""

import math
import re
from decimal import Decimal
from unicodedata import normalize

TRUTH_VALUES = {
    word: value
    for value, words in enumerate(
        ("0 false no n f falsch faux falso", "1 true yes y t wahr vrai verdadero vero")
    )
    for word in words.split()
}
_GAPS = {
    "",
    "?",
    "-",
    "--",
    "–",
    "—",
    ".",
    "na",
    "n/a",
    "n.a.",
    "#n/a",
    "nan",
    "null",
    "none",
    "\\n",
}
_CURRENCY = r"[$€£¥]?\s?"


def _pattern(mark: str, separators: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{separators}]\d{{3}})+|\d+"
    digits = rf"(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(
        rf"{_CURRENCY}([+-]?){_CURRENCY}({digits})([eE][+-]?\d{{1,3}})?\s?(%?){_CURRENCY}", re.ASCII
    )


_NUMBERS = {".": _pattern(".", ",' "), ",": _pattern(",", ".' ")}
_NOISE = str.maketrans({"−": "-", "’": "'", "\u200b": None, "\ufeff": None})


def tidy(cell: str) -> str:
    return cell.strip() if cell.isascii() else normalize("NFKC", cell).translate(_NOISE).strip()


def is_gap(cell: str) -> bool:
    return tidy(cell).casefold() in _GAPS


def number(cell: str, decimal: str = ".") -> float | None:
    """The value of a number such as 1,234.5 or 12%, or of a truth value. A gap is NaN."""
    cell = tidy(cell)
    if (word := cell.casefold()) in _GAPS:
        return math.nan
    if word in TRUTH_VALUES:
        return float(TRUTH_VALUES[word])
    if owed := cell.startswith("(") and cell.endswith(")"):  # an accountant's negative
        cell = cell[1:-1]
    if not (match := _NUMBERS[decimal].fullmatch(cell)):
        return None
    sign, digits, exponent, percent = match.groups("")
    digits = re.sub(rf"[^\d{decimal}]", "", digits).replace(",", ".")
    value = Decimal(sign + digits + exponent).scaleb(-2 if percent else 0)
    return float(-value if owed else value)


def is_number(cell: str) -> bool:
    """Whether the cell has a value under either decimal mark."""
    return not is_gap(cell) and any(number(cell, mark) is not None for mark in ".,")
