"""Manifold learning of the labels."""

from typing import Literal

from scipy.special import expit

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.base import Enhancer
from leaml_cli.estimator import Count, Positive, Tolerance, method
from leaml_cli.numerics.distributions import normalise, softmax
from leaml_cli.numerics.label_manifold import label_manifold
from leaml_cli.numerics.weights import ReconstructionCost, reconstruction_weights


@method
class ML(Enhancer):
    """Real-valued labels that the features' reconstruction weights also rebuild.

    k: the neighbours that rebuild a row. The default is one more than the number of labels.
    margin: λ, the least size of a real-valued label.
    tolerance: the share of its first gradient at which the solver stops.
    output: "sigmoid" takes each label for a log-odds, and divides the probabilities by their sum.
        With "softmax", as in the survey that prints ML, one label that has grown takes the row.
    """

    source = "Hou, Geng and Zhang, AAAI 2016"

    k: Count | None = None
    margin: Positive = 1.0
    tolerance: Tolerance = 1e-4
    output: Literal["sigmoid", "softmax"] = "sigmoid"

    def _enhance(self, X: Matrix, L: Array) -> Array:
        W = reconstruction_weights(X, self.k or L.shape[1] + 1)
        M = ReconstructionCost(W)
        mu = label_manifold(M, 2 * L - 1, self.margin, tolerance=self.tolerance)
        return normalise(expit(mu)) if self.output == "sigmoid" else softmax(mu)

    def memory(self, rows: int, features: int, labels: int) -> int:
        return 8 * rows * (10 * (self.k or labels + 1) + 12 * labels + 300)
