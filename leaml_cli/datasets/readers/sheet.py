"""A file's columns, whatever its format."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple, Self
from unicodedata import normalize

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.datasets.readers.spelling import number, value_of
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError
from leaml_cli.names import suggest
from leaml_cli.numerics.matrices import dense

_IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?(u{0,2}id|guid))|.*[a-z](ID|Id)")
_INDEX = re.compile(r"|index|idx|row|no\.?|nr\.?|#|unnamed: 0")


def plain(name: str) -> str:
    """The form in which headings are compared."""
    return " ".join(normalize("NFKC", name).casefold().replace("-", "_").split())


def plain_value(word: str) -> str:
    """The form in which categories and tags are compared."""
    return plain(word).removesuffix(".") or word


def sounds_like_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name.strip()))


def sounds_like_index(name: str) -> bool:
    return bool(_INDEX.fullmatch(plain(name)))


class Expected(NamedTuple):
    """What is known of a file before it is read."""

    spec: DataSpec
    texts: Collection[str] = ()  # columns that are text even where they look like numbers
    decimal: str | None = None  # the mark to assume where the file's numbers do not show it

    def is_text(self, name: str) -> bool:
        spec = self.spec
        given = (*self.texts, *spec.text, *filter(None, (spec.id, spec.rater, spec.group)))
        return plain(name) in map(plain, given)


@dataclass(frozen=True)
class Sheet:
    source: str
    names: list[str]
    # (n, columns), with NaN for a missing value. A text column holds places in its categories.
    values: Matrix
    categories: dict[str, list[str]] = field(default_factory=dict)
    # What is wrong with a column, which matters only if it is used.
    problems: dict[str, str] = field(default_factory=dict)
    # The columns that the file itself calls nominal, and those that it calls labels.
    nominal: frozenset[str] = frozenset()
    labels: list[str] | None = None
    identifiers: list[str] = field(default_factory=list)
    lists: frozenset[str] = frozenset()  # the columns whose cells are lists
    spelt_gaps: frozenset[str] = frozenset()  # those in which a missing value is written, as NA
    named: bool = True
    decimal: str | None = None  # where the file's numbers showed it
    # Where each row stands in the file, and in what that is counted.
    positions: Array | None = None
    unit: str = "row"

    @property
    def rows(self) -> int:
        return self.values.shape[0]

    @property
    def dense(self) -> bool:
        return isinstance(self.values, np.ndarray)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names)}

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in self.names:
            spellings.setdefault(plain(name), []).append(name)
        return spellings

    def place(self, row: int | np.integer) -> str:
        position = row + 1 if self.positions is None else self.positions[row]
        return f"{self.source}, {self.unit} {position}"

    def select(self, names: list[str]) -> Self:
        if names == self.names:
            return self
        values = self.values[:, np.array([self._places[name] for name in names], int)]
        categories = {name: self.categories[name] for name in names if name in self.categories}
        return replace(self, names=names, values=values, categories=categories)

    def take(self, rows: Array) -> Self:
        positions = np.arange(1, self.rows + 1) if self.positions is None else self.positions
        return replace(self, values=self.values[rows], positions=positions[rows])

    def renamed(self, names: list[str]) -> Self:
        new = dict(zip(self.names, names, strict=True))
        categories, problems = (
            {new[name]: value for name, value in by_name.items() if name in new}
            for by_name in (self.categories, self.problems)
        )
        return replace(self, names=names, categories=categories, problems=problems, named=True)  # type: ignore[arg-type]

    def without(self, names: list[str]) -> Self:
        dropped = set(names)
        return self.select([name for name in self.names if name not in dropped])

    def column(self, name: str) -> Array:
        return dense(self.values[:, [self._places[name]]])[:, 0]

    def recoded(self, name: str, meanings: list[float]) -> Array:
        """A text column, with a number for each of its categories."""
        codes = np.nan_to_num(self.column(name), nan=-1).astype(int)
        return np.array([*meanings, np.nan])[codes]

    def numbers(self, name: str) -> Array | None:
        """The column's numbers, even if they were kept as text. None if it has a word."""
        if (words := self.categories.get(name)) is None:
            return self.column(name)
        meanings = []
        for word in words:
            if (meaning := number(word, self.decimal or ".")) is None:
                return None
            meanings.append(meaning)
        return self.recoded(name, meanings)

    def numbers_or_error(self, name: str) -> Array:
        """As `numbers`, with yes and no as 1 and 0."""
        words = self.categories[name]
        meanings = [value_of(word, self.decimal or ".") for word in words]
        values = self.recoded(name, [np.inf if m is None else m for m in meanings])
        for row in np.flatnonzero(np.isinf(values)):
            raise InputError(
                f"{self.place(row)}: {name!r} is {self.text(name)[row]!r}, but should be a number."
            )
        return values

    def differs_on_every_row(self, name: str) -> bool:
        column = self.column(name)
        return len(np.unique(column[np.isfinite(column)])) == self.rows

    def text(self, name: str) -> list[str]:
        words = self.categories.get(name)
        return [
            ""
            if np.isnan(value)
            else words[int(value)]
            if words
            else f"{value:.0f}"
            if value.is_integer()
            else str(value)
            for value in self.column(name).tolist()
        ]

    def matching(self, wanted: str) -> list[str]:
        """The column of that name; or all that a pattern with a * fits; or an object's fields."""
        if wanted in self._places:
            return [wanted]
        alike = self._spellings.get(plain(wanted), [])
        if len(alike) > 1:
            raise InputError(f"{self.source}: {wanted!r} could mean {' or '.join(alike)}.")
        if alike:
            return alike
        if "*" in wanted:
            return [name for name in self.names if fnmatchcase(plain(name), plain(wanted))]
        fields = f"{plain(wanted)}."
        return [
            n for key, names in self._spellings.items() if key.startswith(fields) for n in names
        ]

    def resolve(self, wanted: list[str]) -> list[str]:
        found = []
        for name in wanted:
            if not (columns := self.matching(name)):
                hint = suggest(name, self.names) if self.named else "It has no header row."
                raise InputError(f"{self.source} has no column {name!r}. {hint}")
            found += columns
        return list(dict.fromkeys(found))

    def check_usable(self) -> None:
        for name in self.names:
            if name in self.problems:
                raise InputError(self.problems[name])


def unnamed(source: str, values: Matrix, prefix: str = "x") -> Sheet:
    return Sheet(source, [f"{prefix}{j + 1}" for j in range(values.shape[1])], values, named=False)
