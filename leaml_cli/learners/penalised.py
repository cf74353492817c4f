"""The solver of the learners that are a maximum-entropy model, P = softmax(XW), and a penalty."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Count, method
from leaml_cli.learners.base import Learner
from leaml_cli.numerics.distributions import softmax
from leaml_cli.numerics.economy import minimise
from leaml_cli.numerics.linear import Linear
from leaml_cli.numerics.matrices import compact, with_ones

Penalty = Callable[[Array], tuple[float, Array]]  # its value and its gradient


class Penalties(NamedTuple):
    """Arrays have a row for each label: the weights are (c, d), and the predictions (c, n)."""

    ridge: float = 0.0  # of ½‖W‖²
    on_weights: Penalty | None = None
    on_predictions: Penalty | None = None


def objective(X: Matrix, D: Array, penalties: Penalties) -> Penalty:
    """The summed KL divergence plus the penalties, as a function of the flattened weights."""
    D, linear = np.ascontiguousarray(D.T), Linear(X)
    entropy = -float(np.vdot(D, np.log(np.where(D > 0, D, 1))))

    def loss(flat: Array) -> tuple[float, Array]:
        W = flat.reshape(len(D), -1)
        logits = linear.scores(W)
        logits -= logits.max(axis=0)
        P = np.exp(logits)
        P /= (sums := P.sum(axis=0))
        value = (
            np.log(sums).sum() - np.vdot(D, logits) - entropy + penalties.ridge / 2 * flat @ flat
        )
        slopes, gradient = P - D, penalties.ridge * W
        if penalties.on_predictions:
            more, pull = penalties.on_predictions(P)
            value, slopes = value + more, slopes + through_softmax(P, pull)
        if penalties.on_weights:
            more, pull = penalties.on_weights(W)
            value, gradient = value + more, gradient + pull
        return value, (gradient + linear.gradient(slopes)).ravel()

    return loss


def through_softmax(P: Array, gradient: Array) -> Array:
    """A gradient in the (c, n) predictions, as one in their logits."""
    return P * (gradient - np.einsum("ji,ji->i", P, gradient))


@method
class PenalisedLearner(Learner):
    has_intercept: ClassVar[bool] = False

    steps: Count = 300

    def _fit(self, X: Matrix, D: Array) -> None:
        X = self._terms(X)
        start = self._start(D.shape[1], X.shape[1])
        found = minimise(objective(X, D, self._penalties(D)), start.ravel(), maxiter=self.steps)
        self.weights_ = found.x.reshape(start.shape).T

    def _predict(self, X: Matrix) -> Array:
        return softmax(self._terms(X) @ self.weights_)

    def _terms(self, X: Matrix) -> Matrix:
        return with_ones(compact(X)) if self.has_intercept else compact(X)

    def _start(self, labels: int, features: int) -> Array:
        return np.zeros((labels, features))

    def _penalties(self, D: Array) -> Penalties:
        return Penalties()
