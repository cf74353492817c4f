"""Writing a run's folder."""

import csv
import io
import math
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from leaml_cli.errors import InputError
from leaml_cli.evaluation.metrics import score
from leaml_cli.evaluation.scores import Score
from leaml_cli.models.source import source_digest
from leaml_cli.notes import collect_notes
from leaml_cli.output import guard_formula, write_text
from leaml_cli.store.cells import Predictions, Summary, cell_path, read_cell, write_cell
from leaml_cli.store.manifest import FORMAT, DatasetRecord, Manifest
from leaml_cli.store.results import DamagedError, Run


class Contents(BaseModel):
    """What reading a data set gave, kept so that a run with nothing to fit need not read it."""

    record: DatasetRecord
    digests: dict[str, str] = {}  # of what each kind of cell is given and is scored against


class Store:
    def __init__(self, folder: Path, metrics: Collection[str]) -> None:
        self.folder, self.metrics = folder, metrics
        self.summaries: dict[str, Summary] = {}
        self.remarks: list[str] = []
        self._scorer = source_digest([score.__module__]) + ",".join(metrics)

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

    def earlier(self) -> Manifest | None:
        with suppress(FileNotFoundError, DamagedError):
            return Run.open(self.folder).manifest
        return None

    def contents(self, key: str) -> Contents | None:
        with suppress(OSError, ValidationError):
            return Contents.model_validate_json((self.folder / "read" / f"{key}.json").read_bytes())
        return None

    def remember(self, key: str, contents: Contents) -> None:
        write_text(self.folder / "read" / f"{key}.json", contents.model_dump_json())

    def look_up(self, key: str, *, rescore: bool = True) -> None:
        """Take in the cell if it is stored and whole."""
        path = cell_path(self.folder, key)
        if stored := read_cell(path):
            self.summaries[key] = stored[1]
            if rescore and stored[1].scored_by != self._scorer:
                self.put(key, *stored)
        elif path.exists():
            self.remarks.append(f"{path} was damaged, so its cell counted as not stored.")

    def put(self, key: str, found: Predictions, summary: Summary) -> None:
        """Score a finished cell and store it."""
        with collect_notes(private=True) as summary.metric_notes:
            summary.metrics = score(self.metrics, found.truth, found.scores, found.decisions)
        summary.scored_by = self._scorer
        write_cell(cell_path(self.folder, key), found, summary)
        self.summaries[key] = summary

    def publish(self, manifest: Manifest) -> None:
        """Replace the tables, after saying whose they were if they were not this config's."""
        if (earlier := self.earlier()) and earlier.format < FORMAT:
            copy = self.folder.with_name(f"{self.folder.name}-format-{earlier.format}")
            shutil.copytree(self.folder, copy, ignore=lambda *_: [".lock"], dirs_exist_ok=True)
            self.remarks.append(
                f"The cells in {self.folder} are from an earlier leaml, whose keys did not cover "
                f"what a method was given, so none was reused. That run is kept whole in {copy}."
            )
        elif earlier and earlier.config_path != manifest.config_path:
            self.remarks.append(
                f"{self.folder} held the tables of another config, {earlier.config_path}. Its "
                "cells are kept, so running it again brings them back. To keep both, give one a "
                "`name` of its own."
            )
        scores = (
            Score(cell.dataset, cell.method, metric, value, str(cell.split))
            for cell in manifest.cells
            for summary in [self.summaries[cell.key]]
            for metric, value in (summary.metrics | {"seconds": summary.seconds}).items()
            if value is not None and not math.isnan(value)
        )
        write_tables(self.folder, manifest, scores)

    def unused(self, keys: Collection[str]) -> list[Path]:
        """The files of the cells, and of the data sets' contents, that have none of these keys."""
        files = (*self.folder.glob("cells/*.npz"), *self.folder.glob("read/*.json"))
        return [path for path in files if path.stem not in keys]


def write_tables(folder: Path, manifest: Manifest, scores: Iterable[Score]) -> None:
    """Write scores.csv and run.json."""
    uses = {method.name: [method.use_of_truth] for method in manifest.methods}
    marked, table = any(use for (use,) in uses.values()), io.StringIO()
    rows = csv.writer(table, lineterminator="\n")
    rows.writerow(["dataset", "method", "split", "metric", "value", *["truth"] * marked])
    rows.writerows(
        [*map(guard_formula, s[:2]), s.split, s.metric, float(s.value), *uses[s.method] * marked]
        for s in scores
    )
    write_text(folder / "scores.csv", table.getvalue())
    write_text(folder / "run.json", manifest.model_dump_json(indent=1) + "\n")
