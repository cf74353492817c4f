"""Feature columns as a matrix of numbers, made the same way for training rows and new ones."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.datasets.dataset import Feature, Identifiers
from leaml_cli.datasets.readers.spelling import number
from leaml_cli.datasets.readers.table import Table, plain, sounds_like_identifier
from leaml_cli.errors import InputError
from leaml_cli.notes import note
from leaml_cli.numerics.matrices import entries

MOST_CATEGORIES = 1000
# Squared distances must stay within float32.
LARGEST = 1e15


def split_identifiers(
    table: Table, given: str | None, keep: Sequence[str] = ()
) -> tuple[Table, Identifiers | None]:
    """The table without its identifier columns, and the one to carry to the output."""
    found = table.resolve([given]) if given else []
    settled = {plain(name) for name in (*keep, *found)}
    # A nameless first column is the row numbers that pandas and R add, so it comes last.
    for name in sorted(table.names, key=lambda n: (not n, not sounds_like_identifier(n))):
        if plain(name) not in settled and _identifies(table, name):
            note(f"{name or 'The first column'} is taken as an identifier, not as a feature.")
            found.append(name)
    return table.without(found), Identifiers(found[0], table.text(found[0])) if found else None


def _identifies(table: Table, name: str) -> bool:
    rows = table.values.shape[0]
    if sounds_like_identifier(name):
        if len(np.unique(table.column(name))) <= rows / 2:
            return False
        measured = (re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", value) for value in table.text(name))
        return not (plain(name) == "index" and any(measured))
    is_text = name in table.categories and name not in table.problems
    return (
        is_text
        and rows > 3
        and not _holds_numbers(table, name)
        and len(set(table.text(name))) == rows
    )


def choose_features(table: Table) -> list[Feature]:
    """What each column is, leaving out text that names rows rather than describes them."""
    table.check_usable()
    features, rows = [], table.values.shape[0]
    for name in table.names:
        words = table.categories.get(name)
        if words is None or _holds_numbers(table, name):
            features.append(Feature(name))
            continue
        count = len(set(map(_category, words)))
        most = MOST_CATEGORIES if name in table.nominal else min(MOST_CATEGORIES, rows // 2)
        if count > max(most, 3):
            note(f"{name} is text with {count:,} different values, so it is not used as a feature.")
        else:
            features.append(Feature(name, tuple(sorted(set(map(_category, words))))))
            note(
                f"{name} is nominal, and became {count} 0/1 columns."
                if count > 2
                else f"{name} has two values, and became a 0/1 column."
            )
    if not features:
        raise InputError(f"{table.source} has no column to use as a feature.")
    return features


def _category(word: str) -> str:
    return plain(word).removesuffix(".")


def _holds_numbers(table: Table, name: str) -> bool:
    """As it would in a CSV file, a nominal column of numbers or of yes and no keeps its values."""
    return all(number(word) is not None for word in table.categories[name])


def encode(table: Table, features: list[Feature]) -> Matrix:
    """X, from a table that has the features' columns in their order."""
    table.check_usable()
    made = {
        j: _columns(table, name, feature)
        for j, (name, feature) in enumerate(zip(table.names, features, strict=True))
        if feature.categories or name in table.categories
    }
    _check_sizes(table)
    if not made:
        return table.values
    kept = [j for j in range(len(features)) if j not in made]
    parts = [table.values[:, kept], *made.values()]
    order = np.argsort([*kept, *(j for j, part in made.items() for _ in part.T)], kind="stable")
    if sparse.issparse(table.values):
        return sparse.hstack(list(map(sparse.csr_array, parts)), format="csr")[:, order]
    return np.ascontiguousarray(np.hstack(parts)[:, order])


def _columns(table: Table, name: str, feature: Feature) -> Array:
    if feature.categories is None:
        meanings = [number(word) for word in table.categories[name]]
        values = table.recoded(name, [np.inf if m is None else m for m in meanings])
        for row in np.flatnonzero(np.isinf(values)):
            raise InputError(
                f"{table.place(row)}: {name!r} is {table.text(name)[row]!r}, but should be "
                "a number."
            )
        return values[:, None]
    places = {word: i for i, word in enumerate(feature.categories)}
    words = [_category(word) for word in table.text(name)]
    if unseen := sorted(set(words) - set(places) - {""}):
        note(
            f"{name} has values that the training rows lack, such as {unseen[0]!r}. "
            "They count as missing."
        )
    codes = np.array([places.get(word, np.nan) for word in words])[:, None]
    if len(places) <= 2:
        return codes
    return np.where(np.isnan(codes), np.nan, codes == np.arange(len(places)))


def _check_sizes(table: Table) -> None:
    values = entries(table.values)
    if (
        max(np.fmax.reduce(values, None, initial=0), -np.fmin.reduce(values, None, initial=0))
        > LARGEST
    ):
        row, j = (index[0] for index in (abs(table.values) > LARGEST).nonzero())
        raise InputError(
            f"{table.place(row)}: {table.names[j]!r} is {table.values[row, j]:g}, and the limit is "
            f"±{LARGEST:g}. Rescale or ignore the column, or leave the cell empty if it is missing."
        )
