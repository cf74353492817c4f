"""The shell of the classifiers that make their labels real-valued, and regress on those."""

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.base import Classifier
from leaml_cli.estimator import NonNegative, Positive, method
from leaml_cli.numerics.kernel_ridge import kernel_ridge, ridge_bytes
from leaml_cli.numerics.svr import fit_signed_svr


@method
class RegressingClassifier(Classifier):
    """A label is relevant where the multi-output SVR gives 0 or more."""

    c1: Positive = 1.0
    c2: NonNegative = 10.0
    epsilon: NonNegative = 0.001

    def _regress(self, X: Matrix, targets: Array, c3: float = 0) -> None:
        self.model_ = fit_signed_svr(kernel_ridge(X, self.c1), targets, self.epsilon, self.c2, c3)
        self.threshold_ = 0.0

    def _score(self, X: Matrix) -> Array:
        return self.model_(X)

    def memory(self, rows: int, features: int, labels: int) -> int:
        return ridge_bytes(rows) + 2 * super().memory(rows, features, labels)
