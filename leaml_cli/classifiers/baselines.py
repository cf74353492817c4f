"""The two simple classifiers that belong in every table."""

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.base import ProbabilityClassifier
from leaml_cli.estimator import Count, Seed, method
from leaml_cli.numerics.matrices import compact, for_trees


@method
class Prior(ProbabilityClassifier):
    """Each label's frequency in the training rows, whatever the features."""

    origin = "baseline"
    takes_any_units = True

    def _fit(self, X: Matrix, L: Array) -> None:
        self.frequencies_, self.threshold_ = L.mean(axis=0), 0.5

    def _score(self, X: Matrix) -> Array:
        return np.tile(self.frequencies_, (X.shape[0], 1))


@method
class RandomForest(ProbabilityClassifier):
    """scikit-learn's multi-output forest, with its classifier's defaults.

    trees: the size of the forest.
    random_state: seeds the bags and the features tried at each split.
    """

    source = "Breiman, Machine Learning 2001"
    origin = "baseline"
    takes_any_units = True

    trees: Count = 100
    random_state: Seed = 0

    def _fit(self, X: Matrix, L: Array) -> None:
        from sklearn.ensemble import RandomForestRegressor

        # On 0/1 labels, variance is half of Gini impurity: the same splits, in half the memory.
        forest = RandomForestRegressor(
            self.trees, max_features="sqrt", random_state=self.random_state
        )
        self.forest_ = forest.fit(for_trees(compact(X)), L if L.shape[1] > 1 else L[:, 0])
        self.threshold_ = np.nextafter(0.5, 1)  # an even vote is a no, as in scikit-learn

    def _score(self, X: Matrix) -> Array:
        return self.forest_.predict(for_trees(X)).reshape(X.shape[0], -1)

    def memory(self, rows: int, features: int, labels: int) -> int:
        return self.trees * rows * (80 + 11 * labels)
