"""Label enhancement by fuzzy clustering."""

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.base import Enhancer
from leaml_cli.estimator import Count, Seed, method
from leaml_cli.notes import detail
from leaml_cli.numerics.distributions import normalise, softmax
from leaml_cli.numerics.matrices import compact, squared_norms

_MOST_ROUNDS = 300
_TOLERANCE = 1e-5


@method
class FCM(Enhancer):
    """Fuzzy c-means, with each cluster passing its members' labels on.

    clusters: how many. The default is the number of labels.
    shares: whether the label counts A = Lᵀm become shares of each cluster. Plain counts soon
        exceed every membership, and the result is then the uniform distribution.
    random_state: the seed of the starting memberships.
    """

    source = "Xu, Liu and Geng, TKDE 2021"

    clusters: Count | None = None
    shares: bool = False
    random_state: Seed = 0

    def _enhance(self, X: Matrix, L: Array) -> Array:
        shape = len(L), self.clusters or L.shape[1]
        m = fuzzy_c_means(
            compact(X), normalise(np.random.default_rng(self.random_state).random(shape))
        )
        A = L.T @ m
        if self.shares:
            A = normalise(A.T).T
        return softmax(np.column_stack([np.minimum(a, m).max(axis=1) for a in A]))

    def memory(self, rows: int, features: int, labels: int) -> int:
        return 8 * rows * (features + 6 * (self.clusters or labels) + 4 * labels)


def fuzzy_c_means(X: Matrix, m: Array) -> Array:
    """The (n, clusters) memberships, with fuzzifier 2, from the starting memberships m."""
    if isinstance(X, np.ndarray):
        X = X - X.mean(axis=0)
    norms = squared_norms(X)[:, None]
    for _ in range(_MOST_ROUNDS):
        centres = X.T @ normalise(m.T**2).T
        squares = norms - 2 * (X @ centres) + squared_norms(centres.T)
        previous, m = m, normalise(1 / np.maximum(squares, 1e-100))
        if np.abs(m - previous).max() < _TOLERANCE:
            return m
    detail(f"Fuzzy c-means stopped after {_MOST_ROUNDS} rounds, before it had settled.")
    return m
