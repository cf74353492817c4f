"""Turning rows of scores into distributions."""

import numpy as np

from leaml_cli.arrays import Array


def softmax(F: Array) -> Array:
    P = np.exp(F - F.max(axis=1, keepdims=True))
    return P / P.sum(axis=1, keepdims=True)


def normalise(F: Array, fallback: Array | None = None) -> Array:
    """Each row, clipped at 0, over its sum. A row with nothing left takes `fallback`'s, or 1/c."""
    F = np.maximum(F, 0)
    empty = ~F.any(axis=1)
    F[empty] = 1 if fallback is None else normalise(fallback[empty])
    return F / F.sum(axis=1, keepdims=True)


def sigmoid(F: Array) -> Array:
    """SciPy's expit, several times faster, but exactly 0 far below zero."""
    return 0.5 + 0.5 * np.tanh(F / 2)
