"""The probabilistic label enhancement algorithm."""

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.manifold_enhancer import EmbeddingEnhancer, Model, Patch
from leaml_cli.estimator import Tolerance, method
from leaml_cli.numerics.alignment import tangent_alignment
from leaml_cli.numerics.distributions import softmax
from leaml_cli.numerics.label_manifold import label_manifold
from leaml_cli.numerics.maxent import fit_maxent
from leaml_cli.numerics.weights import ReconstructionCost

_MOST_ROUNDS = 200
_LEAST_ERROR = 0.01


@method
class PLEA(EmbeddingEnhancer):
    """A maximum-entropy model of the label manifold's robust regression on tangent features.

    k: the neighbours that rebuild a row.
    d: the number of manifold features, and the tangent spaces' dimension.
    patch: the rows around each tangent space. The paper's 10 leaves the embedding arbitrary.
    tolerance: the share of its first gradient at which the label manifold's solver stops.
    """

    patch: Patch = 20
    tolerance: Tolerance = 0.01

    def _fit_model(self, X: Matrix, L: Array) -> tuple[Array, Model]:
        U = self._embedding(tangent_alignment(X, self.patch, self.d))
        M = ReconstructionCost(self.weights(X))
        mu = label_manifold(M, 2 * L - 1, tolerance=self.tolerance)
        return U, fit_maxent(U, softmax(robust_fit(U, mu)))


def robust_fit(U: Array, targets: Array) -> Array:
    """The affine function of U with the least sum of its rows' error lengths, evaluated at U."""
    U = np.column_stack([U, np.ones(len(U))])
    weights, fitted = np.ones((len(U), 1)), targets
    for _ in range(_MOST_ROUNDS):
        weighted = weights * U
        previous, fitted = fitted, U @ np.linalg.solve(weighted.T @ U, weighted.T @ targets)
        if np.abs(fitted - previous).max() < 1e-5:
            break
        errors = np.linalg.norm(targets - fitted, axis=1, keepdims=True)
        weights = 1 / np.maximum(errors, _LEAST_ERROR)
    return fitted
