"""Other ways of scoring that are met in print. They explain printed values, and rank nothing."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import rel_entr

from leaml_cli.evaluation import distribution_metrics
from leaml_cli.evaluation.label_metrics import has_both_classes, mean_auc, ranking_metrics
from leaml_cli.evaluation.metrics import METRICS
from leaml_cli.evaluation.scores import Score


def reversed_kl(D: NDArray, P: NDArray) -> float:
    """Σ p ln(p/d), averaged over the rows on which it is finite."""
    rows = rel_entr(P, D).sum(axis=1)
    finite = rows[np.isfinite(rows)]
    return float(finite.mean()) if finite.size else np.nan


def coverage_by_index(relevant: NDArray, S: NDArray) -> float:
    """Coverage of all rows: a tie goes to the later label, and a row with no label counts -1."""
    ascending = np.take_along_axis(relevant, np.argsort(S, axis=1, kind="stable"), axis=1)
    return float((ascending * np.arange(S.shape[1], 0, -1)).max(axis=1).mean() - 1)


def transposed(relevant: NDArray, S: NDArray) -> dict[str, float]:
    """The ranking metrics with rows and labels exchanged: each label ranks the rows."""
    labels = has_both_classes(relevant.T)
    metrics = ranking_metrics(relevant.T[labels], S.T[labels])
    return metrics | {
        "coverage": coverage_by_index(relevant.T, S.T),
        "macro_auc": mean_auc(relevant, S),
    }


def nearest_uniform_row(D: NDArray, printed: list[Score]) -> tuple[int, float]:
    """The row on which 1/c scores most like the printed averages, and its worst relative miss."""
    d, p = D.T.copy(), np.full(D.shape[::-1], 1 / D.shape[1])
    rows = {score.metric: getattr(distribution_metrics, score.metric)(d, p) for score in printed}
    misses = np.max([miss(rows[score.metric], score) for score in printed], axis=0)
    return int(misses.argmin()), float(misses.min())


def miss(value: ArrayLike, printed: Score) -> NDArray:
    """How far a value is from a printed one, beyond its rounding, as a share of the printed error.

    The error of a similarity is 1 minus it: .99 is no match for .999.
    """
    error = 1 - printed.value if METRICS[printed.metric].higher_is_better else printed.value
    rounding = printed.rounding if printed.decimals else 0  # a bare 0 does not stand for 0.4
    gap = np.maximum(np.abs(np.subtract(value, printed.value)) - rounding, 0)
    return gap / max(error, 1e-12)
