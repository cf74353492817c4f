"""Manifold learning of the labels."""

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.base import Enhancer
from leaml_cli.estimator import Count, Positive, Tolerance, method
from leaml_cli.numerics.distributions import softmax
from leaml_cli.numerics.label_manifold import label_manifold
from leaml_cli.numerics.weights import ReconstructionCost, reconstruction_weights


@method
class ML(Enhancer):
    """Real-valued labels that the features' reconstruction weights also rebuild.

    k: the neighbours that rebuild a row. The default is one more than the number of labels.
    margin: λ, the least size of a real-valued label.
    tolerance: the share of its first gradient at which the solver stops.
    """

    source = "Hou, Geng and Zhang, AAAI 2016"

    k: Count | None = None
    margin: Positive = 1.0
    tolerance: Tolerance = 1e-4

    def _enhance(self, X: Matrix, L: Array) -> Array:
        W = reconstruction_weights(X, self.k or L.shape[1] + 1)
        M = ReconstructionCost(W)
        return softmax(label_manifold(M, 2 * L - 1, self.margin, tolerance=self.tolerance))

    def memory(self, rows: int, features: int, labels: int) -> int:
        return 8 * rows * (10 * (self.k or labels + 1) + 12 * labels + 300)
