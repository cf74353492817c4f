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
from leaml_cli.numerics.economy import thread_pools
from leaml_cli.numerics.linear import Linear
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
        # Arrays have a row for each label or cluster.
        C = np.maximum(np.arange(len(centres))[:, None] == groups, _LEAST_CODE)
        theta, W = np.ones((D.shape[1], X.shape[1])), np.ones(centres.T.shape)
        adam, known = Adam([theta, W, C], self.rate), (Linear(X), D.T.copy(), centres.T)
        # On products this small, threads cost more than they save.
        with thread_pools().limit(limits=1):
            for step in range(self.steps):
                adam.step(self._gradients(*known, theta, W, C, barrier=0.1**step))
                np.maximum(C, _LEAST_CODE, out=C)
            # The authors' regression has no ridge, and fails where features outnumber rows.
            codes = Ridge(alpha=1.0).fit(X, (W @ C).T)
        self.weights_ = (theta + codes.coef_.reshape(theta.shape)).T
        self.intercept_ = codes.intercept_

    def _gradients(
        self, X: Linear, D: Array, centres: Array, theta: Array, W: Array, C: Array, barrier: float
    ) -> list[Array]:
        """Of KL + ridge·(‖Θ‖² + ‖W‖²) + local·Σ c_ik‖p_i - g_k‖² + barrier·Σ 1/c_ik."""
        P = softmax((X.scores(theta) + W @ C).T).T
        slopes = P - D + through_softmax(P, 2 * self.local * (C.sum(axis=0) * P - centres @ C))
        apart = squared_norms(P.T) - 2 * centres.T @ P + squared_norms(centres.T)[:, None]
        return [
            X.gradient(slopes) + 2 * self.ridge * theta,
            slopes @ C.T + 2 * self.ridge * W,
            W.T @ slopes + self.local * apart - barrier / C**2,
        ]

    def _predict(self, X: Matrix) -> Array:
        return softmax(X @ self.weights_ + self.intercept_)
