"""Stochastic EM: sample the rows' scores, refit their prior to the sample, and repeat."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import linalg

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.bayes.chain import Chain
from leaml_cli.enhancers.bayes.regression import kernel_basis, regress, unit_range
from leaml_cli.enhancers.bayes.scales import belief_after, cautious_law
from leaml_cli.notes import note
from leaml_cli.numerics.matrices import sample_rows

LEARNING_ROWS = 10_000
# The first half of the rounds is discarded, and the second half averaged.
_ROUNDS = 72
_PASSES_PER_ROUND = 2
_ROUNDS_PER_SCALE = 3
# The covariance is shrunk toward a sphere as if by this many rows, plus one for each label.
_SPHERE_ROWS = 10
# An order says little of each label's own variance, so each round evens them out by this power.
_EVENING = 0.02


@dataclass(frozen=True)
class RowPriors:
    """What is known of each row before its own labels are seen."""

    mean: Array  # (c, n), of the scores
    precision: Array  # (c, c), of the scores
    belief: Array  # over the laws of the scale


def learn_priors(
    X: Matrix, L: Array, counted: Array, threshold: float, belief: Array, rng: Generator
) -> RowPriors:
    n, c = L.shape
    X, rows = unit_range(X), sample_rows(n, LEARNING_ROWS)
    basis = kernel_basis(X[rows])
    chain = Chain(L[rows], counted[rows], threshold, rng)
    # The softmax ignores a row's level, so the scores have c - 1 free directions.
    contrasts = linalg.helmert(c).T
    mean, noise = np.zeros_like(chain.z), np.eye(c - 1)
    scores, held_out, weights, intercept, squares, beliefs = (_Average() for _ in range(6))

    for step in range(_ROUNDS):
        settled = step >= _ROUNDS // 2
        precision = _precision(noise, contrasts)
        for _ in range(_PASSES_PER_ROUND):
            chain.move_scores(mean, precision)
        chain.z /= np.sqrt(np.mean(chain.z**2))  # the scale belongs to s
        if step % _ROUNDS_PER_SCALE == _ROUNDS_PER_SCALE - 1:
            first, stop = chain.allowed_scales()
            latest = belief_after(belief, first[chain.counted], stop[chain.counted])
            chain.move_scales(cautious_law(latest), (first, stop))
            if settled:
                beliefs.add(latest)

        y = contrasts.T @ chain.z
        fit = regress(basis, y, noise)
        residual = y - fit.held_out
        even = _evening(chain.z)[:, None] * contrasts
        turn = contrasts.T @ even
        noise = turn @ _shrunk(residual @ residual.T / len(rows), len(rows)) @ turn.T
        mean = (even @ fit.held_out).astype(np.float32)
        if settled:
            scores.add(y)
            squares.add(y @ y.T)
            held_out.add(fit.held_out)
            weights.add(fit.weights)
            intercept.add(fit.intercept)

    # The scatter about the averaged predictions, which includes the doubt about them.
    centre = held_out.value
    cross = scores.value @ centre.T
    noise = _shrunk((squares.value - cross - cross.T + centre @ centre.T) / len(rows), len(rows))
    if len(rows) < n:
        note(f"BayesLE learns its prior from {len(rows):,} sampled rows, and applies it to all.")
        centre = basis.predict(X, weights.value) + intercept.value
        centre[:, rows] = held_out.value
    mean = (contrasts @ centre).astype(np.float32)
    return RowPriors(mean, _precision(noise, contrasts), beliefs.value)


def _precision(covariance: Array, contrasts: Array) -> Array:
    return contrasts @ np.linalg.solve(covariance, contrasts.T)


def _shrunk(covariance: Array, rows: int) -> Array:
    size = len(covariance)
    share = (_SPHERE_ROWS + size + 1) / (_SPHERE_ROWS + size + 1 + rows)
    return (1 - share) * covariance + share * np.trace(covariance) / size * np.eye(size)


def _evening(z: Array) -> Array:
    """For each label, a factor that moves its variance a little toward the others'."""
    variances = z.var(axis=1) + 1e-6
    return (variances / variances.mean()) ** (-_EVENING / 2)


class _Average:
    def __init__(self) -> None:
        self.value: Array = np.zeros(())
        self._count = 0

    def add(self, value: Array) -> None:
        self._count += 1
        self.value = self.value + (value - self.value) / self._count
