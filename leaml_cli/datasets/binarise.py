"""From true distributions, or raters' votes, to the 0/1 labels that a method sees."""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import BaseModel, ConfigDict, Field, model_validator

from leaml_cli.arrays import Array
from leaml_cli.datasets.dataset import Dataset, Ratings
from leaml_cli.errors import InputError
from leaml_cli.numerics.distributions import normalise

_OPTIONS = {
    "mass": "threshold",
    "threshold": "threshold",
    "top_k": "k",
    "majority": "raters",
    "rater": "",
}


class Binariser(BaseModel):
    """The default is the literature's rule."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    rule: Literal["mass", "top_k", "threshold", "rater", "majority"] = "mass"
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.5
    k: Annotated[int, Field(ge=1)] = 2
    raters: Annotated[int, Field(ge=1, le=1000)] = 3
    noise: Annotated[float, Field(ge=0, le=0.5)] = 0.0

    @model_validator(mode="after")
    def _options_suit_the_rule(self) -> Self:
        for unused in sorted(self.model_fields_set - {"rule", "noise", _OPTIONS[self.rule]}):
            raise InputError(f"The rule {self.rule} has no option {unused!r}.")
        return self

    @property
    def standard(self) -> bool:
        return self.model_dump() == Binariser().model_dump()

    @property
    def label(self) -> str:
        rule = {
            "top_k": f"top {self.k}",
            "rater": "one rater",
            "majority": f"majority of {self.raters}",
        }.get(self.rule, f"{self.rule} {self.threshold:g}")
        return f"{rule}, noise {self.noise:g}" if self.noise else rule


def binarise(D: Array, binariser: Binariser | None = None, seed: int = 0) -> Array:
    """The (n, c) labels, 0 or 1, of distributions or counts D."""
    return _labelled(D, None, binariser or Binariser(), seed)[0]


def relabel(data: Dataset, binariser: Binariser | None, seed: int) -> tuple[Array, Array]:
    """The 0/1 labels, and the truth without the votes of the raters who made them."""
    if data.truth is None:
        raise InputError("binarise needs distributions or votes, but it has only 0/1 labels.")
    return _labelled(data.truth, data.ratings, binariser or Binariser(), seed)


def _labelled(
    truth: Array, ratings: Ratings | None, how: Binariser, seed: int
) -> tuple[Array, Array]:
    counted = truth.max() >= 2
    if how.rule in ("rater", "majority"):
        size, rng = how.raters if how.rule == "majority" else 1, np.random.default_rng([seed, 8])
        ticks, truth = (
            _panel(ratings, len(truth), size, rng) if ratings else _drawn(truth, size, counted, rng)
        )
        L = ticks > size / 2
    else:
        L = _cut(normalise(truth) if counted else truth, how) & truth.any(axis=1, keepdims=True)
    if how.noise:
        L ^= np.random.default_rng([seed, 7]).random(L.shape) < how.noise
    return L.astype(np.int8), truth


def _cut(D: Array, how: Binariser) -> Array:
    """Equal degrees go to the lower index."""
    if how.rule == "threshold":
        return how.threshold < D
    order = np.argsort(-D, axis=1, kind="stable")
    if how.rule == "top_k":
        counts = np.full(len(D), how.k)
    else:
        # No tolerance and no renormalising: the literature's labels depend on both.
        sums = np.take_along_axis(D, order, axis=1).cumsum(axis=1, dtype=np.float64)
        counts = 1 + (sums <= how.threshold).sum(axis=1)
    return np.argsort(order, axis=1) < counts[:, None]


def _panel(ratings: Ratings, rows: int, size: int, rng: Generator) -> tuple[Array, Array]:
    """How many of `size` random raters marked each label, and the sum of the others' ratings."""
    order = np.lexsort((rng.random(len(ratings.rows)), ratings.rows))
    row, values = ratings.rows[order], ratings.values[order]
    chosen = np.arange(len(row)) - np.searchsorted(row, row) < size
    ticks, rest = np.zeros((2, rows, values.shape[1]))
    np.add.at(ticks, row[chosen], values[chosen] > 0)
    np.add.at(rest, row[~chosen], values[~chosen])
    return ticks, rest


def _drawn(truth: Array, size: int, counted: bool, rng: Generator) -> tuple[Array, Array]:
    """`size` single votes. Those drawn from real counts are taken out of them."""
    votes, rest = np.zeros(truth.shape), truth.astype(float)
    for _ in range(size):
        vote = rng.multinomial(rest.any(axis=1).astype(int), normalise(rest))
        votes, rest = votes + vote, rest - vote * counted
    return votes, rest
