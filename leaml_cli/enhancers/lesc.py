"""Label enhancement with sample correlations."""

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.kernel_enhancer import KernelEnhancer
from leaml_cli.estimator import NonNegative, Positive, method
from leaml_cli.numerics.kernel_descent import Operator
from leaml_cli.numerics.representation import low_rank_representation


@method
class LESC(KernelEnhancer):
    """A kernel model of the labels, held to the features' low-rank representation C.

    beta: β, the price of what C leaves unexplained. A smaller one gives C a lower rank.
    smoothing: λ, the weight of ‖F - CF‖².
    steps, exact_below, random_state: as in GLLE.
    """

    source = "Tang, Zhu, Zheng, Wang, Pang and Li, AAAI 2020"

    beta: Positive = 0.1
    smoothing: NonNegative = 1.0

    def _penalty(self, X: Matrix, L: Array) -> Operator:
        U, S = low_rank_representation(X, self.beta)

        def penalty(F: Array) -> Array:
            F = F.astype(U.dtype)
            R = F - U @ (S.T @ F)  # (I - C)F
            # Where C = UUᵀ, I - C is a projection and need not be applied twice.
            return self.smoothing * (R if S is U else R - S @ (U.T @ R))

        return penalty

    def memory(self, rows: int, features: int, labels: int) -> int:
        return super().memory(rows, features, labels) + 80 * rows * min(rows, features)
