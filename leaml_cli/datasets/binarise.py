"""From true distributions to the logical labels that a method sees."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from leaml_cli.arrays import Array
from leaml_cli.errors import InputError
from leaml_cli.numerics.distributions import normalise


class Binariser(BaseModel):
    """The default is the literature's rule."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    rule: Literal["mass", "top_k"] = "mass"
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.5
    k: Annotated[int, Field(ge=1)] = 2
    noise: Annotated[float, Field(ge=0, le=0.5)] = 0.0

    @model_validator(mode="after")
    def _options_suit_the_rule(self) -> Self:
        if (unused := "k" if self.rule == "mass" else "threshold") in self.model_fields_set:
            raise InputError(f"The rule {self.rule} has no option {unused!r}.")
        return self

    @property
    def standard(self) -> bool:
        return self.model_dump() == Binariser().model_dump()

    @property
    def label(self) -> str:
        rule = f"mass {self.threshold:g}" if self.rule == "mass" else f"top {self.k}"
        return f"{rule}, noise {self.noise:g}" if self.noise else rule


def binarise(D: Array, binariser: Binariser | None = None, seed: int = 0) -> Array:
    """The (n, c) labels, 0 or 1, of distributions D. Equal degrees go to the lower index."""
    binariser = binariser or Binariser()
    if D.max() >= 2:  # counts of votes
        return (binarise(normalise(D), binariser, seed) * D.any(axis=1, keepdims=True)).astype(
            np.int8
        )
    order = np.argsort(-D, axis=1, kind="stable")
    if binariser.rule == "top_k":
        counts = np.full(len(D), binariser.k)
    else:
        # No tolerance and no renormalising: the literature's labels depend on both.
        sums = np.take_along_axis(D, order, axis=1).cumsum(axis=1, dtype=np.float64)
        counts = 1 + (sums <= binariser.threshold).sum(axis=1)
    L = np.argsort(order, axis=1) < counts[:, None]
    if binariser.noise:
        L ^= np.random.default_rng([seed, 7]).random(L.shape) < binariser.noise
    return L.astype(np.int8)
