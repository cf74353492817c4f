"""Label columns, told to be 0/1 labels, counts of votes or distributions."""

import re
from dataclasses import replace

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.datasets.readers.sheet import Sheet, plain
from leaml_cli.datasets.readers.spelling import value_of
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.datasets.tags import count_tags, holds_tags
from leaml_cli.errors import InputError
from leaml_cli.numerics.matrices import dense, entries

# Degrees saved with two decimals are still a distribution.
_ROUNDING, _MOST_ROUNDING = 0.005, 0.05
# A lone mark that is one of these may as well mean "unknown" or "no".
_NO_TICKS = re.compile(r"[?✗✘×]|n\W?a\W?|none|unknown|missing")


def label_sheet(sheet: Sheet, spec: DataSpec) -> Sheet:
    """A column of numbers for each label, with NaN where it is unknown."""
    if holds_tags(sheet) or spec.separator:
        sheet = count_tags(sheet, spec.separator)
        # A tag that a few rows repeat is a slip, and not a second vote.
        votes = spec.labels_are or are_counts(np.nan_to_num(sheet.values))
        values = sheet.values if votes else np.sign(sheet.values)
    elif sheet.categories or not np.isin(entries(sheet.values), (0, 1)).all():
        values = label_numbers(sheet)
        # Where no cell says 0, an empty one does.
        if np.fmin.reduce(values, None) > 0 and not sheet.spelt_gaps.intersection(sheet.names):
            values = np.nan_to_num(values)
    else:
        values = sheet.values
    if spec.unknown == "irrelevant" and isinstance(values, np.ndarray):
        values = np.where(np.isnan(values), -1 if (values == -1).any() else 0, values)
    return replace(sheet, names=_own_names(sheet.names), values=values, categories={})


def _own_names(names: list[str]) -> list[str]:
    """The fields of one object, cats.a and cats.b, are the labels a and b."""
    parents, _, fields = zip(*(name.rpartition(".") for name in names), strict=True)
    if len(set(parents)) > 1 or not parents[0] or len(names) == 1 or parents[0].isdecimal():
        return names
    return [f"label{field}" if field.isdecimal() else field for field in fields]


def label_numbers(sheet: Sheet) -> Array:
    """The columns as numbers, with NaN for an empty cell. Yes is 1, and so is a tick."""
    values = np.array(dense(sheet.values))
    for j, name in enumerate(sheet.names):
        if (words := sheet.categories.get(name)) is None:
            continue
        meanings = [value_of(word, sheet.decimal or ".") for word in words]
        marks = list(set(map(plain, words)))
        if len(marks) == 1 and None in meanings and not _NO_TICKS.fullmatch(marks[0]):
            meanings = [1] * len(words)
        values[:, j] = sheet.recoded(name, [np.inf if m is None else m for m in meanings])
    for row, j in np.argwhere(np.isinf(values)):
        name = sheet.names[j]
        raise InputError(
            f"{sheet.place(row)}: the label {name!r} is {sheet.text(name)[row]!r}, but should be 0 "
            "or 1, yes or no, a count or a degree."
        )
    return values


def known_rows(sheets: list[Sheet], spec: DataSpec) -> Array:
    """Which rows have every label. Others are refused, unless they are to be dropped."""
    known = np.ones(sheets[0].rows, bool)
    for sheet in (sheet for sheet in sheets if np.isnan(entries(sheet.values)).any()):
        unknown = np.isnan(dense(sheet.values))
        known &= ~unknown.any(axis=1)
        if spec.unknown != "drop" or not known.any():
            row, j = np.argwhere(unknown)[0]
            raise InputError(
                f"{sheet.place(row)}: the label {sheet.names[j]!r} has no value. To count such "
                "labels as 0, or to leave out their rows, set `unknown` in a config, or --unknown, "
                "to irrelevant or drop."
            )
    return known


def read_labels(sheets: list[Sheet], kind: str | None) -> tuple[Array | None, Array | None]:
    """The 0/1 labels, and the distributions or counts. The sheets hold at most one of each."""
    logical, truth = [], []
    for sheet in sheets:
        if kind != "weights" and np.isin(entries(sheet.values), (0, 1)).all():
            logical.append(dense(sheet.values.astype(np.int8)))
        elif np.isin(values := dense(sheet.values), (-1, 1)).all():
            logical.append((values > 0).astype(np.int8))
        else:
            truth.append(_degrees(sheet, values, kind))
    found = logical + truth
    if any(other.shape != found[0].shape for other in found) or any(
        not np.array_equal(other, each[0]) for each in (logical, truth) for other in each
    ):
        raise InputError(
            f"The labels could be {' or '.join(sheet.source for sheet in sheets)}. Name one: "
            "`labels: NAME` in a config, or --labels NAME."
        )
    return logical[0] if logical else None, truth[0] if truth else None


def are_counts(values: Array) -> bool:
    """Whole numbers, with more above 1 than slips of the hand would give."""
    if values.max() <= 1 or values.min() < 0 or (values % 1).any():
        return False
    repeats = np.count_nonzero(values.max(axis=1) > 1)
    return bool(np.ptp(values.sum(axis=1)) == 0 or repeats > 1 + 0.05 * len(values))


def _degrees(sheet: Sheet, values: Array, kind: str | None) -> Array:
    sums, slack = values.sum(axis=1), min(_MOST_ROUNDING, _ROUNDING * values.shape[1]) + 1e-9
    if kind is None and are_counts(values):
        return values
    if kind is None and abs(np.median(sums) - 100) <= 100 * slack:
        values, sums = values / 100, sums / 100
    wrong = abs(sums - 1) > slack
    other = ~np.isin(values, (-1, 1) if np.mean(values == -1) > np.mean(values == 0) else (0, 1))
    if not kind and wrong.any() and other.any(axis=1).mean() < min(0.5, wrong.mean() + 1e-9):
        row, j = np.argwhere(other)[0]
        raise InputError(
            f"{sheet.place(row)}: the label {sheet.names[j]!r} is {values[row, j]:g}, but the "
            "others are 0 and 1, or -1 and 1. If all are counts of votes, say so: "
            "`labels_are: votes` in a config, or --labels-are votes."
        )
    for row, j in np.argwhere((values < -1e-9) | (kind == "votes") * (values % 1 > 0)):
        raise InputError(
            f"{sheet.place(row)}: the degree of {sheet.names[j]!r} is {values[row, j]:g}, but a "
            + (
                "count is a whole number from 0 up."
                if kind == "votes"
                else "distribution has no negative degree."
            )
        )
    if kind:
        return values if kind == "votes" else values / np.where(sums > 0, sums, 1)[:, None]
    for row in np.flatnonzero(wrong):
        raise InputError(
            f"{sheet.place(row)}: the degrees sum to {sums[row]:.4g}, but a distribution sums to "
            "1. Check that all of its columns are named as labels. To divide each row by its sum, "
            "say `labels_are: weights` in a config, or --labels-are weights."
        )
    return np.maximum(values, 0)
