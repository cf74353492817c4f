"""Small seeded inputs."""

import numpy as np
from scipy.special import softmax


def labelled(rows=60, features=12, labels=4, seed=0):
    """Features near a three-dimensional sheet, and logical labels that depend on them."""
    random = np.random.default_rng(seed)
    Z = random.standard_normal((rows, 3))
    X = np.tanh(Z @ random.standard_normal((3, features)) / 2)
    X += 0.1 * random.standard_normal(X.shape)
    D = softmax(Z @ random.standard_normal((3, labels)), axis=1)
    return X, (1 / labels < D).astype(float)


def words(rows=80, features=120, seed=0):
    """Sparse 0/1 rows, full of ties, with a few common columns and many rare ones."""
    shares = np.where(np.arange(features) < 6, 0.4, 0.025)
    return (np.random.default_rng(seed).random((rows, features)) < shares).astype(float)


X, L = labelled()
AWKWARD = {
    "rows with no label and with all": (X, np.vstack([np.zeros(4), np.ones(4), L[2:]])),
    "labels that no row has and that all have": (
        X,
        np.column_stack([L, 0 * L[:, 0], 1 + 0 * L[:, 0]]),
    ),
    "no label at all": (X, 0 * L),
    "one label": (X, L[:, :1]),
    "one feature": (X[:, :1], L),
    "more features than rows": (labelled(features=200)[0], L),
    "duplicate rows": (np.repeat(X[:2], 30, axis=0), L),
    "constant features": (np.full_like(X, 0.1), L),
    "zero features": (0 * X, L),
    "huge features": (X * 1e30, L),
    "tiny features": (X * 1e-30, L),
    "an outlier": (np.vstack([X[:1] * 1e8, X[1:]]), L),
}
