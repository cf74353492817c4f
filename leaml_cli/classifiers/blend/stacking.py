"""From the learners' scores to probabilities, fitted on held-out scores alone."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from leaml_cli.arrays import Array
from leaml_cli.classifiers.blend.logistic import fit_logistic

# How softly `soft_logit` bends: in the label's standard deviations for a regression's score,
# and outright for a probability.
_REGRESSION_SOFTNESS = 0.6
_PROBABILITY_SOFTNESS = 0.005
_DIRECTIONS = 20
# Precisions of the Gaussian priors: on the shared weights, and on a label's own departures.
_SHARED, _OWN_LEARNER, _OWN_DIRECTION, _OWN_INTERCEPT = 1.0, 30.0, 3.0, 10.0


class Scores(NamedTuple):
    """What the learners say of m rows. Every array is (m, q)."""

    regressions: list[Array]
    probabilities: list[Array]
    prior: Array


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
    second, first = np.split(np.sort(np.pad(S, [(0, 0), (1, 0)]))[:, -2:], 2, axis=1)
    return np.where(first == S, second, first), S.sum(axis=1, keepdims=True) - S


class SharedBlend:
    """One logistic model of all cells, so that a rare label borrows from the others.

    It starts from the mean of the learners' log-odds, and little data leaves it there.
    """

    def __init__(self, held_out: Scores, Y: Array) -> None:
        terms, start = self._terms(held_out)
        penalties = np.full(len(terms), _SHARED)
        flat = terms.reshape(len(terms), -1)
        self._weights = fit_logistic(flat, Y.ravel(), start.ravel(), penalties)

    def __call__(self, scores: Scores) -> Array:
        """The (m, q) log-odds."""
        terms, start = self._terms(scores)
        return start + np.tensordot(self._weights, terms, 1)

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
        learners, common = self._terms(held_out, shared)
        counts = len(learners), len(common) - 1, 1
        penalties = np.repeat([_OWN_LEARNER, _OWN_DIRECTION, _OWN_INTERCEPT], counts)
        weights = [
            fit_logistic(np.vstack([learners[:, :, j], common]), Y[:, j], shared[:, j], penalties)
            for j in range(Y.shape[1])
        ]
        self._on_learners, self._on_common = np.split(np.transpose(weights), [len(learners)])

    def __call__(self, scores: Scores) -> Array:
        """The (m, q) probabilities."""
        shared = self._shared(scores)
        learners, common = self._terms(scores, shared)
        own = np.einsum("kij,kj->ij", learners, self._on_learners) + common.T @ self._on_common
        return expit(shared + own)

    def _terms(self, scores: Scores, shared: Array) -> tuple[Array, Array]:
        logits, along = learner_logits(scores), (expit(shared) - self._mean) @ self._directions
        return logits - logits.mean(axis=0), np.vstack([along.T, np.ones(len(shared))])
