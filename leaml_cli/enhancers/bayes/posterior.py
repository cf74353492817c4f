"""Each row's distribution given its labels: draws, their mean and their quantiles."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.random import Generator

from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayes.chain import Chain
from leaml_cli.enhancers.bayes.learning import RowPriors
from leaml_cli.enhancers.bayes.scales import average_law, cautious_law
from leaml_cli.numerics.matrices import blocks

DRAWS = 160
_WARM_UP = 24
# Finding a row's allowed scales costs more than a pass over its scores.
_PASSES_PER_SCALE = 4
# Scores sampled at once.
BLOCK = 2**16
# A step costs about the same for any number of chains up to this, so few rows get several each.
_FULL_WIDTH = 2000


@dataclass(frozen=True)
class Posterior:
    L: Array
    counted: Array
    threshold: float
    priors: RowPriors
    seed: int

    def mean(self) -> Array:
        """The (n, c) posterior means."""
        law, means = cautious_law(self.priors.belief), np.zeros(self.L.shape)
        for rows, rng in self._blocks():
            means[rows] = reduce(np.add, self._draws(rows, law, rng)).sum(axis=1).T
        return means / means.sum(axis=1, keepdims=True)

    def quantiles(self, levels: list[float]) -> Array:
        """The (levels, n, c) posterior quantiles of the degrees."""
        law, result = average_law(self.priors.belief), np.empty((len(levels), *self.L.shape))
        for rows, rng in self._blocks():
            draws = np.concatenate(list(self._draws(rows, law, rng)), axis=1)
            # Sorting first is several times faster than the selection in np.quantile.
            ordered = np.sort(draws.transpose(2, 0, 1).copy())
            # The k-th of m draws lies above a share k/(m + 1) of the posterior, on average.
            result[:, rows] = np.quantile(ordered, levels, axis=-1, method="weibull")
        return result

    def _blocks(self) -> Iterator[tuple[slice, Generator]]:
        rng = np.random.default_rng([self.seed, 1])
        return ((rows, rng) for rows in blocks(len(self.L), self.L.shape[1], BLOCK))

    def _draws(self, rows: slice, law: Array, rng: Generator) -> Iterator[Array]:
        """Distributions (c, chains, rows), one for each step of the chains."""
        n, c = self.L.shape
        chains = max(1, min(_FULL_WIDTH, BLOCK // c) // n)
        index = np.tile(np.arange(n)[rows], chains)
        chain = Chain(self.L[index], self.counted[index], self.threshold, rng)
        mean = np.ascontiguousarray(self.priors.mean[:, index])
        for step in range(1, _WARM_UP + DRAWS + 1):
            chain.move_scores(mean, self.priors.precision)
            if step % _PASSES_PER_SCALE == 0:
                chain.move_scales(law, chain.allowed_scales())
            if step > _WARM_UP:
                yield chain.distributions().reshape(c, chains, -1)
