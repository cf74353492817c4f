"""From the learners' scores to probabilities, fitted on held-out scores alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from leaml_cli.arrays import Array
from leaml_cli.classifiers.blend.logistic import fit_logistic
from leaml_cli.numerics.economy import side_by_side, working_type
from leaml_cli.numerics.matrices import blocks, sample_rows

# How softly `soft_logit` bends: in the label's standard deviations for a regression's score,
# and outright for a probability.
_REGRESSION_SOFTNESS = 0.6
_PROBABILITY_SOFTNESS = 0.005
_DIRECTIONS = 20
_BLOCK = 2**16
_SHARED_CELLS = 2_000_000  # ample for a dozen weights
# Precisions of the Gaussian priors: on the shared weights, and on a label's own departures.
_SHARED, _OWN_LEARNER, _OWN_DIRECTION, _OWN_INTERCEPT = 1.0, 30.0, 3.0, 10.0


class Scores(NamedTuple):
    """What the learners say of m rows. Every array is (m, q)."""

    regressions: list[Array]
    probabilities: list[Array]
    prior: Array

    def of(self, rows: Array | slice | tuple[slice, int]) -> "Scores":
        return Scores(
            [S[rows] for S in self.regressions],
            [P[rows] for P in self.probabilities],
            self.prior[rows],
        )

    def in_blocks(self) -> Iterator["Scores"]:
        """A few rows at a time, since a blend has a dozen terms for each score."""
        return map(self.of, blocks(len(self.prior), self.prior.shape[1], _BLOCK))


def soft_logit(scores: Array, softness: Array | float) -> Array:
    """The logit well inside (0, 1), continued smoothly and increasingly to all numbers."""
    return np.arcsinh(scores / softness) - np.arcsinh((1 - scores) / softness)


def learner_logits(scores: Scores) -> Array:
    """The (learners, m, q) scores on the scale of log-odds."""
    softness = _REGRESSION_SOFTNESS * np.sqrt(scores.prior * (1 - scores.prior))
    return np.array(
        [soft_logit(S, softness) for S in scores.regressions]
        + [soft_logit(P, _PROBABILITY_SOFTNESS) for P in scores.probabilities]
    )


def rivalry(S: Array) -> tuple[Array, Array]:
    """For each cell, the best score among its row's other labels, and their sum."""
    S = np.clip(S, 0, 1)
    second, first = np.split(np.partition(np.pad(S, [(0, 0), (1, 0)]), -2)[:, -2:], 2, axis=1)
    return np.where(first == S, second, first), S.sum(axis=1, keepdims=True) - S


class SharedBlend:
    """One logistic model of all cells, so that a rare label borrows from the others.

    It starts from the mean of the learners' log-odds, and little data leaves it there.
    """

    def __init__(self, held_out: Scores, Y: Array) -> None:
        rows = sample_rows(len(Y), max(200, _SHARED_CELLS // Y.shape[1]))
        (terms, start), Y = self._terms(held_out.of(rows)), Y[rows]
        penalties = np.full(len(terms), _SHARED)
        flat = terms.reshape(len(terms), -1)
        self._weights = fit_logistic(flat, Y.ravel(), start.ravel(), penalties)

    def __call__(self, scores: Scores) -> Array:
        """The (m, q) log-odds."""
        parts = map(self._terms, scores.in_blocks())
        return np.vstack([start + np.tensordot(self._weights, terms, 1) for terms, start in parts])

    @staticmethod
    def _terms(scores: Scores) -> tuple[Array, Array]:
        raw, logits = scores.regressions + scores.probabilities, learner_logits(scores)
        best, total = rivalry(np.mean(raw, axis=0))
        context = [np.ones_like(best), logit(scores.prior), best, np.log(total + 0.5)]
        return np.array([*logits, *raw, *context]), logits.mean(axis=0)


class Stack:
    """The shared blend, and each label's own correction to it, shrunk towards none.

    A correction has an intercept, shifts weight among the learners, and reads the leading
    principal directions of all labels' probabilities, which is where their correlations enter.
    """

    def __init__(self, held_out: Scores, Y: Array) -> None:
        self._shared = SharedBlend(held_out, Y)
        shared = self._shared(held_out)
        P = expit(shared)
        self._mean = P.mean(axis=0)
        P -= self._mean
        self._directions = np.linalg.eigh(P.T @ P).eigenvectors[:, -_DIRECTIONS:]
        kind, count = working_type(Y.size), len(held_out.regressions + held_out.probabilities)
        common = self._common(shared).astype(kind)
        counts = count, len(common) - 1, 1
        penalties = np.repeat([_OWN_LEARNER, _OWN_DIRECTION, _OWN_INTERCEPT], counts)

        def correction(j: int) -> Array:
            own = _departures(held_out.of((slice(None), j)))
            terms = np.vstack([own, common], dtype=kind)
            return fit_logistic(terms, Y[:, j].astype(kind), shared[:, j].astype(kind), penalties)

        with side_by_side() as each:
            weights = list(each(correction, range(Y.shape[1])))
        self._on_learners, self._on_common = np.split(np.transpose(weights), [count])
        parts = blocks(len(Y), Y.shape[1], _BLOCK)
        self.held_out = np.vstack(
            [self._corrected(held_out.of(rows), shared[rows]) for rows in parts]
        )

    def __call__(self, scores: Scores) -> Array:
        """The (m, q) probabilities."""
        return np.vstack([self._corrected(part, self._shared(part)) for part in scores.in_blocks()])

    def _corrected(self, scores: Scores, shared: Array) -> Array:
        own = np.einsum("kij,kj->ij", _departures(scores), self._on_learners)
        return expit(shared + own + self._common(shared).T @ self._on_common)

    def _common(self, shared: Array) -> Array:
        return np.vstack(
            [((expit(shared) - self._mean) @ self._directions).T, np.ones(len(shared))]
        )


def _departures(scores: Scores) -> Array:
    """How far each learner's log-odds are from their mean."""
    logits = learner_logits(scores)
    return logits - logits.mean(axis=0)
