"""Label columns, checked to be logical labels, distributions or counts of votes."""

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.datasets.readers.spelling import number
from leaml_cli.datasets.readers.table import Table
from leaml_cli.errors import InputError
from leaml_cli.notes import note
from leaml_cli.numerics.matrices import dense, entries, sample_rows

# Degrees saved with two decimals are still a distribution.
_ROUNDING, _MOST_ROUNDING = 0.005, 0.05


def read_labels(tables: list[Table]) -> tuple[Array | None, Array | None]:
    """The logical labels and the true distributions. Tables hold at most one of each."""
    logical, truth = [], []
    for table in tables:
        if not table.categories and np.isin(entries(table.values), (0, 1)).all():
            logical.append(dense(table.values.astype(np.int8)))
            continue
        values = _filled(table, label_numbers(table))
        if np.isin(values, (0, 1)).all() or np.isin(values, (-1, 1)).all():
            logical.append((values > 0).astype(np.int8))
        elif are_counts(values):
            truth.append(values)
        else:
            truth.append(_distributions(table, values))
    found = logical + truth
    if any(other.shape != found[0].shape for other in found) or any(
        not np.array_equal(other, kind[0]) for kind in (logical, truth) for other in kind
    ):
        raise InputError(
            f"The labels could be {' or '.join(table.source for table in tables)}. Name one: "
            "`labels: NAME` in a config, or --labels NAME."
        )
    return logical[0] if logical else None, truth[0] if truth else None


def truth_among(features: Table, L: Array) -> list[str]:
    """Feature columns that are plainly the labels' true distributions, which no method may see.

    They stand together, sum to 1, and put the relevant labels on top in nearly every row.
    """
    (n, c), rows = L.shape, sample_rows(len(L), 200)
    X, relevant = dense(features.values[rows]), L[rows] == 1
    if not 1 < c < X.shape[1] or n < 10:
        return []
    running = np.pad(np.nan_to_num(X).clip(-2, 2), [(0, 0), (1, 0)]).cumsum(axis=1)
    sums = running[:, c:] - running[:, :-c]
    for start in np.flatnonzero((abs(sums - 1) <= _MOST_ROUNDING).all(axis=0)):
        D = X[:, start : start + c]
        on_top = np.where(relevant, D, 2).min(axis=1) >= np.where(relevant, -1, D).max(axis=1)
        if on_top.mean() > 0.95 and np.ptp(D, axis=0).all():
            names = features.names[start : start + c]
            note(
                f"{', '.join(names)} hold the labels' true distributions, so they are not features."
            )
            return names
    return []


def are_counts(values: Array) -> bool:
    """Whole numbers, with more above 1 than slips of the hand would give."""
    if values.max() <= 1 or values.min() < 0 or (values != values.round()).any():
        return False
    repeats = np.count_nonzero(values.max(axis=1) > 1)
    return bool(np.ptp(values.sum(axis=1)) == 0 or repeats > 1 + 0.05 * len(values))


def label_numbers(table: Table) -> Array:
    """The columns as numbers, with NaN for an empty cell."""
    values = table.values.copy() if isinstance(table.values, np.ndarray) else dense(table.values)
    for j, name in enumerate(table.names):
        if (words := table.categories.get(name)) is None:
            continue
        meanings = [number(word) for word in words]
        values[:, j] = table.recoded(name, [np.inf if m is None else m for m in meanings])
        for row in np.flatnonzero(np.isinf(values[:, j])):
            table.check_usable()
            raise InputError(
                f"{table.place(row)}: the label {name!r} is {table.text(name)[row]!r}, but should "
                "be 0 or 1, yes or no, or a degree. Each label needs a column of its own."
            )
    return values


def _filled(table: Table, values: Array) -> Array:
    for row, j in np.argwhere(~np.isfinite(values)):
        raise InputError(
            f"{table.place(row)}: the label {table.names[j]!r} has no value. "
            "Write 0 if it does not apply, or remove the row."
        )
    return values


def _distributions(table: Table, values: Array) -> Array:
    sums = values.sum(axis=1)
    slack = min(_MOST_ROUNDING, _ROUNDING * values.shape[1]) + 1e-9
    wrong = abs(sums - 1) > slack
    other = ~np.isin(values, (-1, 1) if np.mean(values == -1) > np.mean(values == 0) else (0, 1))
    if wrong.any() and other.any(axis=1).mean() < min(0.5, wrong.mean() + 1e-9):
        row, j = np.argwhere(other)[0]
        raise InputError(
            f"{table.place(row)}: the label {table.names[j]!r} is {values[row, j]:g}, but logical "
            "labels are 0 and 1, or else -1 and 1."
        )
    for row, j in np.argwhere(values < -1e-9):
        raise InputError(
            f"{table.place(row)}: the degree of {table.names[j]!r} is {values[row, j]:g}, but a "
            "distribution has no negative degree."
        )
    for row in np.flatnonzero(wrong):
        raise InputError(
            f"{table.place(row)}: the degrees sum to {sums[row]:.4g}, but a distribution sums to "
            "1. Check that all of its columns are named as labels."
        )
    return np.maximum(values, 0)
