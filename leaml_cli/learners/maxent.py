"""The maximum-entropy learner."""

from scipy import sparse
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Positive, method
from leaml_cli.learners.base import Learner
from leaml_cli.numerics.maxent import fit_maxent


@method
class MaxEnt(Learner):
    """A softmax of linear scores, fitted to the training distributions by likelihood.

    Features are z-scored by the training rows; sparse ones are scaled to at most 1 instead.

    ridge: the weight of ½‖Θ‖² beside the log-likelihood summed over the rows. At 1 it is a
        standard normal prior.
    """

    source = "Geng, TKDE 2016 (SA-BFGS), with a ridge"
    takes_any_units = True

    ridge: Positive = 1.0

    def _fit(self, X: Matrix, D: Array) -> None:
        scaler = MaxAbsScaler() if sparse.issparse(X) else StandardScaler()
        self.scaler_ = scaler.set_output(transform="default")
        self.model_ = fit_maxent(self.scaler_.fit_transform(X), D, ridge=self.ridge / len(D))

    def _predict(self, X: Matrix) -> Array:
        return self.model_.predict(self.scaler_.transform(X))
