"""Improved iterative scaling (Della Pietra, Della Pietra and Lafferty, 1997)."""

import numpy as np
from numpy.polynomial.polynomial import polyder, polyval
from scipy.special import factorial

from leaml_cli.arrays import Array, Matrix

# A step changes no exponent by more than 1, where these terms give exp to five digits.
_TERMS = 8


class IterativeScaling:
    """Steps for the weights of P = softmax(UΘ), where U is (n, d)."""

    def __init__(self, U: Matrix) -> None:
        self._signed, self._sizes = U, abs(U)
        totals = self._sizes.sum(axis=1)
        self._reach, orders = 1 / (totals.max() or 1), np.arange(_TERMS)
        self._powers = (totals * self._reach) ** orders[:, None] / factorial(orders)[:, None]

    def step(self, P: Array, target: Array, ridge: float = 0.0) -> Array:
        """Each δ in Σ_i P_ij u_ik exp(δ sign(u_ik) ‖u_i‖₁) + ridge·δ = target_kj.

        As a power series in δ, the sums of all d·c equations are two matrix products.
        """
        (n, c), by_label = P.shape, np.ascontiguousarray(P.T)
        series = np.empty((_TERMS, *target.T.shape))
        for odd, U in enumerate((self._signed, self._sizes)):
            weighted = (self._powers[odd::2, None] * by_label).reshape(-1, n)
            series[odd::2] = (weighted @ U).reshape(_TERMS // 2, c, -1)
        series[0] -= target.T
        series[1] += ridge * self._reach + 1e-300
        slopes, x = polyder(series), np.zeros(target.T.shape)
        for _ in range(20):
            move = polyval(x, series, tensor=False) / polyval(x, slopes, tensor=False)
            x, before = np.clip(x - move, -1, 1), x
            if np.abs(x - before).max() < 1e-4:
                break
        return x.T * self._reach
