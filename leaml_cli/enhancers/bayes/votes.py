"""Counts of votes as draws from each row's distribution.

A row's distribution comes from one of a few kinds of row. Each kind is a Dirichlet law about the
expectation, tilted toward its own favourite labels. So the kinds learn which labels share votes,
and their common concentration learns how often a row's raters agree.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import betaincinv, digamma, gammaln, log_softmax, logsumexp, softmax

from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayes.expectation import Expectation
from leaml_cli.enhancers.bayes.regression import LEARNING_ROWS
from leaml_cli.numerics.matrices import blocks, sample_rows
from leaml_cli.progress import tracked

_KINDS = 12
_STEPS = 60
# The Gaussian prior's precision for: the features' power, and the logarithms of the concentration,
# each kind's share, and its taste for each label.
_PRECISIONS = (1, 0.1, 0.5, 3)
# The top degree is its posterior median, but takes at most this share of the others' mean.
_MOST_TAKEN = 0.35


class _Mixture(NamedTuple):
    power: Array
    concentration: Array
    shares: Array
    tastes: Array  # (c, kinds)

    @classmethod
    def of(cls, vector: Array) -> "_Mixture":
        *scalars, tastes = np.split(vector, [1, 2, 2 + _KINDS])
        return cls._make([*scalars, tastes.reshape(-1, _KINDS)])


class _Rows:
    """Rows under one mixture. Only the labels that have a vote enter the likelihood."""

    def __init__(self, mixture: _Mixture, expectation: Expectation, V: sparse.coo_array) -> None:
        self.V, self.totals = V, V.sum(axis=1)[:, None]
        self.expected = softmax(expectation.frequency + mixture.power * expectation.features, 1)
        self.tastes = np.exp(mixture.tastes)
        self.norms = self.expected @ self.tastes
        self.a = a = np.exp(mixture.concentration)
        i, j = V.coords
        self.alpha = a * self.expected[i, j, None] * self.tastes[j] / self.norms[i] + 1e-12
        rising = gammaln(self.alpha + V.data[:, None]) - gammaln(self.alpha)
        self.logs = self.summed(rising, 0) + gammaln(a) - gammaln(a + self.totals)
        self.logs += log_softmax(mixture.shares)
        self.kinds = softmax(self.logs, axis=1)

    def summed(self, values: Array, axis: int) -> Array:
        """Values, one for each count, added up by row (axis 0) or by label (axis 1)."""
        index, size = self.V.coords[axis], self.V.shape[axis]
        return np.column_stack([np.bincount(index, column, size) for column in values.T])


def read_votes(V: Array, expectation: Expectation) -> tuple[Array, Array]:
    """The (n, c) distributions, and for each row the (n, 1) votes that its estimate is worth."""
    learning = sample_rows(len(V), LEARNING_ROWS)
    mixture = _fit(expectation.take(learning), sparse.coo_array(V[learning]))
    P, worth = np.empty(V.shape), np.empty((len(V), 1))
    for part in tracked(blocks(len(V), V.shape[1] + _KINDS, 2**18), "Weighing the votes"):
        rows = _Rows(mixture, expectation.take(part), sparse.coo_array(V[part]))
        P[part], worth[part] = _posterior(rows, V[part])
    return P, worth


def _posterior(rows: _Rows, V: Array) -> tuple[Array, Array]:
    sizes, each = rows.a + rows.totals, np.arange(len(V))
    weights = rows.kinds / sizes
    P = rows.expected * ((weights * rows.a / rows.norms) @ rows.tastes.T)
    P += V * weights.sum(axis=1, keepdims=True)
    # Where most rows are unanimous the top degree's law is skewed, and its mean is far from most
    # of its values. The median is best for absolute errors, and the mean for KL.
    j = P.argmax(axis=1)
    mean = P[each, j].clip(1e-9, 1 - 1e-9)
    alpha = rows.a * rows.expected[each, j, None] * rows.tastes[j] / rows.norms + V[each, j, None]
    square = (weights * alpha * (alpha + 1) / (sizes + 1)).sum(axis=1)
    worth = np.maximum(mean * (1 - mean) / np.maximum(square - mean**2, 1e-12) - 1, 0.01)
    median = betaincinv(worth * mean, worth * (1 - mean), 0.5)
    top = np.minimum(median, mean + _MOST_TAKEN * (1 - mean))
    P *= ((1 - top) / (1 - mean))[:, None]
    P[each, j] = top
    return P / P.sum(axis=1, keepdims=True), worth[:, None]


def _fit(expectation: Expectation, V: sparse.coo_array) -> _Mixture:
    """The mixture with the greatest posterior density, under the Dirichlet-multinomial law."""
    c = V.shape[1]
    precisions = np.repeat(_PRECISIONS, [1, 1, _KINDS, c * _KINDS])
    centre = np.r_[1, 1, np.zeros(len(precisions) - 2)]
    # Each kind starts with a taste for one of the commonest labels.
    tastes, kinds = np.zeros((c, _KINDS)), np.arange(_KINDS)
    tastes[np.argsort(-expectation.frequency, kind="stable")[kinds % c], kinds] = 1 / (
        1 + kinds // c
    )
    start = centre + np.r_[0, 0, 0 * kinds, tastes.ravel()]

    def cost(vector: Array) -> tuple[float, Array]:
        value, slope = _log_likelihood(vector, expectation, V)
        pull = precisions * (vector - centre)
        return pull @ (vector - centre) / 2 - value, pull - slope

    bounds = [(-12, 12)] * len(start)
    found = minimize(
        cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _STEPS}
    )
    return _Mixture.of(found.x)


def _log_likelihood(
    vector: Array, expectation: Expectation, V: sparse.coo_array
) -> tuple[float, Array]:
    """Its value, less a constant, and its gradient."""
    mixture = _Mixture.of(vector)
    rows, (i, j) = _Rows(mixture, expectation, V), V.coords
    alpha, a = rows.alpha, rows.a
    by_count = rows.kinds[i] * alpha * (digamma(alpha + V.data[:, None]) - digamma(alpha))  # ln α
    by_row = rows.summed(by_count, 0)
    by_norm = by_row / rows.norms
    power = by_count.sum(axis=1) @ expectation.features[i, j]
    power -= np.vdot((rows.expected * expectation.features) @ rows.tastes, by_norm)
    concentration = by_row.sum() + np.sum(a * (digamma(a) - digamma(a + rows.totals)))
    shares = rows.kinds.sum(axis=0) - V.shape[0] * softmax(mixture.shares)
    tastes = rows.summed(by_count, 1) - rows.tastes * (rows.expected.T @ by_norm)
    slope = np.r_[power, concentration, shares, tastes.ravel()]
    return logsumexp(rows.logs, axis=1).sum(), slope
