"""The manifold enhancers as classifiers, as in the LEAML paper's section 4.2.

The paper does not say how a new row is handled. Here it gets its manifold features from its nearest
training rows, through its reconstruction weights.
"""

from typing import Literal

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.base import Classifier
from leaml_cli.enhancers import ldml, leaml, mdlrml, plea
from leaml_cli.enhancers.manifold_enhancer import ManifoldEnhancer
from leaml_cli.estimator import method
from leaml_cli.numerics.matrices import compact


class _Enhancing(Classifier, ManifoldEnhancer):
    origin = "reconstruction"

    def _fit(self, X: Matrix, L: Array) -> None:
        self.X_ = compact(X)
        self.distributions_ = self._enhance(self.X_, L)
        self.threshold_ = best_threshold(self.distributions_, L)

    def _score(self, X: Matrix) -> Array:
        return self.model_.predict(self.weights(self.X_, X) @ self.features_)


def best_threshold(P: Array, L: Array) -> float:
    """The one threshold on degrees P with the least Hamming loss; of equal ones, the highest."""
    degrees, places = np.unique(P, return_inverse=True)
    saved = np.bincount(places.ravel(), (2 * L - 1).ravel())[::-1].cumsum()
    edges = np.r_[2, (degrees[1:] + degrees[:-1])[::-1] / 2, -1]
    return float(edges[np.r_[0, saved].argmax()])


@method
class LEAML(_Enhancing, leaml.LEAML):
    """The LEAML enhancer's model, with one threshold on its degrees.

    It has the enhancer's parameters. Eq. 26's label factor would hand the model the answer, so it
    is dropped; the features are M's smallest eigenvectors, and the model has an intercept.
    """

    eigenvectors: Literal["incremental", "dominant", "smallest", "regression"] = "smallest"
    label_factor: Literal[False] = False
    intercept: bool = True


@method
class MDLRML(_Enhancing, mdlrml.MDLRML):
    """The MDLRML enhancer's model, with its parameters, and one threshold on its degrees."""


@method
class PLEA(_Enhancing, plea.PLEA):
    """The PLEA enhancer's model, with its parameters, and one threshold on its degrees."""


@method
class LDMLR(_Enhancing, ldml.LDMLR):
    """The LDML-R enhancer's model, with its parameters, and one threshold on its degrees."""
