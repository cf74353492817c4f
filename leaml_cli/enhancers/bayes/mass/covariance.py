"""The covariance of a row's scores, in a form whose cost is linear in the labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from leaml_cli.arrays import Array

# With up to one label more than this, the covariance is unrestricted.
RANK = 20
# It is shrunk toward a sphere as if by this many rows, plus one for each label.
_SPHERE_ROWS = 10


@dataclass(frozen=True)
class Covariance:
    """`variances` along `directions`, and `rest` along all others but a row's common level."""

    directions: Array  # (c, r), orthonormal, and orthogonal to the common level
    variances: Array
    rest: float

    @classmethod
    def sphere(cls, labels: int) -> Self:
        directions = np.random.default_rng(0).normal(size=(labels, min(labels - 1, RANK)))
        return cls(_orthonormal(directions), np.ones(directions.shape[1]), 1.0)

    def refitted(self, residuals: Array) -> Self:
        """Fitted to centred residuals (c, n), by one step of subspace iteration from here."""
        (c, n), old = residuals.shape, self.directions.astype(np.float32)
        mean = float(np.vdot(residuals, residuals)) / n / (c - 1) + 1e-9
        basis = _orthonormal(residuals @ (residuals.T @ old) / n + 0.01 * mean * self.directions)
        along = basis.T.astype(np.float32) @ residuals
        variances, turn = np.linalg.eigh((along @ along.T).astype(float) / n)
        left = c - 1 - len(variances)
        rest = max(mean * (c - 1) - variances.sum(), 0) / left if left else mean
        share = (_SPHERE_ROWS + c) / (_SPHERE_ROWS + c + n)
        variances, rest = (v + share * (mean - v) for v in (variances, rest))
        return type(self)(basis @ turn, variances, rest)

    def precision(self) -> tuple[Array, Array]:
        """(A, B), for which the precision is (I - ABᵀ)/rest. It ignores the common level."""
        c = len(self.directions)
        B = np.column_stack([self.directions, np.full(c, c**-0.5)])
        return B * np.r_[1 - self.rest / self.variances, 1], B


def _orthonormal(directions: Array) -> Array:
    return np.linalg.qr(directions - directions.mean(axis=0))[0]
