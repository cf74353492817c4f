"""LDLSF: a linear model with features for single labels and features for all."""

import numpy as np
from scipy import linalg

from leaml_cli.arrays import Array, Matrix
from leaml_cli.errors import InputError
from leaml_cli.estimator import Count, NonNegative, Positive, method
from leaml_cli.learners.base import Learner
from leaml_cli.numerics.distributions import normalise
from leaml_cli.numerics.matrices import compact, dense, with_ones

_WILD = 100  # for an output that should be a degree


@method
class LDLSF(Learner):
    """Least squares with weights W₁ + W₂, where W₁ has few entries and W₂ few rows, by ADMM.

    specific: λ₁, the weight of ‖W₁‖₁.
    common: λ₂, the weight of the lengths of W₂'s rows.
    correlation: λ₃, the weight of the differences between correlated labels' outputs.
    rho: ADMM's penalty.
    steps: its rounds.
    """

    source = "Ren, Jia, Li, Chen and Li, IJCAI 2019"

    specific: NonNegative = 1e-4
    common: NonNegative = 1e-2
    correlation: NonNegative = 1e-3
    rho: Positive = 1e-3
    steps: Count = 100

    def _fit(self, X: Matrix, D: Array) -> None:
        X, rho = with_ones(compact(X)), self.rho
        centred = D - D.mean(axis=0)
        unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
        R = unit.T @ unit
        mixing = np.eye(len(R)) + 2 * self.correlation * (np.diag(R.sum(axis=1)) - R) + rho
        # The W step solves XᵀX·W·mixing + ρW = pull, which is diagonal in these two bases.
        (s, U), (m, V) = linalg.eigh(dense(X.T @ X), driver="evd"), linalg.eigh(mixing)
        divisors, moments = np.outer(np.maximum(s, 0), m) + rho, X.T @ D
        W1, W2, split_dual = np.zeros((3, *moments.shape))
        sum_dual = np.zeros(len(D))  # for XW1 = 1
        for _ in range(self.steps):
            pull = moments + rho * (W1 + W2 - split_dual + (X.T @ (1 - sum_dual))[:, None])
            W = U @ (U.T @ pull @ V / divisors) @ V.T
            rest = W + split_dual - W2
            W1 = rest - np.clip(rest, -self.specific / rho, self.specific / rho)
            rest = W + split_dual - W1
            lengths = np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 1e-100)
            W2 = rest * np.maximum(1 - self.common / rho / lengths, 0)
            split_dual += W - W1 - W2
            sum_dual += X @ W.sum(axis=1) - 1
        if not np.abs(X @ W).max() < _WILD:
            raise InputError(
                "The fit broke down, as it does where the features' sizes differ vastly. "
                "Standardise them, as `scale: zscore` does."
            )
        self.weights_ = W

    def _predict(self, X: Matrix) -> Array:
        return normalise(with_ones(X) @ self.weights_)

    def memory(self, rows: int, features: int, labels: int) -> int:
        return 32 * features**2 + super().memory(rows, features, labels)
