"""The Bayesian signed-rank test (Benavoli, Corani, Demšar and Zaffalon, JMLR 18, 2017)."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from leaml_cli.errors import InputError

DRAWS = 50_000
PRIOR = 0.6  # the weight of the pseudo-observation at 0
_BLOCK = 4096


@dataclass(frozen=True)
class Posterior:
    """The probabilities that a method is better than another, as good, and worse."""

    win: float
    tie: float
    lose: float
    samples: NDArray = field(repr=False, compare=False)  # (3, draws), in the same order

    @property
    def verdict(self) -> str:
        """The likeliest outcome."""
        if self.win == self.lose or self.tie >= max(self.win, self.lose):
            return "tie"
        return "win" if self.win > self.lose else "lose"


def signed_rank(
    gains: ArrayLike, rope: float, *, draws: int = DRAWS, seed: int = 0, slack: float = 1e-12
) -> Posterior:
    """Test one method's gain over another on each data set. A positive gain is better.

    Gains within `rope` of zero are of no practical use. A sum of two gains that is within
    `slack` of twice the rope counts half on each side. With no slack, as in baycomp, the side on
    which rounded figures fall is left to floating-point error.
    """
    z = np.asarray(gains, dtype=np.float64)
    if z.ndim != 1 or not z.size or not np.isfinite(z).all():
        raise InputError("The signed-rank test needs one finite difference for each data set.")
    if not 0 <= rope < np.inf:
        raise InputError(f"The rope is {rope}, but should be 0 or more.")
    # In this order the draws depend neither on the order of the data sets nor on who is first.
    z = np.r_[0, z[np.argsort(np.abs(z), kind="stable")]]
    sums = z[:, None] + z
    above, below = (
        np.where(np.abs(excess) <= slack, 0.5, excess > 0).astype(np.float32)
        for excess in (sums - 2 * rope, -sums - 2 * rope)
    )

    weights = _dirichlet(len(z), draws, seed)
    samples = np.empty((3, draws), dtype=np.float32)
    for start in range(0, draws, _BLOCK):
        block = slice(start, start + _BLOCK)
        w = weights[:, block]
        samples[0, block] = np.einsum("ij,ij->j", above @ w, w)
        samples[2, block] = np.einsum("ij,ij->j", below @ w, w)
    samples[1] = np.maximum(1 - (samples[0] + samples[2]), 0)

    largest = samples == samples.max(axis=0)
    win, tie, lose = (largest / largest.sum(axis=0)).mean(axis=1).tolist()
    return Posterior(win, tie, lose, samples)


@lru_cache(maxsize=1)
def _dirichlet(size: int, draws: int, seed: int) -> NDArray:
    """(size, draws) weights from Dirichlet(PRIOR, 1, ..., 1). A table's tests all share them."""
    rng = np.random.default_rng(seed)
    weights = np.empty((size, draws), dtype=np.float32)
    rng.standard_gamma(PRIOR, dtype=np.float32, out=weights[0])
    rng.standard_exponential(dtype=np.float32, out=weights[1:])
    weights /= weights.sum(axis=0)
    return weights
