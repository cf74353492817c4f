"""What GLLE and LESC share: they differ only in their penalty."""

from typing import Annotated

import numpy as np
from pydantic import Field

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.base import Enhancer
from leaml_cli.estimator import Count, Seed, method
from leaml_cli.numerics.distributions import softmax
from leaml_cli.numerics.kernel_descent import Operator, kernel_descent
from leaml_cli.numerics.low_rank import kernel_bytes
from leaml_cli.numerics.matrices import unit_variance


@method
class KernelEnhancer(Enhancer):
    """softmax(F), where F = [K, 1]Θ descends on ‖F - L‖² + tr(Fᵀ penalty(F))."""

    steps: Count = 300
    exact_below: Annotated[int, Field(ge=0, le=10_000)] = 3000
    random_state: Seed = 0

    def _enhance(self, X: Matrix, L: Array) -> Array:
        n, c = L.shape
        X = unit_variance(X)
        penalty = self._penalty(X, L)
        if (n + 1) * c < self.exact_below:
            return softmax(np.linalg.solve(np.eye(n) + penalty(np.eye(n)), L))
        return softmax(
            kernel_descent(X, lambda F: F + penalty(F), L, self.steps, self.random_state)
        )

    def _penalty(self, X: Matrix, L: Array) -> Operator:
        raise NotImplementedError

    def memory(self, rows: int, features: int, labels: int) -> int:
        return kernel_bytes(rows) + 24 * rows * min(rows, 24 * max(12, labels))
