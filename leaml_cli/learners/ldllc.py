"""LDLLC: maximum entropy in which correlated labels have like weights."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from leaml_cli.arrays import Array
from leaml_cli.estimator import NonNegative, method
from leaml_cli.learners.penalised import PenalisedLearner, Penalties


@method
class LDLLC(PenalisedLearner):
    """Maximum entropy that draws correlated labels' weights together, and pushes the others apart.

    correlation: the weight of the signed distances between the labels' weights.
    ridge: the weight of ‖W‖².
    steps: the most L-BFGS steps.
    """

    source = "Jia, Li, Liu and Zhang, AAAI 2018"

    correlation: NonNegative = 0.01
    ridge: NonNegative = 0.1

    def _start(self, labels: int, features: int) -> Array:
        return np.eye(labels, features)  # a distance has no gradient where two labels meet

    def _penalties(self, D: Array) -> Penalties:
        def distances(W: Array) -> tuple[float, Array]:
            centred, apart = W - W.mean(axis=1, keepdims=True), squareform(pdist(W))
            signs = self.correlation * np.sign(centred @ centred.T)
            pulls = signs / np.where(apart > 0, apart, np.inf)
            return np.vdot(signs, apart) / 2, pulls.sum(axis=1)[:, None] * W - pulls @ W

        return Penalties(2 * self.ridge, on_weights=distances)
