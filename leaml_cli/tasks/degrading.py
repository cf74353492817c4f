"""Spoiling the training distributions, to see how well a learner bears it."""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from leaml_cli.arrays import Array
from leaml_cli.numerics.distributions import normalise


class Degrade(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    noise: Annotated[float, Field(ge=0, le=1)] = 0.0  # a Gaussian's standard deviation
    missing: Annotated[float, Field(ge=0, le=1)] = 0.0  # the chance that a degree is hidden

    def apply(self, D: Array, seed: int) -> Array:
        """A row's hidden degrees share equally what its other degrees leave."""
        random = np.random.default_rng([seed, 13])
        hidden, noise = random.random(D.shape) < self.missing, random.normal(size=D.shape)
        if self.noise:
            D = normalise(D + self.noise * noise)
        shares = (D * hidden).sum(axis=1) / np.maximum(hidden.sum(axis=1), 1)
        return np.where(hidden, shares[:, None], D)
