"""Two yardsticks that ignore the features."""

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.base import Enhancer
from leaml_cli.estimator import method
from leaml_cli.numerics.distributions import softmax


@method
class Uniform(Enhancer):
    """The same degree for every label."""

    origin = "baseline"

    def _enhance(self, X: Matrix, L: Array) -> Array:
        return np.full(L.shape, 1 / L.shape[1])


@method
class Softmax(Enhancer):
    """The softmax of the logical labels."""

    origin = "baseline"

    def _enhance(self, X: Matrix, L: Array) -> Array:
        return softmax(L)
