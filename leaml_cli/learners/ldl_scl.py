"""LDL-SCL: maximum entropy with a code for each row's cluster of distributions."""

import numpy as np
from sklearn.linear_model import Ridge

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Count, NonNegative, Positive, Seed, method
from leaml_cli.learners.base import Learner
from leaml_cli.learners.clusters import cluster
from leaml_cli.learners.penalised import through_softmax
from leaml_cli.numerics.adam import Adam
from leaml_cli.numerics.distributions import softmax
from leaml_cli.numerics.matrices import compact, squared_norms

_LEAST_CODE = 1e-6


@method
class LDLSCL(Learner):
    """P = softmax(XΘ + CW), where C codes a row's clusters. A new row's code is regressed on X.

    clusters: m, the number of clusters of distributions.
    ridge: λ₁ and λ₂, the weight of ‖Θ‖² and ‖W‖².
    local: λ₃, the weight of a prediction's distances from its clusters' centres.
    rate: Adam's learning rate.
    steps: its steps. The codes can memorise the rows, so more is not always better.
    random_state: seeds the clustering.
    """

    source = "Zheng, Jia and Li, AAAI 2018"

    clusters: Count = 5
    ridge: NonNegative = 1e-3
    local: NonNegative = 1e-3
    rate: Positive = 1e-3
    steps: Count = 100
    random_state: Seed = 0

    def _fit(self, X: Matrix, D: Array) -> None:
        X, (centres, groups) = compact(X), cluster(D, self.clusters, self.random_state)
        C = np.maximum(np.eye(len(centres))[groups], _LEAST_CODE)
        theta, W = np.ones((X.shape[1], D.shape[1])), np.ones(centres.shape)
        adam = Adam([theta, W, C], self.rate)
        for step in range(self.steps):
            adam.step(self._gradients(X, D, centres, theta, W, C, barrier=0.1**step))
            np.maximum(C, _LEAST_CODE, out=C)
        # The authors' regression has no ridge, and fails where features outnumber rows.
        codes = Ridge(alpha=1.0).fit(X, C @ W)
        self.weights_ = theta + codes.coef_.reshape(D.shape[1], -1).T
        self.intercept_ = codes.intercept_

    def _gradients(
        self, X: Matrix, D: Array, centres: Array, theta: Array, W: Array, C: Array, barrier: float
    ) -> list[Array]:
        """Of KL + ridge·(‖Θ‖² + ‖W‖²) + local·Σ c_ik‖p_i - g_k‖² + barrier·Σ 1/c_ik."""
        P = softmax(X @ theta + C @ W)
        pull = 2 * self.local * (C.sum(axis=1, keepdims=True) * P - C @ centres)
        slopes = P - D + through_softmax(P.T, pull.T).T
        apart = squared_norms(P)[:, None] - 2 * P @ centres.T + squared_norms(centres)
        return [
            (slopes.T @ X).T + 2 * self.ridge * theta,
            C.T @ slopes + 2 * self.ridge * W,
            slopes @ W.T + self.local * apart - barrier / C**2,
        ]

    def _predict(self, X: Matrix) -> Array:
        return softmax(X @ self.weights_ + self.intercept_)
