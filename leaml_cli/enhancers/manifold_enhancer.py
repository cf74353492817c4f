"""The shell of the methods that model the labels from a few manifold features."""

from typing import Annotated, Protocol

from pydantic import Field
from scipy.sparse import csr_array

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.base import Enhancer
from leaml_cli.estimator import Count, method
from leaml_cli.numerics.eigen import eigen_bytes, smallest_eigenvectors
from leaml_cli.numerics.matrices import compact
from leaml_cli.numerics.weights import LLE_RIDGE, ReconstructionCost, reconstruction_weights

Patch = Annotated[int, Field(ge=2)]


class Model(Protocol):
    def predict(self, U: Array, /) -> Array:
        """The (m, c) distributions for manifold features U (m, d)."""


@method
class ManifoldEnhancer(Enhancer):
    """Embeds the rows, then fits a model from the embedding to distributions.

    Further fitted state: `features_` (n, d), and `model_`, whose `predict` takes such features.
    A new row's are `weights(X, new) @ features_`.
    """

    k: Count = 10

    def weights(self, X: Matrix, queries: Matrix | None = None) -> Matrix:
        """The reconstruction weights W of X's own rows, or of `queries`, over the rows of X."""
        return reconstruction_weights(X, self.k, queries, ridge=LLE_RIDGE)

    def _enhance(self, X: Matrix, L: Array) -> Array:
        self.features_, self.model_ = self._fit_model(compact(X), L)
        return self.model_.predict(self.features_)

    def _fit_model(self, X: Matrix, L: Array) -> tuple[Array, Model]:
        raise NotImplementedError

    def memory(self, rows: int, features: int, labels: int) -> int:
        return eigen_bytes(rows) + super().memory(rows, features, labels)


@method
class EmbeddingEnhancer(ManifoldEnhancer):
    """The four methods that the LEAML paper only outlines, and whose features are eigenvectors."""

    source = "outlined by Tan, Chen, Geng and Ji, Pattern Recognition 2023"
    origin = "reconstruction"

    d: Count = 8

    def _embedding(self, A: csr_array | ReconstructionCost) -> Array:
        """Eigenvectors 2 to d + 1 of A, scaled to unit variance."""
        return smallest_eigenvectors(A, self.d) * A.shape[0] ** 0.5
