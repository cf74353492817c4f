"""PT-SVM: support vector machines for each pair of labels, coupled into probabilities."""

import numpy as np
from scipy import linalg
from scipy.special import expit

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Count, Positive, Seed, method
from leaml_cli.learners.base import Learner
from leaml_cli.numerics.distributions import normalise
from leaml_cli.numerics.low_rank import kernel_factor
from leaml_cli.numerics.matrices import blocks, with_ones

_HELD_OUT = 0.2
_RELAXATION = 1.6


@method
class PTSVM(Learner):
    """LIBSVM's probabilities, with each row in each class at the weight of that label's degree.

    The weights are the limit of Geng's resampling. Platt's sigmoids are fitted on held-out rows.

    C: the weight of the hinge loss.
    gamma: of the kernel exp(-γ‖x - y‖²). The default is 1 over the number of features.
    rank: the most landmarks through which the kernel is approximated.
    steps: the solver's rounds.
    random_state: seeds the choice of held-out rows.
    """

    source = "Geng, TKDE 2016"

    C: Positive = 1.0
    gamma: Positive | None = None
    rank: Count = 256
    steps: Count = 40
    random_state: Seed = 0

    def _fit(self, X: Matrix, D: Array) -> None:
        (n, c), gamma = D.shape, self.gamma or 1 / X.shape[1]
        phi, self.map_ = kernel_factor(X, self.rank, (2 * gamma) ** -0.5)
        terms, counts = with_ones(phi), c * D
        out = np.random.default_rng(self.random_state).permutation(n) < _HELD_OUT * n
        self.weights_ = np.empty((terms.shape[1], c * (c - 1) // 2))
        u, v = np.triu_indices(c, 1)
        for pairs in blocks(len(u), n):
            a, b = counts[:, u[pairs]], counts[:, v[pairs]]
            trial = fit_machines(terms[~out], self.C * a[~out], self.C * b[~out], self.steps)
            slopes, shifts = fit_sigmoids(terms[out] @ trial, a[out], b[out])
            self.weights_[:, pairs] = slopes * fit_machines(
                terms, self.C * a, self.C * b, self.steps
            )
            self.weights_[-1, pairs] += shifts

    def _predict(self, X: Matrix) -> Array:
        c = len(self.label_names_)
        parts = (with_ones(self.map_(X[rows])) for rows in blocks(X.shape[0], c * c + self.rank))
        return np.vstack([couple(expit(terms @ self.weights_), c) for terms in parts])

    def memory(self, rows: int, features: int, labels: int) -> int:
        return 40 * rows * self.rank + 4 * self.rank * labels**2


def fit_machines(terms: Array, a: Array, b: Array, steps: int) -> Array:
    """For each column, the w that minimises ½‖w‖² + Σ a·hinge(f) + b·hinge(-f), with f = terms·w.

    The last term is the intercept, which is free. ADMM lets all columns share one factor.
    """
    rho = float(np.mean(a + b)) / 8 if (a + b).any() else 1.0
    penalty = np.diag(np.r_[np.full(terms.shape[1] - 1, 1 / rho), 1e-9])
    solver = linalg.inv(terms.T @ terms + penalty) @ terms.T
    solver, terms, a, b = (x.astype(np.float32, "C") for x in (solver, terms, a / rho, b / rho))
    z, dual, lean = np.zeros_like(a), np.zeros_like(a), a - b
    for _ in range(steps):
        w = solver @ (z - dual)
        goal = _RELAXATION * (terms @ w) + (1 - _RELAXATION) * z + dual
        z = np.minimum(np.maximum(np.clip(goal + lean, -1, 1), goal - b), goal + a)
        dual = goal - z
    return w


def fit_sigmoids(F: Array, a: Array, b: Array) -> Array:
    """Each column's slope and shift, by Platt's method, from weights a and b of the two classes."""
    ones = a * (a.sum(axis=0) + 1) / (a.sum(axis=0) + 2) + b / (b.sum(axis=0) + 2)
    terms, w = np.stack([F, np.ones_like(F)]), np.zeros((2, F.shape[1]))
    # The curvature is at most a quarter, so these steps never overshoot.
    bound = np.einsum("kip,lip->pkl", terms * (a + b) / 4, terms) + 1e-9 * np.eye(2)
    inverse = np.linalg.inv(bound)
    for _ in range(30):
        gradient = np.einsum("kip,ip->pk", terms, (a + b) * expit(w[0] * F + w[1]) - ones)
        w -= (step := np.einsum("pkl,pl->kp", inverse, gradient))
        if np.abs(step).max() < 1e-4:
            break
    return w


def couple(chances: Array, labels: int) -> Array:
    """Probabilities from each pair's chance of its first label (Wu, Lin and Weng, 2004)."""
    R, (u, v) = np.zeros((len(chances), labels, labels)), np.triu_indices(labels, 1)
    R[:, u, v] = np.clip(chances, 1e-7, 1 - 1e-7)
    R[:, v, u] = 1 - R[:, u, v]
    Q = (R * R).sum(axis=1)[:, None] * np.eye(labels) - R * R.mT
    # On the simplex, adding 1 to every entry changes no minimiser, and makes Q invertible.
    return normalise(np.linalg.solve(Q + 1, np.ones(labels)))
