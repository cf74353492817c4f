"""How many labels a row gets under each rule: the evidence by which the rules are weighed."""

from functools import cache
from itertools import pairwise

import numpy as np
from scipy.special import gammaln, log_softmax, logsumexp, softmax

from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayes.mass.scales import SCALES, chances_of_scales
from leaml_cli.numerics.distributions import normalise

# No rule is exactly true, so more rows than this add no certainty. This also keeps the weights
# from turning on a few rows.
_TELLING_ROWS = 40
# The share of rows whose count is off, under any rule.
_SLIPS = 0.03
_DISPERSIONS = np.linspace(-0.5, 7, 31)
_SIMULATED_DEGREES = 30_000


class Counts:
    """The label counts of the rows that have any. A row may be left blank under every rule."""

    def __init__(self, L: Array) -> None:
        self.labels = L.shape[1]
        rows = np.bincount(L.sum(axis=1).astype(int), minlength=self.labels + 1)[1:]
        self.seen = np.flatnonzero(rows)
        self.rows = rows[self.seen] / np.hypot(1, rows.sum() / _TELLING_ROWS)
        usual = np.average(np.arange(self.labels), weights=rows) if rows.any() else 0
        slips = 1 / (1 + np.abs(np.arange(self.labels) - usual) / np.sqrt(1 + usual)) ** 2
        self.slips = slips[self.seen] / slips.sum()

    def evidence(self, laws: Array, prior: Array) -> float:
        """The log chance of the counts, if they follow one of `laws`, each over `seen`."""
        logs = np.log((1 - _SLIPS) * laws + _SLIPS * self.slips) @ self.rows
        return float(logsumexp(logs, b=prior))

    def if_fixed(self, odds: Array) -> float:
        """Every row has k labels, where k has the prior odds[k - 1]."""
        laws = np.arange(self.labels)[:, None] == self.seen
        return self.evidence(laws, odds / odds.sum())

    def if_dispersed(self, dispersion: float, doubt: float) -> float:
        """The counts are Conway-Maxwell-binomial, with ν about `dispersion`.

        ν is 1 for independent labels. It is less where some raters tick more than others, and more
        where the labels compete for a row's mass.
        """
        k, c = np.arange(1, self.labels + 1), self.labels
        ways = gammaln(c + 1) - gammaln(k + 1) - gammaln(c - k + 1)
        modes = np.geomspace(0.25, c, 60)
        odds = np.log((modes + 0.5) / (c - modes + 0.5))
        laws = [
            np.exp(log_softmax(nu * ways + (max(nu, 0.3) * odds)[:, None] * k, 1)[:, self.seen])
            for nu in _DISPERSIONS
        ]
        prior = softmax(-0.5 * ((_DISPERSIONS - dispersion) / doubt) ** 2)
        return self.evidence(np.vstack(laws), np.repeat(prior, len(modes)) / len(modes))

    def if_cut_by_mass(self, threshold: float, belief: Array) -> float:
        """The mass rule made them, and `belief` is the prior over the laws of the rows' scales."""
        laws = chances_of_scales().T @ _counts_by_scale(self.labels, threshold)
        # Real rows can be more alike in shape than Gaussian ones, and so in their counts.
        laws = np.vstack([laws, normalise(laws**4)])
        return self.evidence(laws[:, self.seen], np.tile(belief.ravel(), 2) / 2)


@cache
def _counts_by_scale(labels: int, threshold: float) -> Array:
    """[g, k - 1] is the chance that the mass rule gives k labels to a row of scale SCALES[g]."""
    z = np.random.default_rng(0).normal(size=(max(50, _SIMULATED_DEGREES // labels), labels))
    z = -np.sort(z).astype(np.float32) / np.sqrt(1 - 1 / max(labels, 2), dtype=np.float32)
    z = np.ascontiguousarray((z - z[:, :1]).T)
    sums = z[:, None] * SCALES.astype(np.float32)[:, None]
    np.exp(sums.clip(-60, 0, out=sums), out=sums)
    for before, here in pairwise(sums):  # cumsum is slow on this axis
        here += before
    counts = (sums[:-1] <= threshold * sums[-1]).sum(axis=0, dtype=np.int32)
    return np.array([np.bincount(row, minlength=labels) for row in counts]) / z.shape[1]
