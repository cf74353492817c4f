"""Stochastic EM: sample the rows' scores, refit their prior to the sample, and repeat."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayes.mass.chain import Chain, affordable
from leaml_cli.enhancers.bayes.mass.covariance import Covariance
from leaml_cli.enhancers.bayes.mass.scales import belief_after, cautious_law
from leaml_cli.enhancers.bayes.regression import Regression
from leaml_cli.progress import tracked

# The first half of the rounds is discarded, and the second half averaged.
_ROUNDS = 48
_PASSES_PER_ROUND = 2
_ROUNDS_PER_SCALE = 2


@dataclass(frozen=True)
class RowPriors:
    """What is known of each row before its own labels are seen."""

    mean: Array  # (c, n), of the scores
    covariance: Covariance
    belief: Array  # over the laws of the scale


def learn_priors(
    regression: Regression, L: Array, threshold: float, belief: Array, rng: Generator
) -> RowPriors:
    chain = Chain(L[regression.rows], threshold, rng)
    mean, covariance = np.zeros_like(chain.z), Covariance.sphere(L.shape[1])
    held_out, weights, beliefs = _Average(), _Average(), _Average()
    rounds = affordable(_ROUNDS, chain.z.size)
    for step in tracked(range(rounds), "Learning under the mass rule"):
        settled = step >= rounds // 2
        for _ in range(_PASSES_PER_ROUND):
            chain.move_scores(mean, covariance)
        chain.z /= np.sqrt(np.mean(chain.z**2))  # the scale belongs to s
        if step % _ROUNDS_PER_SCALE == _ROUNDS_PER_SCALE - 1:
            first, stop = chain.allowed_scales()
            latest = belief_after(belief, first[chain.counted], stop[chain.counted])
            chain.move_scales(cautious_law(latest), (first, stop))
            if settled:
                beliefs.add(latest)
        mean, fitted = regression.fit(chain.z)
        residuals = chain.z - mean
        covariance = covariance.refitted(residuals - residuals.mean(axis=0))
        if settled:
            held_out.add(mean)
            weights.add(fitted)
    mean = regression.extend(held_out.value.astype(np.float32), weights.value)
    return RowPriors(mean, covariance, beliefs.value)


class _Average:
    def __init__(self) -> None:
        self.value: Array = np.zeros((), np.float32)
        self._count = 0

    def add(self, value: Array) -> None:
        self._count += 1
        self.value = self.value + (value - self.value) / self._count
