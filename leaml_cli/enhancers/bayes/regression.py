"""Kernel ridge regression in which no row takes part in its own prediction."""

from dataclasses import dataclass

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.low_rank import KernelMap, kernel_factor
from leaml_cli.numerics.matrices import blocks, compact, range_scales, sample_rows
from leaml_cli.numerics.sharing import shared
from leaml_cli.progress import tracked

LANDMARKS = 500
LEARNING_ROWS = 10_000
# The ratios of the variance that features explain to the variance that they leave.
_RATIOS = np.geomspace(1e-3, 1e3, 43)
# How firmly each label's log ratio is drawn to the one that suits all labels.
_POOLING = 0.3


@dataclass(frozen=True)
class Basis:
    """The centred kernel's eigenvectors, and what each of `_RATIOS` does with them."""

    vectors: Array  # (m, r), orthonormal
    kept: Array  # (ratios, r): the share of each component that the ridge keeps
    leverage: Array  # (ratios, m): the weight of a row's own target in its fit
    kernel_map: KernelMap
    centre: Array
    rotation: Array  # vectors = (kernel_map(X) - centre) @ rotation


class Regression:
    """Regression on X, for any targets. It learns from `rows`: all, or a sample of large data."""

    def __init__(self, X: Matrix) -> None:
        self.X, self.rows = X, sample_rows(X.shape[0], LEARNING_ROWS)
        self.basis = kernel_basis(X[self.rows])

    def fit(self, y: Array) -> tuple[Array, Array]:
        """For the targets y (c, m) of `rows`: each row's prediction from the others; weights."""
        basis, intercept = self.basis, y.sum(axis=1, keepdims=True) / (y.shape[1] + 1)
        y = (y - intercept).astype(np.float32)
        components = y @ basis.vectors
        ratios = _likeliest_ratios(basis, y, components)
        weights, leverage = components * basis.kept[ratios], basis.leverage[ratios]
        held_out = (weights @ basis.vectors.T - leverage * y) / (1 - leverage) + intercept
        return held_out.astype(np.float32), np.hstack([weights, intercept])

    def extend(self, held_out: Array, weights: Array) -> Array:
        """The (c, n) predictions for all rows, from what `fit` gave."""
        n, basis = self.X.shape[0], self.basis
        if len(self.rows) == n:
            return held_out
        linear = weights[:, :-1] @ basis.rotation.T
        offset = weights[:, -1:] - (linear @ basis.centre)[:, None]
        dual = basis.kernel_map.dual(linear.T)
        predictions = np.empty((len(weights), n), np.float32)
        for rows in tracked(blocks(n, LANDMARKS), "Predicting from the features"):
            predictions[:, rows] = (basis.kernel_map.kernel(self.X[rows]) @ dual).T + offset
        predictions[:, self.rows] = held_out
        return predictions


def unit_range(X: Matrix) -> Matrix:
    """Each column over its range. Unlike z-scores, this does not inflate rare words."""
    X = compact(X)
    return compact(X * range_scales(X))


@shared
def kernel_basis(X: Matrix) -> Basis:
    factor, kernel_map = kernel_factor(X, LANDMARKS)
    centre = factor.mean(axis=0)
    factor = factor - centre
    values, rotation = np.linalg.eigh(factor.T @ factor)
    clear = values > 1e-8 * len(factor)
    values, rotation = values[clear], rotation[:, clear] / np.sqrt(values[clear])
    vectors = (factor @ rotation).astype(np.float32)
    signal = np.outer(_RATIOS, values * len(factor) / values.sum())
    kept = (signal / (1 + signal)).astype(np.float32)
    leverage = kept @ (vectors**2).T + 1 / (len(factor) + 1)
    return Basis(vectors, kept, leverage, kernel_map, centre, rotation)


def _likeliest_ratios(basis: Basis, y: Array, components: Array) -> Array:
    """For each row of y, the index of the ratio with the greatest marginal likelihood."""
    unexplained = np.square(y, dtype=float).sum(axis=1, keepdims=True)
    unexplained = np.maximum(unexplained - components**2 @ basis.kept.T, 1e-12)
    evidence = (np.log1p(-basis.kept).sum(axis=1) - y.shape[1] * np.log(unexplained)) / 2
    common = _RATIOS[evidence.sum(axis=0).argmax()]
    return (evidence - _POOLING * np.log(_RATIOS / common) ** 2).argmax(axis=1)
