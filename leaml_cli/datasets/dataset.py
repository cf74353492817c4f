"""A data set in memory."""

from dataclasses import dataclass
from typing import NamedTuple

from leaml_cli.arrays import Array, Matrix


class Feature(NamedTuple):
    """A column of the file. A nominal one has categories, and may fill several columns of X."""

    name: str
    categories: tuple[str, ...] | None = None


class Identifiers(NamedTuple):
    name: str
    values: list[str]


@dataclass(frozen=True)
class Dataset:
    """It has logical labels, true distributions, or both."""

    X: Matrix  # (n, d), with NaN for a missing value
    logical: Array | None  # (n, c), 0 or 1
    truth: Array | None  # (n, c), as the file has it: degrees, or counts of votes
    label_names: list[str]
    features: list[Feature]
    # False where the file gives its features no names, so that they go by position.
    named: bool = False
    ids: Identifiers | None = None
    # Its own split: the first n_train rows train. Rows that are not `ordered` are shuffled first.
    n_train: int | None = None
    ordered: bool = True

    @property
    def votes(self) -> Array | None:
        return self.truth if self.truth is not None and self.truth.max() >= 2 else None
