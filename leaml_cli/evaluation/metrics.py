"""The metrics of recovered distributions and of multi-label predictions."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from leaml_cli.errors import InputError
from leaml_cli.notes import note

_EPSILON = np.finfo(np.float64).eps
_BLOCK_CELLS = 1 << 15  # rows are scored in blocks that stay in the processor's cache


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    higher_is_better: bool
    rope: float  # the signed-rank test's default: a smaller difference is of no practical use
    kind: Literal["le", "mll", "cost", "other"]


METRICS = {
    metric.name: metric
    for metric in (
        Metric("cheb", "Chebyshev distance", False, 0.001, "le"),
        Metric("clark", "Clark distance", False, 0.005, "le"),
        Metric("canberra", "Canberra distance", False, 0.01, "le"),
        Metric("kl", "Kullback-Leibler divergence", False, 0.0005, "le"),
        Metric("cosine", "Cosine similarity", True, 0.0005, "le"),
        Metric("intersection", "Intersection similarity", True, 0.001, "le"),
        Metric("hamming", "Hamming loss", False, 0.001, "mll"),
        Metric("ranking_loss", "Ranking loss", False, 0.005, "mll"),
        Metric("one_error", "One-error", False, 0.01, "mll"),
        Metric("coverage", "Coverage", False, 0.1, "mll"),
        Metric("average_precision", "Average precision", True, 0.01, "mll"),
        Metric("macro_auc", "Macro AUC", True, 0.01, "mll"),
        Metric("seconds", "Time in seconds", False, 0.1, "cost"),
    )
}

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


def score_distributions(truth: ArrayLike, estimate: ArrayLike) -> dict[str, float]:
    """The six measures between two (n, c) arrays of distributions, averaged over all rows."""
    D, P = _matrices(truth, estimate)
    blocks = [distribution_rows(D[rows], P[rows]) for rows in _blocks(D)]
    return {name: _mean([block[name] for block in blocks]) for name in blocks[0]}


def distribution_rows(D: NDArray, P: NDArray) -> dict[str, NDArray]:
    """Each row's measures. 0/0 and 0 ln 0 are 0, and KL floors the estimate at epsilon."""
    # With labels first, each reduction runs along the long axis.
    d, p = np.ascontiguousarray(D.T), np.ascontiguousarray(P.T)
    gap, total = np.abs(d - p), d + p
    relative = gap / np.where(total > 0, total, 1)
    ratio = np.where(d > 0, d / np.maximum(p, _EPSILON), 1)
    return {
        "cheb": gap.max(axis=0),
        "clark": np.sqrt(_dots(relative, relative)),
        "canberra": relative.sum(axis=0),
        "kl": _dots(d, np.log(ratio)),
        "cosine": _dots(d, p) / np.sqrt(_dots(d, d) * _dots(p, p)),
        "intersection": np.minimum(d, p).sum(axis=0),
    }


def score_classification(
    truth: ArrayLike, scores: ArrayLike, decisions: ArrayLike
) -> dict[str, float]:
    """The six multi-label metrics of (n, q) arrays. One that nothing defines is NaN."""
    L, S, decided = _matrices(truth, scores, decisions)
    relevant = L > 0
    rankable = has_both_classes(relevant)
    if left_out := int((~rankable).sum()):
        note(
            f"{left_out} of {len(L)} scored rows have no relevant label or no irrelevant one, so "
            "ranking loss, one-error, coverage and average precision leave them out."
        )
    return {
        "hamming": float(np.mean(relevant != (decided > 0))),
        **ranking_metrics(relevant[rankable], S[rankable]),
        "macro_auc": mean_auc(relevant.T, S.T),
    }


def has_both_classes(relevant: NDArray) -> NDArray:
    return np.logical_and(relevant.any(axis=1), ~relevant.all(axis=1))


def ranking_metrics(relevant: NDArray, S: NDArray) -> dict[str, float]:
    """The four per-row metrics, for rows that have both classes."""
    blocks = [_ranking_rows(relevant[rows], S[rows]) for rows in _blocks(S)]
    return {name: _mean([block[name] for block in blocks]) for name in blocks[0]}


def _ranking_rows(relevant: NDArray, S: NDArray) -> dict[str, NDArray]:
    q = S.shape[1]
    order = np.argsort(-S, axis=1)
    hit, ordered = (np.take_along_axis(A, order, axis=1) for A in (relevant, S))
    # Tied labels all take the rank of the last of them.
    ends = np.ones(S.shape, dtype=bool)
    ends[:, :-1] = ordered[:, :-1] != ordered[:, 1:]
    rank = np.minimum.accumulate(np.where(ends, np.arange(1, q + 1), q)[:, ::-1], axis=1)[:, ::-1]
    hits = np.take_along_axis(hit.cumsum(axis=1), rank - 1, axis=1)  # relevant, at or above
    count = hits[:, -1]
    return {
        "ranking_loss": (hit * (rank - hits)).sum(axis=1) / (count * (q - count)),
        "one_error": 1 - hits[:, 0] / rank[:, 0],
        "coverage": (hit * rank).max(axis=1) - 1,
        "average_precision": (hit * hits / rank).sum(axis=1) / count,
    }


def mean_auc(relevant: NDArray, S: NDArray) -> float:
    """The mean AUC of the rows that have both classes. A tied pair counts a half."""
    areas = []
    for row in np.flatnonzero(has_both_classes(relevant)):
        positive, negative = np.sort(S[row, relevant[row]]), np.sort(S[row, ~relevant[row]])
        below = negative.searchsorted(positive, "left") + negative.searchsorted(positive, "right")
        areas.append(below.mean() / (2 * len(negative)))
    return _mean([np.array(areas)])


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


def _blocks(A: NDArray) -> list[slice]:
    size = max(1, _BLOCK_CELLS // A.shape[1])
    return [slice(start, start + size) for start in range(0, max(1, len(A)), size)]


def _dots(A: NDArray, B: NDArray) -> NDArray:
    return np.einsum("ij,ij->j", A, B)


def _mean(parts: list[NDArray]) -> float:
    values = np.concatenate(parts)
    return float(values.mean()) if values.size else np.nan
