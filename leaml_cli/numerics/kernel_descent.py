"""The fit that GLLE and LESC share: a kernel model, regularised by stopping L-BFGS early."""

from collections import deque
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.linalg.blas import daxpy, ddot

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.eigen import extend_basis
from leaml_cli.numerics.low_rank import LowRankKernel, kernel_operator
from leaml_cli.numerics.matrices import with_ones
from leaml_cli.numerics.sharing import shared
from leaml_cli.numerics.symmetric import Symmetric

Operator: TypeAlias = Callable[[Array], Array]

_MEMORY = 20
_WOLFE_CURVATURE = 0.9
_WIDEST_FILL = 24
_DEPTH = 12


def kernel_descent(X: Matrix, A: Operator, L: Array, steps: int, seed: int) -> Array:
    """F = [K, 1]Θ after `steps` of L-BFGS on ½tr(FᵀAF) - tr(FᵀL), from Θ uniform on (0, 1).

    Each step is K times something, so Θ moves almost wholly along K's leading eigenvectors, and
    L-BFGS finds those far more slowly than Lanczos does. As a rotation leaves L-BFGS unchanged, it
    runs in the coordinates of a small Lanczos basis, where a step no longer touches K.
    """
    Z, start = _coordinates(X, L, steps, seed)
    hessian = Z.T @ A(Z)
    return Z @ lbfgs(hessian.__matmul__, Z.T @ L, start, steps)


@shared
def _coordinates(X: Matrix, L: Array, steps: int, seed: int) -> tuple[Array, Array]:
    """[K, 1] and the starting Θ, in a basis that has about one direction for each step."""
    (n, c), random = L.shape, np.random.default_rng(seed)
    start = random.random((n + 1, c))
    filler = random.standard_normal((n, max(0, min(steps // _DEPTH, _WIDEST_FILL) - 2 * c - 1)))
    block = np.column_stack([np.ones(n), start[:n], L, filler])
    Q, KQ = _lanczos(kernel_operator(X), block, int(np.ceil(_DEPTH * max(1, steps / 300))))
    return np.ascontiguousarray(with_ones(KQ)), np.vstack([Q.T @ start[:n], start[n]])


def _lanczos(K: Symmetric | LowRankKernel, block: Array, depth: int) -> tuple[Array, Array]:
    """An orthonormal basis Q of [block, K block, K² block, …], or of everything; and KQ."""
    n, width = block.shape
    if depth * width > n:
        return np.eye(n), K @ np.eye(n, dtype=np.float32)
    Q, KQ = (np.empty((n, depth * width), order="F") for _ in range(2))
    for done in range(0, depth * width, width):
        new = slice(done, done + width)
        Q[:, new] = extend_basis(Q[:, :done], block)
        KQ[:, new] = K @ Q[:, new].astype(np.float32, order="C")
        block = KQ[:, new]
    return Q, KQ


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
