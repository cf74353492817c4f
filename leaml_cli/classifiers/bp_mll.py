"""Backpropagation for multi-label learning."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.base import Classifier
from leaml_cli.estimator import Count, NonNegative, Positive, Seed, method
from leaml_cli.numerics.matrices import blocks, compact, dense
from leaml_cli.progress import tracked

_SPAN_ROWS = 128


@method
class BPMLL(Classifier):
    """A network with one hidden layer, trained to put a row's relevant labels above the others.

    It learns a threshold for each row too. Features are scaled to a range of 2, and centred unless
    they are sparse, since tanh saturates on large ones.

    hidden: the hidden units, as a share of the features.
    epochs: the passes over the training rows.
    rate: the step for a single row. A batch takes its rows' summed step, over √batch.
    decay: the share by which the weights shrink in an epoch of single rows.
    batch: the rows in a step. The authors' is 1.
    random_state: seeds the first weights and the order of the rows.
    """

    source = "Zhang and Zhou, TKDE 2006"

    hidden: Annotated[float, Field(gt=0, le=100)] = 0.2
    epochs: Count = 100
    rate: Positive = 0.05
    decay: NonNegative = 0.2
    batch: Count = 16
    random_state: Seed = 0

    def _fit(self, X: Matrix, L: Array) -> None:
        X, rng = compact(X), np.random.default_rng(self.random_state)
        low, high = dense(X.min(axis=0)), dense(X.max(axis=0))
        self.centre_ = None if sparse.issparse(X) else X.mean(axis=0)
        reach = np.maximum(-low, high) if self.centre_ is None else (high - low) / 2
        self.scale_ = np.divide(1, reach, out=np.zeros_like(reach), where=reach > 0)
        units = math.ceil(round(self.hidden * X.shape[1], 9))
        # Each layer's weights and biases.
        self.layers_ = [
            (
                rng.normal(0, inputs**-0.5, (inputs, size)).astype(np.float32),
                np.zeros(size, np.float32),
            )
            for inputs, size in ((X.shape[1], units), (units, L.shape[1]))
        ]
        inputs = self._inputs(X)
        ranked = np.flatnonzero(np.ptp(L, axis=1))
        self._train(inputs[ranked].astype(np.float32), L[ranked].astype(np.float32), rng)
        outputs = self._forward(inputs)[1]
        terms = np.column_stack([outputs, np.ones(len(L))])
        self.to_threshold_ = np.linalg.lstsq(terms, row_thresholds(outputs, L))[0]

    def _train(self, X: Matrix, L: Array, rng: np.random.Generator) -> None:
        span = self.batch * max(1, _SPAN_ROWS // self.batch)
        for _ in tracked(range(self.epochs), "Training"):
            order = rng.permutation(len(L))
            for rows in blocks(len(L), 1, span):
                self._steps(X[order[rows]], L[order[rows]])
            for array in (*self.layers_[0], *self.layers_[1]):
                array *= math.exp(-self.decay * self.batch**-0.5)

    def _steps(self, X: Matrix, L: Array) -> None:
        """One for each batch. The first layer is the largest, so it takes them all at the end.

        Until then, the rows' products say what the earlier steps do to a later row.
        """
        (W1, b1), (W2, b2) = self.layers_
        inputs, rate = X @ W1, self.rate * self.batch**-0.5
        products = dense(X @ X.T) if len(L) > self.batch else np.empty((len(L), 0), W1.dtype)
        at_hidden = np.empty_like(inputs)
        for rows in blocks(len(L), 1, self.batch):
            h = np.tanh(inputs[rows] - products[rows, : rows.start] @ at_hidden[: rows.start] + b1)
            o = np.tanh(h @ W2 + b2)
            at_output = rate * loss_gradient(o, L[rows]) * (1 - o**2)
            at_hidden[rows] = at_output @ W2.T * (1 - h**2)
            W2 -= h.T @ at_output
            b2 -= at_output.sum(axis=0)
            b1 -= at_hidden[rows].sum(axis=0)
        W1 -= X.T @ at_hidden

    def _inputs(self, X: Matrix) -> Matrix:
        if self.centre_ is None:
            return (sparse.csr_array(X) * self.scale_).tocsr()
        return (dense(X) - self.centre_) * self.scale_

    def _forward(self, X: Matrix) -> tuple[Array, Array]:
        (W1, b1), (W2, b2) = self.layers_
        hidden = np.tanh(X @ W1 + b1)
        return hidden, np.tanh(hidden @ W2 + b2)

    def _score(self, X: Matrix) -> Array:
        return self._forward(self._inputs(X))[1]

    def _thresholds(self, scores: Array) -> Array:
        return (scores @ self.to_threshold_[:-1] + self.to_threshold_[-1])[:, None]


def loss_gradient(o: Array, L: Array) -> Array:
    """Of Σ exp(o_l - o_k) / (|R||N|) over relevant k and other l: a product of two sums."""
    grown = np.exp(o)
    relevant, other = L / grown, (1 - L) * grown
    counts = L.sum(axis=1, keepdims=True)
    slopes = other * relevant.sum(axis=1, keepdims=True) - relevant * other.sum(
        axis=1, keepdims=True
    )
    return slopes / (counts * (L.shape[1] - counts))


def row_thresholds(o: Array, L: Array) -> Array:
    """For each row, the middle of the gap between outputs at which the fewest labels are wrong."""
    order = np.argsort(-o, axis=1, kind="stable")
    o, gains = (np.take_along_axis(a, order, axis=1) for a in (o, 2 * L - 1))
    edges = np.column_stack([o[:, 0] + 0.1, (o[:, 1:] + o[:, :-1]) / 2, o[:, -1] - 0.1])
    best = np.pad(gains.cumsum(axis=1), [(0, 0), (1, 0)]).argmax(axis=1)
    return edges[np.arange(len(o)), best]
