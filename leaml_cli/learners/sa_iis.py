"""SA-IIS: the maximum-entropy model, fitted by improved iterative scaling."""

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Count, method
from leaml_cli.learners.base import Learner
from leaml_cli.numerics.distributions import softmax
from leaml_cli.numerics.iterative_scaling import IterativeScaling
from leaml_cli.numerics.matrices import compact


@method
class SAIIS(Learner):
    """SA-BFGS's model, fitted by a slower method, so that it stops sooner.

    steps: the passes of iterative scaling, from zero weights.
    """

    source = "Geng, TKDE 2016"

    steps: Count = 50

    def _fit(self, X: Matrix, D: Array) -> None:
        X = compact(X)
        scaling, observed = IterativeScaling(X), X.T @ D
        self.weights_ = np.zeros_like(observed)
        for _ in range(self.steps):
            self.weights_ += scaling.step(self._predict(X), observed)

    def _predict(self, X: Matrix) -> Array:
        return softmax(X @ self.weights_)
