"""The kernel method of fuzzy support vector machines."""

from typing import Literal

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.base import Enhancer
from leaml_cli.estimator import Positive, method
from leaml_cli.numerics.distributions import normalise, softmax
from leaml_cli.numerics.low_rank import kernel_bytes, kernel_operator
from leaml_cli.numerics.matrices import compact


@method
class KM(Enhancer):
    """A label's degree falls with the kernel distance from the centre of the rows that have it.

    delta: δ, added to a label's squared radius so that its farthest row keeps some degree.
    output: "linear" divides a row by its sum, which gives the printed numbers. The paper says
        "softmax".
    """

    source = "Xu, Liu and Geng, TKDE 2021"

    delta: Positive = 0.01
    output: Literal["linear", "softmax"] = "linear"

    def _enhance(self, X: Matrix, L: Array) -> Array:
        shares = L / np.maximum(L.sum(axis=0), 1)
        to_centre = kernel_operator(compact(X)) @ shares.astype(np.float32)
        squares = L * np.maximum(1 - 2 * to_centre + (shares * to_centre).sum(axis=0), 0)  # s²
        F = L * (1 - np.sqrt(squares / (squares.max(axis=0) + self.delta)))
        return normalise(F) if self.output == "linear" else softmax(F)

    def memory(self, rows: int, features: int, labels: int) -> int:
        return kernel_bytes(rows) + super().memory(rows, features, labels)
