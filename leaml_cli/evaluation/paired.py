"""The t-test of two methods over the splits of one data set."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

Outcome = Literal["win", "tie", "loss"]


def paired_p_value(gains: NDArray, overlap: float = 0.0) -> float:
    """Two-sided. With `overlap`, test rows over training rows, it is Nadeau and Bengio's test."""
    if not (variance := gains.var(ddof=1)) > 0:
        return 0.0 if gains.any() else 1.0
    t = gains.mean() / np.sqrt(variance * (1 / len(gains) + overlap))
    return float(2 * stdtr(len(gains) - 1, -abs(t)))


def paired_outcome(gains: NDArray, overlap: float, alpha: float) -> Outcome:
    if paired_p_value(gains, overlap) >= alpha:
        return "tie"
    return "win" if gains.mean() > 0 else "loss"
