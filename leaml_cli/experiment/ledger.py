"""Which of a config's cells are already stored, and the data that the others need."""

import platform
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import joblib
import psutil

from leaml_cli import __version__
from leaml_cli.arrays import Array
from leaml_cli.datasets.dataset import Dataset
from leaml_cli.errors import InputError, about
from leaml_cli.experiment.datasets import ListedDataset
from leaml_cli.experiment.jobs import Output
from leaml_cli.experiment.plan import Cell, Plan
from leaml_cli.models.model import Model
from leaml_cli.numerics.digests import digest, read_only
from leaml_cli.store.cells import Predictions, Summary, cell_path, read_cell
from leaml_cli.store.manifest import CellRecord, DatasetRecord, Failure, Manifest
from leaml_cli.store.store import Contents, Store
from leaml_cli.tasks.base import Fold


class Ledger:
    def __init__(self, plan: Plan, folder: Path) -> None:
        self.plan, self.store = plan, Store(folder, plan.file.config.metric_names)
        self.keys: dict[Cell, str] = {}
        self.dry = False  # if so, nothing is written
        self._config = plan.file.seen_from(folder.parent.parent)
        self._earlier_config = ""  # that of the folder's tables before this run, if it is known
        self._data: dict[ListedDataset, Dataset] = {}
        self._folds: dict[tuple[ListedDataset, int], Fold] = {}
        self._contents = {data: self.store.contents(data.key) for data in plan.datasets}
        self._cells: dict[ListedDataset, list[Cell]] = {data: [] for data in plan.datasets}
        for cell in plan.cells:
            self._cells[cell.dataset] += filter(None, (cell.teacher, cell))

    def pending(self, selected: list[Cell], force: bool = False) -> list[Cell]:
        """The selected cells that need a fit. The other data sets' stored cells are found too."""
        wanted, earlier = {cell.dataset for cell in selected}, self.store.earlier()
        shown = {record.name for record in earlier.datasets} if earlier else set()
        self._earlier_config = earlier.config_path if earlier else ""
        for data in self.plan.datasets:
            with suppress(*() if data in wanted else (InputError,)):
                self._identify(
                    data, may_read=data.on_disk and (data in wanted or data.name in shown)
                )
        return [cell for cell in selected if force or not self.has(cell)]

    def has(self, cell: Cell) -> bool:
        self._identify(cell.dataset, may_read=False)
        return self.keys.get(cell) in self.store.summaries

    def _identify(self, data: ListedDataset, may_read: bool) -> None:
        """Key the set's cells. It is parsed only if no run has recorded what they are given."""
        if (cells := self._cells[data])[0] in self.keys:
            return
        views, contents = {cell.view: cell for cell in cells}, self._contents[data]
        if contents is None or views.keys() - contents.digests.keys():
            if not may_read:
                return
            self.data(data)
            contents = self._contents[data]
            assert contents
            with about(data.name):
                for view, cell in views.items():
                    task, shown, fold = cell.column.task, cell.column.shown, self.fold(cell)
                    contents.digests[view] = digest(
                        task.given(fold, shown), task.scored(fold, shown)[:2]
                    )
            if not self.dry:
                self.store.remember(data.key, contents)
        self.keys |= (keys := {cell: cell.key(contents.digests) for cell in cells})
        for key in dict.fromkeys(keys.values()):
            self.store.look_up(key, rescore=not self.dry)

    def data(self, data: ListedDataset) -> Dataset:
        if data not in self._data:
            self._data[data], record = data.load()
            self._contents[data] = self._contents[data] or Contents(record=record)
        return self._data[data]

    def record(self, data: ListedDataset) -> DatasetRecord:
        contents = self._contents[data]
        assert contents
        return data.named(contents.record)

    def summaries(self) -> list[str]:
        """What was understood of each of the user's own files."""
        known = (data for data in self.plan.datasets if data.spec.path and self._contents[data])
        return [line for data in known for line in self.record(data).summary]

    def fold(self, cell: Cell) -> Fold:
        if (place := (cell.dataset, cell.split)) not in self._folds:
            self._folds[place] = cell.dataset.fold(self.data(cell.dataset), cell.split)
        return self._folds[place]

    def size(self, data: ListedDataset) -> int:
        """A rough measure of the work that it makes."""
        return self.record(data).rows ** 2 * (20 + len(self.record(data).label_names))

    def memory(self, cell: Cell) -> int:
        if not isinstance(model := cell.model, Model):
            return 0
        data, rows = self.data(cell.dataset), len(self.fold(cell).rows.train)
        own = model.memory(rows, data.X.shape[1], len(data.label_names))
        return own + 2 * read_only([data.X, data.logical, data.truth])

    def put(self, cell: Cell, output: Output) -> Summary:
        scored = cell.column.task.scored(self.fold(cell), cell.column.shown)
        scores, decisions = (None if a is None else a[scored.among] for a in output.prediction)
        assert scores is not None
        summary = Summary(
            dataset=self.record(cell.dataset), seconds=output.seconds, notes=output.notes
        )
        if cell.teacher:
            taught = self.store.summaries[self.keys[cell.teacher]]
            summary.seconds = (summary.seconds or 0) + (taught.seconds or 0)
            summary.notes = list(dict.fromkeys(taught.notes + summary.notes))
        self.store.put(
            self.keys[cell], Predictions(scored.rows, scored.truth, scores, decisions), summary
        )
        return summary

    def lesson(self, teacher: Cell) -> Array:
        if (stored := read_cell(cell_path(self.store.folder, self.keys[teacher]))) is None:
            raise OSError("A stored enhancement was removed during the run.")
        return stored[0].scores

    def publish(self, failures: list[Failure]) -> Manifest:
        """Write the tables, from every cell of the plan that is stored and did not just fail."""
        config, failed = self.plan.file.config, {(f.dataset, f.method, f.split) for f in failures}
        datasets: dict[ListedDataset, None] = {}
        cells = []
        for cell in self.plan.cells:
            name, method, split = place = cell.dataset.name, cell.column.record.name, cell.split
            if (
                summary := self.store.summaries.get(self.keys.get(cell, ""))
            ) and place not in failed:
                datasets[cell.dataset] = None
                notes, key = [*cell.notes, *summary.notes, *summary.metric_notes], self.keys[cell]
                cells.append(
                    CellRecord(dataset=name, method=method, split=split, key=key, notes=notes)
                )
        manifest = Manifest(
            name=config.name,
            task=config.task,
            finished=datetime.now(UTC),
            config=config.as_run(),
            config_path=self._config,
            rope=config.rope,
            splits=config.splits,
            metrics=list(config.metric_names),
            datasets=list(map(self.record, datasets)),
            methods=[column.record for column in self.plan.columns],
            cells=cells,
            failures=failures,
            libraries={"leaml": __version__, "python": platform.python_version()}
            | {name: version(name) for name in ("numpy", "scipy", "scikit-learn")},
            machine={"system": platform.system(), "processor": platform.machine()}
            | {
                "cores": joblib.cpu_count(),
                "memory_gb": round(psutil.virtual_memory().total / 1e9),
            },
        )
        self.store.publish(manifest)
        return manifest

    def prune(self) -> str:
        """Delete the cells that the plan does not use, and say so."""
        if self._earlier_config not in ("", self._config):
            return (
                f"Nothing was deleted, since the folder held {self._earlier_config}. Once it holds "
                "this config's tables, --prune deletes the other's cells too."
            )
        for data, cells in self._cells.items():
            self._identify(data, may_read=data.on_disk)
            if cells[0] not in self.keys:
                return f"Nothing was deleted, since {data.name} is not at hand."
        unused = self.store.unused({*self.keys.values(), *(data.key for data in self._cells)})
        size, count = sum(p.stat().st_size for p in unused), sum(p.suffix == ".npz" for p in unused)
        for path in [] if self.dry else unused:
            path.unlink()
        verb = "Would delete" if self.dry else "Deleted"
        return f"{verb} {count} unused cells, of {size / 1e6:.1f} MB."
