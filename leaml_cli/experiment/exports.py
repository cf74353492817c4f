"""Writing out what a method may see, and knowing later which rows that was."""

import json
import re
from pathlib import Path
from urllib.parse import quote

from leaml_cli.errors import InputError
from leaml_cli.experiment.config import ConfigFile
from leaml_cli.experiment.datasets import list_datasets
from leaml_cli.models.preparation import preparation
from leaml_cli.numerics.digests import digest
from leaml_cli.numerics.matrices import dense
from leaml_cli.output import replacing, write_text
from leaml_cli.tasks.base import Fold, Shown, Task


def export(file: ConfigFile, output: Path) -> int:
    """Write a MATLAB file for each data set and split, and give their number."""
    from scipy.io import savemat

    task, sets, exports = file.config.kind, list_datasets(file, {}), Exports(file.folder)
    splits, name = range(file.config.splits), task.exported_as.format
    paths = {d: [output / name(dataset=file_stem(d.name), split=s) for s in splits] for d in sets}
    # The data's own files are likely to have these very names.
    if taken := [path for group in paths.values() for path in group if path.exists()]:
        raise InputError(f"{taken[0]} exists, so nothing was written. Choose an empty folder.")
    for listed in sets:
        data = listed.load()[0]
        for split, path in enumerate(paths[listed]):
            given = task.given(fold := listed.fold(data, split), Shown())
            prepare = preparation(given.X).fit(given.X).transform
            new = None if given.new is None else dense(prepare(given.new))
            with replacing(path) as stream:
                savemat(
                    stream,
                    task.exported(dense(prepare(given.X)), given.y, new),
                    do_compression=True,
                )
            exports.add(task, listed.name, split, fold, path.stat().st_mtime)
    if not file.shipped:
        write_text(exports.path, json.dumps(exports.times, indent=1))
    return len(sets) * len(splits)


class Exports:
    """When each set of rows was first exported, by the configs in one folder."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "exported.json"
        self.times = json.loads(self.path.read_bytes()) if self.path.exists() else {}

    def add(self, task: Task, dataset: str, split: int, fold: Fold, time: float) -> None:
        self.times.setdefault(f"{task.name} {dataset} {split}", {}).setdefault(
            _rows(task, fold), time
        )

    def check(self, task: Task, dataset: str, split: int, fold: Fold, predictions: Path) -> None:
        """Refuse predictions that were made from an export of other rows."""
        times = self.times.get(f"{task.name} {dataset} {split}", {})
        since = times.get(_rows(task, fold), float("inf"))
        if min(times.values(), default=since) < since > predictions.stat().st_mtime:
            raise InputError(
                "It was made from an export of other rows or labels: the seed, the split or the "
                f"data has changed since. Export and predict again, or else delete {self.path}."
            )


def _rows(task: Task, fold: Fold) -> str:
    return digest(fold.rows, task.given(fold, Shown()).y.round(6))


def file_stem(dataset: str) -> str:
    """A data set's name in a file's name. What a file name cannot hold is %-escaped."""
    unsafe = r'^\.|[%/\\:*?"<>|\x00-\x1f]'
    return re.sub(unsafe, lambda match: quote(match[0], "").replace(".", "%2E"), dataset)
