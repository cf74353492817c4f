"""KernelBlend: a multi-label classifier that needs no tuning."""

from typing import ClassVar, Literal

import numpy as np
from scipy.special import expit

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.base import ProbabilityClassifier
from leaml_cli.classifiers.blend.boosting import Boosting
from leaml_cli.classifiers.blend.f1 import f1_thresholds, needs_a_label
from leaml_cli.classifiers.blend.forest import Forest
from leaml_cli.classifiers.blend.members import Blending
from leaml_cli.classifiers.blend.stacking import Scores, SharedBlend, Stack
from leaml_cli.classifiers.blend.threshold import cautious_threshold
from leaml_cli.estimator import Fraction, method
from leaml_cli.notes import note
from leaml_cli.numerics.economy import working_type
from leaml_cli.numerics.matrices import blocks


@method
class KernelBlend(ProbabilityClassifier, Blending):
    """Kernel ridges, a forest and boosting, blended into probabilities on their held-out scores.

    decide: what the 0/1 decisions aim at. "hamming" is the fewest wrong cells: a probability of ½,
        or more, with a note, if the training rows come in batches that predict each other poorly.
        "f1" finds far more of the rare labels, with a threshold for each from its held-out scores.
    threshold: one probability at which every label is relevant, in place of `decide`.
    trees: the size of the forest.
    exact_rows: the most training rows for which the kernels are exact, n x n matrices.
    landmarks: the sampled rows through which they are approximated past that.
    random_state: seeds the forest and the boosting's folds.
    """

    # People who label a file want labels on its rows, and not the fewest wrong cells.
    file_defaults: ClassVar = {"decide": "f1"}

    decide: Literal["hamming", "f1"] = "hamming"
    threshold: Fraction | None = None

    def _fit(self, X: Matrix, L: Array) -> None:
        batched = self.threshold is None and self.decide == "hamming"
        n, levels = len(L), self._fit_ridges(X, L, batched=batched)["levels"]
        random = np.random.default_rng(self.random_state)
        self.selectors_ = Forest(levels, L, self.trees, random), Boosting(levels, L, random)
        self.prior_ = (L.sum(axis=0) + 0.5) / (n + 1)
        kind = working_type(L.size)
        held_out = Scores(
            [ridge.held_out for _, ridge in self.ridges_],
            [selector.held_out.astype(kind) for selector in self.selectors_],
            prior=((L.sum(axis=0) - L + 0.5) / n).astype(kind),
        )
        self.stack_ = Stack(held_out, L)
        self.needs_a_label_ = False
        if self.threshold is not None:
            self.threshold_ = self.threshold
        elif self.decide == "hamming":
            self.threshold_ = self._threshold(held_out, L)
        else:
            self.threshold_ = thresholds = f1_thresholds(P := self.stack_.held_out, L)
            self.needs_a_label_ = needs_a_label(P, L, thresholds)
        self._forget_held_out(*self.selectors_, self.stack_)

    def _thresholds(self, scores: Array) -> float | Array:
        if not self.needs_a_label_:
            return self.threshold_
        bare = ~(scores >= self.threshold_).any(axis=1, keepdims=True)
        return np.where(bare, scores.max(axis=1, keepdims=True), self.threshold_)

    def _threshold(self, held_out: Scores, L: Array) -> float:
        # Only the kernels can leave out whole batches without a refit.
        kernels = held_out._replace(probabilities=[])
        batches = kernels._replace(regressions=[ridge.batch_held_out for _, ridge in self.ridges_])
        unfamiliar = expit(SharedBlend(kernels, L)(batches))
        threshold = cautious_threshold(self.stack_.held_out, unfamiliar, L)
        if threshold > 0.5:
            note(
                "The training rows come in batches that predict each other poorly, so a label "
                f"needs a probability of {threshold:g}. Set threshold to 0.5 if the new rows are "
                "from the same batches."
            )
        return threshold

    def _score(self, X: Matrix) -> Array:
        # The widest arrays are a kernel's rows and the blend's terms.
        width = max(self._centres, 15 * len(self.prior_))
        return np.vstack(
            [self._probabilities(X[rows]) for rows in blocks(X.shape[0], width, 2**23)]
        )

    def _probabilities(self, X: Matrix) -> Array:
        views = self._viewed(X)
        scores = Scores(
            [ridge(views[view]) for view, ridge in self.ridges_],
            [selector(views["levels"]) for selector in self.selectors_],
            prior=np.tile(self.prior_, (X.shape[0], 1)),
        )
        return self.stack_(scores)
