"""Multi-label k-nearest neighbours."""

import numpy as np
from scipy import sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.base import ProbabilityClassifier
from leaml_cli.estimator import Count, Positive, method
from leaml_cli.numerics.matrices import compact, from_rows
from leaml_cli.numerics.neighbours import nearest


@method
class MLkNN(ProbabilityClassifier):
    """A label's posterior, given how many of a row's neighbours have it.

    k: the neighbours that are counted.
    smoothing: s, the count added to every frequency.
    """

    source = "Zhang and Zhou, Pattern Recognition 2007"

    k: Count = 10
    smoothing: Positive = 1.0

    def _fit(self, X: Matrix, L: Array) -> None:
        (n, q), s = L.shape, self.smoothing
        self.X_, self.L_ = compact(X), sparse.csr_array(L.astype(np.int32))
        cells = self._cells(None)
        rows, positives = (
            np.bincount(c, minlength=(self.k + 1) * q).reshape(-1, q)
            for c in (cells.ravel(), cells[self.L_.nonzero()])
        )

        def likelihood(counts: Array) -> Array:
            return (s + counts) / (s * (self.k + 1) + counts.sum(axis=0))

        # In the authors' order of operations: rounding splits some ties, which moves the AUC.
        prior = (s + L.sum(axis=0)) / (2 * s + n)
        relevant = prior * likelihood(positives)
        irrelevant = (1 - prior) * likelihood(rows - positives)
        self.posteriors_, self.threshold_ = relevant / (relevant + irrelevant), 0.5

    def _score(self, X: Matrix) -> Array:
        return self.posteriors_.take(self._cells(X))

    def _cells(self, queries: Matrix | None) -> Array:
        """For each row and label, its place in a table of (neighbours with the label, label)."""
        (n, q), neighbours = self.L_.shape, nearest(self.X_, self.k, queries)
        counts = from_rows(neighbours, np.ones(neighbours.shape, np.int32), n) @ self.L_
        return counts.toarray() * q + np.arange(q)
