"""LKLR as its paper describes it, and the simpler method that matches its printed row."""

from typing import Annotated

import numpy as np
from pydantic import Field

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.regressing import RegressingClassifier
from leaml_cli.estimator import Count, Tolerance, method
from leaml_cli.numerics.alignment import tangent_alignment
from leaml_cli.numerics.label_manifold import label_manifold
from leaml_cli.numerics.principal import Projection, principal_components


@method
class LKLR(RegressingClassifier):
    """The multi-output SVR, from a projection that keeps the tangent spaces to the label manifold.

    The paper gives none of the four sizes. Each is capped by the data.

    components: the principal components among which the projection is sought.
    k: the rows around each tangent space.
    d: the tangent spaces' dimension.
    dimensions: the projection's dimension.
    tolerance: the share of its first gradient at which the label manifold's solver stops.
    c1: C₁, the SVR's price of errors beyond ε.
    c2: C₂, its price of a score with the wrong sign.
    epsilon: ε, the error that costs nothing.
    """

    source = "Tan and Ji, Tsinghua Science and Technology 2019"
    origin = "reconstruction"

    components: Count = 60
    k: Annotated[int, Field(ge=2)] = 60
    d: Count = 10
    dimensions: Count = 50
    tolerance: Tolerance = 0.01

    def _fit(self, X: Matrix, L: Array) -> None:
        B = tangent_alignment(X, max(2, min(self.k, len(L))), self.d)
        leading = principal_components(X, self.components)
        Z = leading(X)
        lengths = np.maximum(np.linalg.norm(Z, axis=0), 1e-100)
        Z /= lengths
        # Eq. 13, XᵀKXu = λXᵀXu. With ZᵀZ = I and K = λ_max·I - B, its top is the bottom of ZᵀBZ.
        # Few rows give equal eigenvalues. The ramp then favours the leading components.
        ramp = np.diag(1e-7 * np.arange(Z.shape[1]))
        vectors = np.linalg.eigh(Z.T @ (B @ Z) + ramp).eigenvectors[:, : self.dimensions]
        self.projection_ = Projection(leading.mean, leading.directions / lengths @ vectors)
        self._regress(Z @ vectors, label_manifold(B, 2 * L - 1, tolerance=self.tolerance))

    def _score(self, X: Matrix) -> Array:
        return self.model_(self.projection_(X))

    def memory(self, rows: int, features: int, labels: int) -> int:
        own = 32 * min(rows, features) ** 2 + 40 * rows * self.k**2
        return own + super().memory(rows, features, labels)


@method
class LKLRBalanced(RegressingClassifier):
    """The multi-output SVR, fitted to labels whose smaller class is scaled up to balance them.

    It uses no tangent information, but it is what matches the LKLR paper's printed Hamming loss.

    c1: C₁, the SVR's price of errors beyond ε.
    c2: C₂, its price of a score with the wrong sign.
    epsilon: ε, the error that costs nothing.
    """

    source = "inferred from Tan and Ji, Tsinghua Science and Technology 2019"
    origin = "reconstruction"

    def _fit(self, X: Matrix, L: Array) -> None:
        positives = L.sum(axis=0)
        own = np.where(L == 1, positives, len(L) - positives)
        self._regress(X, (2 * L - 1) * np.maximum(positives, len(L) - positives) / own)
