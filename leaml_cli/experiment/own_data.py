"""One method on one file of a user's, with no config."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.datasets.binarise import binarise
from leaml_cli.datasets.dataset import Dataset, Identifiers
from leaml_cli.errors import InputError
from leaml_cli.experiment.catalogue import Role, resolved_params
from leaml_cli.experiment.columns import Chosen
from leaml_cli.experiment.fitting import Recipe, Step
from leaml_cli.experiment.workers import available_memory
from leaml_cli.notes import note
from leaml_cli.numerics.matrices import blocks
from leaml_cli.output import guard_formula, replacing


def make_step(method: str, params: Mapping[str, Any], role: Role, seed: int) -> Step:
    """`method` is a shipped name, or "module:Name" for a class in the current folder."""
    chosen = Chosen.of(method, method if ":" in method else None, role, Path())
    return Step(chosen.cls, resolved_params(chosen.cls, params, seed))


def logical_labels(data: Dataset, takes_votes: bool = False) -> Array:
    """All that a method is shown of the labels."""
    if takes_votes and data.logical is None and data.votes is not None:
        return data.votes
    if data.logical is not None:
        if data.truth is not None:
            note("The file's true distributions are not used: the method sees its 0/1 labels.")
        return data.logical.astype(float)
    assert data.truth is not None
    kind = "distributions" if data.votes is None else "counts of votes"
    note(f"The labels are {kind}. The method sees only 0/1 labels made from them.")
    return binarise(data.truth).astype(float)


def check_memory(step: Step, data: Dataset) -> None:
    needed = Recipe(step).memory(data.X.shape[0], data.X.shape[1], len(data.label_names))
    if needed > (free := available_memory()):
        raise InputError(
            f"{step.cls.__name__} needs about {needed / 1e9:.3g} GB of memory for this file, and "
            f"{free / 1e9:.3g} GB is available."
        )


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    if path.exists() and any(path.samefile(other) for other in inputs):
        raise InputError(f"{path} is an input, and would be overwritten. Choose another output.")
    if path.suffix.lower() not in (".csv", ".tsv", ".txt", ""):
        raise InputError(f"The output is CSV or TSV text, so name it {path.with_suffix('.csv')}.")


def write_rows(
    path: Path, ids: Identifiers | None, labels: list[str], groups: Mapping[str, Array]
) -> None:
    """Each group of columns is an (n, c) array, headed by the labels' names and its suffix."""
    header = [*([ids.name] if ids else []), *(n + suffix for suffix in groups for n in labels)]
    for name, count in Counter(header).items():
        if count > 1:
            raise InputError(f"Two columns of the output would be named {name!r}. Rename one.")
    with replacing(path) as file:
        # Without the byte-order mark, Excel garbles other text than ASCII.
        plain = all(map(str.isascii, [*header, *(ids.values if ids else [])]))
        text = io.TextIOWrapper(file, "utf-8" if plain else "utf-8-sig", newline="")
        writer = csv.writer(
            text, delimiter="\t" if path.suffix.lower() == ".tsv" else ",", lineterminator="\n"
        )
        writer.writerow(map(guard_formula, header))
        for rows in blocks(len(groups[""]), len(header), 2**18):
            columns = [
                column for array in groups.values() for column in np.transpose(array[rows]).tolist()
            ]
            first = [map(guard_formula, ids.values[rows])] if ids else []
            writer.writerows(zip(*first, *columns, strict=True))
        text.detach()
