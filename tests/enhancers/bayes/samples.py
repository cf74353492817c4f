import numpy as np
from scipy.special import softmax

from leaml_cli.datasets.binarise import Binariser, binarise
from leaml_cli.evaluation.metrics import score_distributions


def sample(rows=400, labels=7, scale=1.0, signal=0.5, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4))
    explained = X @ rng.normal(size=(4, labels))
    z = np.sqrt(signal) * explained / explained.std()
    z += np.sqrt(1 - signal) * rng.normal(size=z.shape)
    z -= z.mean(axis=1, keepdims=True)
    return X, softmax(scale * np.exp(rng.normal(0, 0.35, (rows, 1))) * z / z.std(), axis=1)


def top_one(D):
    return binarise(D, Binariser(rule="top_k", k=1))


def ticks(D, seed=0):
    """One rater for each row. Some tick more freely than others."""
    rng = np.random.default_rng(seed)
    return 1.0 * (rng.random(D.shape) < rng.gamma(2, 1.5, (len(D), 1)) * D)


def kl(D, estimate):
    return score_distributions(D, estimate)["kl"]
