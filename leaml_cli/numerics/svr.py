"""Multi-output support vector regression, by reweighted least squares.

Row i's loss is max(0, ‖U_i - f_i‖ - ε)², the squared distance from f_i to the ε-ball around U_i.
So a round can be a plain ridge regression on the ball's nearest point. That has the fixed points of
reweighting each row, and every round uses the same factor.
"""

from collections.abc import Callable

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
    signs, alpha, ones = np.sign(U), ridge.alpha, np.ones(U.shape[1])

    def loss_along(f: Array, move: Array) -> Callable[[float], float]:
        """All but the price of signs follows from a few numbers for each row."""
        away, margins, turning = f - U, signs * f, signs * move
        a, b, c = squared_norms(move), 2 * np.einsum("ij,ij->i", away, move), squared_norms(away)
        sums, drift = f @ ones, move @ ones

        def loss(step: float) -> float:
            beyond = np.maximum(np.sqrt(np.abs((a * step + b) * step + c)) - epsilon, 0)
            wrong = (margins + step * turning).clip(-np.inf, 0).sum()
            excess = np.maximum(sums + step * drift, 0).sum()
            return alpha / 2 * beyond @ beyond - c2 * wrong + c3 * excess

        return loss

    fit, flat = ridge.all_ones(U.shape[1]), np.ptp(U, axis=0) == 0
    size, pushes = ridge.product(fit, fit), c2 / (2 * alpha) * signs
    value = loss_along(fit.f, fit.f)(0) + size / 2
    goal, fitted = Fit(np.zeros_like(fit.weights), np.zeros_like(U)), np.zeros_like(U)
    for _ in range(_MOST_ROUNDS):
        targets = _nearest_in_ball(U, fit.f, epsilon)
        targets += pushes * (signs * fit.f < 0)
        targets -= (c3 / (2 * alpha) * (fit.f @ ones > 0))[:, None]
        # A fit is linear in its targets, and soon only a few of them change in a round.
        change = targets - fitted
        change *= np.abs(change) > _TOLERANCE
        for total, more in zip((fitted, *goal), (change, *ridge.fit(change)), strict=True):
            total += more
        if flat.any():  # their scores differ by less than the rounding of those sums
            goal.weights[:, flat], goal.f[:, flat] = ridge.fit(targets[:, flat])
        shared, goal_size = ridge.product(goal, fit), ridge.product(goal, goal)
        loss = loss_along(fit.f, move := goal.f - fit.f)
        for step in 0.1 ** np.arange(8):
            trial = (1 - step) ** 2 * size + 2 * step * (1 - step) * shared + step**2 * goal_size
            if (gain := value - loss(step) - trial / 2) >= 0:
                fit = Fit(fit.weights + step * (goal.weights - fit.weights), fit.f + step * move)
                size, value = trial, value - gain
                break
        if gain < _TOLERANCE * value:
            break
    return ridge.model(fit)


def _nearest_in_ball(U: Array, f: Array, epsilon: float) -> Array:
    away = f - U
    lengths = np.maximum(np.sqrt(squared_norms(away)), 1e-100)
    return U + away * np.minimum(1, epsilon / lengths)[:, None]
