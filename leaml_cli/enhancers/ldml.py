"""Label distribution manifold learning, plain and with tangent alignment."""

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.manifold_enhancer import EmbeddingEnhancer, Model, Patch
from leaml_cli.estimator import NonNegative, Positive, method
from leaml_cli.numerics.alignment import tangent_alignment
from leaml_cli.numerics.distributions import softmax
from leaml_cli.numerics.kernel_ridge import EMBEDDING_RANK, LowRankRidge
from leaml_cli.numerics.maxent import fit_maxent
from leaml_cli.numerics.svr import fit_signed_svr
from leaml_cli.numerics.weights import ReconstructionCost


@method
class LDML(EmbeddingEnhancer):
    """A maximum-entropy model of a multi-output SVR on locally linear features.

    k: the neighbours that rebuild a row.
    d: the number of manifold features.
    c1: C₁, the SVR's price of errors beyond ε.
    c2: C₂, its price of a score with the wrong sign.
    epsilon: ε, the error that costs nothing.
    """

    c1: Positive = 1.0
    c2: NonNegative = 10.0
    epsilon: NonNegative = 0.001

    def _fit_model(self, X: Matrix, L: Array) -> tuple[Array, Model]:
        U = self._embedding(ReconstructionCost(self.weights(X)))
        ridge = LowRankRidge(U, self.c1, EMBEDDING_RANK, self._roughness(X), trim=True)
        f = fit_signed_svr(ridge, 2 * L - 1, self.epsilon, self.c2)
        return U, fit_maxent(U, softmax(f(U)))

    def _roughness(self, X: Matrix) -> Matrix | None:
        return None


@method
class LDMLR(LDML):
    """LDML, with the SVR also held to be linear on the features' tangent spaces.

    k, d, c1, c2, epsilon: as in LDML. d is also the tangent spaces' dimension.
    patch: the rows around each tangent space.
    """

    patch: Patch = 20

    def _roughness(self, X: Matrix) -> Matrix:
        return tangent_alignment(X, self.patch, self.d)
