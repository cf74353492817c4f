"""Small penalised logistic regressions."""

import numpy as np
from scipy.special import expit

from leaml_cli.arrays import Array

_MOST_ROUNDS = 50
# In nats over all cases: far below what the data can tell apart.
_NEGLIGIBLE_GAIN = 0.01


def log_loss(logits: Array, y: Array) -> float:
    """The negative log-likelihood of all cases."""
    softplus = np.log1p(np.exp(-np.abs(logits))) + np.maximum(logits, 0)
    return float((softplus - y * logits).sum(dtype=np.float64))


def fit_logistic(terms: Array, y: Array, offset: Array, penalties: Array) -> Array:
    """The w that minimises log_loss(offset + w @ terms, y) + ½ Σ penalties·w², by Newton's method.

    `terms` is (k, cases).
    """
    w, logits, loss = np.zeros(len(terms)), offset, log_loss(offset, y)
    for _ in range(_MOST_ROUNDS):
        p = expit(logits)
        gradient = terms @ (p - y) + penalties * w
        weighted = terms * np.sqrt(p * (1 - p))
        step = np.linalg.solve(weighted @ weighted.T + np.diag(penalties), gradient)
        if gradient @ step < 2 * _NEGLIGIBLE_GAIN:
            return w - step
        for length in 0.5 ** np.arange(30):
            trial = w - length * step
            logits = offset + trial.astype(terms.dtype) @ terms
            if (trial_loss := log_loss(logits, y) + penalties @ trial**2 / 2) < loss:
                break
        w, loss = trial, trial_loss
    return w
