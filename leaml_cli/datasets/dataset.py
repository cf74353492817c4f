"""A data set in memory."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

from leaml_cli.arrays import Array, Inputs, Matrix, WithText


class Feature(NamedTuple):
    """A column of the file, and what is made of it."""

    name: str
    kind: Literal["number", "tick", "category", "text"] = "number"
    categories: tuple[str, ...] = ()  # the values of a category, or the mark of a tick


class Identifiers(NamedTuple):
    name: str
    values: list[str]


class Ratings(NamedTuple):
    """Each rater's own labels, where the file has them."""

    rows: Array  # (m,): the row that each rating is of
    values: Array  # (m, c)


@dataclass(frozen=True)
class Dataset:
    """It has logical labels, true distributions, or both."""

    X: Matrix  # (n, d), with NaN for a missing value
    logical: Array | None  # (n, c), 0 or 1
    truth: Array | None  # (n, c): degrees as the file has them, or counts of votes
    label_names: list[str]
    features: list[Feature]
    # False where the file gives its features no names, so that they go by position.
    named: bool = False
    ids: Identifiers | None = None
    # Its own split: the first n_train rows train. Rows that are not `ordered` are shuffled first.
    n_train: int | None = None
    ordered: bool = True
    texts: Array | None = None  # (n, t): the free text
    groups: Array | None = None  # (n,): rows of one group are never split apart
    ratings: Ratings | None = None
    # What a file of new rows is matched against: the file's columns, its labels' and its mark.
    columns: list[str] = field(default_factory=list)
    label_columns: list[str] = field(default_factory=list)
    decimal: str | None = None
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by column

    @property
    def votes(self) -> Array | None:
        return self.truth if self.truth is not None and self.truth.max() >= 2 else None

    @property
    def inputs(self) -> Inputs:
        """The features, as a model takes them."""
        return self.X if self.texts is None else WithText(self.X, self.texts)

    def take(self, rows: Array) -> Self:
        """Only these rows, which are in order."""
        names = ("X", "logical", "truth", "texts", "groups")
        arrays = {name: array[rows] for name in names if (array := getattr(self, name)) is not None}
        ids = self.ids and Identifiers(self.ids.name, [self.ids.values[row] for row in rows])
        n_train = self.n_train and int((rows < self.n_train).sum())
        return replace(self, **arrays, ids=ids, n_train=n_train, ratings=None)
