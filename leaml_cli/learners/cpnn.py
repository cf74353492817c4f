"""CPNN: the conditional probability neural network."""

from collections.abc import Iterator

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Count, Seed, method
from leaml_cli.learners.base import Learner
from leaml_cli.numerics.distributions import softmax
from leaml_cli.numerics.matrices import blocks, compact, with_ones
from leaml_cli.progress import tracked

_FIRST_STEP, _LEAST_STEP, _MOST_STEP = 0.1, 1e-6, 50


@method
class CPNN(Learner):
    """One network scores a row's features with a label's number, so the labels' order matters.

    hidden: the number of sigmoid units.
    steps: the steps of RPROP.
    random_state: seeds the first weights.
    """

    source = "Geng, Yin and Zhou, TPAMI 2013"

    hidden: Count = 50
    steps: Count = 100
    random_state: Seed = 0

    def _fit(self, X: Matrix, D: Array) -> None:
        X, D = with_ones(compact(X)).astype(np.float32), D.T.astype(np.float32, order="C")
        # A unit's weights: on the features and on 1, on the label's number, and in the score.
        inputs, random = X.shape[1], np.random.default_rng(self.random_state)
        reach = np.repeat([inputs, self.hidden], [inputs + 1, 1]) ** -0.5
        W = random.uniform(-reach, reach, (self.hidden, inputs + 2)).astype(np.float32)
        sizes, last = np.full_like(W, _FIRST_STEP), np.zeros_like(W)
        for _ in tracked(range(self.steps), "Training"):
            agree = (signs := np.sign(gradient(X, D, W))) * last
            sizes *= 1 + agree * (0.35 - 0.15 * agree)  # by 1.2 while a sign holds, and else by 0.5
            last = signs * (agree >= 0)
            W -= last * sizes.clip(_LEAST_STEP, _MOST_STEP, out=sizes)
        self.weights_ = W.astype(np.float64)

    def _predict(self, X: Matrix) -> Array:
        inputs = self.weights_[:, :-2] / 2 @ with_ones(X).T
        return np.vstack([P.T for *_, P in _forward(inputs, self.weights_, len(self.label_names_))])

    def memory(self, rows: int, features: int, labels: int) -> int:
        own = 12 * rows * (features + self.hidden) + 40 * features * self.hidden
        return own + super().memory(rows, features, labels)


def gradient(X: Matrix, D: Array, W: Array) -> Array:
    """Of the summed KL divergence from the (c, n) distributions D."""
    inputs, numbers = W[:, :-2] / 2 @ X.T, np.arange(1, len(D) + 1, dtype=W.dtype)
    on_number, on_score = np.zeros((2, len(W)), W.dtype)
    for rows, T, P in _forward(inputs, W, len(D)):
        errors = P - D[:, rows]
        on_score += (T @ errors[:, :, None]).sum(axis=(0, 2)) / 2
        slopes = np.subtract(1, np.square(T, out=T), out=T)
        on_number += numbers @ (slopes @ errors[:, :, None])[:, :, 0]
        inputs[:, rows] = np.einsum("jhi,ji->hi", slopes, errors)  # now their gradient
    return np.column_stack([np.column_stack([inputs @ X, on_number]) * W[:, -1:] / 4, on_score])


def _forward(inputs: Array, W: Array, labels: int) -> Iterator[tuple[slice, Array, Array]]:
    """For a few rows at a time: T (c, hidden, m), where a unit is (1 + T) / 2; and P (c, m).

    `inputs` (hidden, n) is half of the features' part, which is the same for every label.
    """
    shifts = np.arange(1, labels + 1, dtype=W.dtype)[:, None, None] * W[:, -2:-1] / 2
    for rows in blocks(inputs.shape[1], shifts.size, 2**18):
        T = inputs[:, rows] + shifts
        yield rows, np.tanh(T, out=T), softmax((W[:, -1] / 2 @ T).T).T
