"""LDLF: a forest of soft trees over one linear map.

Arrays end with an axis of rows. A tree's nodes are numbered from 1, a level at a time: the w nodes
of a level are w to 2w - 1, and node k among them has the children k + w (left) and k + 2w.
"""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Count, Positive, Seed, method
from leaml_cli.learners.base import Learner
from leaml_cli.numerics.adam import Adam
from leaml_cli.numerics.distributions import sigmoid
from leaml_cli.numerics.matrices import blocks, compact, with_ones
from leaml_cli.progress import tracked

_STEPS_BETWEEN_UPDATES, _LEAF_UPDATES, _LEAF_ROWS = 100, 20, 4096
_LEAST = 1e-12


@method
class LDLF(Learner):
    """Soft trees, whose splits take gradient steps and whose leaves are updated between them.

    trees: the size of the forest.
    depth: a tree's levels, with its leaves.
    steps: Adam's steps. The paper takes 25,000 plain ones.
    rate: Adam's learning rate.
    batch: the rows in a step.
    random_state: seeds the weights, the trees and the batches.
    """

    source = "Shen, Zhao, Guo and Yuille, NeurIPS 2017"

    trees: Count = 5
    depth: Annotated[int, Field(ge=2, le=12)] = 7
    steps: Count = 2500
    rate: Positive = 0.01
    batch: Count = 128
    random_state: Seed = 0

    def _fit(self, X: Matrix, D: Array) -> None:
        X, D = with_ones(compact(X)).astype(np.float32), D.T.astype(np.float32, order="C")
        c, d, leaves = len(D), X.shape[1], 2 ** (self.depth - 1)
        random = np.random.default_rng(self.random_state)
        self.map_ = (random.uniform(-1, 1, (leaves, d)) / np.sqrt(d)).astype(np.float32)
        # Which of the map's outputs each node of each tree reads. There is no node 0.
        self.outputs_ = np.column_stack([random.permutation(leaves) for _ in range(self.trees)])
        self.leaves_ = np.full((self.trees, c, leaves), 1 / c, np.float32)
        adam = Adam([self.map_], self.rate)
        for step in tracked(range(self.steps), "Training"):
            if step % _STEPS_BETWEEN_UPDATES == 0:
                self._update_leaves(*_some(X, D, _LEAF_ROWS, random))
            adam.step([self._gradient(*_some(X, D, self.batch, random))])
        self._update_leaves(*_some(X, D, _LEAF_ROWS, random))

    def _update_leaves(self, X: Matrix, D: Array) -> None:
        reach = np.concatenate([_at_leaves(R) for *_, R in self._descend(self.map_ @ X.T)], axis=2)
        for _ in range(_LEAF_UPDATES):
            q = self.leaves_ * (D / (self.leaves_ @ reach + _LEAST) @ reach.mT) + _LEAST
            self.leaves_ = q / q.sum(axis=1, keepdims=True)

    def _gradient(self, X: Matrix, D: Array) -> Array:
        """Of the KL divergence in the map, as a mean over the rows and the trees."""
        f = self.map_ @ X.T
        nodes, trees = self.outputs_.argsort(axis=0), np.arange(self.trees)
        for rows, left, R in self._descend(f):
            # R becomes the share of a row's degrees that the leaves below each node explain.
            reach = _at_leaves(R)
            reach *= self.leaves_.mT @ (D[:, rows] / (self.leaves_ @ reach + _LEAST))
            for level, lefts, rights in reversed(_levels(self.depth)):
                left[level] *= np.add(R[lefts], R[rights], out=R[level])
                left[level] -= R[lefts]
            left[0] = 0
            f[:, rows] = left[nodes, trees].sum(axis=1)  # now its gradient
        return f @ X / (self.trees * X.shape[0])

    def _descend(self, f: Array) -> Iterator[tuple[slice, Array, Array]]:
        """A few rows at a time, the (nodes, trees, m) chances of turning left, and of arriving."""
        for rows in blocks(f.shape[1], self.outputs_.size, 2**18):
            left = sigmoid(f[:, rows])[self.outputs_]
            R = np.empty((2 * len(left), *left.shape[1:]), f.dtype)
            R[1] = 1
            for level, lefts, rights in _levels(self.depth):
                np.multiply(R[level], left[level], out=R[lefts])
                np.subtract(R[level], R[lefts], out=R[rights])
            yield rows, left, R

    def _predict(self, X: Matrix) -> Array:
        parts = self._descend(self.map_ @ with_ones(X).T)
        trees = [self.leaves_ @ _at_leaves(R) for *_, R in parts]
        P = np.concatenate(trees, axis=2).sum(axis=0).T
        return P / P.sum(axis=1, keepdims=True)

    def memory(self, rows: int, features: int, labels: int) -> int:
        forest = 2**self.depth * (4 * self.trees * min(rows, _LEAF_ROWS) + 12 * features)
        return forest + 16 * rows * features + super().memory(rows, features, labels)


def _levels(depth: int) -> list[tuple[slice, ...]]:
    """Each level of inner nodes, with their left and their right children."""
    widths = (2**level for level in range(depth - 1))
    return [(slice(w, 2 * w), slice(2 * w, 3 * w), slice(3 * w, 4 * w)) for w in widths]


def _at_leaves(R: Array) -> Array:
    return R[len(R) // 2 :].transpose(1, 0, 2)


def _some(X: Matrix, D: Array, count: int, random: np.random.Generator) -> tuple[Matrix, Array]:
    if count >= X.shape[0]:
        return X, D
    rows = random.choice(X.shape[0], count, replace=False)
    return X[rows], D[:, rows]
