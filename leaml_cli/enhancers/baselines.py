"""Estimates that ignore the features, and that any method should beat."""

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.base import Enhancer
from leaml_cli.estimator import NonNegative, method
from leaml_cli.numerics.distributions import normalise, softmax


@method
class Uniform(Enhancer):
    """The same degree for every label."""

    origin = "baseline"
    takes_any_units = True

    def _enhance(self, X: Matrix, L: Array) -> Array:
        return np.full(L.shape, 1 / L.shape[1])


@method
class Softmax(Enhancer):
    """The softmax of the 0/1 labels.

    sharpness: what they are multiplied by first.
    """

    origin = "baseline"
    takes_any_units = True

    sharpness: NonNegative = 1.0

    def _enhance(self, X: Matrix, L: Array) -> Array:
        return softmax(self.sharpness * L)


@method
class Share(Enhancer):
    """Each row's labels, or counts of votes, over their sum. A row with none gets 1/c."""

    origin = "baseline"
    takes_any_units = True
    takes_votes = True

    def _enhance(self, X: Matrix, L: Array) -> Array:
        return normalise(L)
