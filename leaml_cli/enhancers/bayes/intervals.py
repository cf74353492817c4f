"""Intervals for the degrees.

They are symmetric in the angle arcsin √d, in which a share's error hardly depends on its size. An
interval that passes the end of that scale stops at exactly 0 or 1.
"""

import numpy as np
from scipy.special import ndtri

from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayes.calibration import Calibration

# A width that rated rows suggest counts as much as the one before it, from this many degrees on.
_PRIOR_DEGREES = 4
_SCATTER = 0.65


def angle(D: Array | float) -> Array:
    return np.arcsin(np.sqrt(np.minimum(D, 1)))


def variance_of_votes(P: Array, worth: Array | float) -> Array:
    """The angles' variance, if each row's estimate is as sure as `worth` votes would make it."""
    # A small degree cannot stray as far as a large one.
    room = P * (1 - P)
    return room / (1 + room * (worth + 1) / _SCATTER**2)


def variance_of_ticks(P: Array, guessed: bool) -> Array:
    """Truth scatters about as far from its estimate as that stands from 1/c.

    But where the peakedness is a cautious guess, it may be as varied as c votes are.
    """
    c = P.shape[1]
    spread = (P * (angle(P) - angle(1 / c)) ** 2).sum(axis=1).mean()
    return variance_of_votes(P, 1 / (spread + guessed / c + 1e-9) - 1)


def variance_of_draws(P: Array, root_errors: Array) -> Array:
    """From the sampled squared errors of √d. No draw is 0, but a small true degree may be."""
    return (
        root_errors / (1 - P + root_errors + 1e-12) + P * np.maximum(1 - 2 * P.shape[1] * P, 0) ** 2
    )


def variance_of_peakedness(P: Array, doubt: float) -> Array:
    """What the angles gain if ln(the true peakedness over the estimate's) has this deviation."""
    return (doubt * (angle(P) - angle(1 / P.shape[1]))) ** 2


def intervals(
    P: Array, marked: Array, variance: Array, level: float, calibration: Calibration | None
) -> tuple[Array, Array]:
    deviations, widths = np.sqrt(variance + 1e-12), np.full(2, ndtri((1 + level) / 2))
    if calibration:
        rows, estimate = calibration.rows, calibration.held_out
        misses = abs(angle(calibration.truth) - angle(estimate)) / deviations[rows]
        common = _width(misses.ravel(), level, widths[0])
        widths = np.array([_width(misses[marked[rows] == mark], level, common) for mark in (0, 1)])
    centre, reach = angle(P), np.where(marked, widths[1], widths[0]) * deviations
    lower, upper = (np.sin(np.clip(centre + side * reach, 0, np.pi / 2)) ** 2 for side in (-1, 1))
    return np.minimum(lower, P), np.maximum(upper, P)


def _width(misses: Array, level: float, before: float) -> float:
    """The multiple of the deviation that holds a share `level` of the held-out misses."""
    if not len(misses):
        return before
    # The k-th of m misses lies above a share k/(m + 1) of new ones, on average.
    seen = np.quantile(misses, level, method="weibull")
    return float(np.average([seen, before], weights=[len(misses), _PRIOR_DEGREES]))
