"""The metrics by name, each with its function, direction and bounds."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from leaml_cli.errors import InputError
from leaml_cli.evaluation import distribution_metrics as rows
from leaml_cli.evaluation import label_metrics as labels
from leaml_cli.notes import note

Kind = Literal["distributions", "labels", "cost", "other"]
_UP, _DOWN = True, False


class Compared:
    """Predictions beside the truth, with the work that several metrics share."""

    def __init__(self, truth: ArrayLike, scores: ArrayLike, decisions: ArrayLike | None) -> None:
        given = _matrices(truth, scores, *([] if decisions is None else [decisions]))
        self.truth, self.scores, self.decisions = given[0], given[1], given[-1]

    @cached_property
    def blocks(self) -> list[tuple[NDArray, NDArray]]:
        parts = labels.row_blocks(self.truth)
        return [(self.truth[part].T.copy(), self.scores[part].T.copy()) for part in parts]

    @cached_property
    def ranking(self) -> dict[str, float]:
        relevant = self.truth > 0
        rankable = labels.has_both_classes(relevant)
        if left_out := int((~rankable).sum()):
            note(
                f"{left_out} of {len(relevant)} scored rows have no relevant label or no "
                "irrelevant one, so ranking loss, one-error, coverage and average precision leave "
                "them out."
            )
        return labels.ranking_metrics(relevant[rankable], self.scores[rankable])


Function = Callable[[Compared], float]


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    higher_is_better: bool
    rope: float  # the signed-rank test's default: a smaller difference is of no practical use
    kind: Kind = "other"
    function: Function | None = None
    bounds: tuple[float, float] = (0, 1)


def _of_rows(measure: Callable[[NDArray, NDArray], NDArray]) -> tuple[Kind, Function]:
    return "distributions", lambda c: labels.mean_of([measure(d, p) for d, p in c.blocks])


def _of_decisions(measure: Callable[[NDArray, NDArray], float]) -> tuple[Kind, Function]:
    return "labels", lambda c: measure(c.truth > 0, c.decisions > 0)


def _of_ranks(name: str) -> tuple[Kind, Function]:
    return "labels", lambda c: c.ranking[name]


def _macro_auc(c: Compared) -> float:
    return labels.mean_auc(c.truth.T > 0, c.scores.T)


_OPEN = (0, math.inf)
METRICS = {
    metric.name: metric
    for metric in (
        Metric("cheb", "Chebyshev distance", _DOWN, 0.001, *_of_rows(rows.cheb)),
        Metric("clark", "Clark distance", _DOWN, 0.005, *_of_rows(rows.clark), _OPEN),
        Metric("canberra", "Canberra distance", _DOWN, 0.01, *_of_rows(rows.canberra), _OPEN),
        Metric("kl", "Kullback-Leibler divergence", _DOWN, 5e-4, *_of_rows(rows.kl), _OPEN),
        Metric("cosine", "Cosine similarity", _UP, 5e-4, *_of_rows(rows.cosine)),
        Metric("intersection", "Intersection similarity", _UP, 0.001, *_of_rows(rows.intersection)),
        Metric("euclidean", "Euclidean distance", _DOWN, 0.001, *_of_rows(rows.euclidean), _OPEN),
        Metric("chi2", "Squared χ² distance", _DOWN, 5e-4, *_of_rows(rows.chi2), (0, 2)),
        Metric("fidelity", "Fidelity", _UP, 1e-4, *_of_rows(rows.fidelity)),
        Metric("js", "Jensen-Shannon divergence", _DOWN, 1e-4, *_of_rows(rows.js)),
        Metric("spearman", "Spearman's ρ", _UP, 0.01, *_of_rows(rows.spearman), (-1, 1)),
        Metric("kendall", "Kendall's τ", _UP, 0.01, *_of_rows(rows.kendall), (-1, 1)),
        Metric("zero_one", "Zero-one loss", _DOWN, 0.01, *_of_rows(rows.zero_one)),
        Metric(
            "error_probability",
            "Error probability",
            _DOWN,
            0.001,
            *_of_rows(rows.error_probability),
        ),
        Metric("mu", "μ", _UP, 0.01, "distributions", lambda c: rows.mu(c.truth.T, c.scores.T)),
        Metric("hamming", "Hamming loss", _DOWN, 0.001, *_of_decisions(labels.hamming)),
        Metric("ranking_loss", "Ranking loss", _DOWN, 0.005, *_of_ranks("ranking_loss")),
        Metric("one_error", "One-error", _DOWN, 0.01, *_of_ranks("one_error")),
        Metric("coverage", "Coverage", _DOWN, 0.1, *_of_ranks("coverage"), _OPEN),
        Metric(
            "average_precision", "Average precision", _UP, 0.01, *_of_ranks("average_precision")
        ),
        Metric("macro_auc", "Macro AUC", _UP, 0.01, "labels", _macro_auc),
        Metric("micro_f1", "Micro F1", _UP, 0.01, *_of_decisions(labels.f1)),
        Metric("macro_f1", "Macro F1", _UP, 0.01, *_of_decisions(partial(labels.f1, axis=0))),
        Metric("example_f1", "Example F1", _UP, 0.01, *_of_decisions(partial(labels.f1, axis=1))),
        Metric(
            "subset_accuracy", "Subset accuracy", _UP, 0.01, *_of_decisions(labels.subset_accuracy)
        ),
        Metric("seconds", "Time in seconds", _DOWN, 0.1, "cost", bounds=_OPEN),
    )
}
# The papers' six of each kind.
DISTRIBUTION_METRICS = ("cheb", "clark", "canberra", "kl", "cosine", "intersection")
LABEL_METRICS = (
    "hamming",
    "ranking_loss",
    "one_error",
    "coverage",
    "average_precision",
    "macro_auc",
)

# The other names that papers' tables use.
_ALIASES = {
    "cheb": ("Chebyshev", "Cheby"),
    "canberra": ("Canber",),
    "kl": ("Kullback-Leibler", "KL divergence"),
    "cosine": ("cos", "Cosine coefficient"),
    "intersection": ("Intersec", "Inter"),
    "average_precision": ("AP", "Avg precision"),
    "macro_auc": ("Macro-averaging AUC",),
    "seconds": ("time",),
}


def _letters(name: str) -> str:
    return re.sub(r"[\s_.↑↓-]", "", name.casefold())


_SPELLINGS = {
    _letters(spelling): name
    for name, metric in METRICS.items()
    for spelling in (name, metric.title, *_ALIASES.get(name, ()))
}


def known_metric(name: str) -> str | None:
    """The metric that `name` stands for: "cheb" for "Chebyshev ↓"."""
    return _SPELLINGS.get(_letters(name))


def score(
    names: Iterable[str], truth: ArrayLike, scores: ArrayLike, decisions: ArrayLike | None = None
) -> dict[str, float]:
    """The named metrics of (n, c) arrays. One that nothing defines is NaN."""
    compared = Compared(truth, scores, decisions)
    return {name: function(compared) for name in names if (function := METRICS[name].function)}


def score_distributions(truth: ArrayLike, estimate: ArrayLike) -> dict[str, float]:
    return score(DISTRIBUTION_METRICS, truth, estimate)


def score_classification(
    truth: ArrayLike, scores: ArrayLike, decisions: ArrayLike
) -> dict[str, float]:
    return score(LABEL_METRICS, truth, scores, decisions)


def _matrices(*arrays: ArrayLike) -> list[NDArray]:
    matrices = [np.asarray(array, dtype=np.float64) for array in arrays]
    first = matrices[0]
    if first.ndim != 2 or not first.size or any(A.shape != first.shape for A in matrices):
        raise InputError(
            "The truth and the predictions should have one shape, (rows, labels), but have "
            f"{' and '.join(str(A.shape) for A in matrices)}."
        )
    if any(np.isnan(A).any() for A in matrices):
        raise InputError("The truth or the predictions hold NaN, which cannot be scored.")
    return matrices
