"""Feature columns as numbers and text, made the same way for training rows and new ones."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.datasets.dataset import Feature
from leaml_cli.datasets.readers.sheet import Sheet, plain_value
from leaml_cli.datasets.readers.spelling import is_prose, number, truth_values
from leaml_cli.errors import InputError
from leaml_cli.notes import note
from leaml_cli.numerics.matrices import entries

MOST_CATEGORIES = 1000
# Squared distances must stay within float32.
LARGEST = 1e15


def choose_features(
    sheet: Sheet, texts: Collection[str], named: Collection[str]
) -> tuple[list[Feature], dict[str, str]]:
    """What each column is, and why the others are left out. `named` were asked for."""
    features, left_out, prose = [], {}, []
    sheet.without([*texts, *sheet.lists]).check_usable()
    ticks = _numeric_ticks(sheet)
    blank: ArrayLike = (
        np.isnan(sheet.values).all(axis=0) if isinstance(sheet.values, np.ndarray) else []
    )
    empty = {sheet.names[j] for j in np.flatnonzero(blank)}
    for name in sheet.names:
        if name in texts:
            if not any(sheet.text(name)):
                raise InputError(f"{sheet.source}: the text column {name!r} is empty.")
            features.append(Feature(name, "text"))
        elif name in empty:
            left_out[name] = "it is empty"
        elif name in sheet.lists:
            left_out[name] = "it holds lists"
        elif name in ticks:
            features.append(Feature(name, "tick", (ticks[name],)))
        elif name not in sheet.categories or sheet.numbers(name) is not None:
            features.append(Feature(name))
        elif feature := _categorical(sheet, name):
            features.append(feature)
        elif name in named:
            features.append(Feature(name, "text"))
        else:
            left_out[name] = "it is free text, which --text would use"
            prose += [name] if is_prose(sheet.categories[name], words=1.5) else []
    constant = (
        f.kind != "text" and np.ptp(np.nan_to_num(sheet.column(f.name), nan=-1)) == 0
        for f in features
    )
    if prose and all(constant):
        features += [Feature(name, "text") for name in prose]
        left_out = {name: why for name, why in left_out.items() if name not in prose}
    return features, left_out


def _numeric_ticks(sheet: Sheet) -> dict[str, str]:
    """Columns of one number and empty cells, which filling in would make constant."""
    if not isinstance(values := sheet.values, np.ndarray):
        return {}
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    marked = np.flatnonzero((low == high) & np.isnan(values).any(axis=0))
    return {
        name: f"{low[j]:.15g}" for j in marked if (name := sheet.names[j]) not in sheet.categories
    }


def _categorical(sheet: Sheet, name: str) -> Feature | None:
    words = sheet.categories[name]
    categories = sorted(set(map(plain_value, words)))
    most = MOST_CATEGORIES if name in sheet.nominal else min(MOST_CATEGORIES, sheet.rows // 2)
    if len(categories) > max(most, 3) or (len(categories) == sheet.rows > 1 and is_prose(words)):
        return None
    if len(categories) < len(words):
        note(f"{name} has values that differ only in case, spaces or a dot. They count as one.")
    if len(categories) == 1 and np.isnan(sheet.column(name)).any():
        return Feature(name, "tick", tuple(categories))
    if len(categories) == 2 and truth_values(categories) == [1, 0]:
        categories.reverse()
    return Feature(name, "category", tuple(categories))


def encode(sheet: Sheet, features: list[Feature]) -> tuple[Matrix, Array | None]:
    """The numbers and the free text, from a sheet that has the features' columns in their order."""
    pairs = list(zip(sheet.names, features, strict=True))
    texts = [sheet.text(name) for name, feature in pairs if feature.kind == "text"]
    sheet.without([name for name, feature in pairs if feature.kind != "number"]).check_usable()
    made = {
        j: _columns(sheet, name, feature)
        for j, (name, feature) in enumerate(pairs)
        if feature.kind != "number" or name in sheet.categories
    }
    _check_sizes(sheet.without([sheet.names[j] for j in made]))
    X = sheet.values
    if made:
        kept = [j for j in range(len(features)) if j not in made]
        parts = [X[:, kept], *made.values()]
        order = np.argsort([*kept, *(j for j, part in made.items() for _ in part.T)], kind="stable")
        if sparse.issparse(X):
            X = sparse.hstack(list(map(sparse.csr_array, parts)), format="csr")[:, order]
        else:
            X = np.ascontiguousarray(np.hstack(parts)[:, order])
    if texts:
        return X, np.array(texts, dtype=object).T
    return X if X.shape[1] else np.zeros((sheet.rows, 1)), None  # no method takes no column


def _columns(sheet: Sheet, name: str, feature: Feature) -> Array:
    if feature.kind == "text":
        return np.empty((sheet.rows, 0))
    if feature.kind == "number":
        return sheet.numbers_or_error(name)[:, None]
    cells = sheet.text(name)
    places = _places(sorted(set(cells) - {""}), feature)
    if unseen := [word for word, place in places.items() if np.isnan(place)]:
        note(
            f"{name} has values that the training rows lack, such as {unseen[0]!r}. "
            "They count as missing."
        )
    empty = 0 if feature.kind == "tick" else np.nan
    codes = np.array([places.get(cell, empty) for cell in cells])[:, None]
    if len(feature.categories) <= 2:
        return codes
    return np.where(np.isnan(codes), np.nan, codes == np.arange(len(feature.categories)))


def _places(words: list[str], feature: Feature) -> dict[str, float]:
    """Each word's place among the categories. Another file may spell yes and no another way."""
    known = feature.categories
    places = {word: float(i + (feature.kind == "tick")) for i, word in enumerate(known)}
    yes_and_no = feature.kind == "tick" or truth_values(known) == [0, 1]
    found = {}
    for word in words:
        meaning = (truth_values([word]) or [np.nan])[0] if yes_and_no else np.nan
        same_number = (p for w, p in places.items() if number(w) == (number(word) or np.nan))
        found[word] = (
            places[plain_value(word)] if plain_value(word) in places else next(same_number, meaning)
        )
    return found


def _check_sizes(sheet: Sheet) -> None:
    values = entries(sheet.values)
    if (
        max(np.fmax.reduce(values, None, initial=0), -np.fmin.reduce(values, None, initial=0))
        > LARGEST
    ):
        row, j = (index[0] for index in (abs(sheet.values) > LARGEST).nonzero())
        raise InputError(
            f"{sheet.place(row)}: {sheet.names[j]!r} is {sheet.values[row, j]:g}, and the limit is "
            f"±{LARGEST:g}. Rescale or ignore the column, or leave the cell empty if it is missing."
        )
