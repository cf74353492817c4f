"""The maximum-entropy model p_i = softmax(Θᵀu_i + b), fitted to distributions."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import linalg, sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.notes import detail
from leaml_cli.numerics.economy import minimise, working_type
from leaml_cli.numerics.iterative_scaling import IterativeScaling
from leaml_cli.numerics.kernels import LEAST_EXPONENT
from leaml_cli.numerics.matrices import dense, with_ones

Solver = Literal["quasi-newton", "iis"]

RIDGE = 1e-4
_MOST_STEPS = 500
_TOLERANCE = 1e-6
_MOST_WHITENED = 3000
_THREADED_WORK = 10**8


@dataclass(frozen=True)
class SoftmaxModel:
    weights: Array  # Θ (d, c)
    intercept: Array  # b (c,)

    def predict(self, U: Matrix, gate: Array | float = 1.0) -> Array:
        """The (m, c) distributions for features U (m, d)."""
        return _normalised(gate * (U @ self.weights + self.intercept))[0]


def fit_maxent(
    U: Matrix,
    G: Array,
    *,
    ridge: float = RIDGE,
    intercept: bool = True,
    gate: Array | float = 1.0,
    solver: Solver = "quasi-newton",
) -> SoftmaxModel:
    """Maximise mean_i Σ_j G_ij ln p_ij - ridge/2 · (‖Θ‖² + ‖b‖²).

    U (n, d) should have columns of about unit scale, and G (n, c) rows that sum to 1. `gate` (n, c)
    multiplies the logits: it is the factor L_ij in LEAML's Eq. 26.
    """
    d = U.shape[1]
    if intercept:
        U = with_ones(U)
    theta = (_iterative_scaling if solver == "iis" else _quasi_newton)(U, G, gate, ridge)
    return SoftmaxModel(theta[:d], theta[d] if intercept else np.zeros(G.shape[1]))


def _normalised(logits: Array) -> tuple[Array, Array]:
    """Each row's softmax, and the logarithm of its normaliser."""
    top = logits.max(axis=1, keepdims=True)
    P = np.exp(np.maximum(logits - top, LEAST_EXPONENT))
    sums = P.sum(axis=1, keepdims=True)
    P /= sums
    return P, top + np.log(sums)


def _quasi_newton(U: Matrix, G: Array, gate: Array | float, ridge: float) -> Array:
    (n, d), c = U.shape, G.shape[1]
    observed = U.T @ (gate * G) / n
    # Sums over a row's few labels are several times faster with each label's column contiguous.
    gate = np.asfortranarray(gate, kind := working_type(G.size))
    # Θ = TΦ, with T chosen so that the Hessian in Φ starts near the identity.
    if d <= _MOST_WHITENED:
        curvature = dense(U.T @ U) / (n * c)
        curvature += (ridge + 1e-12 * curvature.diagonal().max()) * np.eye(d)
        T = linalg.lapack.dtrtri(linalg.cholesky(curvature))[0]
    else:
        T = sparse.diags_array(((U**2).sum(axis=0) / (n * c) + ridge) ** -0.5)
    U, T = U.astype(kind, copy=False), T.astype(kind, copy=False)

    def loss(phi: Array) -> tuple[float, Array]:
        theta = T @ phi.reshape(d, c).astype(kind, copy=False)
        P, log_sums = _normalised(gate * (theta.T @ U.T).T)
        value = log_sums.mean(dtype=float) + np.vdot(theta, ridge / 2 * theta - observed)
        slopes = U.T @ (gate * P) / n - observed + ridge * theta
        return value, (T.T @ slopes.astype(kind, copy=False)).ravel().astype(float)

    options = {
        "maxiter": _MOST_STEPS,
        "ftol": max(1e-12, float(np.finfo(kind).eps)),
        "gtol": _TOLERANCE,
    }
    found = minimise(loss, np.zeros(d * c), threaded=n * d * c > _THREADED_WORK, **options)
    if found.nit >= _MOST_STEPS:
        detail(f"The maximum-entropy fit stopped after {_MOST_STEPS} steps, short of its optimum.")
    return T @ found.x.reshape(d, c)


def _iterative_scaling(U: Matrix, G: Array, gate: Array | float, ridge: float) -> Array:
    scaling, observed = IterativeScaling(U), U.T @ (gate * G) / len(G)
    theta = np.zeros_like(observed)
    for _ in range(_MOST_STEPS):
        P = gate * _normalised(gate * (U @ theta))[0] / len(G)
        gaps = observed - ridge * theta
        if np.abs(gaps - U.T @ P).max() < _TOLERANCE:
            return theta
        theta += scaling.step(P, gaps, ridge)
    detail(f"Iterative scaling stopped after {_MOST_STEPS} passes, short of its optimum.")
    return theta
