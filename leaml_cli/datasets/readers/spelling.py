"""Numbers, truth values and gaps, as people and spreadsheets spell them."""

import math
import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from unicodedata import normalize

_TRUTH_VALUES = {
    word: float(value)
    for value, words in enumerate(
        (
            "0 0.0 false no n f falsch faux falso nein non",
            "1 1.0 true yes y t wahr vrai verdadero vero ja oui",
        )
    )
    for word in words.split()
}
_GAPS = {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "#n/a", "nan", "null", "\\n"}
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
    """The value of a number such as 1,234.5 or 12%. A gap is NaN."""
    cell = tidy(cell)
    if cell.casefold() in _GAPS:
        return math.nan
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


def truth_values(words: Iterable[str]) -> list[float] | None:
    """0 or 1 for each word, if all are words for no and yes."""
    found = [_TRUTH_VALUES.get(tidy(word).casefold()) for word in words]
    return None if None in found else [value or 0.0 for value in found]


def value_of(cell: str, decimal: str) -> float | None:
    """A number, or 0 or 1 for a word for no or yes."""
    return _TRUTH_VALUES.get(tidy(cell).casefold(), number(cell, decimal))


def is_prose(cells: Collection[str], words: float = 3) -> bool:
    """Whether the cells average this many words. In Chinese or Japanese, two signs make one."""
    sample = list(cells)[:: 1 + len(cells) // 200]
    total = sum(len(cell.split()) + len(re.findall("[\u2e80-\u9fff]", cell)) / 2 for cell in sample)
    return total >= words * len(sample) > 0


def is_code(cell: str) -> bool:
    """Digits that would not survive as a number, such as 007 or a post's 19-digit identifier."""
    return cell.isdecimal() and (len(cell) > 15 or (len(cell) > 1 and cell[0] == "0"))
