"""Feature columns that are the labels in another form, or that all but give one away."""

import re

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.datasets.readers.sheet import Sheet, plain
from leaml_cli.notes import note
from leaml_cli.numerics.matrices import dense, sample_rows, squared_norms

_SAMPLED_ROWS, _FEWEST_ROWS = 2000, 10
_NEARLY_ALL = 0.97
_MOST_NAMED = 3


def labels_in_disguise(features: Sheet, Y: Array, label_names: list[str]) -> list[str]:
    """The columns that no method may see. Y holds 0/1 labels, counts or degrees."""
    found = [name for name in features.names if _spells(features, name, label_names)]
    if not features.dense or len(Y) < _FEWEST_ROWS or not features.names:
        return found
    rows = sample_rows(len(Y), _SAMPLED_ROWS)
    sample, Y = features.without(found).take(rows), Y[rows].astype(float)
    numbers = [name for name in sample.names if name not in sample.categories]
    while group := _matching_group(sample.select(numbers), Y):
        numbers = [name for name in numbers if name not in group]
        found += group
    return found + _recodings(sample.without(found), Y)


def _spells(sheet: Sheet, name: str, label_names: list[str]) -> bool:
    """Whether the column's words are the labels' names, as in a column of tags."""
    if len(cells := sheet.categories.get(name, ())[:200]) < 2 or all(
        len(n) < 2 for n in label_names
    ):
        return False
    names = {word for label in label_names for word in re.findall(r"[^\W_]+", plain(label))}
    words = [word for cell in cells for word in re.findall(r"[^\W_]+", plain(cell))]
    return not all(map(str.isdecimal, words)) and sum(map(names.__contains__, words)) > 0.9 * len(
        words
    )


def _correlations(X: Array, Y: Array) -> Array:
    def standard(A: Array) -> Array:
        known = np.nan_to_num(A, posinf=0, neginf=0).clip(-1e30, 1e30)
        mean = known.sum(axis=0) / np.maximum(np.isfinite(A).sum(axis=0), 1)
        A = np.where(np.isfinite(A), known - mean, 0)
        return (A / (np.sqrt(squared_norms(A.T)) + 1e-30)).astype(np.float32)

    return standard(Y).T @ standard(X)


def _matching_group(features: Sheet, Y: Array) -> list[str]:
    """One column for each label, if together they are its degree, its count or its mark."""
    from scipy.optimize import linear_sum_assignment

    varied = np.ptp(Y, axis=0) > 0
    if not 1 < varied.sum() <= len(features.names):
        return []
    r = _correlations(dense(features.values), Y := Y[:, varied])
    labels, columns = linear_sum_assignment(r, maximize=True)
    if np.median(r[labels, columns]) < 0.25:
        return []
    X = dense(features.values)[:, columns]
    whole = np.isfinite(X).all(axis=1)
    # An empty cell may be a count of 0 or a lost degree, and either is judged by the other rows.
    X, Y = (X[whole], Y[whole]) if whole.mean() > 0.9 else (np.nan_to_num(X), Y)
    sums = X.sum(axis=1)
    shares = (
        X.min() >= 0
        and np.mean(abs(sums - np.median(sums)) <= 0.05 * np.median(sums)) > _NEARLY_ALL
    )
    agreeing = np.mean(_same_order(X, Y))
    if shares or (len(X) >= 30 and agreeing > (_NEARLY_ALL if X.min() >= 0 else 0.995)):
        return [features.names[j] for j in columns]
    return []


def _same_order(X: Array, Y: Array) -> Array:
    """For each row, whether no label is above another in Y and below it in X."""
    order = np.lexsort((X, Y))
    return np.diff(np.take_along_axis(X, order, axis=1), axis=1).min(axis=1) >= 0


def _recodings(features: Sheet, Y: Array) -> list[str]:
    """Single columns whose values stand one to one for a label, the top label or the label set."""
    X = np.nan_to_num(dense(features.values), nan=-np.inf)
    found: list[str] = []
    distinct = 1 + np.count_nonzero((ordered := np.sort(X, axis=0))[1:] != ordered[:-1], axis=0)
    if not (few := np.flatnonzero((distinct > 1) & (4 * distinct <= len(X)))).size:
        return found
    keys = [Y.argmax(axis=1), np.unique(Y > 0, axis=0, return_inverse=True)[1].ravel()]
    codes = np.column_stack([np.unique(X[:, j], return_inverse=True)[1] for j in few])
    copies = abs(_correlations(codes.astype(float), Y)).max(axis=0) > 0.9999
    for j, code, copy in zip(few, codes.T, copies, strict=True):
        rarest = len(code) - np.bincount(code).max()
        if rarest >= 4 and (copy or any(_one_to_one(code, key) for key in keys)):
            found.append(features.names[j])
    return found


def _one_to_one(a: Array, b: Array) -> bool:
    """Whether each explains nearly all that the other's commonest value does not."""
    if not 0.5 < (a.max() + 1) / (len(np.unique(b))) < 2:
        return False
    table = np.zeros((a.max() + 1, b.max() + 1))
    np.add.at(table, (a, b), 1)
    return all(
        len(a) - table.max(axis=axis).sum()
        <= (1 - _NEARLY_ALL) * (len(a) - table.sum(axis=1 - axis).max())
        for axis in (0, 1)
    )


def name_giveaways(features: Sheet, Y: Array, label_names: list[str]) -> None:
    """Tell of each column that by itself settles a label in nearly every row."""
    rows = sample_rows(len(Y), _SAMPLED_ROWS)
    marks = Y[rows] > (0 if np.isin(Y[rows], (0, 1)).all() else np.median(Y[rows], axis=0))
    rarer = np.minimum(marks.sum(axis=0), (~marks).sum(axis=0))
    if not (features.dense and features.names and rarer.max() >= _FEWEST_ROWS):
        return
    sample, found = features.take(rows), []
    X = np.nan_to_num(dense(sample.values), nan=-1e30)
    r = abs(_correlations(1.0 * _ranks(X), marks.astype(float)))
    texts = [sample.names.index(n) for n in sample.names if n in sample.categories]
    for label in np.flatnonzero(rarer >= _FEWEST_ROWS):
        for j in {int(r[label].argmax()), *texts}:
            errors = _errors(X[:, j], marks[:, label], ordered=j not in texts)
            if errors <= (1 - _NEARLY_ALL) * rarer[label]:
                found.append((sample.names[j], label_names[label]))
    for name, label_name in list(dict(found).items())[:_MOST_NAMED]:
        note(
            f"{name} alone all but gives away the label {label_name}. If it would not be known for "
            "a new row, leave it out with `ignore` or --ignore."
        )


def _ranks(X: Array) -> Array:
    ordered = np.sort(X, axis=0)
    return np.column_stack([np.searchsorted(ordered[:, j], X[:, j]) for j in range(X.shape[1])])


def _errors(x: Array, marks: Array, ordered: bool) -> float:
    """The fewest errors in telling the marks from x: by one cut, or else by its categories."""
    values, codes = np.unique(x, return_inverse=True)
    on, off = np.bincount(codes, marks), np.bincount(codes, ~marks)
    if not ordered:
        return np.minimum(on, off).sum() if 4 * len(values) <= len(x) else len(x)
    below = on.cumsum() + off.sum() - off.cumsum()
    return min(below.min(), len(x) - below.max())
