"""Multi-label naive Bayes, on principal components that a genetic search selects."""

import math
from collections.abc import Callable
from typing import Annotated

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from pydantic import Field
from scipy.special import expit

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.base import Classifier
from leaml_cli.estimator import Seed, method
from leaml_cli.numerics.principal import principal_components

_FOLDS = 10
_POPULATION, _ELITES = 20, 2
_CROSSOVER, _MUTATION = 0.8, 0.01
_PATIENCE = 50
_LEAST_VARIANCE = 1e-4  # of a component's own


@method
class MLNB(Classifier):
    """Gaussian naive Bayes for each label. Its scores are log-odds, since posteriors saturate.

    A class with fewer than two rows takes the variance of all rows, and with none their mean too.

    share: the principal components to keep, as a share of the features.
    generations: the most generations of the search. With 0, all those components are used.
    random_state: seeds the folds and the search.
    """

    source = "Zhang, Peña and Robles, Information Sciences 2009"

    share: Annotated[float, Field(gt=0, le=1)] = 0.3
    generations: Annotated[int, Field(ge=0)] = 100
    random_state: Seed = 0

    def _fit(self, X: Matrix, L: Array) -> None:
        self.projection_ = principal_components(X, math.ceil(round(self.share * X.shape[1], 9)))
        Z = self.projection_(X)
        self.spread_ = np.where(np.ptp(Z, axis=0) > 0, Z.std(axis=0), np.inf)
        terms, rng = self._terms(X), np.random.default_rng(self.random_state)
        self.mask_ = np.ones(len(self.spread_), bool)
        if self.generations and len(L) > 1:
            self.mask_ = _search(
                _Folds(terms, L, rng).losses, len(self.mask_), self.generations, rng
            )
        weights, self.prior_ = naive_bayes(terms, L)
        self.weights_, self.threshold_ = weights * self.mask_[:, None, None], 0.0

    def _score(self, X: Matrix) -> Array:
        return np.tensordot(self._terms(X), self.weights_) + self.prior_

    def predict_proba(self, X: ArrayLike) -> Array:
        """The (m, q) posteriors. They saturate, so the scores are their log-odds."""
        return expit(self.label_scores(X))

    def _terms(self, X: Matrix) -> Array:
        """(n, components, 3): z², z and 1 for each standardised component z."""
        Z = self.projection_(X) / self.spread_
        return np.stack([Z**2, Z, np.ones_like(Z)], axis=2)

    def memory(self, rows: int, features: int, labels: int) -> int:
        components = min(rows, math.ceil(self.share * features))
        own = 32 * min(rows, features) ** 2 + components * (80 * rows + 250 * labels)
        return own + super().memory(rows, features, labels)


def naive_bayes(terms: Array, L: Array) -> tuple[Array, Array]:
    """The log-odds' (components, 3, q) weights on the terms, and their (q,) prior part."""

    def log_density(moments: Array) -> Array:
        squares, sums, count = moments.transpose(1, 0, 2)
        mean = sums / np.maximum(count, 1)
        variance = np.where(count > 1, (squares - sums * mean) / np.maximum(count - 1, 1), 1)
        variance = np.maximum(variance, _LEAST_VARIANCE)
        return (
            np.stack(
                [-1 / variance, 2 * mean / variance, -(mean**2) / variance - np.log(variance)], 1
            )
            / 2
        )

    relevant, positives = np.tensordot(terms, L, (0, 0)), L.sum(axis=0)
    weights = log_density(relevant) - log_density(terms.sum(axis=0)[:, :, None] - relevant)
    return weights, np.log((1 + positives) / (1 + len(L) - positives))


class _Folds:
    """Each fold's model is fitted once. A mask only picks terms of its sums."""

    def __init__(self, terms: Array, L: Array, rng: Generator) -> None:
        folds = np.array_split(rng.permutation(len(L)), min(_FOLDS, len(L)))
        models = [naive_bayes(np.delete(terms, held, 0), np.delete(L, held, 0)) for held in folds]
        weights, self.priors = (np.array(part, np.float32) for part in zip(*models, strict=True))
        self.weights, self.constants = weights[:, :, :2].copy(), weights[:, :, 2].copy()
        # Short folds repeat a row, so that one product serves them all.
        rows = np.array([np.resize(held, len(folds[0])) for held in folds])
        self.terms = np.ascontiguousarray(terms[rows, :, :2].transpose(0, 2, 3, 1), np.float32)
        # Rows with equally many labels have equally many pairs, and are counted together.
        order = np.argsort(counts := L.sum(axis=1).astype(int), kind="stable")
        self.places, self.L = np.unique(rows, return_index=True)[1][order], L[order] == 1
        self.relevant, edges = np.flatnonzero(self.L), np.r_[0, np.bincount(counts).cumsum()]
        ranked = [k for k in np.unique(counts).tolist() if 0 < k < L.shape[1]]
        self.groups = [(k, slice(edges[k], edges[k + 1])) for k in ranked]
        self.ranked = max(1, np.isin(counts, ranked).sum())
        self.known: dict[bytes, float] = {}

    def losses(self, masks: Array) -> Array:
        """For each mask, the mean of the held-out Hamming and ranking loss."""
        # Masks soon agree on most components, so the sum that they share is formed once.
        common = masks.mean(axis=0) > 0.5
        base = self.priors[:, None] + self._sums(1.0 * common)
        for mask in masks:
            if mask.tobytes() not in self.known:
                scores = self._sums(1.0 * mask - common)
                self.known[mask.tobytes()] = self._loss(np.add(scores, base, out=scores))
        return np.array([self.known[mask.tobytes()] for mask in masks])

    def _sums(self, signs: Array) -> Array:
        """The (folds, rows, q) sums of the components' parts, each times its sign."""
        used, signs = np.flatnonzero(signs), signs.astype(np.float32)
        terms, weights = (a.take(used, axis=1) for a in (self.terms, self.weights))
        terms *= signs[used, None, None]
        terms, weights = (a.reshape(len(a), -1, a.shape[3]) for a in (terms, weights))
        sums = terms.mT @ weights
        sums += (signs @ self.constants)[:, None]
        return sums

    def _loss(self, scores: Array) -> float:
        q = self.L.shape[1]
        scores = scores.reshape(-1, q).take(self.places, axis=0)
        own = scores.take(self.relevant)
        scores.put(self.relevant, -np.inf)
        wrong, misordered = np.count_nonzero(scores >= 0) + np.count_nonzero(own < 0), 0.0
        for k, rows in self.groups:
            size = k * (rows.stop - rows.start)
            above, own = scores[rows, None] >= own[:size].reshape(-1, k, 1), own[size:]
            misordered += np.count_nonzero(above) / (k * (q - k))
        return (wrong / scores.size + misordered / self.ranked) / 2


def _search(losses: Callable[[Array], Array], bits: int, generations: int, rng: Generator) -> Array:
    """The best mask that a genetic search finds. Parents are drawn by rank."""
    masks = rng.random((_POPULATION, bits)) < 0.5
    values, stalled = losses(masks), 0
    children = _POPULATION - _ELITES
    crossed = np.arange(children)[:, None] < round(_CROSSOVER * children)
    odds = np.arange(1, _POPULATION + 1) ** -0.5
    for _ in range(generations):
        order = np.argsort(values, kind="stable")
        masks, values = masks[order], values[order]
        first, second = masks[rng.choice(_POPULATION, (2, children), p=odds / odds.sum())]
        chance = rng.random(first.shape)
        young = np.where(
            crossed, np.where(chance < 0.5, first, second), first ^ (chance < _MUTATION)
        )
        masks, values = np.vstack([masks[:_ELITES], young]), np.r_[values[:_ELITES], losses(young)]
        stalled = 0 if values.min() < values[0] else stalled + 1
        if stalled == _PATIENCE:
            break
    return masks[values.argmin()]
