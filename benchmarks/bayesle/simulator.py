"""Simulated data sets with known distributions.

Each belongs to one of eight families, and draws its size, label count, peakedness, label
correlations, kind of features and strength of features at random.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import expit, ndtr, softmax

from leaml_cli.arrays import Array

_TAGGED_ROWS = 2000


class Simulated(NamedTuple):
    family: str
    X: Array
    truth: Array
    scale: float
    signal: float


def simulate(seed: int) -> Simulated:
    """Data set number `seed`. The families take turns."""
    rng = np.random.default_rng([seed, 2024])
    family = list(FAMILIES)[seed % len(FAMILIES)]
    rows = int(log_uniform(rng, 150, 2500))
    labels = int(log_uniform(rng, 2.5, 21))
    causes = rng.normal(size=(rows, rng.integers(2, 13)))
    signal = rng.uniform(0, 0.97) ** 1.5
    scores = _scores(rng, causes, labels, signal)
    scale = log_uniform(rng, 0.05, 4)
    if family in ("votes", "sparse", "ordinal"):  # these have no flat members
        scale = log_uniform(rng, 0.6, 3)
    truth = FAMILIES[family](rng, scores, scale)
    truth = truth / truth.sum(axis=1, keepdims=True)
    return Simulated(family, _features(rng, causes), truth, scale, signal)


def tagged(rng: Generator, labels: int) -> tuple[Array, Array]:
    """Features and truth with many labels, a few of them common, of which a row has a handful."""
    causes = rng.normal(size=(_TAGGED_ROWS, 10))
    scores = rng.uniform(1.5, 3.5) * _scores(rng, causes, labels, rng.uniform(0.2, 0.7))
    return _features(rng, causes), softmax(scores - np.log(np.arange(1, labels + 1)), axis=1)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _scores(rng: Generator, causes: Array, labels: int, signal: float) -> Array:
    """Scores of unit variance, of which the causes explain the share `signal`."""
    rows, width = causes.shape
    frequency = log_uniform(rng, 0.3, 2) / np.sqrt(width)
    waves = np.cos(causes @ rng.normal(0, frequency, (width, 40)) + rng.uniform(0, 6.3, 40))
    explained = _unit(waves @ rng.normal(size=(40, labels)))
    mixing = np.eye(labels) + rng.uniform(0, 2) * _label_links(rng, labels)
    mixing *= np.exp(rng.normal(0, rng.uniform(0, 0.4), labels))
    other = mixing if rng.random() < 0.6 else np.eye(labels) + _label_links(rng, labels)
    scores = np.sqrt(signal) * _unit(explained @ mixing)
    scores += np.sqrt(1 - signal) * _unit(rng.normal(size=(rows, labels)) @ other)
    scores += rng.normal(0, rng.uniform(0, 1), labels)
    scores -= scores.mean(axis=1, keepdims=True)
    return scores / np.sqrt(np.mean(scores**2))


def _label_links(rng: Generator, labels: int) -> Array:
    """Labels that move together: neighbours in a series, or through a few common factors."""
    if rng.random() < 0.4:
        return 0.6 ** np.abs(np.subtract.outer(np.arange(labels), np.arange(labels)))
    factors = rng.normal(size=(labels, rng.integers(1, 4)))
    return factors @ factors.T / labels


def _unit(values: Array) -> Array:
    values = values - values.mean(axis=0)
    return values / values.std()


def _features(rng: Generator, causes: Array) -> Array:
    """A noisy view of the causes and of some irrelevant ones, in one of five forms."""
    rows, columns = len(causes), int(log_uniform(rng, 10, 400))
    irrelevant = rng.normal(0, log_uniform(rng, 0.5, 2), (rows, rng.integers(0, 20)))
    sources = np.hstack([causes, irrelevant])
    X = _unit(sources @ rng.normal(size=(sources.shape[1], columns)))
    X += rng.normal(0, log_uniform(rng, 0.05, 1), X.shape)
    match rng.integers(5):
        case 0:
            return X
        case 1:  # skewed, in unequal units
            return np.exp(X) * np.exp(rng.normal(0, 2, columns))
        case 2:  # words, most of them rare
            return (rng.uniform(0.8, 3, columns) < X).astype(float)
        case 3:  # a table in which few columns matter
            return np.hstack([sources, rng.normal(size=(rows, columns // 8))])
        case _:
            return np.tanh(2 * X + rng.normal(size=columns))


def _row_scales(rng: Generator, scores: Array, scale: float) -> Array:
    return scale * np.exp(rng.normal(0, rng.uniform(0, 0.7), (len(scores), 1)))


def _logistic_normal(rng: Generator, scores: Array, scale: float) -> Array:
    return softmax(_row_scales(rng, scores, scale) * scores, axis=1)


def _heavy_tails(rng: Generator, scores: Array, scale: float) -> Array:
    """Measurements in which single degrees are outliers."""
    freedom = rng.uniform(3, 8)
    return softmax(scale * scores / np.sqrt(rng.gamma(freedom / 2, 2 / freedom, scores.shape)), 1)


def _dirichlet(rng: Generator, scores: Array, scale: float) -> Array:
    centre = softmax(0.8 * scale * scores, axis=1)
    return rng.gamma(centre * scores.shape[1] * (0.3 + 3 / scale**2)) + 1e-12


def _votes(rng: Generator, scores: Array, scale: float) -> Array:
    """Shares of a few voters: exact zeros and ties."""
    return rng.multinomial(int(log_uniform(rng, 7, 60)), _logistic_normal(rng, scores, scale))


def _sparse(rng: Generator, scores: Array, scale: float) -> Array:
    """Only labels near the top have any degree."""
    gaps = _row_scales(rng, scores, scale) * (scores.max(axis=1, keepdims=True) - scores)
    power = rng.uniform(1, 3)
    return np.maximum(1 - gaps / (1 + power), 0) ** power


def _ordinal(rng: Generator, scores: Array, scale: float) -> Array:
    """Votes on a scale of grades, around each row's own grade."""
    labels = scores.shape[1]
    edges = np.r_[-np.inf, np.linspace(-2, 2, labels + 1)[1:-1], np.inf]
    centre = _unit(scores[:, :1]) * rng.uniform(0.4, 1.1) + rng.normal(0, 0.4)
    width = np.exp(rng.uniform(0, 0.3) * _unit(scores[:, -1:])) / scale
    shares = np.diff(ndtr((edges - centre) / width), axis=1)
    return rng.multinomial(int(log_uniform(rng, 20, 2000)), shares)


def _ratings(rng: Generator, scores: Array, scale: float) -> Array:
    """Each label rated between a floor and a ceiling, and the ratings then normalised."""
    floor = log_uniform(rng, 0.02, 0.4)
    return floor + expit(2 * _row_scales(rng, scores, scale) * scores - rng.uniform(0, 2))


def _classes(rng: Generator, scores: Array, scale: float) -> Array:
    """One label stands out in each row, by an amount that depends on the label."""
    winner = scores.argmax(axis=1)
    lead = rng.uniform(0.5, 2.5, scores.shape[1])[winner] * rng.gamma(4, 0.25, len(scores))
    return softmax(scale * (0.6 * scores + lead[:, None] * np.eye(scores.shape[1])[winner]), 1)


FAMILIES: dict[str, Callable[[Generator, Array, float], Array]] = {
    "logistic-normal": _logistic_normal,
    "heavy tails": _heavy_tails,
    "Dirichlet": _dirichlet,
    "votes": _votes,
    "sparse": _sparse,
    "ordinal": _ordinal,
    "ratings": _ratings,
    "classes": _classes,
}
