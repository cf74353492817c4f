"""The file of one finished cell."""

from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Predictions:
    """What a method gave for the scored rows, beside the truth, so a new metric needs no data."""

    rows: NDArray  # (m,) their positions in the data set
    truth: NDArray  # (m, c) distributions, or 0/1 labels in a multi-label run
    scores: NDArray  # (m, c) distributions, or label scores in a multi-label run
    decisions: NDArray | None = None  # (m, c) 0/1, in a multi-label run


def cell_path(folder: Path, key: str) -> Path:
    return folder / "cells" / f"{key}.npz"


def read_predictions(path: Path) -> Predictions | None:
    try:
        with np.load(path) as file:
            return Predictions(file["rows"], file["truth"], file["scores"], file.get("decisions"))
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None
