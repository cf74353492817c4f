"""A data set from a user's files, and new rows in the same columns."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.datasets import variables
from leaml_cli.datasets.dataset import Dataset, Identifiers
from leaml_cli.datasets.features import choose_features, encode
from leaml_cli.datasets.identifiers import find_identifiers
from leaml_cli.datasets.labels import read_labels
from leaml_cli.datasets.leaks import labels_in_disguise, name_giveaways
from leaml_cli.datasets.readers.formats import Content, read_file
from leaml_cli.datasets.readers.sheet import Expected, Sheet, unnamed
from leaml_cli.datasets.rows import Rows, read_rows
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError
from leaml_cli.notes import note
from leaml_cli.numerics.matrices import dense


def read_dataset(spec: DataSpec, content: Content | None = None, vetted: bool = False) -> Dataset:
    """The rows of `spec.path`, then any test rows. A `vetted` set is not searched for leaks."""
    path = spec.path
    assert path
    content = content or read_file(path, spec)
    parts = variables.parts(content, spec)
    rows = read_rows(content, path, spec.label_path, spec, parts[0])
    logical, truth = _labels(rows, spec)
    names, Y = rows.labels[0].names, truth if logical is None else logical
    assert Y is not None
    texts = rows.features.resolve(spec.text)
    if not (vetted or (spec.features and isinstance(content, Sheet))):
        leaks = labels_in_disguise(rows.features.without(texts), Y, names)
        rows.leave_out(leaks, "it is the labels in another form")
    features, unusable = choose_features(
        rows.features, texts, rows.features.names * bool(spec.features)
    )
    sheet = rows.features.select([feature.name for feature in features])
    if not vetted:
        name_giveaways(sheet.without([f.name for f in features if f.kind == "text"]), Y, names)
    X, prose = encode(sheet, features)
    data = Dataset(
        *(X, logical, truth, names, features, sheet.named, rows.ids),
        texts=prose,
        groups=rows.groups,
        ratings=rows.ratings,
        columns=rows.columns,
        label_columns=rows.label_columns,
        decimal=sheet.decimal,
        left_out=rows.left_out | unusable,
    )
    if not spec.test_path and len(parts) == 1:
        return data
    if spec.test_path:
        content = read_file(spec.test_path, spec, _expected(spec, data))
        parts = variables.parts(content, spec)
    if isinstance(content, Sheet) and content.named and data.named:
        spec = spec.model_copy(update={"features": sheet.names})  # as in the training rows
    label_path = spec.test_label_path if spec.test_path else spec.label_path
    return _joined(
        data, read_rows(content, spec.test_path or path, label_path, spec, parts[-1]), spec
    )


def _labels(rows: Rows, spec: DataSpec) -> tuple[Array | None, Array | None]:
    kind = spec.labels_are
    if rows.ratings and not kind:
        kind = "weights" if (rows.ratings.values % 1).any() else "votes"
    return read_labels(rows.labels, kind)


def _expected(spec: DataSpec, like: Dataset) -> Expected:
    names = [feature.name for feature in like.features] if like.named else []
    reading = spec.model_copy(update={"id": like.ids and like.ids.name, "features": names})
    texts = [feature.name for feature in like.features if feature.kind != "number"]
    return Expected(reading, texts, like.decimal)


def read_new_rows(path: Path, spec: DataSpec, like: Dataset) -> Dataset:
    """Rows to predict, with the features of `like`, which `spec` describes."""
    content = read_file(path, spec, _expected(spec.model_copy(update={"labels": None}), like))
    if isinstance(content, dict):
        part = variables.parts(content, spec, labelled=False)[-1]
        X = variables.features(str(path), content, spec, part)
        turn = X.shape[1] != len(like.columns) == X.shape[0]
        content = unnamed(str(path), variables.turned(X) if turn else X)
    sheet = _headed_like(content, like)
    used = sheet.resolve([feature.name for feature in like.features])
    own = sheet.matching(like.ids.name) if like.ids else []
    keys = own or find_identifiers(sheet.without(used))
    ids = Identifiers(keys[0], sheet.text(keys[0])) if keys else None
    X, texts = encode(sheet.select(used), like.features)
    unused = sheet.without([*used, *keys[:1], *like.columns]).names
    left_out = dict.fromkeys(unused, "the training rows lack it")
    return replace(like, X=X, texts=texts, ids=ids, logical=None, truth=None, left_out=left_out)


def _headed_like(sheet: Sheet, data: Dataset) -> Sheet:
    """Without names in both files, columns go by position: all, or without the labels."""
    if sheet.named and data.named:
        return sheet
    labels, features = set(data.label_columns), [feature.name for feature in data.features]
    unlabelled = [name for name in data.columns if name not in labels]
    wanted = {*features, data.ids and data.ids.name}
    keyed = [name for name in unlabelled if name in wanted]
    for trimmed in (sheet, sheet.without(find_identifiers(sheet) if sheet.named else [])):
        for names in (features, unlabelled, keyed, data.columns):
            if len(names) == len(trimmed.names):
                return trimmed.renamed(names)
    raise InputError(
        f"{sheet.source} has {len(sheet.names)} features, but the training rows have "
        f"{len(features)}. Without names in both files, they are matched by position."
    )


def _joined(train: Dataset, test: Rows, spec: DataSpec) -> Dataset:
    tagged = (
        len(train.label_columns) != len(train.label_names)
        or train.label_columns[:1] != train.label_names[:1]
    )
    test.labels = [_in_order(sheet, train.label_names, tagged) for sheet in test.labels]

    def stacked(above: Array | None, below: Array | None) -> Array | None:
        if above is None or below is None or above.shape[1:] != below.shape[1:]:
            return None
        return np.concatenate([above, below])

    logical, truth = map(stacked, (train.logical, train.truth), _labels(test, spec))
    if logical is None and truth is None:
        raise InputError(f"The labels of {test.labels[0].source} are not like the training rows'.")
    sheet = _headed_like(test.features, train)
    X, texts = encode(sheet.select(sheet.resolve([f.name for f in train.features])), train.features)
    ids = train.ids and test.ids and Identifiers(train.ids.name, train.ids.values + test.ids.values)
    return replace(
        train,
        X=_stacked(train.X, X),
        logical=logical,
        truth=truth,
        texts=stacked(train.texts, texts),
        groups=stacked(train.groups, test.groups),
        ratings=None,
        ids=ids,
        n_train=train.X.shape[0],
    )


def _in_order(labels: Sheet, names: list[str], tagged: bool) -> Sheet:
    """The test rows' labels as the training rows have them. A tag need not occur in both."""
    if not labels.named:
        return labels
    if not (tagged or labels.labels):
        return labels.select(labels.resolve(names))
    found = {name: labels.matching(name) for name in names}
    if unseen := labels.without([own[0] for own in found.values() if own]).names:
        note(
            f"{labels.source} has labels that the training rows lack, such as {unseen[0]!r}. "
            "They are not scored."
        )
    columns = [labels.column(own[0]) if own else np.zeros(labels.rows) for own in found.values()]
    return replace(labels, names=names, values=np.column_stack(columns))


def _stacked(above: Matrix, below: Matrix) -> Matrix:
    if sparse.issparse(above):
        return sparse.vstack([above, sparse.csr_array(below)], format="csr")
    return np.vstack([above, dense(below)])
