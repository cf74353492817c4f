"""Multi-label distribution learning by regression on a manifold."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.manifold_enhancer import EmbeddingEnhancer, Model, Patch
from leaml_cli.estimator import NonNegative, Positive, method
from leaml_cli.numerics.alignment import tangent_alignment
from leaml_cli.numerics.distributions import softmax
from leaml_cli.numerics.low_rank import EMBEDDING_RANK, KernelMap, kernel_factor

_MOST_ROUNDS = 1000


@method
class MDLRML(EmbeddingEnhancer):
    """Kernel regression from tangent-alignment features to the labels, through a sigmoid.

    k: the neighbours that rebuild a row.
    d: the number of manifold features, and the tangent spaces' dimension.
    patch: the rows around each tangent space. The paper's 10 leaves the embedding arbitrary.
    alpha: α, the weight of the errors beyond ε.
    beta: β, the weight of ‖f - Wf‖².
    epsilon: ε, the error that costs nothing.
    """

    patch: Patch = 20
    alpha: Positive = 0.5
    beta: NonNegative = 0.5
    epsilon: NonNegative = 0.01

    def _fit_model(self, X: Matrix, L: Array) -> tuple[Array, Model]:
        U = self._embedding(tangent_alignment(X, self.patch, self.d))
        phi, kernel_map = kernel_factor(U, EMBEDDING_RANK)
        weights, intercept = self._regress(phi, 2 * L - 1, self.weights(X))
        return U, SigmoidModel(kernel_map, weights, intercept)

    def _regress(self, phi: Array, Y: Array, W: Matrix) -> tuple[Array, Array]:
        """Minimise ½‖w‖² + α Σ_i max(0, ‖Y_i - f_i‖ - ε)² + β‖f - Wf‖², for f = Φw + b.

        The middle term is the squared distance from f_i to the ε-ball around Y_i. Regressing on the
        ball's nearest point reaches the minimum of reweighted least squares with one factorisation.
        """
        # W keeps a constant as it is, so with Φ centred, b is the targets' mean.
        mean = phi.mean(axis=0)
        phi = np.subtract(phi, mean, order="C")
        rough = phi - W @ phi
        system = (
            np.eye(len(mean)) + 2 * self.alpha * (phi.T @ phi) + 2 * self.beta * (rough.T @ rough)
        )
        factor, targets = linalg.cho_factor(system), Y
        for _ in range(_MOST_ROUNDS):
            w, b = (
                linalg.cho_solve(factor, 2 * self.alpha * (phi.T @ targets)),
                targets.mean(axis=0),
            )
            errors = phi @ w + b - Y
            lengths = np.maximum(np.linalg.norm(errors, axis=1, keepdims=True), 1e-100)
            previous, targets = targets, Y + errors * np.minimum(1, self.epsilon / lengths)
            if np.abs(targets - previous).max() < 1e-5:
                break
        return w, b - mean @ w


@dataclass(frozen=True)
class SigmoidModel:
    kernel_map: KernelMap
    weights: Array
    intercept: Array

    def predict(self, U: Array) -> Array:
        """sigmoid(f), with each row divided by its sum."""
        return softmax(special.log_expit(self.kernel_map(U) @ self.weights + self.intercept))
