"""Label enhancement based on manifold learning. Equation numbers are the paper's."""

from typing import Literal

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.manifold_enhancer import ManifoldEnhancer
from leaml_cli.estimator import Count, Fraction, method
from leaml_cli.numerics.distributions import normalise
from leaml_cli.numerics.eigen import eigen_bytes, largest_eigenvectors, smallest_eigenvectors
from leaml_cli.numerics.matrices import compact
from leaml_cli.numerics.maxent import Solver, fit_maxent
from leaml_cli.numerics.weights import ReconstructionCost


@method
class LEAML(ManifoldEnhancer):
    """Manifold features, propagated labels, and a maximum-entropy model between them.

    The defaults are Algorithm 1 as written, which returns nearly the uniform distribution. The
    paper can be read in other ways, and each is a parameter.

    k: the neighbours that rebuild a row.
    rho: ρ, the share of a row's own labels in Eq. 15.
    eigenvectors: the features. "incremental" estimates M's dominant eigenvectors (Eqs. 11-13),
        "dominant" computes them, "smallest" takes the other end (Eq. 6), and "regression" is
        U = (I + M)⁻¹L (Eq. 7).
    steps: the steps of the incremental estimate.
    propagation: whether row i takes labels through "column" i of W (Eq. 15) or through "row" i.
    label_factor: whether the model's logits are multiplied by the logical labels (Eq. 26).
    intercept: whether the model has one. Eq. 26 has none.
    solver: "quasi-newton", or the paper's slower "iis", improved iterative scaling.
    """

    source = "Tan, Chen, Geng and Ji, Pattern Recognition 2023"

    rho: Fraction = 0.5
    eigenvectors: Literal["incremental", "dominant", "smallest", "regression"] = "incremental"
    steps: Count = 200
    propagation: Literal["column", "row"] = "column"
    label_factor: bool = True
    intercept: bool = False
    solver: Solver = "quasi-newton"

    def _enhance(self, X: Matrix, L: Array) -> Array:
        W = self.weights(compact(X))
        U = self._features(ReconstructionCost(W), L)
        self.features_ = U / np.maximum(np.sqrt(np.mean(U**2, axis=0)), 1e-100)
        spread = (W.T if self.propagation == "column" else W) @ L
        G = normalise(self.rho * L + (1 - self.rho) * spread, fallback=L)  # Eqs. 15-16
        gate = L if self.label_factor else 1.0
        model = fit_maxent(
            self.features_, G, intercept=self.intercept, gate=gate, solver=self.solver
        )  # Eq. 29
        self.model_ = model
        return model.predict(self.features_, gate)  # Eq. 26

    def _features(self, M: ReconstructionCost, L: Array) -> Array:
        n, c = L.shape
        match self.eigenvectors:
            case "incremental":
                return incremental_eigenvectors(M, min(c, n), self.steps)
            case "dominant":
                return largest_eigenvectors(M.tocsr(), c)
            case "smallest":
                return np.column_stack([np.ones(n), smallest_eigenvectors(M, c - 1)])
            case "regression":
                system = LinearOperator((n, n), lambda u: u + M @ u, dtype=float)
                return np.column_stack([cg(system, y, rtol=1e-10)[0] for y in L.T])

    def memory(self, rows: int, features: int, labels: int) -> int:
        solver = eigen_bytes(rows) if self.eigenvectors == "smallest" else 0
        return solver + 8 * rows * (10 * self.k + 12 * labels + 300)


def incremental_eigenvectors(M: ReconstructionCost, count: int, steps: int) -> Array:
    """The (n, count) estimates of Eqs. 11-13.

    u_j starts as column j of M, and joins at step j. At each step z restarts as column 1 of M;
    u_1 is updated with M, and each later u_j with zzᵀ, z having been deflated by those before it.
    """
    U = (M @ np.eye(M.shape[0], count)).T.copy()
    first = U[0].copy()
    for step in range(1, steps + 1):
        z = first.copy()
        for j, u in enumerate(U[:step]):
            v = u / (np.linalg.norm(u) or 1)
            u += ((z * (z @ v) if j else M @ v) - u) / step  # Eqs. 11 and 13
            z -= u * (z @ u / (u @ u or 1))  # Eq. 12
    return U.T.copy()
