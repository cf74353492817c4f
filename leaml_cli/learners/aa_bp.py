"""AA-BP: a network with one hidden layer, fitted by squared error."""

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Count, Positive, Seed, method
from leaml_cli.learners.base import Learner
from leaml_cli.learners.penalised import through_softmax
from leaml_cli.numerics.adam import Adam
from leaml_cli.numerics.distributions import softmax
from leaml_cli.numerics.matrices import compact, with_ones


@method
class AABP(Learner):
    """Sigmoid units and a softmax output, trained on all the rows at each step.

    hidden: the number of units.
    rate: Adam's learning rate.
    steps: its steps.
    random_state: seeds the first weights.
    """

    source = "Geng, TKDE 2016, with PyLDL's network"
    origin = "reconstruction"

    hidden: Count = 64
    rate: Positive = 1e-3
    steps: Count = 300
    random_state: Seed = 0

    def _fit(self, X: Matrix, D: Array) -> None:
        X, D = with_ones(compact(X)).astype(np.float32), D.astype(np.float32)
        random = np.random.default_rng(self.random_state)
        self.layers_ = [
            (random.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))).astype(np.float32)
            for shape in ((X.shape[1], self.hidden), (self.hidden, D.shape[1]))
        ] + [np.zeros(D.shape[1], np.float32)]
        adam = Adam(self.layers_, self.rate)
        for _ in range(self.steps):
            adam.step(gradients(X, D, *self.layers_))

    def _predict(self, X: Matrix) -> Array:
        return forward(with_ones(X), *self.layers_)[1]

    def memory(self, rows: int, features: int, labels: int) -> int:
        return 20 * (rows + features) * self.hidden + super().memory(rows, features, labels)


def forward(X: Matrix, first: Array, second: Array, bias: Array) -> tuple[Array, Array]:
    """T, where the hidden units are (1 + T) / 2, and the predictions."""
    T = X @ (first / 2)
    np.tanh(T, out=T)
    return T, softmax((second.T / 2 @ T.T).T + (second.sum(axis=0) / 2 + bias))


def gradients(X: Matrix, D: Array, first: Array, second: Array, bias: Array) -> list[Array]:
    """Of half the squared error."""
    T, P = forward(X, first, second, bias)
    slopes = through_softmax(P.T, P.T - D.T).T
    on_bias = slopes.sum(axis=0)
    on_second, back = (T.T @ slopes + on_bias) / 2, slopes @ (second.T / 4)
    back *= np.subtract(1, np.square(T, out=T), out=T)
    return [X.T @ back, on_second, on_bias]
