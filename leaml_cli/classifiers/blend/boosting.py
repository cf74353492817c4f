"""Logistic boosting, one feature a step: for labels that hang on a few features of their own."""

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.blend.logistic import log_loss
from leaml_cli.numerics.distributions import sigmoid
from leaml_cli.numerics.matrices import dense, sample_rows, squared_norms
from leaml_cli.progress import tracked

_FOLDS = 5
_MOST_STEPS = 150
_PATIENCE = 10
# Past this many rows x labels it trains on a sample of rows, and past the second on fewer steps.
_MOST_CELLS, _MOST_WORK = 2_000_000, 50_000_000
# In wide data, most steps search only each label's best features at the last full search.
_SHORTLIST, _RENEWAL = 20, 10
_RATE = 0.5
_LARGEST_SLOPE = 4.0


class Boosting:
    """A sparse logistic model for each label, as the mean of those fitted in five folds.

    Every label of every fold takes its step at once: it picks the feature most correlated with
    its residuals, and moves half a Newton step along it. The step count is that of least
    held-out loss.
    """

    held_out: Array

    def __init__(self, X: Matrix, Y: Array, random: np.random.Generator) -> None:
        rows = sample_rows(len(Y), max(1000, _MOST_CELLS // Y.shape[1]))
        self._fit(X[rows], Y[rows], random)
        if len(rows) < len(Y):
            own, self.held_out = self.held_out, self(X)
            self.held_out[rows] = own

    def _fit(self, X: Matrix, Y: Array, random: np.random.Generator) -> None:
        n, q = Y.shape
        columns = (X.T.copy() if isinstance(X, np.ndarray) else X.T.tocsr()).astype(np.float32)
        fold_of = random.permutation(n) % _FOLDS
        folds = [_Fold(columns, Y, fold_of == fold) for fold in range(min(_FOLDS, n))]
        logits, least, best = np.empty((n, q), np.float32), np.inf, 0
        for step in tracked(range(1, 1 + min(_MOST_STEPS, 10 + _MOST_WORK // Y.size)), "Boosting"):
            for fold in folds:
                fold.step()
                logits[fold.unseen] = fold.logits[:, fold.unseen].T
            if (loss := log_loss(logits, Y)) < least:
                least, best, self.held_out = loss, step, expit(logits, dtype=np.float64)
            elif step >= best + _PATIENCE:
                break
        steps = [step for fold in folds for step in fold.steps[:best]]
        features, slopes, shifts = map(np.array, zip(*steps, strict=True))
        cells = features.ravel(), np.tile(np.arange(q), len(steps))
        self._weights = sparse.csr_array((slopes.ravel() / len(folds), cells), (X.shape[1], q))
        self._intercept = (sum(fold.start for fold in folds) + shifts.sum(axis=0)) / len(folds)

    def __call__(self, X: Matrix) -> Array:
        """The (m, q) probabilities of new rows."""
        return expit(dense(X @ self._weights) + self._intercept)


class _Fold:
    """The models that never see the labels of the `unseen` rows. Arrays are (labels, rows)."""

    def __init__(self, columns: Matrix, Y: Array, unseen: Array) -> None:
        self.columns, self.unseen = columns, unseen
        self.seen = (~unseen).astype(np.float32)
        self.Y = np.ascontiguousarray(Y.T, np.float32)
        n = self.seen.sum()
        self.means = columns @ self.seen / n
        squares = np.maximum(squared_norms(columns[:, ~unseen]) - n * self.means**2, 0)
        self.scales = 1 / np.sqrt(squares + 0.5)
        self.start = logit((self.Y @ self.seen + 0.5) / (n + 1))
        self.logits = np.repeat(self.start[:, None], len(Y), axis=1)
        self.steps: list[tuple[Array, Array, Array]] = []
        self.searched, self.shortlist = columns, np.arange(columns.shape[0])

    def _choose(self, residuals: Array) -> Array:
        """For each label, the feature that is most correlated with its residuals."""
        wide = self.columns.shape[0] > 2 * _SHORTLIST * len(residuals)
        if renew := wide and len(self.steps) % _RENEWAL == 0:
            self.searched, self.shortlist = self.columns, np.arange(self.columns.shape[0])
        means, scales = self.means[self.shortlist], self.scales[self.shortlist]
        gradient = (self.searched @ residuals.T).T - np.outer(residuals.sum(axis=1), means)
        merits = np.abs(gradient) * scales
        best = self.shortlist[merits.argmax(axis=1)]
        if renew:
            self.shortlist = np.unique(np.argpartition(merits, -_SHORTLIST)[:, -_SHORTLIST:])
            self.searched = self.columns[self.shortlist]
        return best

    def step(self) -> None:
        P = sigmoid(self.logits)
        residuals, curvature = (self.Y - P) * self.seen, P * (1 - P) * self.seen
        total, mass = residuals.sum(axis=1), curvature.sum(axis=1) + 1e-3
        features = self._choose(residuals)
        x = dense(self.columns[features])
        # Centred under the curvature, the slope and the intercept have separate Newton steps.
        centre = np.vecdot(curvature, x) / mass
        x -= centre[:, None]
        slope = _RATE * np.vecdot(residuals, x) / (np.vecdot(curvature * x, x) + 0.25)
        slope = np.clip(slope, -_LARGEST_SLOPE, _LARGEST_SLOPE)
        shift = np.clip(total / mass, -1, 1)
        self.logits += slope[:, None] * x + shift[:, None]
        self.steps.append((features, slope, shift - slope * centre))
