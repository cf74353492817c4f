"""A data set from a user's files: which columns are what, and how two files fit together."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.datasets import variables
from leaml_cli.datasets.dataset import Dataset, Feature, Identifiers
from leaml_cli.datasets.features import choose_features, encode, split_identifiers
from leaml_cli.datasets.labels import read_labels, truth_among
from leaml_cli.datasets.readers.formats import read_file
from leaml_cli.datasets.readers.table import Table, unnamed
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError
from leaml_cli.numerics.matrices import dense

Content = Table | dict[str, Matrix]


class _Rows(NamedTuple):
    features: Table
    labels: list[Table]
    ids: Identifiers | None


def read_dataset(spec: DataSpec) -> Dataset:
    """The rows of `spec.path`, followed by any test rows."""
    assert spec.path
    content = read_file(spec.path, spec)
    parts = _parts(content, spec)
    train = _rows(spec.path, content, spec.label_path, spec, parts[0])
    table, (logical, truth) = train.features, read_labels(train.labels)
    if logical is not None and table.named and not spec.features:
        table = table.without(truth_among(table, logical))
    features = choose_features(table)
    X = encode(table.select([feature.name for feature in features]), features)
    data = Dataset(X, logical, truth, train.labels[0].names, features, table.named, train.ids)
    if spec.test_path:
        content = read_file(spec.test_path, spec, _nominal(features))
        part = _parts(content, spec)[-1]
        return _joined(
            data, _rows(spec.test_path, content, spec.test_label_path, spec, part, _headings(data))
        )
    if len(parts) == 2:
        return _joined(data, _rows(spec.path, content, spec.label_path, spec, "test"))
    return data


def read_new_rows(path: Path, spec: DataSpec, like: Dataset) -> tuple[Matrix, Identifiers | None]:
    """The features of rows to predict, in the columns of `like`, which `spec` describes."""
    id_name = like.ids and like.ids.name
    reading = spec.model_copy(update={"id": id_name, "labels": None, "features": _headings(like)})
    content = read_file(path, reading, _nominal(like.features))
    if isinstance(content, dict):
        part = _parts(content, spec)[-1]
        (X,) = variables.require(str(path), content, "features", spec.features, part).values()
        if X.shape[1] != len(like.features) == X.shape[0]:
            X = _turned(X)
        return _like(unnamed(str(path), X), like), None
    if not (content.named and like.named) and len(content.names) != len(like.features):
        content = content.without(_label_columns(content, spec, needed=False))
    used = _headings(like) if like.named else []
    own_id = id_name if id_name and content.matching(id_name) else None
    features, ids = split_identifiers(content, own_id, keep=used)
    return _like(features, like), ids


def _headings(data: Dataset) -> list[str]:
    return [feature.name for feature in data.features]


def _nominal(features: list[Feature]) -> list[str]:
    return [feature.name for feature in features if feature.categories]


def _parts(content: Content, spec: DataSpec) -> list[variables.Part]:
    """Which of train and test the file has features for. A file of all rows has neither."""
    if isinstance(content, Table):
        return [""]
    parts: list[variables.Part] = ["", "train", "test"]
    found = [part for part in parts if variables.pick(content, "features", spec.features, part)]
    return [""] if "" in found or not found else found


def _rows(
    path: Path,
    content: Content,
    label_path: Path | None,
    spec: DataSpec,
    part: variables.Part,
    known: Sequence[str] = (),
) -> _Rows:
    """`known` names columns that are features in the training rows, and so here too."""
    label_content = read_file(label_path, spec) if label_path else content
    source, ids = str(label_path or path), None
    if isinstance(content, dict):
        (X,) = variables.require(str(path), content, "features", spec.features, part).values()
        features = unnamed(str(path), X)
    else:
        features = content
    if isinstance(label_content, dict):
        given = spec.labels if isinstance(spec.labels, list) else []
        labels = []
        for name, Y in variables.require(source, label_content, "labels", given, part).items():
            if Y is features.values:
                raise InputError(
                    f"{path} has one matrix. Give the labels' file: `label_path`, or --label-file."
                )
            turn_x, turn_y = variables.orient(source, features.values, Y, spec.transposed)
            features = unnamed(str(path), _turned(features.values)) if turn_x else features
            labels.append(unnamed(f"{name} in {source}", _turned(Y) if turn_y else Y, "label"))
    elif not label_path:
        labels = [label_content.select(_label_columns(label_content, spec))]
        features = features.without(labels[0].names)
    features = features.without(features.resolve(spec.ignore))
    if isinstance(content, Table):
        chosen = features.resolve(spec.features)
        features, ids = split_identifiers(features, spec.id, keep=[*chosen, *known])
        features = features.select(chosen) if chosen else features
    if label_path and isinstance(label_content, Table):
        labels = [_aligned(label_content, features, ids, spec)]
    return _Rows(features, labels, ids)


def _turned(matrix: Matrix) -> Matrix:
    return np.ascontiguousarray(matrix.T) if isinstance(matrix, np.ndarray) else matrix.T.tocsr()


def _label_columns(table: Table, spec: DataSpec, needed: bool = True) -> list[str]:
    if isinstance(given := spec.labels, int):
        if abs(given) > len(table.names):
            raise InputError(
                f"{table.source} has {len(table.names)} columns, so not {abs(given)} labels."
            )
        return table.names[:given] if given > 0 else table.names[given:]
    if given and (needed or table.named):
        return table.resolve(given)
    if table.labels or not needed:
        return table.labels or []
    binary = [n for n in table.names[-200:] if np.isin(table.column(n), (0, 1)).all()]
    raise InputError(
        f"{table.source} does not say which columns are labels. Name them: `labels: [a, b]` in a "
        "config, or --labels a,b. A count also serves: -3 is the last three."
        + (f" These hold only 0 and 1: {','.join(binary[-30:])}" if binary else "")
    )


def _aligned(labels: Table, features: Table, ids: Identifiers | None, spec: DataSpec) -> Table:
    """A file of labels, in the features' row order: by identifier if it has them, else as it is."""
    labels, own = split_identifiers(labels, ids.name if ids and labels.matching(ids.name) else None)
    if ids and own:
        rows = {key: row for row, key in enumerate(own.values)}
        if len(rows) < len(own.values):
            raise InputError(f"{labels.source} repeats an identifier in {own.name!r}.")
        for row, key in enumerate(ids.values):
            if key not in rows:
                raise InputError(f"{features.place(row)}: {labels.source} has no row for {key!r}.")
        order = np.array([rows[key] for key in ids.values])
        positions = None if labels.positions is None else labels.positions[order]
        labels = replace(labels, values=labels.values[order], positions=positions)
    if labels.values.shape[0] != features.values.shape[0]:
        raise InputError(
            f"{features.source} has {features.values.shape[0]} rows, but {labels.source} has "
            f"{labels.values.shape[0]}."
        )
    labels = labels.select(_label_columns(labels, spec)) if spec.labels else labels
    if labels.named:
        return labels
    return replace(unnamed(labels.source, labels.values, "label"), positions=labels.positions)


def _like(table: Table, data: Dataset) -> Matrix:
    """The table's features as `data` has them: by name where both have names."""
    if table.named and data.named:
        table = table.select(table.resolve(_headings(data)))
    elif len(table.names) != len(data.features):
        raise InputError(
            f"{table.source} has {len(table.names)} features, but the training rows have "
            f"{len(data.features)}. Without names in both files, they are matched by position."
        )
    return encode(table, data.features)


def _joined(train: Dataset, test: _Rows) -> Dataset:
    labels = [t.select(t.resolve(train.label_names)) if t.named else t for t in test.labels]

    def stacked(above: Array | None, below: Array | None) -> Array | None:
        if above is None or below is None or above.shape[1] != below.shape[1]:
            return None
        return np.vstack([above, below])

    logical, truth = map(stacked, (train.logical, train.truth), read_labels(labels))
    if logical is None and truth is None:
        raise InputError(f"The labels of {labels[0].source} are not like the training rows'.")
    parts = [train.X, _like(test.features, train)]
    if sparse.issparse(train.X):
        X = sparse.vstack(list(map(sparse.csr_array, parts)), format="csr")
    else:
        X = np.vstack(list(map(dense, parts)))
    ids = train.ids and test.ids and Identifiers(train.ids.name, train.ids.values + test.ids.values)
    return replace(train, X=X, logical=logical, truth=truth, ids=ids, n_train=train.X.shape[0])
