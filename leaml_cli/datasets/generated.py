"""Small synthetic data sets with known distributions, which need no download."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.datasets.dataset import Dataset, Feature
from leaml_cli.numerics.distributions import softmax


def _linear(rng: Generator, n: int) -> tuple[Matrix, Array]:
    X = rng.normal(size=(n, 8))
    return X, X


def _curved(rng: Generator, n: int) -> tuple[Matrix, Array]:
    """A Swiss roll. The labels follow the unrolled sheet."""
    turn, height = rng.uniform(1.5 * np.pi, 4.5 * np.pi, n), rng.uniform(0, 15, n)
    X = np.column_stack([turn * np.cos(turn), height, turn * np.sin(turn)]) / 5
    return X + rng.normal(0, 0.02, X.shape), np.column_stack([turn, height, np.sin(turn)])


def _clusters(rng: Generator, n: int) -> tuple[Matrix, Array]:
    centres = 1.5 * rng.normal(size=(6, 10))[rng.integers(6, size=n)]
    return centres + rng.normal(size=centres.shape), centres


def _words(rng: Generator, n: int) -> tuple[Matrix, Array]:
    topics = rng.dirichlet(np.full(6, 0.3), n)
    counts = rng.poisson(15 * topics @ rng.dirichlet(np.full(200, 0.05), 6))
    return sparse.csr_array(counts.astype(float)), topics


# Each gives the features, and the causes that the labels depend on.
_SHAPES: dict[str, Callable[[Generator, int], tuple[Matrix, Array]]] = {
    "linear": _linear,
    "curved": _curved,
    "clusters": _clusters,
    "words": _words,
}


def generate(shape: str, rows: int, labels: int, scale: float, holds: str) -> Dataset:
    """`scale` is the spread of a row's log-degrees: the larger, the more peaked."""
    rng = np.random.default_rng([list(_SHAPES).index(shape), rows, labels])
    X, causes = _SHAPES[shape](rng, rows)
    causes = (causes - causes.mean(axis=0)) / causes.std(axis=0)
    scores = causes @ rng.normal(size=(causes.shape[1], labels))
    scores = scale * (scores / scores.std() + rng.normal(0, 0.5, scores.shape))
    logical, truth = (
        ((scores > 0.6).astype(np.int8), None) if holds == "labels" else (None, softmax(scores))
    )
    names = [f"label{j + 1}" for j in range(labels)]
    return Dataset(X, logical, truth, names, [Feature(f"x{j + 1}") for j in range(X.shape[1])])
