"""Measures of multi-label scores and decisions, from arrays that are (rows, labels)."""

import numpy as np
from numpy.typing import NDArray

_BLOCK_CELLS = 1 << 15  # rows are scored in blocks that stay in the processor's cache


def hamming(relevant: NDArray, decided: NDArray) -> float:
    return float(np.mean(relevant != decided))


def subset_accuracy(relevant: NDArray, decided: NDArray) -> float:
    return float((relevant == decided).all(axis=1).mean())


def f1(relevant: NDArray, decided: NDArray, axis: int | None = None) -> float:
    """The mean F1 along an axis, leaving out what has neither a true nor a predicted label."""
    hits, marks = (relevant & decided).sum(axis), relevant.sum(axis) + decided.sum(axis)
    return mean_of([2 * np.atleast_1d(hits)[np.atleast_1d(marks) > 0] / np.extract(marks, marks)])


def has_both_classes(relevant: NDArray) -> NDArray:
    return np.logical_and(relevant.any(axis=1), ~relevant.all(axis=1))


def ranking_metrics(relevant: NDArray, S: NDArray) -> dict[str, float]:
    """The four per-row metrics, for rows that have both classes."""
    blocks = [_ranking_rows(relevant[rows], S[rows]) for rows in row_blocks(S)]
    return {name: mean_of([block[name] for block in blocks]) for name in blocks[0]}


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
    return mean_of([np.array(areas)])


def row_blocks(A: NDArray) -> list[slice]:
    size = max(1, _BLOCK_CELLS // A.shape[1])
    return [slice(start, start + size) for start in range(0, max(1, len(A)), size)]


def mean_of(parts: list[NDArray]) -> float:
    values = np.concatenate(parts)
    return float(values.mean()) if values.size else np.nan
