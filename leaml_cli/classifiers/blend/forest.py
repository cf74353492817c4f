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
        (n, q), filled, X = Y.shape, isinstance(X, np.ndarray), for_trees(X)
        size = min(int(_BAG_SHARE * n), _LARGEST_BAG)
        labels, unseen, plans = sparse.csr_array(Y), np.ones((n, trees)), []
        for t in range(trees):
            unseen[bag := random.choice(n, size, replace=False), t] = 0
            mixtures = None if q <= _MIXTURES else random.normal(size=(q, _MIXTURES))
            plans.append((bag, mixtures, random.integers(2**32)))

        # A random cut spares the sorting, which is most of the work unless the rows are sparse.
        splitter = "random" if filled else "best"
        options = {"splitter": splitter, "max_features": "sqrt", "min_samples_leaf": leaf}

        def grow(plan: tuple[Array, Array | None, int]) -> tuple[Any, Array]:
            bag, mixtures, seed = plan
            rows = X[bag] if isinstance(X, np.ndarray) else X[bag].tocsc()
            targets = Y[bag] if mixtures is None else labels[bag] @ mixtures
            tree = DecisionTreeRegressor(random_state=seed, **options)
            with config_context(skip_parameter_validation=True):
                grown = tree.fit(rows, targets, check_input=False).tree_
            return grown, grown.apply(X)

        with side_by_side() as each:
            done = zip(tracked(plans, "Growing the forest"), each(grow, plans), strict=True)
            self._trees, found = zip(*(result for _, result in done), strict=True)
        self._starts = np.cumsum([0] + [tree.node_count for tree in self._trees])
        leaves = np.column_stack(found) + self._starts[:-1]
        rows, owners = np.nonzero(unseen == 0)
        homes = leaves[rows, owners]
        shares = 1 / np.bincount(homes)[homes], (homes, rows)
        self._frequencies = sparse.csr_array(shares, (self._starts[-1], n)) @ labels
        self.held_out = self._vote(leaves, unseen / unseen.sum(axis=1, keepdims=True).clip(1))

    def __call__(self, X: Matrix) -> Array:
        """The (m, q) scores of new rows."""
        X = for_trees(X)
        leaves = np.column_stack([tree.apply(X) for tree in self._trees]) + self._starts[:-1]
        return self._vote(leaves, np.full(leaves.shape, 1 / len(self._trees)))

    def _vote(self, leaves: Array, weights: Array) -> Array:
        votes = from_rows(leaves, weights, self._starts[-1])
        return safe_sparse_dot(votes, self._frequencies, dense_output=True)
