"""A file's columns, whatever its format."""

import re
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Self
from unicodedata import normalize

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.errors import InputError
from leaml_cli.names import suggest
from leaml_cli.numerics.matrices import dense

_IDENTIFIER = re.compile(r"|id|index|row|no\.?|#|unnamed: 0|.*[ _.]id")


def plain(name: str) -> str:
    """The form in which headings are compared."""
    return " ".join(normalize("NFKC", name).casefold().replace("-", "_").split())


def sounds_like_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(plain(name)))


@dataclass(frozen=True)
class Table:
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
    named: bool = True
    # Where each row stands in the file, and in what that is counted.
    positions: Array | None = None
    unit: str = "row"

    def place(self, row: int | np.integer) -> str:
        number = row + 1 if self.positions is None else self.positions[row]
        return f"{self.source}, {self.unit} {number}"

    def select(self, names: list[str]) -> Self:
        if names == self.names:
            return self
        places = {name: j for j, name in enumerate(self.names)}
        return replace(self, names=names, values=self.values[:, [places[n] for n in names]])

    def without(self, names: list[str]) -> Self:
        dropped = set(names)
        return self.select([name for name in self.names if name not in dropped])

    def column(self, name: str) -> Array:
        return dense(self.values[:, [self.names.index(name)]])[:, 0]

    def recoded(self, name: str, meanings: list[float]) -> Array:
        """A text column, with a number for each of its categories."""
        codes = np.nan_to_num(self.column(name), nan=-1).astype(int)
        return np.array([*meanings, np.nan])[codes]

    def text(self, name: str) -> list[str]:
        words = self.categories.get(name)
        return [
            "" if np.isnan(value) else words[int(value)] if words else f"{value:.17g}"
            for value in self.column(name).tolist()
        ]

    def matching(self, wanted: str) -> list[str]:
        """The column of that name or, for a pattern with a *, all that it fits."""
        if wanted in self.names:
            return [wanted]
        alike = [name for name in self.names if plain(name) == plain(wanted)]
        if len(alike) > 1:
            raise InputError(f"{self.source}: {wanted!r} could mean {' or '.join(alike)}.")
        if not alike and "*" in wanted:
            return [name for name in self.names if fnmatchcase(plain(name), plain(wanted))]
        return alike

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


def unnamed(source: str, values: Matrix, prefix: str = "x") -> Table:
    return Table(source, [f"{prefix}{j + 1}" for j in range(values.shape[1])], values, named=False)
