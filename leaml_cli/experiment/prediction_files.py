"""Predictions that were made elsewhere, and enter a run from files."""

import glob
import re
from dataclasses import dataclass
from pathlib import Path

from leaml_cli.datasets.dataset import Dataset
from leaml_cli.datasets.loading import file_digest
from leaml_cli.datasets.predictions import read_predictions
from leaml_cli.errors import InputError
from leaml_cli.experiment.datasets import ListedDataset
from leaml_cli.experiment.exports import Exports, file_stem
from leaml_cli.experiment.jobs import Output
from leaml_cli.models.roles import Normalise, as_table
from leaml_cli.models.source import source_digest
from leaml_cli.tasks.base import Shown, Task


@dataclass(frozen=True)
class PredictionFiles:
    folder: Path
    pattern: str
    threshold: float | None = None
    normalise: Normalise = None

    def check(self, datasets: int, splits: int) -> None:
        for field, count in (("{dataset}", datasets), ("{split}", splits)):
            if count > 1 and field not in self.pattern:
                raise InputError(f"The run needs several files, so their name should hold {field}.")
        wild = re.sub(r"\{(dataset|split)\}", "*", glob.escape(self.pattern))
        if not glob.glob(wild, root_dir=self.folder):  # noqa: PTH207 (it may be absolute)
            raise InputError(f"No file matches {self.folder / self.pattern}.")

    def identity(self, data: ListedDataset, split: int) -> object:
        path = self._path(data.name, split)
        content = file_digest(path) if path.is_file() else str(path)
        return (
            content,
            self.threshold,
            self.normalise,
            data.checksums,
            source_digest([read_predictions.__module__]),
        )

    def read(self, task: Task, listed: ListedDataset, data: Dataset, split: int) -> Output | str:
        """A cell's output, or the reason why there is none."""
        path, fold = self._path(listed.name, split), listed.fold(data, split)
        rows = task.scored(fold, Shown()).rows
        try:
            scores = as_table(
                read_predictions(path, data, rows), (len(rows), len(data.label_names))
            )
            Exports(self.folder).check(task, listed.name, split, fold, path)
            return Output(task.from_file(scores, self.normalise, self.threshold))
        except InputError as error:
            return str(error) if str(path) in str(error) else f"{path}: {error}"

    def _path(self, dataset: str, split: int) -> Path:
        name = self.pattern.replace("{split}", str(split)).replace("{dataset}", file_stem(dataset))
        return self.folder / name
