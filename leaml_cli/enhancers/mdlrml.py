"""Multi-label distribution learning by regression on a manifold."""

from dataclasses import dataclass

from scipy.special import log_expit

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.manifold_enhancer import EmbeddingEnhancer, Model, Patch
from leaml_cli.estimator import NonNegative, Positive, method
from leaml_cli.numerics.alignment import tangent_alignment
from leaml_cli.numerics.distributions import softmax
from leaml_cli.numerics.kernel_ridge import EMBEDDING_RANK, KernelModel, LowRankRidge
from leaml_cli.numerics.svr import fit_svr
from leaml_cli.numerics.weights import ReconstructionCost


@method
class MDLRML(EmbeddingEnhancer):
    """Kernel regression from tangent-alignment features to the labels, through a sigmoid.

    k: the neighbours that rebuild a row.
    d: the number of manifold features, and the tangent spaces' dimension.
    patch: the rows around each tangent space. The paper's 10 leaves the embedding arbitrary.
    alpha: α, the weight of the errors beyond ε.
    beta: β, the weight of ‖f - Wf‖².
    epsilon: ε, the error that costs nothing.
    """

    patch: Patch = 20
    alpha: Positive = 0.5
    beta: NonNegative = 0.5
    epsilon: NonNegative = 0.01

    def _fit_model(self, X: Matrix, L: Array) -> tuple[Array, Model]:
        U = self._embedding(tangent_alignment(X, self.patch, self.d))
        roughness = self.beta * ReconstructionCost(self.weights(X)).tocsr()
        ridge = LowRankRidge(U, self.alpha, EMBEDDING_RANK, roughness)
        return U, SigmoidModel(fit_svr(ridge, 2 * L - 1, self.epsilon))


@dataclass(frozen=True)
class SigmoidModel:
    f: KernelModel

    def predict(self, U: Array) -> Array:
        """sigmoid(f), with each row divided by its sum."""
        return softmax(log_expit(self.f(U)))
