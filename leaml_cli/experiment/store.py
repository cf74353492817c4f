"""Writing a run's folder: its cells, scores.csv and run.json."""

import csv
import io
import math
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import joblib
import psutil
from filelock import FileLock, Timeout

from leaml_cli import __version__
from leaml_cli.errors import InputError
from leaml_cli.evaluation.metrics import score_classification, score_distributions
from leaml_cli.experiment.fingerprint import source_digest
from leaml_cli.experiment.plan import Plan
from leaml_cli.notes import collect_notes
from leaml_cli.output import guard_formula, write_text
from leaml_cli.store.cells import Predictions, Summary, cell_path, read_cell, write_cell
from leaml_cli.store.manifest import CellRecord, Failure, Manifest


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.summaries: dict[str, Summary] = {}
        self.damaged: list[Path] = []
        self._metrics_source = source_digest([score_distributions.__module__])

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The lock ends with the process, however that ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / ".lock").acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"Another run is writing to {self.folder}. Wait for it to end, or choose another "
                "folder with --results."
            ) from None
        with lock:
            for leftover in self.folder.glob("**/.*.partial"):
                leftover.unlink()
            yield

    def look_up(self, key: str, *, rescore: bool = True) -> None:
        """Take in the cell if it is stored and whole."""
        path = cell_path(self.folder, key)
        if stored := read_cell(path):
            self.summaries[key] = stored[1]
            if rescore and stored[1].scored_by != self._metrics_source:
                self.put(key, *stored)
        elif path.exists():
            self.damaged.append(path)

    def put(self, key: str, predictions: Predictions, summary: Summary) -> None:
        """Score a finished cell and store it."""
        truth, scores, decisions = predictions.truth, predictions.scores, predictions.decisions
        with collect_notes(private=True) as summary.metric_notes:
            if decisions is None:
                summary.metrics = score_distributions(truth, scores)
            else:
                summary.metrics = score_classification(truth, scores, decisions)
        summary.scored_by = self._metrics_source
        write_cell(cell_path(self.folder, key), predictions, summary)
        self.summaries[key] = summary

    def publish(self, plan: Plan, failures: list[Failure]) -> Manifest:
        """Write scores.csv and run.json, from every cell of the plan that is stored."""
        table = io.StringIO()
        rows = csv.writer(table, lineterminator="\n")
        rows.writerow(["dataset", "method", "split", "metric", "value"])
        datasets, cells = {}, []
        for cell in plan.cells:
            if (summary := self.summaries.get(cell.key)) is None:
                continue
            dataset, method = cell.subject.name, cell.column.record.name
            datasets[dataset] = cell.subject.named(summary.dataset)
            notes = [*cell.notes, *summary.notes, *summary.metric_notes]
            cells.append(
                CellRecord(
                    dataset=dataset, method=method, split=cell.split, key=cell.key, notes=notes
                )
            )
            rows.writerows(
                [guard_formula(dataset), guard_formula(method), cell.split, metric, float(value)]
                for metric, value in (summary.metrics | {"seconds": summary.seconds}).items()
                if value is not None and not math.isnan(value)
            )
        config = plan.config
        manifest = Manifest(
            name=config.name,
            task=config.task,
            finished=datetime.now(UTC),
            config=config.model_dump(mode="json", by_alias=True, exclude_unset=True)
            | {"seed": config.seed}
            | ({} if config.task == "le" else {"split": config.split.options}),
            rope=config.rope,
            splits=config.splits,
            datasets=list(datasets.values()),
            methods=[column.record for column in plan.columns],
            cells=cells,
            failures=failures,
            libraries={"leaml": __version__, "python": platform.python_version()}
            | {name: version(name) for name in ("numpy", "scipy", "scikit-learn")},
            machine={
                "system": platform.system(),
                "processor": platform.machine(),
                "cores": joblib.cpu_count(),
                "memory_gb": round(psutil.virtual_memory().total / 1e9),
            },
        )
        if cells:  # a run that finished nothing leaves an earlier one's tables alone
            write_text(self.folder / "scores.csv", table.getvalue())
            write_text(self.folder / "run.json", manifest.model_dump_json(indent=1) + "\n")
        return manifest
