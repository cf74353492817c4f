"""Deciding labels for the best F1, from probabilities."""

import numpy as np

from leaml_cli.arrays import Array

_STEPS = 40
# A label's own threshold is drawn toward the common one as if by this many of its rows.
_PRIOR_ROWS = 30


def f1_thresholds(P: Array, Y: Array) -> Array:
    """A threshold for each label, from the held-out probabilities P of the training labels Y.

    With true probabilities, the best threshold for an F1 is half of the best F1 (Lipton, Elkan and
    Naryanaswamy, 2014). The common one serves micro F1, and a label's own serves macro F1.
    """
    c, bins = P.shape[1], np.minimum((P * _STEPS).astype(int), _STEPS - 1)
    cells = (bins * c + np.arange(c)).ravel()
    called, hits = (
        np.bincount(cells, weights, _STEPS * c).reshape(_STEPS, c)[:0:-1].cumsum(axis=0)
        for weights in (None, Y.ravel())
    )
    rows = Y.sum(axis=0)
    # Each of these is half of an F1.
    common = (hits.sum(axis=1) / (called.sum(axis=1) + rows.sum() + 1e-9)).max()
    own = (hits / (called + rows + 1e-9)).max(axis=0)
    trust = 0.5 * rows / (rows + _PRIOR_ROWS)
    return np.maximum(common + trust * (own - common), 1 / _STEPS)


def needs_a_label(P: Array, Y: Array, thresholds: Array) -> bool:
    """Whether a row that no threshold gives a label should get its likeliest one.

    It should if such held-out rows nearly always have some label, since none is then surely wrong.
    """
    bare = ~(thresholds <= P).any(axis=1)
    return bool(Y[bare if bare.sum() >= 10 else slice(None)].any(axis=1).mean() > 0.8)
