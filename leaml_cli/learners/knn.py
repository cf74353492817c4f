"""AA-kNN."""

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Count, method
from leaml_cli.learners.base import Learner
from leaml_cli.numerics.neighbours import nearest, require_rows


@method
class KNN(Learner):
    """The mean distribution of the nearest training rows.

    k: the number of neighbours.
    """

    source = "Geng, TKDE 2016 (AA-kNN)"

    k: Count = 10

    def _fit(self, X: Matrix, D: Array) -> None:
        require_rows(self.k, len(D), self.k)
        self.X_, self.D_ = X, D

    def _predict(self, X: Matrix) -> Array:
        return self.D_[nearest(self.X_, self.k, X)].mean(axis=1)


@method
class AAKNN(KNN):
    """The mean distribution of the nearest training rows, with the usual five neighbours.

    k: the number of neighbours.
    """

    k: Count = 5
