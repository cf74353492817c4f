"""Matching the rows of two files."""

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.datasets.identifiers import find_identifiers
from leaml_cli.datasets.readers.sheet import Sheet, plain, sounds_like_index
from leaml_cli.errors import InputError
from leaml_cli.notes import note


def rows_by_key(sheet: Sheet, column: str, wanted: list[str]) -> Array:
    """The row of `sheet` that has each of the wanted keys."""
    if (keys := sheet.text(column)) == wanted:
        return np.arange(len(keys))
    rows = {key: row for row, key in enumerate(keys)}
    for row, key in enumerate(keys):
        if rows[key] != row:
            raise InputError(
                f"{sheet.place(row)}: {column!r} is {key!r} here and again further down, so the "
                "rows cannot be matched by it."
            )
    for key in wanted:
        if key not in rows:
            raise InputError(f"{sheet.source} has no row for {key!r} in {column!r}.")
    return np.array([rows[key] for key in wanted])


def aligned(labels: Sheet, features: Sheet, given: str | None) -> tuple[Sheet, str | None]:
    """A file of labels in the features' row order, less its keys; and the features' key."""
    names = features.names if labels.named and features.named else []
    shared = {n: other for n in names for other in labels.matching(n) if plain(n) == plain(other)}
    ours, theirs = find_identifiers(features), find_identifiers(labels)
    keys = [
        name for name in [*ours, *shared] if name in shared and features.differs_on_every_row(name)
    ]
    keys.sort(key=sounds_like_index)
    key = features.resolve([given])[0] if given else next(iter(keys or ours), None)
    own = shared.get(key) if key is not None else None
    if own is None and key is not None:  # the same keys may stand under another heading
        wanted = set(features.text(key))
        others = (n for n in theirs if not sounds_like_index(n) and wanted & set(labels.text(n)))
        own = next(others, None)
    if key is not None and own is not None:
        order = rows_by_key(labels, own, features.text(key))
        if unused := labels.rows - len(set(order.tolist())):
            note(f"{unused:,} rows of {labels.source} are not in {features.source}, and not used.")
        labels = labels.take(order)
    if labels.rows != features.rows:
        raise InputError(
            f"{features.source} has {features.rows} rows, but {labels.source} has {labels.rows}."
        )
    for name, other in shared.items():
        if not sounds_like_index(name) and features.text(name) != labels.text(other):
            raise InputError(
                f"{features.source} and {labels.source} both have {name!r}, and their rows "
                "disagree on it. Name the column that matches their rows, with `id` or --id, or "
                "rename one."
            )
    keyed = [own] if own is not None else []
    return labels.without([*keyed, *theirs]), key if keyed else None
