"""Label propagation."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, gmres

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.base import Enhancer
from leaml_cli.estimator import Positive, method
from leaml_cli.notes import detail, note
from leaml_cli.numerics.distances import Distances, paired_distances
from leaml_cli.numerics.distributions import normalise, softmax
from leaml_cli.numerics.kernels import LEAST_EXPONENT, bounded_exp
from leaml_cli.numerics.matrices import DENSE_ROWS, blocks, compact, from_rows, sample_rows
from leaml_cli.numerics.neighbours import nearest
from leaml_cli.numerics.sharing import shared
from leaml_cli.numerics.symmetric import Symmetric

_NEAR_ROWS = 50
_SAMPLED_ROWS = 2000
# float32 errs by about 1e-7 of a row's squared length, and that error is in the exponent.
_LONGEST_IN_FLOAT32 = 1000


@method
class LP(Enhancer):
    """Label propagation over a fully connected Gaussian graph.

    alpha: the share of a row's scores that comes from the other rows.
    width: the Gaussian's width, in the features' own units.
    output: "linear" divides the scores by their sum, which gives the published numbers. "softmax"
        is what the label-enhancement papers describe.
    """

    source = "Li, Zhang and Geng, ICDM 2015"

    alpha: Annotated[float, Field(ge=0, lt=1)] = 0.5
    width: Positive = 1.0
    output: Literal["linear", "softmax"] = "linear"

    def _enhance(self, X: Matrix, L: Array) -> Array:
        X = compact(X) / self.width
        P = transitions(X) if len(L) <= DENSE_ROWS else sampled_transitions(X)
        F = propagate(P, L, self.alpha)
        return normalise(F) if self.output == "linear" else softmax(F)

    def memory(self, rows: int, features: int, labels: int) -> int:
        graph = 6 * rows if rows <= DENSE_ROWS else 16 * _SAMPLED_ROWS
        return rows * (graph + 240 * labels)


@dataclass(frozen=True)
class SampledTransitions:
    """P as exact entries for each row's nearest rows, and a weighted sample of the others."""

    near: sparse.csr_array
    far: Array
    sample: Array

    def __matmul__(self, F: Array) -> Array:
        return self.near @ F + self.far @ F[self.sample]


def propagate(P: Symmetric | SampledTransitions, L: Array, alpha: float) -> Array:
    """The fixed point of F ← αPF + (1 - α)L."""

    def spread(F: Array) -> Array:
        return alpha * (P @ F.reshape(L.shape).astype(np.float32))

    system = LinearOperator((L.size, L.size), lambda f: f - spread(f).ravel(), dtype=float)
    F, unfinished = gmres(system, (1 - alpha) * L.ravel(), rtol=1e-6, maxiter=20)
    if unfinished:
        note("Label propagation stopped short of its fixed point.")
    # One plain step gives a row without labels its small scores to full relative precision.
    return spread(F) + (1 - alpha) * L


@shared
def transitions(X: Matrix) -> Symmetric:
    """P = Δ^(-1/2) A Δ^(-1/2), with A_ij = exp(-‖x_i - x_j‖²/2) off the diagonal, in float32.

    It is formed from logarithms, as A underflows on features of a large scale and P does not.
    """
    logs, sums = _distances(X).among(), np.full(X.shape[0], -np.inf)
    for rows, band in logs:
        band *= -0.5
        np.fill_diagonal(band, np.finfo(band.dtype).min / 2)
        for these, part in (rows, band), (slice(rows.stop, None), band[:, len(band) :].T):
            sums[these] = np.logaddexp(sums[these], _log_sums(part))
    half = (sums / 2).astype(band.dtype)
    P = Symmetric([_scaled(band, half[rows], half[rows.start :]) for rows, band in logs])
    for band in P.bands:
        np.fill_diagonal(band, 0)
    return P


@shared
def sampled_transitions(X: Matrix) -> SampledTransitions:
    """An estimate of `transitions(X)` whose size is linear in the rows."""
    detail(
        f"The graph is approximate: exact for each row's {_NEAR_ROWS} nearest rows, with "
        f"{_SAMPLED_ROWS:,} sampled rows standing for the rest."
    )
    n = X.shape[0]
    neighbours, sample = nearest(X, _NEAR_ROWS), sample_rows(n, _SAMPLED_ROWS)
    owners = np.repeat(np.arange(n), _NEAR_ROWS)
    near = -paired_distances(X, owners, X, neighbours.ravel()).reshape(n, -1) / 2
    far = _exponents(X[sample], X)
    far += np.log(n / len(sample))
    counted = from_rows(neighbours, np.ones(near.shape), n) + sparse.eye_array(n)
    far[counted[:, sample].nonzero()] = -np.inf
    half = np.logaddexp(_log_sums(near), _log_sums(far)) / 2
    near = np.exp(np.maximum(near - half[:, None] - half[neighbours], LEAST_EXPONENT))
    return SampledTransitions(
        from_rows(neighbours, near, n), _scaled(far, half, half[sample]), sample
    )


def _distances(X: Matrix) -> Distances:
    exact = Distances(X)
    return Distances(X, np.float32) if exact.norms.max() < _LONGEST_IN_FLOAT32 else exact


def _exponents(X: Matrix, queries: Matrix) -> Array:
    """-‖q - x‖²/2 for each query and each row of X."""
    distances = _distances(X)
    logs = np.empty((queries.shape[0], X.shape[0]), distances.dtype)
    for rows in blocks(len(logs), X.shape[0], 2**20):
        distances.to(queries[rows], out=logs[rows])
        logs[rows] *= -0.5
    return logs


def _log_sums(logs: Array) -> Array:
    """ln Σ_j exp(logs_ij), a few rows at a time."""
    sums = np.empty(len(logs), logs.dtype)
    for rows in blocks(len(logs), logs.shape[1], 2**17):
        top = logs[rows].max(axis=1)
        sums[rows] = top + np.log(bounded_exp(logs[rows] - top[:, None]).sum(axis=1))
    return sums


def _scaled(logs: Array, row_logs: Array, column_logs: Array) -> Array:
    """exp(logs_ij - row_logs_i - column_logs_j) in float32. Overwrites `logs`."""
    for rows in blocks(len(logs), logs.shape[1], 2**17):
        logs[rows] -= row_logs[rows, None]
        logs[rows] -= column_logs
        bounded_exp(logs[rows])
    return logs.astype(np.float32, copy=False)
