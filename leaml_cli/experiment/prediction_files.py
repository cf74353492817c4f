"""Predictions that were made elsewhere, and enter a run from files."""

import glob
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.datasets.loading import file_digest
from leaml_cli.datasets.readers.formats import read_file
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError
from leaml_cli.experiment.adapters import Normalise, as_distributions, as_table
from leaml_cli.experiment.fitting import Output
from leaml_cli.experiment.subjects import Loaded
from leaml_cli.numerics.matrices import dense


def file_stem(dataset: str) -> str:
    """A data set's name in a file's name. What a file name cannot hold is %-escaped."""
    return re.sub(
        r'^\.|[%/\\:*?"<>|\x00-\x1f]', lambda m: quote(m[0], "").replace(".", "%2E"), dataset
    )


@dataclass(frozen=True)
class PredictionFiles:
    folder: Path
    pattern: str
    threshold: float | None = None
    normalise: Normalise = None

    def check(self, datasets: int, splits: int, classifies: bool) -> None:
        for field, count in (("{dataset}", datasets), ("{split}", splits)):
            if count > 1 and field not in self.pattern:
                raise InputError(f"The run needs several files, so their name should hold {field}.")
        if classifies and self.threshold is None:
            raise InputError(
                "Give the `threshold` at which a score means that a label is relevant."
            )
        if not classifies and self.threshold is not None:
            raise InputError("threshold is for `task: mll`.")
        wild = re.sub(r"\{(dataset|split)\}", "*", glob.escape(self.pattern))
        if not glob.glob(wild, root_dir=self.folder):  # noqa: PTH207 (it may be absolute)
            raise InputError(f"No file matches {self.folder / self.pattern}.")

    def identity(self, dataset: str, split: int) -> object:
        path = self._path(dataset, split)
        return file_digest(path) if path.is_file() else dataset, self.threshold, self.normalise

    def read(self, data: Loaded, split: int) -> Output | str:
        """A cell's output, or the reason why there is none."""
        path, names = self._path(data.record.name, split), data.record.label_names
        shape = (len(data.rows(split).test), len(names))
        try:
            scores = _matrix(path, names)
            if self.threshold is None:
                return Output(as_distributions(scores, shape, self.normalise))
            return Output(as_table(scores, shape), (scores >= self.threshold).astype(np.int8))
        except InputError as error:
            return str(error) if str(path) in str(error) else f"{path}: {error}"

    def _path(self, dataset: str, split: int) -> Path:
        name = self.pattern.replace("{split}", str(split)).replace("{dataset}", file_stem(dataset))
        return self.folder / name


def _matrix(path: Path, labels: list[str]) -> Array:
    content = read_file(path, DataSpec(name="predictions"))
    if isinstance(content, dict):
        if len(content) != 1:
            raise InputError(f"{path} should hold one matrix, but holds {len(content)}.")
        return dense(*content.values())
    table = content.select(content.resolve(labels)) if content.named else content
    table.check_usable()
    if text := [name for name in table.names if name in table.categories]:
        raise InputError(f"{path}: the column {text[0]!r} holds text.")
    return dense(table.values)
