"""LDSVR: support vector regression of the degrees' logits."""

import numpy as np
from scipy.special import expit, logit

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import NonNegative, Positive, method
from leaml_cli.learners.base import Learner
from leaml_cli.numerics.distributions import normalise
from leaml_cli.numerics.kernel_ridge import kernel_ridge, ridge_bytes
from leaml_cli.numerics.matrices import compact, range_scales
from leaml_cli.numerics.svr import fit_svr


@method
class LDSVR(Learner):
    """One kernel SVR of all the labels' logits, on features scaled to a range of 1.

    C: the weight of the loss.
    epsilon: the error, in degrees, that costs nothing.
    """

    source = "Geng and Hou, IJCAI 2015"

    C: Positive = 1.0
    epsilon: NonNegative = 0.1

    def _fit(self, X: Matrix, D: Array) -> None:
        self.scales_ = range_scales(X)
        D = normalise(np.where(D > 0, D, 0.1 / D.shape[1]))
        # The loss is C·max(0, u/4 - ε)², for an error of length u in the logits.
        ridge = kernel_ridge(compact(X * self.scales_), self.C / 16)
        self.model_ = fit_svr(ridge, logit(np.minimum(D, 1 - 1e-12)), 4 * self.epsilon)

    def _predict(self, X: Matrix) -> Array:
        return normalise(expit(self.model_(compact(X * self.scales_))))

    def memory(self, rows: int, features: int, labels: int) -> int:
        return ridge_bytes(rows) + super().memory(rows, features, labels)
