"""Multi-output support vector regression, by reweighted least squares.

Row i's loss is max(0, ‖U_i - f_i‖ - ε)², the squared distance from f_i to the ε-ball around U_i.
So a round can be a plain ridge regression on the ball's nearest point. That has the fixed points of
reweighting each row, and every round uses the same factor.
"""

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.numerics.kernel_ridge import Fit, KernelModel, Ridge
from leaml_cli.numerics.matrices import squared_norms

_MOST_ROUNDS = 1000
_TOLERANCE = 1e-5


def fit_svr(ridge: Ridge, U: Array, epsilon: float) -> KernelModel:
    """The minimiser of α times the loss, plus the ridge's penalty."""
    targets = U
    for _ in range(_MOST_ROUNDS):
        fit = ridge.fit(targets)
        previous, targets = targets, _nearest_in_ball(U, fit.f, epsilon)
        if np.abs(targets - previous).max() < _TOLERANCE:
            break
    return ridge.model(fit)


def fit_signed_svr(ridge: Ridge, U: Array, epsilon: float, c2: float, c3: float = 0) -> KernelModel:
    """ML²'s SVR: it also pays C₂·|f_ij| for a wrong sign, and MLFE's C₃ for a row's positive sum.

    This is the authors' iteration, which is not an exact minimiser: their loss has the weight
    C₁/2, but they solve each round with C₁, which is the ridge's α.
    """
    signs = np.sign(U)

    def loss(f: Array) -> float:
        beyond = np.maximum(np.sqrt(squared_norms(U - f)) - epsilon, 0)
        wrong, sums = np.minimum(signs * f, 0).sum(), np.maximum(f.sum(axis=1), 0).sum()
        return ridge.alpha / 2 * beyond @ beyond - c2 * wrong + c3 * sums

    fit = ridge.all_ones(U.shape[1])
    size = ridge.product(fit, fit)
    value = loss(fit.f) + size / 2
    for _ in range(_MOST_ROUNDS):
        push = c2 * signs * (signs * fit.f < 0) - c3 * (fit.f.sum(axis=1, keepdims=True) > 0)
        goal = ridge.fit(_nearest_in_ball(U, fit.f, epsilon) + push / (2 * ridge.alpha))
        shared, goal_size, move = (
            ridge.product(goal, fit),
            ridge.product(goal, goal),
            goal.f - fit.f,
        )
        for step in 0.1 ** np.arange(8):
            f = fit.f + step * move
            trial = (1 - step) ** 2 * size + 2 * step * (1 - step) * shared + step**2 * goal_size
            if (gain := value - loss(f) - trial / 2) >= 0:
                fit = Fit(fit.weights + step * (goal.weights - fit.weights), f)
                size, value = trial, value - gain
                break
        if gain < _TOLERANCE * value:
            break
    return ridge.model(fit)


def _nearest_in_ball(U: Array, f: Array, epsilon: float) -> Array:
    away = f - U
    lengths = np.maximum(np.sqrt(squared_norms(away)), 1e-100)
    return U + away * np.minimum(1, epsilon / lengths)[:, None]
