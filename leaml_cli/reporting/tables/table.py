"""A table's content, apart from the format that it is written in."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

GAP = "–"


class Strong(str):
    """The best of some cells: bold, or starred in plain text."""

    __slots__ = ()


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # The same figures at full precision, for CSV.
    records: Sequence[dict[str, object]]
    footer: Sequence[Sequence[str]] = ()
    notes: Sequence[str] = ()
    # The columns of words, which are set flush left.
    words: set[int] = field(default_factory=lambda: {0})


def strong(text: str, when: bool) -> str:
    return Strong(text) if when else text


def starred(cell: str) -> str:
    return f"*{cell}" if isinstance(cell, Strong) else cell


def number(value: float | None, decimals: int = 4) -> str:
    """The value to `decimals` places, or to its first digit if that would make it 0."""
    if value is None or math.isnan(value):
        return GAP
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if abs(value) >= 1e12:
        return f"{value:.3g}"
    return f"{value:.0e}" if 0 < abs(value) < 0.5 * 10**-decimals else f"{value:.{decimals}f}"


def count(amount: int, noun: str) -> str:
    return f"{amount} {noun}{'' if amount == 1 else 's'}"


def listing(names: Iterable[str], most: int = 12) -> str:
    names = list(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
