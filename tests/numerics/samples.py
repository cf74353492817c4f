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
