"""A random forest whose cost hardly grows with the number of labels."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.extmath import safe_sparse_dot

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.economy import side_by_side
from leaml_cli.numerics.matrices import for_trees, from_rows
from leaml_cli.progress import tracked

_BAG_SHARE = 0.63
_LARGEST_BAG = 4000
_MIXTURES = 8


class Forest:
    """Each label's mean frequency in the leaves that a row falls in.

    A tree grows on its own bag of rows, towards a few random mixtures of the labels. `held_out`
    scores each training row by the trees whose bag lacks it.
    """

    def __init__(
        self, X: Matrix, Y: Array, trees: int, random: np.random.Generator, leaf: int = 2
    ) -> None:
        (n, q), X = Y.shape, for_trees(X)
        size = min(int(_BAG_SHARE * n), _LARGEST_BAG)
        labels, unseen, plans = sparse.csr_array(Y), np.ones((n, trees)), []
        for t in range(trees):
            unseen[bag := random.choice(n, size, replace=False), t] = 0
            mixtures = None if q <= _MIXTURES else random.normal(size=(q, _MIXTURES))
            plans.append((bag, mixtures, random.integers(2**32)))

        def grow(plan: tuple[Array, Array | None, int]) -> tuple[Any, Matrix]:
            bag, mixtures, seed = plan
            rows, targets = X[bag], Y[bag] if mixtures is None else labels[bag] @ mixtures
            tree = DecisionTreeRegressor(
                max_features="sqrt", min_samples_leaf=leaf, random_state=seed
            )
            with config_context(assume_finite=True, skip_parameter_validation=True):
                grown = tree.fit(rows, targets).tree_
            leaves = grown.apply(rows)[:, None]
            shares = 1 / np.bincount(leaves[:, 0])[leaves]
            return grown, from_rows(leaves, shares, grown.node_count).T @ labels[bag]

        with side_by_side() as each:
            done = zip(tracked(plans, "Growing the forest"), each(grow, plans), strict=True)
            self._trees, frequencies = zip(*(result for _, result in done), strict=True)
        self._frequencies = sparse.vstack(frequencies, format="csr")
        self.held_out = self._vote(X, unseen / np.maximum(unseen.sum(axis=1, keepdims=True), 1))

    def __call__(self, X: Matrix) -> Array:
        """The (m, q) scores of new rows."""
        trees = len(self._trees)
        return self._vote(for_trees(X), np.full((X.shape[0], trees), 1 / trees))

    def _vote(self, X: Matrix, weights: Array) -> Array:
        starts = np.cumsum([0] + [tree.node_count for tree in self._trees])
        leaves = np.column_stack([tree.apply(X) for tree in self._trees]) + starts[:-1]
        return safe_sparse_dot(
            from_rows(leaves, weights, starts[-1]), self._frequencies, dense_output=True
        )
