"""The fit that GLLE and LESC share: a kernel model, regularised by stopping L-BFGS early."""

from collections import deque
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.linalg.blas import daxpy, ddot

from leaml_cli.arrays import Array
from leaml_cli.numerics.eigen import extend_basis
from leaml_cli.numerics.low_rank import LowRankKernel

Operator: TypeAlias = Callable[[Array], Array]

_MEMORY = 20
_WOLFE_CURVATURE = 0.9
_LEAST_BLOCK = 32
_DEPTH = 10


def kernel_descent(K: Array | LowRankKernel, A: Operator, L: Array, steps: int, seed: int) -> Array:
    """F = [K, 1]Θ after `steps` of L-BFGS on ½tr(FᵀAF) - tr(FᵀL), from Θ uniform on (0, 1).

    Every iterate lies in a Krylov space of the Hessian, and L-BFGS explores that space far more
    slowly than Lanczos does. As a rotation leaves L-BFGS unchanged, it runs in the coordinates of a
    small Lanczos basis, where a step no longer touches K.
    """
    n, c = L.shape
    random = np.random.default_rng(seed)
    start = random.random((n + 1, c))

    def model(theta: Array) -> Array:
        return K @ theta[:n].astype(np.float32) + theta[n].astype(np.float64)

    def adjoint(F: Array) -> Array:
        return np.vstack([K @ F.astype(np.float32), F.sum(axis=0)])

    filler = random.standard_normal((n + 1, max(0, _LEAST_BLOCK - 2 * c - 1)))
    block = np.column_stack([np.ones(n + 1), start, adjoint(L), filler])
    depth = int(np.ceil(_DEPTH * max(1, steps / 300)))
    if depth * block.shape[1] > n:
        Q = np.eye(n + 1)
        Z = model(Q)
        AZ = A(Z)
    else:
        Q, Z, AZ = _lanczos(model, A, adjoint, block, depth)
    hessian = Z.T @ AZ
    return Z @ lbfgs(hessian.__matmul__, Z.T @ L, Q.T @ start, steps)


def _lanczos(
    model: Operator, A: Operator, adjoint: Operator, block: Array, depth: int
) -> tuple[Array, Array, Array]:
    """An orthonormal basis Q of [block, H block, H² block, …], with Z = model(Q) and AZ."""
    rows, width = block.shape
    Q, Z, AZ = (np.empty((n, depth * width), order="F") for n in (rows, rows - 1, rows - 1))
    for done in range(0, depth * width, width):
        new = slice(done, done + width)
        if done:
            block = adjoint(AZ[:, done - width : done])
        Q[:, new] = extend_basis(Q[:, :done], block)
        Z[:, new] = model(Q[:, new])
        AZ[:, new] = A(Z[:, new])
    return Q, Z, AZ


def lbfgs(H: Operator, b: Array, start: Array, steps: int) -> Array:
    """x after `steps` of L-BFGS on ½x·Hx - b·x."""
    x, gradient = start.flatten(), (H(start) - b).ravel()
    enough = 1e-10 * np.linalg.norm(b)
    history: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    for _ in range(steps):
        s = _direction(gradient, history)
        y = H(s.reshape(b.shape)).ravel()
        slope, curvature = -(gradient @ s), s @ y
        if curvature <= 0 or np.linalg.norm(gradient) <= enough:
            break
        # A Wolfe line search keeps the unit step if it can. Otherwise it interpolates, which on a
        # quadratic finds the minimum.
        unit = history and abs(curvature - slope) <= _WOLFE_CURVATURE * slope
        length = 1 if unit else slope / curvature
        s, y = length * s, length * y
        x += s
        gradient += y
        history.append((s, y, length**2 * curvature))
    return x.reshape(b.shape)


def _direction(gradient: Array, history: deque[tuple[Array, Array, float]]) -> Array:
    """The two-loop recursion (Nocedal and Wright, Algorithm 7.4)."""
    q, alphas = -gradient, []
    for s, y, sy in reversed(history):
        alphas.append(ddot(s, q) / sy)
        q = daxpy(y, q, a=-alphas[-1])
    if history:
        _, y, sy = history[-1]
        q *= sy / ddot(y, y)
    for (s, y, sy), alpha in zip(history, reversed(alphas), strict=True):
        q = daxpy(s, q, a=alpha - ddot(y, q) / sy)
    return q
