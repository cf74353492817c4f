"""The probability at which a label is called relevant."""

import numpy as np

from leaml_cli.arrays import Array

_THRESHOLDS = np.arange(50, 100) / 100
_MOST_COST = 0.02
_STANDARD_ERRORS = 3


def cautious_threshold(familiar: Array, unfamiliar: Array, Y: Array) -> float:
    """½, which is best for true probabilities, or more if they do not carry over to new batches.

    Both are held-out probabilities of the training rows: `familiar` with a row's neighbours in the
    file known, `unfamiliar` without them. The threshold rises only if that clearly saves errors
    among the second, and only while it adds at most 2% to the errors among the first.
    """
    familiar_errors, _ = _errors(familiar, Y)
    errors, predicted = _errors(unfamiliar, Y)
    affordable = np.logical_and.accumulate(familiar_errors <= (1 + _MOST_COST) * familiar_errors[0])
    best = errors[affordable].argmin()
    # A sign test on the decisions that the higher threshold withdraws.
    clear = errors[0] - errors[best] > _STANDARD_ERRORS * np.sqrt(predicted[0] - predicted[best])
    return float(_THRESHOLDS[best if clear else 0])


def _errors(P: Array, Y: Array) -> tuple[Array, Array]:
    """The wrong cells, and the cells called relevant, at each threshold."""
    likely = _THRESHOLDS[0] <= P
    called = P[likely] >= _THRESHOLDS[:, None]
    return Y.sum() + called @ (1 - 2 * Y[likely]), called.sum(axis=1)
