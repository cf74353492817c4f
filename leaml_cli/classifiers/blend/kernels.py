"""KernelBlend's kernels. Each takes its width from the training rows."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import DTypeLike
from scipy.spatial.distance import cdist, pdist, squareform

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.kernels import rbf_kernel
from leaml_cli.numerics.matrices import dense, squared_norms


@dataclass(frozen=True)
class Gaussian:
    """exp(-γ‖x - y‖² / m), with m the mean of ‖x - y‖² over the training rows."""

    sharpness: float  # γ

    def width(self, X: Matrix) -> float:
        variance = squared_norms(X).mean() - (X.mean(axis=0) ** 2).sum()  # m / 2
        return float(np.sqrt(variance / self.sharpness)) if variance > 1e-12 else 1.0

    def __call__(self, X: Matrix, width: float, queries: Matrix | None, dtype: DTypeLike) -> Array:
        return rbf_kernel(X, width, queries, dtype)


@dataclass(frozen=True)
class Laplacian:
    """exp(-γ‖x - y‖₁ / m), with m the mean of ‖x - y‖₁ over the training rows."""

    sharpness: float  # γ

    def width(self, X: Matrix) -> float:
        n = X.shape[0]
        # In a sorted column, value i is the larger of i pairs and the smaller of n - 1 - i.
        mean = 2 * (2 * np.arange(n) - n + 1) @ np.sort(dense(X), axis=0).sum(axis=1) / n**2
        return float(mean / self.sharpness) if mean > 1e-12 else 1.0

    def __call__(self, X: Matrix, width: float, queries: Matrix | None, dtype: DTypeLike) -> Array:
        if queries is None:
            distances = squareform(pdist(X, "cityblock"))
        else:
            distances = cdist(queries, X, "cityblock")
        return np.exp(distances / -width, dtype=dtype)


Kernel: TypeAlias = Gaussian | Laplacian
