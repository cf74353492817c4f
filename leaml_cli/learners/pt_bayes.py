"""PT-Bayes: a Gaussian for each label, and Bayes' rule."""

from typing import Literal

import numpy as np
from scipy import linalg

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Positive, method
from leaml_cli.learners.base import Learner
from leaml_cli.numerics.distributions import normalise, softmax
from leaml_cli.numerics.matrices import blocks, compact, dense, squared_norms

_FLOOR = 1e-9


@method
class PTBayes(Learner):
    """Each label's posterior, under a Gaussian fitted to the rows weighted by that label's degrees.

    covariance: "full", as in Geng's code, or "diagonal", as in PyLDL.
    smoothing: the share of the largest feature's variance that is added to every variance.
    """

    source = "Geng, TKDE 2016"

    covariance: Literal["full", "diagonal"] = "full"
    smoothing: Positive = 0.1

    def _fit(self, X: Matrix, D: Array) -> None:
        X, (n, d) = compact(X), X.shape
        self.centre_ = X.mean(axis=0) if isinstance(X, np.ndarray) else np.zeros(d)
        X = X - self.centre_ if isinstance(X, np.ndarray) else X
        added = self.smoothing * ((squared_norms(X.T) / n - X.mean(axis=0) ** 2).max() or 1)
        totals = np.maximum(D.sum(axis=0), 1e-300)
        self.means_, self.log_priors_, self.roots_ = (D / totals).T @ X, np.log(totals), []
        for shares, mean in zip((D / totals).T, self.means_, strict=True):
            weighted = X * np.sqrt(shares)[:, None]
            if self.covariance == "diagonal":
                self.roots_.append(np.sqrt(squared_norms(weighted.T) - mean**2 + added))
            else:
                covariance = dense(weighted.T @ weighted) - np.outer(mean, mean)
                covariance.flat[:: d + 1] += added
                self.roots_.append(linalg.cholesky(covariance, lower=True, check_finite=False))

    def _predict(self, X: Matrix) -> Array:
        logs = np.tile(self.log_priors_, (X.shape[0], 1))
        for rows in blocks(*X.shape):
            for j, root in enumerate(self.roots_):
                away = dense(X[rows]) - self.centre_ - self.means_[j]
                if root.ndim == 1:
                    logs[rows, j] -= squared_norms(away / root) / 2 + np.log(root).sum()
                else:
                    away = linalg.solve_triangular(root, away.T, lower=True, check_finite=False).T
                    logs[rows, j] -= squared_norms(away) / 2 + np.log(root.diagonal()).sum()
        return normalise(np.maximum(softmax(logs), _FLOOR))

    def memory(self, rows: int, features: int, labels: int) -> int:
        size = features**2 if self.covariance == "full" else features
        return 8 * (labels + 3) * size + super().memory(rows, features, labels)
