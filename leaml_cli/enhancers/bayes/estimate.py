"""The distributions that follow from all the evidence, under a few adjustable settings."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayes.expectation import Expectation
from leaml_cli.enhancers.bayes.ticks import Reading, read_ticks
from leaml_cli.numerics.distributions import softmax
from leaml_cli.numerics.matrices import blocks, sample_rows

_LEAST_DEGREE = 1e-12
_SAMPLED_DEGREES = 200_000


class Settings(NamedTuple):
    """All that rated rows can change."""

    sharpness: float  # ln of the power to which the degrees are raised
    exact: float  # the weight of `Evidence.exact`, against that of the ticks
    reading: Reading

    def vector(self) -> Array:
        return np.array([self.sharpness, self.exact, *self.reading])

    def at(self, vector: Array) -> "Settings":
        sharpness, exact, *reading = vector.tolist()
        return Settings(sharpness, exact, Reading(*reading))


@dataclass(frozen=True)
class Evidence:
    expectation: Expectation
    L: Array
    usual: float  # a usual row's number of ticks
    # The posterior where the labels' likelihood is known exactly: the mass rule's, or the votes'.
    exact: Array | None = None
    # Powers that bring the ticks' estimate and the exact one to the same peakedness.
    powers: tuple[float, float] = (1.0, 1.0)

    def take(self, rows: slice | Array) -> Self:
        exact = None if self.exact is None else self.exact[rows]
        return replace(self, expectation=self.expectation.take(rows), L=self.L[rows], exact=exact)

    def estimate(self, settings: Settings) -> Array:
        """The (n, c) distributions."""
        result = np.empty(self.L.shape)
        for rows in blocks(len(result), self.L.shape[1], 2**17):
            result[rows] = softmax(self.take(rows)._logs(settings))
        return result

    def _logs(self, settings: Settings) -> Array:
        logs = self.powers[0] * _log(
            read_ticks(settings.reading, self.expectation, self.L, self.usual)
        )
        if self.exact is not None:
            logs += settings.exact * (self.powers[1] * _log(self.exact) - logs)
        return np.exp(settings.sharpness) * logs

    def levelled(self, settings: Settings, wanted: float | None = None) -> Self:
        """With powers that give both estimates one peakedness: `wanted`, or the mean of theirs.

        The mean is geometric, because the rules' answers can lie twenty times apart.
        """
        marked = np.flatnonzero(self.L.any(axis=1))
        if not len(marked):
            return self
        rows = self.take(marked[sample_rows(len(marked), 50 + _SAMPLED_DEGREES // self.L.shape[1])])
        ticks = peakedness(read_ticks(settings.reading, rows.expectation, rows.L, self.usual))
        exact = ticks if rows.exact is None else peakedness(rows.exact)
        common = (wanted or ticks) ** (1 - settings.exact) * exact**settings.exact
        return replace(self, powers=(common / ticks, common / exact))


def peakedness(D: Array) -> float:
    """The standard deviation of a row's log degrees, as a root mean square over the rows."""
    return float(np.sqrt(_log(D).var(axis=1).mean() + 1e-6))


def _log(D: Array) -> Array:
    return np.log(np.maximum(D, _LEAST_DEGREE))
