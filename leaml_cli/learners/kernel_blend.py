"""KernelBlend as a learner of distributions. It needs no tuning."""

from itertools import product

import numpy as np
from scipy.optimize import nnls

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.blend.forest import Forest
from leaml_cli.classifiers.blend.kernels import Gaussian, Laplacian
from leaml_cli.classifiers.blend.members import Blending
from leaml_cli.estimator import method
from leaml_cli.evaluation import distribution_metrics as errors
from leaml_cli.learners.base import Learner
from leaml_cli.numerics.distributions import normalise
from leaml_cli.numerics.matrices import blocks, sample_rows

_FURTHER_KERNELS = (("levels", Laplacian(8)), ("zscores", Gaussian(2)))
_POWERS = (1.0, 1.1, 1.25, 1.5)
_CUTS = (0.03, 0.1, 0.2, 0.3, 0.5)  # as shares of 1/c
_FLOOR, _ABSENT = 0.02, 0.01  # likewise
_JUDGED_DEGREES = 200_000


@method
class KernelBlend(Learner, Blending):
    """Kernel ridges and a forest, blended on their held-out predictions.

    trees: the size of the forest.
    exact_rows: the most training rows for which the kernels are exact, n x n matrices.
    landmarks: the sampled rows through which they are approximated past that.
    random_state: seeds the forest.
    """

    def _fit(self, X: Matrix, D: Array) -> None:
        # Square roots give small degrees more say, and predict nearer to a row's typical degrees.
        views = self._fit_ridges(X, np.hstack([D, np.sqrt(D)]), _FURTHER_KERNELS)
        random = np.random.default_rng(self.random_state)
        self.forest_ = Forest(views["levels"], D, self.trees, random, leaf=3)
        self.mean_ = D.mean(axis=0)
        rows = sample_rows(len(D), max(1000, _JUDGED_DEGREES // D.shape[1]))
        held_out = [ridge.held_out[rows] for _, ridge in self.ridges_]
        members = self._members(held_out, self.forest_.held_out[rows])
        flat, wanted = members.reshape(len(members), -1), (D[rows] - self.mean_).ravel()
        self.weights_ = nnls(flat.T, wanted, maxiter=1000)[0]
        blend = self._blend(members)
        # Many sets give an absent label about 0, and Clark and Canberra reward doing the same.
        absent = D[_ABSENT / D.shape[1] > D]
        shapes = [*product(_POWERS, _CUTS, [np.median(absent)])] if absent.size else []
        shapes += product(_POWERS, [0.0], [0.0])
        self.shape_ = min(shapes, key=lambda shape: overall_error(D[rows], shaped(blend, *shape)))
        self._forget_held_out(self.forest_)

    def _predict(self, X: Matrix) -> Array:
        parts = []
        for rows in blocks(X.shape[0], max(self._centres, 30 * len(self.mean_)), 2**23):
            views = self._viewed(X[rows])
            scores = [ridge(views[view]) for view, ridge in self.ridges_]
            parts.append(self._blend(self._members(scores, self.forest_(views["levels"]))))
        return shaped(np.vstack(parts), *self.shape_)

    def _members(self, ridges: list[Array], forest: Array) -> Array:
        """The (members, m, c) predictions, less the mean distribution."""
        plain, roots = np.split(np.array(ridges), 2, axis=2)
        squares = [normalise(np.maximum(root, 0) ** 2) for root in roots]
        return np.array([*plain, *squares, normalise(forest)]) - self.mean_

    def _blend(self, members: Array) -> Array:
        return self.mean_ + np.tensordot(self.weights_, members, 1)


def shaped(blend: Array, power: float, cut: float, absent: float) -> Array:
    """Distributions, sharpened by a power, with the degrees below cut/c made `absent`."""
    c = blend.shape[1]
    P = normalise(np.maximum(blend, _FLOOR / c) ** power)
    return normalise(np.where(cut / c <= P, P, absent))


def overall_error(D: Array, P: Array) -> float:
    """The log of the product of the six usual metrics' errors."""
    d, p = D.T.copy(), P.T.copy()
    losses = [f(d, p).mean() for f in (errors.cheb, errors.clark, errors.canberra, errors.kl)]
    losses += [1 - f(d, p).mean() for f in (errors.cosine, errors.intersection)]
    return float(np.log(np.maximum(losses, 1e-12)).sum())
