"""The distributions to which the mass rule gives a row its labels: their mean and spread."""

import numpy as np
from numpy.random import Generator

from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayes.mass.chain import Chain, affordable
from leaml_cli.enhancers.bayes.mass.learning import RowPriors
from leaml_cli.enhancers.bayes.mass.scales import cautious_law
from leaml_cli.numerics.matrices import blocks
from leaml_cli.progress import tracked

DRAWS = 160
_WARM_UP = 24
# Finding a row's allowed scales costs more than a pass over its scores.
_PASSES_PER_SCALE = 4
# A step costs about the same for any number of chains up to this, so few rows get several each.
_FULL_WIDTH = 2000
CHAINS_AT_ONCE = 4096


def posterior(L: Array, threshold: float, priors: RowPriors, rng: Generator) -> tuple[Array, Array]:
    """The (n, c) means of the degrees, and the mean squared errors of their square roots."""
    (n, c), law = L.shape, cautious_law(priors.belief)
    chains = max(1, min(_FULL_WIDTH, 2**16 // c) // n)
    steps, sums = _WARM_UP + affordable(DRAWS, L.size), np.zeros((2, n, c))
    work = [(rows, step) for rows in blocks(n, 1, CHAINS_AT_ONCE) for step in range(steps)]
    for rows, step in tracked(work, "Sampling under the mass rule"):
        if step == 0:
            index = np.tile(np.arange(n)[rows], chains)
            chain, mean = Chain(L[index], threshold, rng), priors.mean[:, index].copy()
            total = np.zeros((2, *chain.z.shape), np.float32)
        chain.move_scores(mean, priors.covariance)
        if step % _PASSES_PER_SCALE == _PASSES_PER_SCALE - 1:
            chain.move_scales(law, chain.allowed_scales())
        if step >= _WARM_UP:
            total[0] += (drawn := chain.distributions())
            total[1] += np.sqrt(drawn)
        if step == steps - 1:
            sums[:, rows] = total.reshape(2, c, chains, -1).sum(axis=2).transpose(0, 2, 1)
    sums /= sums[0].sum(axis=1, keepdims=True)
    return sums[0], np.maximum(2 * (sums[0] - np.sqrt(sums[0]) * sums[1]), 0)
