"""LDL-DPA: maximum entropy that favours a row's leading labels, and keeps its variance."""

import numpy as np
from scipy.stats import rankdata

from leaml_cli.arrays import Array
from leaml_cli.estimator import Count, NonNegative, method
from leaml_cli.learners.penalised import PenalisedLearner, Penalties


@method
class LDLDPA(PenalisedLearner):
    """Maximum entropy, with terms for the labels' ranks and for each row's variance.

    ranking: α, the reward for degrees on the labels that truly rank high.
    variance: β, the weight of the squared error in a row's variance.
    ridge: γ, the weight of ½‖W‖².
    steps: the most L-BFGS steps.
    """

    source = "Jia et al., TNNLS 2023, as PyLDL reads it"
    origin = "reconstruction"

    ranking: NonNegative = 1e-3
    variance: NonNegative = 1e-3
    ridge: NonNegative = 0.0
    steps: Count = 50

    def _penalties(self, D: Array) -> Penalties:
        c, variances = D.shape[1], D.var(axis=1)
        rewards = np.ascontiguousarray(self.ranking / c * rankdata(D, axis=1).T)

        def terms(P: Array) -> tuple[float, Array]:
            excess = P.var(axis=0) - variances
            value = self.variance * excess @ excess - np.vdot(rewards, P)
            return value, 4 * self.variance / c * excess * (P - 1 / c) - rewards

        return Penalties(self.ridge, on_predictions=terms)
