"""What to expect of a row's degree for a label, without looking at that row's own mark for it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.bayes.regression import Regression, unit_range
from leaml_cli.numerics.matrices import blocks, compact
from leaml_cli.progress import tracked

# A linear prediction can be negative. Its ratio r to the label's mean becomes exp(asinh(r/_BEND)).
_BEND = 2.0
# Pairs of labels are taken to be independent as if that had been seen this many times.
_PAIR_DOUBT = 3.0
# How much it counts that the features confuse two labels, against their being marked together.
_CONFUSION = 3.0


@dataclass(frozen=True)
class Expectation:
    """Three clues, each the logarithm of a factor on the degree."""

    frequency: Array  # (c,): how often the label is marked
    features: Array  # (n, c): how much more often on rows with such features
    companions: Array  # (n, c): how much more often beside, or instead of, the row's other labels
    predicted: Array  # (n, c): the shares of the row's marks that its features predict
    skill: float  # the share of the labels' variance that the features predict

    def take(self, rows: slice | Array) -> Self:
        by_row = ("features", "companions", "predicted")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_row})


def expect(X: Matrix, L: Array) -> tuple[Expectation, Regression]:
    """The expectation for 0/1 labels or counts L, and the regression that served it best."""
    totals = L.sum(axis=1)
    shares = (L.sum(axis=0) + 1 / L.shape[1]) / (totals.sum() + 1)
    # Embeddings and principal components are best as they are, and mixed units are not.
    views = (unit_range(X), compact(X))
    regressions = [Regression(view) for view in tracked(views, "Comparing the rows' features")]
    rows = regressions[0].rows
    y = _targets(L[rows])
    fits = [regression.fit(y) for regression in regressions]
    marked = totals[rows] > 0
    weight = _best_mix(y[:, marked], fits[0][0][:, marked], fits[1][0][:, marked])
    parts = sum(
        share * regression.extend(*fit)
        for share, regression, fit in zip((weight, 1 - weight), regressions, fits, strict=True)
        if share
    )
    predicted = np.ascontiguousarray(np.transpose(parts))
    lift, skill = _lift(predicted, shares), _skill(y[:, marked], predicted[rows[marked]].T)
    return Expectation(
        np.log(shares), np.log(lift), companions(L > 0, lift), predicted, skill
    ), regressions[weight < 0.5]


def _targets(L: Array) -> Array:
    """(c, m) shares of each row's marks. A row with none says nothing, so it gets the mean."""
    totals = L.sum(axis=1, keepdims=True)
    shares = L / np.maximum(totals, 1)
    mean = shares.sum(axis=0) / max(1, np.count_nonzero(totals))
    return np.where(totals > 0, shares, mean).T.astype(np.float32)


def _best_mix(y: Array, a: Array, b: Array) -> float:
    """The weight w in [0, 1] for which wa + (1 - w)b is nearest to y."""
    gap = a - b
    length = float(np.vdot(gap, gap))
    return float(np.clip(np.vdot(y - b, gap) / length, 0, 1)) if length > 1e-9 else 1.0


def _lift(predicted: Array, shares: Array) -> Array:
    """Positive factors on `shares` that follow `predicted`, and make each row a distribution."""
    shares = shares.astype(np.float32)
    ratio = np.exp(np.arcsinh(predicted / (_BEND * shares)))
    return ratio / (ratio @ shares)[:, None]


def _skill(y: Array, predicted: Array) -> float:
    if not y.size or (variance := y.var(axis=1).sum() * y.shape[1]) < 1e-6:
        return 0.0
    return max(0.0, float(1 - np.square(y - predicted).sum() / variance))


def companions(marked: Array, lift: Array) -> Array:
    """For each row and label, that label's mean affinity with the row's other labels."""
    marks = sparse.csr_array(marked, dtype=np.float32)
    counts, rows = marks.sum(axis=1), marks.sum(axis=0)[:, None]
    pairs, pull = (marks.T @ marks).tocsc(), _pull(marks.T @ (counts - 1))
    result = np.empty(marked.shape, np.float32)
    for labels in blocks(len(pull), len(pull)):
        together = (pairs[:, labels].toarray() + _PAIR_DOUBT) / (
            np.outer(pull, pull[labels]) + _PAIR_DOUBT
        )
        lifts = lift[:, labels] / lift[:, labels].mean(axis=0)
        confused = (marks.T @ lifts + _PAIR_DOUBT) / (rows + _PAIR_DOUBT)
        affinity = np.log(together) + _CONFUSION * np.log(confused)
        np.fill_diagonal(affinity[labels], 0)
        result[:, labels] = marks @ affinity
    return result / np.maximum(counts, 1)[:, None]


def _pull(partners: Array) -> Array:
    """The a for which independent labels j and l pair a_j·a_l times, given each one's total."""
    pull = np.sqrt(partners / len(partners))
    for _ in range(20):
        pull = np.sqrt(pull * partners / np.maximum(pull.sum() - pull, 1e-6))
    return pull
