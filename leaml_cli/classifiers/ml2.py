"""Multi-label manifold learning."""

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.regressing import RegressingClassifier
from leaml_cli.estimator import Count, Positive, Tolerance, method
from leaml_cli.numerics.label_manifold import label_manifold
from leaml_cli.numerics.weights import ReconstructionCost, reconstruction_weights


@method
class ML2(RegressingClassifier):
    """The multi-output SVR, fitted to the label manifold.

    k: the neighbours that rebuild a row. The default is one more than the number of labels.
    margin: λ, the least size of a real-valued label.
    tolerance: the share of its first gradient at which the label manifold's solver stops. The
        minimum is nearly flat, and chasing it sends some labels into the hundreds.
    c1: C₁, the SVR's price of errors beyond ε.
    c2: C₂, its price of a score with the wrong sign.
    epsilon: ε, the error that costs nothing.
    """

    source = "Hou, Geng and Zhang, AAAI 2016"

    k: Count | None = None
    margin: Positive = 1.0
    tolerance: Tolerance = 0.01

    def _fit(self, X: Matrix, L: Array) -> None:
        W = reconstruction_weights(X, self.k or L.shape[1] + 1)
        M = ReconstructionCost(W)
        self._regress(X, label_manifold(M, 2 * L - 1, self.margin, tolerance=self.tolerance))
