"""Kernel ridge regression from features to scores, cheap to repeat as the scores change."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.low_rank import KernelMap, kernel_factor
from leaml_cli.numerics.matrices import blocks, compact, dense
from leaml_cli.numerics.sharing import shared

LANDMARKS = 500
# The ratios of the variance that features explain to the variance that they leave.
_RATIOS = np.geomspace(1e-3, 1e3, 43)
# How firmly each direction's log ratio is drawn to the one that suits all directions.
_POOLING = 0.3


@dataclass(frozen=True)
class Basis:
    """The centred kernel's eigenvectors, and what each of `_RATIOS` does with them."""

    vectors: Array  # (n, r), orthonormal
    kept: Array  # (ratios, r): the share of each component that the ridge keeps
    leverage: Array  # (ratios, n): the weight of a row's own score in its fit
    kernel_map: KernelMap
    centre: Array
    rotation: Array  # vectors = (kernel_map(X) - centre) @ rotation

    def predict(self, X: Matrix, weights: Array) -> Array:
        """The (c, m) predictions for new rows, given (c, r) weights."""
        linear = weights @ self.rotation.T
        parts = blocks(X.shape[0], LANDMARKS)
        return np.hstack([linear @ (self.kernel_map(X[rows]) - self.centre).T for rows in parts])


class Fit(NamedTuple):
    held_out: Array  # (c, n): each row's prediction from the other rows
    weights: Array  # (c, r)
    intercept: Array  # (c, 1)


def unit_range(X: Matrix) -> Matrix:
    """Each column over its range. Unlike z-scores, this does not inflate rare words."""
    X = compact(X)
    ranges = dense(X.max(axis=0) - X.min(axis=0))
    return compact(X * np.divide(1, ranges, out=np.zeros_like(ranges), where=ranges > 1e-300))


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


def regress(basis: Basis, y: Array, noise: Array) -> Fit:
    """Fit scores y (c, n), whose residuals have the covariance `noise`.

    Features may predict some contrasts between labels and not others. So y is turned to directions
    in which both it and its noise are uncorrelated, and each direction gets its own ridge.
    """
    intercept = y.sum(axis=1, keepdims=True) / (y.shape[1] + 1)
    y = y - intercept
    directions = linalg.eigh(y @ y.T, noise)[1]
    y = (directions.T @ y).astype(np.float32)
    components = y @ basis.vectors
    ratios = _likeliest_ratios(basis, y, components)
    weights, leverage = components * basis.kept[ratios], basis.leverage[ratios]
    held_out = (weights @ basis.vectors.T - leverage * y) / (1 - leverage)
    back = noise @ directions
    return Fit(back @ held_out + intercept, back @ weights, intercept)


def _likeliest_ratios(basis: Basis, y: Array, components: Array) -> Array:
    """For each row of y, the index of the ratio with the greatest marginal likelihood."""
    unexplained = np.square(y, dtype=float).sum(axis=1, keepdims=True)
    unexplained = np.maximum(unexplained - components**2 @ basis.kept.T, 1e-12)
    evidence = (np.log1p(-basis.kept).sum(axis=1) - y.shape[1] * np.log(unexplained)) / 2
    common = _RATIOS[evidence.sum(axis=0).argmax()]
    return (evidence - _POOLING * np.log(_RATIOS / common) ** 2).argmax(axis=1)
