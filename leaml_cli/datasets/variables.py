"""Which of a file's matrices are the features and the labels, and which way up they are."""

import re
from itertools import product
from typing import Literal

import numpy as np

from leaml_cli.arrays import Matrix
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError
from leaml_cli.names import suggest
from leaml_cli.notes import note
from leaml_cli.numerics.matrices import dense

Part = Literal["", "train", "test"]

_USUAL = {
    "features": ("features", "feature", "x", "data", "view", "views"),
    "labels": (
        *("labels", "label", "targets", "target", "y", "l", "d"),
        *("labeldistribution", "distribution", "logicallabel", "logicallabels"),
    ),
}


def parts(variables: object, spec: DataSpec, labelled: bool = True) -> list[Part]:
    """Which of train and test the file has rows for. A file of all rows has neither."""
    if not isinstance(variables, dict):
        return [""]
    every: list[Part] = ["", "train", "test"]
    found = [part for part in every if _pick(variables, "features", spec.features, part)]
    if "" in found or not found:
        return [""]
    if labelled and isinstance(spec.labels, list) and not spec.label_path:
        # Labels such as train_p_target are for that part alone.
        return [part for part in found if _pick(variables, "labels", spec.labels, part)] or found
    return found


def features(source: str, variables: dict[str, Matrix], spec: DataSpec, part: Part) -> Matrix:
    found = _require(source, variables, "features", spec.features, part)
    given = spec.labels if isinstance(spec.labels, list) else []
    sizes = {max(Y.shape) for Y in _pick(variables, "labels", given, part).values()}
    found = {name: X for name, X in found.items() if sizes & set(X.shape)} or found
    if len(found) > 1:
        raise InputError(f"{source}: the features could be {' or '.join(found)}. Name one.")
    return next(iter(found.values()))


def labels(
    source: str, variables: dict[str, Matrix], spec: DataSpec, part: Part
) -> dict[str, Matrix]:
    given = spec.labels if isinstance(spec.labels, list) else []
    found = _require(source, variables, "labels", given, part)
    shapes, taken = {frozenset(Y.shape) for Y in found.values()}, set(found)
    for role in _USUAL:
        taken |= {
            n
            for each in ("", "train", "test")
            for n in _pick(variables, role, spec.features * (role == "features"), each)
        }
    if others := [
        n
        for n, Y in variables.items()
        if frozenset(Y.shape) in shapes and n not in taken and not given
    ]:
        note(
            f"{source}: the labels are {' and '.join(found)}, but {' and '.join(others)} would fit "
            "too. `labels` in a config, or --labels, names another."
        )
    return found


def turned(matrix: Matrix) -> Matrix:
    return np.ascontiguousarray(matrix.T) if isinstance(matrix, np.ndarray) else matrix.T.tocsr()


def _pick(
    variables: dict[str, Matrix], role: str, given: list[str], part: Part
) -> dict[str, Matrix]:
    """The variables with the given names or, with none given, with the names usual for a role."""
    if exact := {
        name: variables[name] for name in given if name in variables and part in _bare(name)
    }:
        return exact
    stems = [_bare(name) for name in given] or _USUAL[role]
    spellings = {spelling for stem in stems for spelling in (part + stem, stem + part)}
    return {name: value for name, value in variables.items() if _bare(name) in spellings}


def _require(
    source: str, variables: dict[str, Matrix], role: str, given: list[str], part: Part
) -> dict[str, Matrix]:
    """As `_pick`, but there must be some."""
    found = _pick(variables, role, given, part)
    if not found and len(variables) == 1 and not given:
        found = variables
    if not found:
        which = f"named {given[0]!r}" if given else f"with a name that is usual for {role}"
        raise InputError(
            f"{source} has no matrix {which}. "
            f"Name it: `{role}: NAME` in a config, or --{role} NAME. "
            + suggest(given[0] if given else "", variables)
        )
    return found


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def orient(source: str, X: Matrix, Y: Matrix, transposed: bool | None) -> tuple[bool, bool]:
    """Whether the features, and whether the labels, are stored with a column for each row."""
    ways = [
        (bool(x), bool(y))
        for x, y in product((0, 1), repeat=2)
        if X.shape[x] == Y.shape[y] and transposed in (None, bool(y))
        if not (x and X.shape[0] == X.shape[1])  # square features are taken as they stand
    ]
    if not ways:
        raise InputError(
            f"{source}: the features are {X.shape[0]} x {X.shape[1]} and the labels "
            f"{Y.shape[0]} x {Y.shape[1]}, so they do not describe the same rows."
        )
    if len(ways) > 1:
        taller = [(x, y) for x, y in ways if Y.shape[y] > Y.shape[1 - y]]
        summing = [(x, y) for x, y in ways if np.allclose(dense(Y).sum(axis=1 - y), 1, atol=0.05)]
        ways = summing if len(summing) == 1 else taller
        # Equal shapes that are wider than tall are as likely to be few rows with many labels.
        if len(ways) != 1 or (ways == [(True, True)] != summing):
            raise InputError(
                f"{source}: the labels are {Y.shape[0]} x {Y.shape[1]}, and the features fit them "
                "either way up. Say whether they are stored labels x rows: `transposed: true` or "
                "`false` in a config, or --transposed or --not-transposed."
            )
    return ways[0]
