"""The file of one finished cell: an .npz of its predictions, with a summary in JSON."""

from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from leaml_cli.output import replacing
from leaml_cli.store.manifest import DatasetRecord


@dataclass(frozen=True)
class Predictions:
    """What a method gave for the scored rows, beside the truth, so a new metric needs no data."""

    rows: NDArray  # (m,) their positions in the data set
    truth: NDArray  # (m, c) distributions, or 0/1 labels in a multi-label run
    scores: NDArray  # (m, c) distributions, or label scores in a multi-label run
    decisions: NDArray | None = None  # (m, c) 0/1, in a multi-label run


class Summary(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    dataset: DatasetRecord
    seconds: float | None
    notes: list[str]
    metrics: dict[str, float] = {}
    metric_notes: list[str] = []
    scored_by: str = ""  # a digest of the metrics' source


def cell_path(folder: Path, key: str) -> Path:
    return folder / "cells" / f"{key}.npz"


def write_cell(path: Path, predictions: Predictions, summary: Summary) -> None:
    arrays = {name: value for name, value in vars(predictions).items() if value is not None}
    with replacing(path) as file:
        np.savez(file, summary=np.bytes_(summary.model_dump_json().encode()), **arrays)


def read_cell(path: Path) -> tuple[Predictions, Summary] | None:
    """A cell's contents, or None if the file is absent or fails its checksums."""
    try:
        with path.open("rb") as stream, np.load(stream) as file:
            arrays = {name: file[name] for name in file.files}
        summary = Summary.model_validate_json(arrays.pop("summary").item())
        return Predictions(**arrays), summary
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile, RuntimeError):
        return None
