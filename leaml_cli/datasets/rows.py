"""The rows of one file or a pair of files: which columns are labels, and which name the rows."""

from dataclasses import dataclass, field, replace
from os.path import commonprefix
from pathlib import Path

import numpy as np

from leaml_cli.arrays import Array, Matrix
from leaml_cli.datasets import variables
from leaml_cli.datasets.dataset import Identifiers, Ratings
from leaml_cli.datasets.identifiers import find_identifiers
from leaml_cli.datasets.joining import aligned
from leaml_cli.datasets.labels import known_rows, label_sheet
from leaml_cli.datasets.raters import by_item, first_rows, one_row_each
from leaml_cli.datasets.readers.formats import Content, read_file
from leaml_cli.datasets.readers.sheet import Sheet, unnamed
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError
from leaml_cli.notes import note

_MOST_HINTED = 30


@dataclass
class Rows:
    features: Sheet  # every column that may yet be a feature
    labels: list[Sheet]
    columns: list[str]  # all of the features' file
    label_columns: list[str] = field(default_factory=list)
    ids: Identifiers | None = None
    groups: Array | None = None
    ratings: Ratings | None = None
    left_out: dict[str, str] = field(default_factory=dict)

    def leave_out(self, names: list[str], why: str) -> None:
        self.left_out |= dict.fromkeys(names, why)
        self.features = self.features.without(names)


def read_rows(
    content: Content, path: Path, label_path: Path | None, spec: DataSpec, part: variables.Part
) -> Rows:
    if isinstance(content, dict):
        X = variables.features(str(path), content, spec, part)
        sheet = unnamed(str(path), X)
    else:
        sheet = content
    label_content, key = read_file(label_path, spec) if label_path else content, spec.id
    if isinstance(label_content, dict):
        rows = _from_matrices(sheet, label_content, str(label_path or path), spec, part)
    elif label_path:
        labels, key = aligned(label_content, sheet, spec.id)
        labels = labels.select(label_columns(labels, spec)) if spec.labels else labels
        if not labels.named:
            labels = replace(
                unnamed(labels.source, labels.values, "label"), positions=labels.positions
            )
        also = [name for name in sheet.names if sheet.named and name in labels.names]
        rows = Rows(sheet.without(also), [labels], sheet.names, also)
    else:
        names = label_columns(sheet, spec)
        rows = Rows(sheet.without(names), [sheet.select(names)], sheet.names, names)
    rows.labels = [label_sheet(labels, spec) for labels in rows.labels]
    if not (known := known_rows(rows.labels, spec)).all():
        note(f"{path}: {np.sum(~known):,} rows with an unknown label were left out.")
        rows.labels = [labels.take(np.flatnonzero(known)) for labels in rows.labels]
    _set_aside(
        rows,
        spec if isinstance(content, Sheet) else spec.model_copy(update={"features": []}),
        key or spec.id,
        known,
    )
    return rows


def _set_aside(rows: Rows, spec: DataSpec, key: str | None, known: Array) -> None:
    """Take the identifiers, raters, groups and ignored columns out of the features."""
    sheet = rows.features
    named = {
        role: sheet.resolve([name])[0]
        for role, name in {"id": key, "rater": spec.rater, "group": spec.group}.items()
        if name is not None
    }
    wanted = sheet.resolve([*spec.features, *spec.text])
    ignored = sheet.resolve(spec.ignore)
    found = [] if spec.rater else find_identifiers(sheet.without([*wanted, *ignored]))
    sheet = sheet if known.all() else sheet.take(np.flatnonzero(known))
    if spec.rater:
        (labels,) = rows.labels
        summed, rows.ratings, item = by_item(
            labels, sheet.text(named["id"]), sheet.text(named["rater"])
        )
        keys = sheet.select([*dict.fromkeys(named.values())]).take(first_rows(item))
        (sheet, varying), rows.labels = one_row_each(sheet.without(keys.names), item), [summed]
        rows.left_out |= dict.fromkeys(varying, "it differs between an item's ratings")
        if lost := set(varying) & set(wanted):
            raise InputError(
                f"{sheet.source}: {lost.pop()!r} differs between the ratings of one item."
            )
        found = find_identifiers(sheet.without([*wanted, *ignored]))
    else:
        keys = sheet
    if (own := named.get("id", next(iter(found), None))) is not None:
        rows.ids = Identifiers(own, keys.text(own))
    elif not known.all():  # or an output could not be matched to the file's rows
        rows.ids = Identifiers("input_row", [str(row + 1) for row in np.flatnonzero(known)])
    rows.groups = np.array(keys.text(named["group"]), object) if spec.group else None
    rows.features = sheet.without([*named.values(), *ignored, *([own] if own is not None else [])])
    rows.leave_out(
        [n for n in found if n in rows.features.names], "it only names or numbers the rows"
    )
    if spec.features:
        rows.features = rows.features.select([name for name in wanted if name not in ignored])


def _from_matrices(
    features: Sheet, content: dict[str, Matrix], source: str, spec: DataSpec, part: variables.Part
) -> Rows:
    labels = []
    for name, Y in variables.labels(source, content, spec, part).items():
        if Y is features.values:
            raise InputError(
                f"{source} has one matrix. Give the labels' file: `label_path`, or --label-file."
            )
        turn_x, turn_y = variables.orient(source, features.values, Y, spec.transposed)
        features = (
            unnamed(features.source, variables.turned(features.values)) if turn_x else features
        )
        labels.append(unnamed(f"{name} in {source}", variables.turned(Y) if turn_y else Y, "label"))
    return Rows(features, labels, features.names)


def label_columns(sheet: Sheet, spec: DataSpec) -> list[str]:
    if isinstance(given := spec.labels, int):
        if abs(given) > len(sheet.names):
            raise InputError(
                f"{sheet.source} has {len(sheet.names)} columns, so not {abs(given)} labels."
            )
        return sheet.names[:given] if given > 0 else sheet.names[given:]
    if given or sheet.labels:
        return sheet.resolve(given) if given else sheet.labels or []
    raise InputError(
        f"{sheet.source} does not say which columns are labels. Name them, or a column of tags: "
        "`labels: [a, b]` in a config, or --labels a,b. A count also serves: -3 is the last three."
        + _hint(sheet)
    )


def _hint(sheet: Sheet) -> str:
    """The columns of 0 and 1, in a form that can be pasted whole."""
    other = np.asarray(((sheet.values != 0) != (sheet.values == 1)).sum(axis=0)).ravel()
    names = [
        n for n, odd in zip(sheet.names, other, strict=True) if not (odd or n in sheet.categories)
    ]
    if len(names) <= _MOST_HINTED:
        return f" These hold only 0 and 1: {','.join(names)}" * bool(names)
    pattern = commonprefix(names) + "*"  # noqa: RUF071
    if names in (sheet.names[-len(names) :], sheet.names[: len(names)]):
        option = str(len(names) if names[0] == sheet.names[0] else -len(names))
    else:
        option = f"'{pattern}'" if sheet.matching(pattern) == names else ",".join(names)
    return f" {len(names):,} columns hold only 0 and 1: --labels {option}"
