"""The label manifold (Hou, Geng and Zhang, 2016): real-valued labels that vary as the rows do."""

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.notes import detail
from leaml_cli.numerics.economy import working_type
from leaml_cli.numerics.matrices import DENSE_ROWS
from leaml_cli.numerics.weights import ReconstructionCost

_CHECK_EVERY = 10
# With several labels, a dense product does about this many times more in the same time.
_BLAS_GAIN = 8


def label_manifold(
    M: Matrix | ReconstructionCost,
    Y: Array,
    lower: float = 1.0,
    upper: float = np.inf,
    *,
    tolerance: float = 1e-4,
) -> Array:
    """μ (n, c): for each label, minimise μᵀMμ subject to lower ≤ Y_i μ_i ≤ upper.

    M (n, n) is positive semi-definite, and Y (n, c) is in {-1, 1}. A label with one class has no
    unique solution, and takes lower · Y. The rest advance together by accelerated projected
    gradient, until the projected gradient is `tolerance` of what it was at lower · Y.
    """
    result = lower * Y.astype(np.float64)
    labels = np.flatnonzero(np.ptp(Y, axis=0))
    if not labels.size:
        return result
    kind = working_type(10 * Y.size) if tolerance >= 1e-4 else np.float64
    step, M = _step_sizes(M).astype(kind), M.astype(kind)
    if (
        M.shape[0] <= DENSE_ROWS
        and not isinstance(M, np.ndarray)
        and _BLAS_GAIN * M.nnz > M.shape[0] ** 2
        and len(labels) >= 8
    ):
        M = M.toarray()
    mu = np.ascontiguousarray(result[:, labels], kind)
    low, high = (np.where(mu > 0, a, -b).astype(kind) for a, b in ((lower, upper), (upper, lower)))
    ahead, age, goal = mu, np.zeros(len(labels), kind), None
    most_steps = round(30 / tolerance**0.5)
    for count in range(most_steps):
        moved = np.minimum(np.maximum(ahead - step * (M @ ahead), low), high)
        descent, change = moved - ahead, moved - mu
        # Momentum restarts when it points uphill (O'Donoghue and Candès, 2015).
        age = np.where(np.einsum("ij,ij->j", descent / step, change) < 0, 0, age + 1)
        mu, ahead = moved, moved + age / (age + 3) * change
        if count % _CHECK_EVERY == 0:
            size = np.linalg.norm(descent, axis=0)
            goal = tolerance * size + 1e-14 if goal is None else goal
            result[:, labels] = mu
            going = size > goal
            if not going.any():
                return result
            labels, mu, ahead, low, high, age, goal = (
                a.compress(going, axis=-1) for a in (labels, mu, ahead, low, high, age, goal)
            )
    detail(f"The label manifold is approximate: its solver stopped after {most_steps:,} steps.")
    return result


def _step_sizes(M: Matrix | ReconstructionCost) -> Array:
    """(n, 1) steps: each row's is inverse to its diagonal entry, and together they are stable."""
    diagonal = M.diagonal()[:, None]
    scale = 1 / np.sqrt(np.maximum(diagonal, 1e-9 * max(diagonal.max(), 1)))
    v = np.random.default_rng(0).standard_normal(scale.shape)
    for _ in range(30):
        v = scale * (M @ (scale * v / (np.linalg.norm(v) or 1)))
    return scale**2 / (1.1 * max(1.0, float(np.linalg.norm(v))))
