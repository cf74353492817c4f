"""LDL-LDM: maximum entropy on the manifold of the label distributions."""

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.estimator import Count, NonNegative, Seed, method
from leaml_cli.learners.clusters import cluster
from leaml_cli.learners.penalised import PenalisedLearner, Penalties


@method
class LDLLDM(PenalisedLearner):
    """Maximum entropy, in which each label's degrees are rebuilt by the others' as the truth's are.

    ridge: λ₁, the weight of ½‖W‖².
    overall: λ₂, the weight of the rebuilding error over all rows.
    local: λ₃, its weight inside each cluster of distributions.
    clusters: the number of those.
    steps: the most L-BFGS steps.
    random_state: seeds the clustering.
    """

    source = "Wang and Geng, TNNLS 2023"
    has_intercept = True

    ridge: NonNegative = 1e-3
    overall: NonNegative = 1.0
    local: NonNegative = 1.0
    clusters: Count = 10
    random_state: Seed = 0

    def _penalties(self, D: Array) -> Penalties:
        _, groups = cluster(D, self.clusters, self.random_state)
        members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
        everywhere = self.overall * rebuilding_cost(D)
        costs = [everywhere + self.local * rebuilding_cost(D[rows]) for rows in members]

        def error(P: Array) -> tuple[float, Array]:
            pull = np.empty_like(P)
            for rows, cost in zip(members, costs, strict=True):
                pull[:, rows] = cost @ P[:, rows]
            return float(np.vdot(P, pull)), 2 * pull

        return Penalties(self.ridge, on_predictions=error)


def rebuilding_cost(D: Array) -> Array:
    """(I - Z)(I - Z)ᵀ, where column j of Z rebuilds label j from the others and sums to 1."""
    c, gram = D.shape[1], D.T @ D
    missed = np.eye(c)
    for j in range(c if c > 1 else 0):
        others = np.delete(np.arange(c), j)
        G = (gram - gram[j] - gram[:, [j]] + gram[j, j])[np.ix_(others, others)]
        weights = np.linalg.solve(G + (1e-3 * G.trace() + 1e-12) * np.eye(c - 1), np.ones(c - 1))
        missed[others, j] = -weights / weights.sum()
    return missed @ missed.T
