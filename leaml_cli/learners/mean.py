"""The learner that ignores the features."""

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import method
from leaml_cli.learners.base import Learner


@method
class Mean(Learner):
    """The mean training distribution, for every row. Any learner should beat it."""

    origin = "baseline"
    takes_any_units = True

    def _fit(self, X: Matrix, D: Array) -> None:
        self.mean_ = D.mean(axis=0)

    def _predict(self, X: Matrix) -> Array:
        return np.tile(self.mean_, (X.shape[0], 1))
