"""Which rows train and which are scored. Every method gets the same ones."""

from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from leaml_cli.arrays import Array
from leaml_cli.datasets.balancing import balanced_parts
from leaml_cli.datasets.dataset import Dataset
from leaml_cli.errors import InputError

_OPTIONS = {
    "paper": set(),
    "holdout": {"train", "repeats", "stratified"},
    "kfold": {"folds", "repeats", "stratified"},
}


class Rows(NamedTuple):
    train: Array
    test: Array


class Split(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Literal["paper", "holdout", "kfold"]
    train: Annotated[float, Field(gt=0, lt=1)] = 0.5
    folds: Annotated[int, Field(ge=2)] = 10
    repeats: Annotated[int, Field(ge=1)] = 1
    stratified: bool = False

    @model_validator(mode="after")
    def _options_suit_the_kind(self) -> Self:
        for option in sorted(self.model_fields_set - {"kind"}):
            if option not in _OPTIONS[self.kind]:
                raise InputError(f"A split of kind {self.kind} has no option {option!r}.")
        return self

    @property
    def as_run(self) -> dict[str, Any]:
        """What a stored config says of it, defaults included."""
        unsaid = set() if self.stratified else {"stratified"}
        return {"split": self.model_dump(include={"kind", *_OPTIONS[self.kind]} - unsaid)}

    @property
    def count(self) -> int:
        return self.repeats * (self.folds if self.kind == "kfold" else 1)

    def rows(self, index: int, n: int, seed: int, data: Dataset | None = None) -> Rows:
        """Split number `index` of n rows. Asking for more repeats leaves the first ones alone."""
        if self.kind != "paper":
            L = data.logical if data and self.stratified else None
            return self.drawn(index, n, seed, data.groups if data else None, L)
        if data is None or data.n_train is None:
            raise InputError(
                "It has no split of its own. Give it a test file, or use a split of kind "
                "holdout or kfold."
            )
        order = np.arange(n) if data.ordered else np.random.default_rng(seed).permutation(n)
        return _usable(*np.split(order, [data.n_train]))

    def drawn(self, index: int, n: int, seed: int, groups: Array | None, L: Array | None) -> Rows:
        """With `groups` kept whole, and the labels L spread evenly."""
        if (folded := self.kind == "kfold") and self.folds > n:
            raise InputError(f"{n} rows cannot make {self.folds} folds.")
        repeat, fold = divmod(index, self.folds) if folded else (index, 1)
        rng = np.random.default_rng([seed, repeat])
        if L is None and groups is None:
            cuts = self.folds if folded else [round(self.train * n)]
            test = np.sort(np.array_split(rng.permutation(n), cuts)[fold])
        else:
            shares = [1 / self.folds] * self.folds if folded else [self.train, 1 - self.train]
            test = np.flatnonzero(balanced_parts(n, L, groups, shares, rng) == fold)
        return _usable(np.setdiff1d(np.arange(n), test), test)


def _usable(train: Array, test: Array) -> Rows:
    if not (len(train) and len(test)):
        raise InputError(f"The split leaves {len(train)} rows to train and {len(test)} to test.")
    return Rows(train, test)


class Unsplit:
    """Every row is given, and every row is scored."""

    count = 1
    as_run: ClassVar[dict[str, Any]] = {}

    def rows(self, index: int, n: int, seed: int, data: Dataset) -> Rows:
        return Rows(np.arange(n), np.arange(n))
