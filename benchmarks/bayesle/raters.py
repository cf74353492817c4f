"""Simulated ways of making 0/1 labels from known distributions."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.special import entr

from leaml_cli.arrays import Array


def ticks(rng: Generator, D: Array, raters: int = 1) -> Array:
    """Each rater ticks a label with a chance that grows with its degree. Some tick more freely."""
    usual = 1.3 * max(1, np.exp(entr(D).sum(axis=1)).mean() * rng.uniform(0.3, 0.6))
    shape = rng.uniform(1.5, 6)
    freeness = rng.gamma(shape, 1 / shape, (raters, len(D), 1))
    return (rng.random((raters, *D.shape)) < -np.expm1(-usual * freeness * D)).sum(axis=0)


def top(rng: Generator, D: Array, k: int) -> Array:
    return (-D - 1e-6 * rng.random(D.shape)).argsort(axis=1).argsort(axis=1) < k


# Each way, with the rule of BayesLE that describes it.
WAYS: dict[str, tuple[str, Callable[[Generator, Array], Array]]] = {
    "one rater's ticks": ("rater", ticks),
    "one vote": ("rater", lambda rng, D: rng.multinomial(1, D)),
    "majority of 7": ("agreed", lambda rng, D: ticks(rng, D, 7) >= rng.integers(3, 5)),
    "plurality of 5": ("agreed", lambda rng, D: top(rng, rng.multinomial(5, D), 1)),
    "threshold": (
        "threshold",
        lambda rng, D: 0.999 * np.quantile(D.max(axis=1), rng.uniform(0.05, 0.3)) < D,
    ),
    "top 1": ("top_k", lambda rng, D: top(rng, D, 1)),
    "top 2 or 3": ("top_k", lambda rng, D: top(rng, D, 2 if D.shape[1] < 9 else 3)),
}
