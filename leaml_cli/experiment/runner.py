"""Fitting the cells of a plan that are not stored yet."""

import math
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import joblib

from leaml_cli.errors import InputError
from leaml_cli.experiment.datasets import obtain
from leaml_cli.experiment.jobs import Job, Output
from leaml_cli.experiment.ledger import Ledger
from leaml_cli.experiment.plan import Cell, Plan
from leaml_cli.experiment.worker import Worker, WorkerDiedError
from leaml_cli.experiment.workers import Cluster, Local
from leaml_cli.memory import available_memory, too_large
from leaml_cli.models.model import Model
from leaml_cli.notes import for_the_user
from leaml_cli.progress import report
from leaml_cli.store.manifest import Failure, Manifest

_LOOK_AHEAD = 50


@dataclass(frozen=True)
class Resources:
    jobs: int | None = None
    scheduler: str | None = None
    memory: float | None = None  # GB, for the cells that run at one time on one machine
    started: Worker | None = None  # a worker that is ready for use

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
        self.ledger = Ledger(plan, results / plan.file.config.name)
        self.outcome = Outcome(remarks=self.ledger.store.remarks)
        self._limit, self._cores = resources.memory_limit(), resources.jobs or joblib.cpu_count()
        self._served: dict[str, list[Cell]] = {}  # the cells that each fit serves, by its key
        self._waiting: dict[str, list[Cell]] = {}  # learners, by the key of their enhancement
        self._queue: list[Cell] = []  # the next is last

    def run(self, selected: list[Cell], force: bool = False, prune: bool = False) -> Outcome:
        """Fit what is not stored. However the run ends, its tables hold every finished cell."""
        ledger, outcome = self.ledger, self.outcome
        with ledger.store.locked(), ExitStack() as stack:
            # Workers import while the data is read, if it is plain that they will be needed.
            early = not ledger.store.earlier() and len(selected) > 1
            workers = stack.enter_context(self._workers(len(selected), early)) if early else None
            selected = self._with_data(selected, force)
            cells = ledger.pending(selected, force)
            outcome.reused, outcome.to_fit = len(selected) - len(cells), len(cells)
            self._enqueue(cells, force)
            if self._queue:
                workers = workers or stack.enter_context(self._workers(len(self._served)))
            outcome.started = True
            try:
                if workers:
                    self._fit(workers)
            finally:
                outcome.manifest = ledger.publish(outcome.failures)
            if prune:
                outcome.remarks.append(ledger.prune())
        return outcome

    def _workers(self, fits: int, early: bool = False) -> closing[Local | Cluster]:
        address, started = self.resources.scheduler, self.resources.started
        slots = min(self._cores, fits)
        return closing(Cluster(address) if address else Local(slots, started, early))

    def _with_data(self, cells: list[Cell], force: bool) -> list[Cell]:
        """The cells that are stored, or whose data can be had. The others fail."""
        missing = [c for c in cells if not c.dataset.on_disk and (force or not self.ledger.has(c))]
        if not (reason := obtain(cell.dataset for cell in missing)):
            return cells
        if len(absent := {cell for cell in missing if not cell.dataset.on_disk}) == len(cells):
            raise InputError(reason)
        self._fail((cell for cell in cells if cell in absent), "The data set is not available.")
        self.outcome.remarks.append(reason)
        return [cell for cell in cells if cell not in absent]

    def _enqueue(self, cells: list[Cell], force: bool) -> None:
        """One cell for each fit, the largest to go first. A learner waits for its enhancement."""
        ledger = self.ledger
        for data in dict.fromkeys(cell.dataset for cell in cells):
            ledger.data(data)
            self.outcome.notes += [(data.name, "", text) for text in ledger.record(data).notes]
        for cell in cells:
            if (served := self._served.setdefault(ledger.keys[cell], [])) or not cell.teacher:
                self._queue += [] if served else [cell]
            elif force or not ledger.has(cell.teacher):
                waiting = self._waiting.setdefault(ledger.keys[cell.teacher], [])
                self._queue += [] if waiting else [cell.teacher]
                waiting.append(cell)
            else:
                self._queue.append(cell)
            served.append(cell)
        self._queue.reverse()
        self._queue.sort(key=lambda cell: (ledger.size(cell.dataset), ledger.memory(cell)))

    def _fit(self, workers: Local | Cluster) -> None:
        running: dict[Future[Output | str], tuple[int, Cell]] = {}
        retried: set[Cell] = set()
        last: dict[int, object] = {}  # the features that each slot last worked on
        threads = (
            1
            if self.resources.scheduler
            else max(1, self._cores // min(workers.slots, len(self._served) or 1))
        )
        while self._queue or running:
            report("Cells", self.outcome.fitted + len(self.outcome.failures), self.outcome.to_fit)
            free = sorted({*range(workers.slots)} - {slot for slot, _ in running.values()})
            while free and self._queue:
                self._bring_forward(free[-1], last)
                if not self._has_room([c for _, c in running.values()]):
                    break
                if isinstance(job := self._job(cell := self._queue.pop(), threads), Job):
                    last[free[-1]] = self._features(cell)
                    slot = free.pop()
                    running[workers.submit(slot, job)] = slot, cell
                else:
                    self._finish(cell, job)
            for future in wait(running, 1, FIRST_COMPLETED).done:
                cell = running.pop(future)[1]
                try:
                    self._finish(cell, workers.result(future))
                except WorkerDiedError:
                    self._retry(cell, retried)

    def _features(self, cell: Cell) -> object:
        """The same for cells that can share neighbours and kernels, as the Yeast sets' can."""
        return self.ledger.data(cell.dataset).X.shape, cell.split

    def _bring_forward(self, slot: int, last: dict[int, object]) -> None:
        """Shared work stays in its worker, so each prefers features that no other is on."""
        taken = {features for other, features in last.items() if other != slot} - {last.get(slot)}
        for place in range(-1, -min(len(self._queue), _LOOK_AHEAD) - 1, -1):
            if self._features(self._queue[place]) not in taken:
                self._queue.append(self._queue.pop(place))
                return

    def _has_room(self, running: list[Cell]) -> bool:
        if self.resources.scheduler or not running:
            return True
        return sum(map(self.ledger.memory, [self._queue[-1], *running])) <= self._limit

    def _job(self, cell: Cell, threads: int) -> Job | Output | str:
        """The cell's job; or its result, if that needs no worker."""
        column, model, fold = cell.column, cell.model, self.ledger.fold(cell)
        if not isinstance(model, Model):
            return model.read(column.task, cell.dataset, self.ledger.data(cell.dataset), cell.split)
        if (needed := self.ledger.memory(cell)) > self._limit:
            lack = too_large(needed, self._limit)
            return f"It {lack}, so it was not started. --memory overrides that figure."
        given = column.task.given(fold, column.shown)
        if cell.teacher:
            given = replace(given, y=self.ledger.lesson(cell.teacher))
        return Job(column.task, model, cell.tuning, given, threads)

    def _retry(self, cell: Cell, retried: set[Cell]) -> None:
        if cell in retried:
            self._finish(cell, "Its worker died twice: killed, out of memory, or crashed.")
            return
        retried.add(cell)
        self._queue.append(cell)
        self.outcome.remarks.append(
            f"A worker died during {cell.column.record.name} on {cell.dataset.name}, "
            "so that cell was started again."
        )

    def _finish(self, cell: Cell, output: Output | str) -> None:
        key = self.ledger.keys[cell]
        served, waiting = self._served.get(key, []), self._waiting.pop(key, [])
        if isinstance(output, str):
            self._fail(served, output)
            for learner in waiting:
                self._finish(learner, output)
            return
        summary = self.ledger.put(cell, output)
        self._queue += waiting
        self.outcome.fitted += len(served)
        name, method = cell.dataset.name, cell.column.record.name
        self.outcome.notes += [(name, method, text) for text in for_the_user(output.notes)]
        if cell.split == 0:  # the other splits would say the same with other counts
            where = " That is in the first split." if self.plan.file.config.splits > 1 else ""
            self.outcome.notes += [(name, "", text + where) for text in summary.metric_notes]

    def _fail(self, cells: Iterable[Cell], message: str) -> None:
        for cell in cells:
            place = {"dataset": cell.dataset.name, "method": cell.column.record.name}
            self.outcome.failures.append(Failure(**place, split=cell.split, message=message))
