"""Running the cells of a plan that are not stored yet."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import cloudpickle
import joblib

from leaml_cli.errors import InputError
from leaml_cli.experiment.fitting import Job, Output, Recipe
from leaml_cli.experiment.plan import Cell, Plan
from leaml_cli.experiment.prediction_files import PredictionFiles
from leaml_cli.experiment.store import Store
from leaml_cli.experiment.subjects import Loaded, obtain
from leaml_cli.experiment.workers import (
    Cluster,
    Processes,
    WorkerDiedError,
    Workers,
    available_memory,
)
from leaml_cli.store.cells import Summary
from leaml_cli.store.manifest import Failure, Manifest


@dataclass(frozen=True)
class Resources:
    jobs: int | None = None
    scheduler: str | None = None
    memory: float | None = None  # GB, for the cells that run at one time on one machine

    def memory_limit(self) -> float:
        """In bytes. A cluster's machines are unknown, so only a stated figure limits them."""
        if self.memory is not None:
            return self.memory * 1e9
        return math.inf if self.scheduler else available_memory()


@dataclass
class Outcome:
    """How a run went. It is filled in as the run goes, so it also tells of one that was stopped."""

    started: bool = False
    reused: int = 0
    to_fit: int = 0
    fitted: int = 0
    failures: list[Failure] = field(default_factory=list)
    notes: list[tuple[str, str, str]] = field(default_factory=list)  # data set, method or "", text
    remarks: list[str] = field(default_factory=list)
    manifest: Manifest | None = None


class Runner:
    def __init__(self, plan: Plan, results: Path, resources: Resources) -> None:
        self.plan, self.resources = plan, resources
        self.store = Store(results / plan.config.name)
        self.outcome = Outcome()
        self._limit = resources.memory_limit()
        self._data: dict[str, Loaded] = {}
        self._twins: dict[str, list[Cell]] = {}  # the cells that one fit serves
        self._progress: Callable[[Outcome], None] = lambda outcome: None

    def pending(self, selected: list[Cell], force: bool = False, dry: bool = False) -> list[Cell]:
        """Read the store, and give the selected cells that need a fit."""
        for key in dict.fromkeys(cell.key for cell in self.plan.cells):
            self.store.look_up(key, rescore=not dry)
        for path in self.store.damaged:
            self.outcome.remarks.append(f"{path} was damaged, so its cell counted as not stored.")
        return [cell for cell in selected if force or cell.key not in self.store.summaries]

    def run(
        self,
        selected: list[Cell],
        force: bool = False,
        progress: Callable[[Outcome], None] | None = None,
    ) -> Outcome:
        """Fit what is not stored. However the run ends, its tables hold every finished cell."""
        self._progress = progress or self._progress
        with self.store.locked():
            cells = self.pending(selected, force)
            self.outcome.reused, self.outcome.to_fit = len(selected) - len(cells), len(cells)
            if not cells:
                self.outcome.manifest = self.store.publish(self.plan, [])
                return self.outcome
            cells = self._with_data(cells)
            cores = self.resources.jobs or joblib.cpu_count()
            with closing(self._workers(min(cores, len(cells)))) as workers:
                self._load(cells)
                self.outcome.started = True
                self._progress(self.outcome)
                try:
                    self._fit(workers, threads=max(1, cores // workers.slots))
                finally:
                    self.outcome.manifest = self.store.publish(self.plan, self.outcome.failures)
        return self.outcome

    def _workers(self, slots: int) -> Workers:
        if self.resources.scheduler:
            return Cluster(self.resources.scheduler)
        return Processes(slots) if slots > 1 else Workers()

    def _with_data(self, cells: list[Cell]) -> list[Cell]:
        """The cells whose data can be had. The others fail."""
        absent, reason = obtain({cell.subject.name: cell.subject for cell in cells}.values())
        possible = [cell for cell in cells if cell.subject.name not in absent]
        if not possible and not self.outcome.reused:
            raise InputError(reason)
        for cell in cells:
            if cell.subject.name in absent:
                self._fail([cell], "The data set is not available.")
        if absent:
            self.outcome.remarks.append(reason)
        return possible

    def _load(self, cells: list[Cell]) -> None:
        for cell in cells:
            self._twins.setdefault(cell.key, []).append(cell)
            if (name := cell.subject.name) not in self._data:
                self._data[name] = cell.subject.load(self.plan.config)
                self.outcome.notes += [(name, "", text) for text in self._data[name].record.notes]

    def _fit(self, workers: Workers, threads: int) -> None:
        queue = deque(self._fittable())
        running: dict[Future[Output | str], tuple[int, Cell]] = {}
        retried: set[str] = set()
        while queue or running:
            busy = {slot for slot, _ in running.values()}
            for slot in (slot for slot in range(workers.slots) if slot not in busy):
                if not queue or not self._has_room(queue[0], [c for _, c in running.values()]):
                    break
                cell = queue.popleft()
                running[workers.submit(slot, self._job(cell, threads))] = slot, cell
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                slot, cell = running.pop(future)
                try:
                    self._finish(cell, workers.result(slot, future))
                except WorkerDiedError:
                    self._retry(cell, queue, retried)

    def _fittable(self) -> Iterator[Cell]:
        """One cell for each fit, the largest first. Those that need no worker are settled here."""
        cells = [twins[0] for twins in self._twins.values()]
        cells.sort(key=lambda c: (self._data[c.subject.name].size, self._memory(c)), reverse=True)
        for cell in cells:
            if isinstance(files := cell.recipe, PredictionFiles):
                self._finish(cell, files.read(self._data[cell.subject.name], cell.split))
            elif (needed := self._memory(cell)) > self._limit:
                self._finish(
                    cell,
                    f"It needs about {needed / 1e9:.3g} GB of memory, and "
                    f"{self._limit / 1e9:.3g} GB is available, so it was not started. "
                    "--memory overrides that figure.",
                )
            else:
                yield cell

    def _memory(self, cell: Cell) -> int:
        data, recipe = self._data[cell.subject.name], cell.recipe
        if isinstance(recipe, PredictionFiles):
            return 0
        rows = len(data.rows(cell.split).train)
        shape = (rows, data.record.features, len(data.record.label_names))
        return 2 * data.bytes + recipe.memory(*shape)

    def _has_room(self, cell: Cell, running: list[Cell]) -> bool:
        if self.resources.scheduler or not running:
            return True
        return sum(map(self._memory, [cell, *running])) <= self._limit

    def _job(self, cell: Cell, threads: int) -> Job:
        recipe, uses_truth = cell.recipe, cell.column.record.truth != "unused"
        assert isinstance(recipe, Recipe)
        inputs = self._data[cell.subject.name].inputs(cell.split, with_truth=uses_truth)
        rated = self._data[cell.subject.name].rated(cell.split, cell.column.record.rated)
        inputs = replace(inputs, rated=rated)
        folder = None if recipe.shipped else self.plan.folder.resolve()
        return Job(
            cloudpickle.dumps(recipe), inputs, 1 if self.resources.scheduler else threads, folder
        )

    def _retry(self, cell: Cell, queue: deque[Cell], retried: set[str]) -> None:
        if cell.key in retried:
            self._finish(cell, "Its worker died twice: killed, out of memory, or crashed.")
            return
        retried.add(cell.key)
        queue.appendleft(cell)
        self.outcome.remarks.append(
            f"A worker died during {cell.column.record.name} on {cell.subject.name}, "
            "so that cell was started again."
        )

    def _finish(self, cell: Cell, output: Output | str) -> None:
        twins = self._twins[cell.key]
        if isinstance(output, str):
            self._fail(twins, output)
        else:
            data = self._data[cell.subject.name]
            summary = Summary(dataset=data.record, seconds=output.seconds, notes=output.notes)
            self.store.put(
                cell.key, data.predictions(cell.split, output, cell.column.record.rated), summary
            )
            self.outcome.fitted += len(twins)
            name, method = cell.subject.name, cell.column.record.name
            self.outcome.notes += [(name, method, text) for text in summary.notes]
            if cell.split == 0:  # the other splits would say the same with other counts
                where = " That is in the first split." if self.plan.config.splits > 1 else ""
                self.outcome.notes += [(name, "", text + where) for text in summary.metric_notes]
        self._progress(self.outcome)

    def _fail(self, cells: list[Cell], message: str) -> None:
        self.outcome.failures += [
            Failure(
                dataset=c.subject.name, method=c.column.record.name, split=c.split, message=message
            )
            for c in cells
        ]
