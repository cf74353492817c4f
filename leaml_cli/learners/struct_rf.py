"""StructRF: a forest whose splits separate two clusters of distributions."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Count, Fraction, Seed, method
from leaml_cli.learners.base import Learner
from leaml_cli.numerics.matrices import blocks, dense

_CLUSTERING_ROUNDS = 3


class Level(NamedTuple):
    """The nodes at one depth, of several trees."""

    means: Array
    features: Array
    thresholds: Array
    children: Array  # the left child's place in the next level, or -1 for a leaf


@method
class StructRF(Learner):
    """A forest in which each node splits its rows so as to part two clusters of distributions.

    trees: the size of the forest.
    share: the share of the rows that each tree grows on.
    depth: the most splits from the root to a leaf.
    leaf: the fewest rows in a leaf.
    features: how many are tried at a node. The default is the square root of their number.
    random_state: seeds those choices.
    """

    source = "Chen et al., Neurocomputing 2018, as PyLDL reads it"
    takes_any_units = True
    origin = "reconstruction"

    trees: Count = 50
    share: Fraction = 0.8
    depth: Count = 20
    leaf: Count = 5
    features: Count | None = None
    random_state: Seed = 0

    def _fit(self, X: Matrix, D: Array) -> None:
        (n, d), random = X.shape, np.random.default_rng(self.random_state)
        size, tried = max(1, int(self.share * n)), min(d, self.features or int(np.ceil(d**0.5)))
        X = dense(X)
        ranks = np.array([np.unique(column, return_inverse=True)[1] for column in X.T], np.int32)
        self.groves_ = []
        for trees in blocks(self.trees, size * tried, 2**17):
            bags = [random.choice(n, size, replace=False) for _ in range(trees.start, trees.stop)]
            self.groves_.append(self._grow(X, ranks, D, np.array(bags), tried, random))

    def _grow(
        self, X: Array, ranks: Array, D: Array, bags: Array, tried: int, random: np.random.Generator
    ) -> list[Level]:
        """All nodes of a depth split at once. `rows` lists each node's rows, one after another."""
        rows, sizes, levels = bags.ravel(), np.full(len(bags), bags.shape[1]), []
        degrees = np.ascontiguousarray(D.T, np.float32)
        while len(sizes):
            own, k = degrees.take(rows, axis=1), len(sizes)
            means = np.add.reduceat(own, sizes.cumsum() - sizes, axis=1) / sizes.astype(np.float32)
            levels.append(level := Level(means.T, np.zeros(k, int), np.zeros(k), np.full(k, -1)))
            large = sizes >= 2 * self.leaf
            if len(levels) > self.depth or not large.any():
                break
            kept = large.repeat(sizes)
            nodes, rows, sizes = np.flatnonzero(large), rows[kept], sizes[large]
            away = own.compress(kept, axis=1) - means[:, large].repeat(sizes, axis=1)
            first, strides = random.integers(len(ranks), size=(2, len(nodes)))
            # A stride that shares no factor with the number of features repeats none.
            strides[np.gcd(strides, len(ranks)) > 1] = 1
            choices = (first + strides * np.arange(tried)[:, None]) % len(ranks)
            values = ranks.take(choices.repeat(sizes, axis=1) * len(D) + rows)
            gains, best, cuts = best_splits(values, two_means(away, sizes), sizes, self.leaf)
            features, splits = choices[best, np.arange(len(nodes))], gains > 1e-9
            node = np.arange(len(nodes)).repeat(sizes)
            right, x = ranks[features[node], rows] > cuts[node], X[rows, features[node]]
            below = np.maximum.reduceat(np.where(right, -np.inf, x), sizes.cumsum() - sizes)
            level.features[nodes], level.thresholds[nodes] = features, below
            level.children[nodes[splits]] = 2 * np.arange(splits.sum())
            child = (level.children[nodes][node] + right)[splits[node]]
            rows, sizes = rows[splits[node]][child.argsort(kind="stable")], np.bincount(child)
        return levels

    def _predict(self, X: Matrix) -> Array:
        P = np.zeros((X.shape[0], len(self.label_names_)))
        for part in blocks(X.shape[0], X.shape[1] + self.trees):
            values = dense(X[part])
            for levels in self.groves_:
                rows, nodes = np.indices((len(values), len(levels[0].means))).reshape(2, -1)
                for level in levels:
                    done = level.children[nodes] < 0
                    np.add.at(P[part], rows[done], level.means[nodes[done]].astype(float))
                    rows, nodes = rows[~done], nodes[~done]
                    right = values[rows, level.features[nodes]] > level.thresholds[nodes]
                    nodes = level.children[nodes] + right
        return P / P.sum(axis=1, keepdims=True)

    def memory(self, rows: int, features: int, labels: int) -> int:
        return 20 * rows * features + rows * self.trees * (20 + 2 * labels)


def two_means(away: Array, sizes: Array) -> Array:
    """Each row's cluster in its node. `away` (c, rows) is its distribution less the node's mean."""
    starts = sizes.cumsum() - sizes
    classes = np.einsum("ji,ji->i", away, away[:, starts].repeat(sizes, axis=1)) > 0
    for _ in range(_CLUSTERING_ROUNDS):
        # The two centres lie on one line through the mean: at sums/ones, and at -sums/zeros.
        sums, ones = (
            np.add.reduceat(away * classes, starts, axis=1),
            np.add.reduceat(classes, starts),
        )
        middle = (sums**2).sum(axis=0) * (1 / ones.clip(1) - 1 / (sizes - ones).clip(1)) / 2
        classes = np.einsum("ji,ji->i", away, sums.repeat(sizes, axis=1)) > middle.repeat(sizes)
    return classes


def best_splits(values: Array, classes: Array, sizes: Array, leaf: int) -> tuple[Array, ...]:
    """Each node's best information gain, its row of `values`, and the last value on the left.

    `values` (features, rows) holds whole numbers from 0 up.
    """
    starts, node = sizes.cumsum() - sizes, np.arange(len(sizes)).repeat(sizes)
    span = int(values.max()) + 1
    kind = np.int32 if 2 * span * len(sizes) < 2**31 else np.int64
    keys = np.sort(2 * values + (2 * span * node + classes).astype(kind), axis=1)
    ones, left = np.add.reduceat(classes, starts), np.arange(len(node)) - starts[node] + 1
    running, keys = (keys & 1).cumsum(axis=1, dtype=np.int32), keys >> 1
    fits = (left >= leaf) & (sizes[node] - left >= leaf)
    feature, place = np.nonzero((keys[:, :-1] != keys[:, 1:]) & fits[:-1])
    table = xlogy(counts := np.arange(sizes.max() + 1), counts)

    def entropy(rows: Array, ones: Array) -> Array:
        return table[rows] - table[ones] - table[rows - ones]

    of, left = node[place], left[place]
    ones_left = running[feature, place] - (ones.cumsum() - ones)[of]
    gain = entropy(sizes, ones)[of] - entropy(left, ones_left)
    gain -= entropy(sizes[of] - left, ones[of] - ones_left)
    gains, (best, cuts) = np.zeros(len(sizes)), np.zeros((2, len(sizes)), int)
    np.maximum.at(gains, of, gain)
    top = np.flatnonzero(gain == gains[of])
    top = top[np.unique(of[top], return_index=True)[1]]
    best[of[top]], cuts[of[top]] = feature[top], keys[feature[top], place[top]] % span
    return gains, best, cuts
