"""Kernel regression with an ε-insensitive loss, on a few features and in the kernel's low rank."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from leaml_cli.arrays import Array
from leaml_cli.numerics.low_rank import KernelMap, kernel_factor

RANK = 512
_MOST_ROUNDS = 1000
_TOLERANCE = 1e-5


@dataclass(frozen=True)
class KernelModel:
    kernel_map: KernelMap
    weights: Array
    intercept: Array

    def __call__(self, U: Array) -> Array:
        return self.kernel_map(U) @ self.weights + self.intercept


class EmbeddingRegression:
    """Fits of f = K(U)Θ + b under the penalty ½tr(ΘᵀKΘ) + tr(fᵀRf).

    `roughness(Φ)` gives ΦᵀRΦ, for an R that sends constants to zero. The loss of row i is
    α·max(0, ‖Y_i - f_i‖ - ε)², which is the squared distance from f_i to the ε-ball around Y_i. So
    a round of reweighted least squares can be a plain ridge regression on the ball's nearest point,
    and every round uses the same factor.
    """

    def __init__(
        self, U: Array, alpha: float, epsilon: float, roughness: Callable[[Array], Array] | None
    ) -> None:
        self.alpha, self.epsilon = alpha, epsilon
        phi, self._map = kernel_factor(U, RANK)
        # With Φ centred, f = Φw + b and the best b is the targets' mean.
        self._mean = phi.mean(axis=0)
        self._phi = np.subtract(phi, self._mean, order="C")
        self._penalty = np.eye(phi.shape[1]) + (2 * roughness(self._phi) if roughness else 0)
        self._factor = linalg.cho_factor(self._penalty + 2 * alpha * (self._phi.T @ self._phi))

    def fit(self, Y: Array) -> KernelModel:
        """The minimiser of the loss plus the penalty."""
        targets = Y
        for _ in range(_MOST_ROUNDS):
            w, f = self._ridge(targets)
            previous, targets = targets, self._nearest_in_ball(Y, f)
            if np.abs(targets - previous).max() < _TOLERANCE:
                break
        return self._model(w, f)

    def fit_with_signs(self, Y: Array, price: float) -> KernelModel:
        """ML²'s multi-output SVR, which also pays `price` · |f_ij| wherever f_ij has the wrong sign.

        This is its authors' iteration, which is not an exact minimiser. Their α is C₁/2, but they
        solve each round with twice that weight, which is this regression's `alpha`.
        """

        def objective(w: Array, f: Array) -> float:
            beyond = np.maximum(np.linalg.norm(Y - f, axis=1) - self.epsilon, 0)
            loss = self.alpha / 2 * beyond @ beyond - price * np.minimum(Y * f, 0).sum()
            return loss + np.vdot(w, self._penalty @ w) / 2

        w = np.outer(len(Y) * self._mean, np.ones(Y.shape[1]))  # Θ and b are all ones.
        f = self._phi @ w + self._mean @ w + 1
        value = objective(w, f)
        for _ in range(_MOST_ROUNDS):
            push = price / (2 * self.alpha) * Y * (Y * f < 0)
            goal_w, goal_f = self._ridge(self._nearest_in_ball(Y, f) + push)
            for step in 0.1 ** np.arange(16):
                trial = w + step * (goal_w - w), f + step * (goal_f - f)
                if (gain := value - objective(*trial)) >= 0:
                    (w, f), value = trial, value - gain
                    break
            if gain < _TOLERANCE * value:
                break
        return self._model(w, f)

    def _ridge(self, targets: Array) -> tuple[Array, Array]:
        w = linalg.cho_solve(
            self._factor, 2 * self.alpha * (targets.T @ self._phi).T, check_finite=False
        )
        return w, self._phi @ w + targets.mean(axis=0)

    def _nearest_in_ball(self, Y: Array, f: Array) -> Array:
        lengths = np.maximum(np.linalg.norm(f - Y, axis=1, keepdims=True), 1e-100)
        return Y + (f - Y) * np.minimum(1, self.epsilon / lengths)

    def _model(self, w: Array, f: Array) -> KernelModel:
        return KernelModel(self._map, w, f.mean(axis=0) - self._mean @ w)
