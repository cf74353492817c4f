"""Where work is done: in this process, in local workers, or on a Dask cluster."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from leaml_cli.errors import InputError
from leaml_cli.experiment.jobs import Job, Output, perform
from leaml_cli.experiment.worker import Worker, WorkerDiedError
from leaml_cli.models.model import Model, shipped_model, user_model
from leaml_cli.models.source import folder_digest

_R = TypeVar("_R")


class Crew(dict[tuple[object, ...], Worker]):
    """Workers, each started when it is first needed, and again if it has died.

    A user's module gets workers of its own, since importing it can change any library's settings.
    """

    def ready(self, slot: int, *user_modules: str) -> Worker:
        if (name := (slot, *user_modules)) not in self or not self[name].alive:
            self[name] = Worker(must_flush=bool(user_modules))
        return self[name]

    def close(self) -> None:
        for worker in self.values():
            worker.close()


class ModelMaker:
    """Finds methods by name. A user's class is imported only in a worker, never here."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.seed, self._crew = folder, seed, Crew()
        self._found: dict[tuple[str, str], Model] = {}

    def find(self, name: str, role: str, own: bool) -> Model:
        if not own:
            return replace(shipped_model(name, role), seed=self.seed)
        if (name, role) not in self._found:
            # A new process, so that it sees all that this module imports, and nothing else.
            if earlier := self._crew.get((0, name)):
                earlier.close()
            self._found[name, role] = self._call(name, user_model, name, role, self.folder)
        return replace(self._found[name, role], seed=self.seed)

    def call(self, function: Callable[..., _R], model: Model, *arguments: Any) -> _R:
        """`function(model, ...)`, wherever the model's class may be loaded."""
        if model.code is None:
            return function(model, *arguments)
        return self._call(model.name, function, model, *arguments)

    def _call(self, name: str, function: Callable[..., _R], *arguments: Any) -> _R:
        try:
            return self._crew.ready(0, name).call(function, *arguments)
        except WorkerDiedError as error:
            raise InputError(f"{name} failed. {error}") from None

    def close(self) -> None:
        self._crew.close()


class Local:
    """Slots that each do one job at a time. With one slot, shipped methods run in this process."""

    def __init__(self, slots: int, started: Worker | None, early: bool) -> None:
        self.slots, self._threads = slots, ThreadPoolExecutor(slots)
        self._crew = Crew({(slots - 1,): started} if started else {})  # it gets the first job
        if early and slots > 1:
            for slot in range(slots):
                self._crew.ready(slot)

    def submit(self, slot: int, job: Job) -> Future[Output | str]:
        if self.slots > 1 or job.user_modules:
            worker = self._crew.ready(slot, *job.user_modules)
            return self._threads.submit(worker.call, _perform_if_same, job, folder_digest())
        future: Future[Output | str] = Future()
        future.set_result(perform(job))
        return future

    def result(self, future: Future[Output | str]) -> Output | str:
        return future.result()

    def close(self) -> None:
        self._crew.close()
        self._threads.shutdown()


def _perform_if_same(job: Job, source: str) -> Output | str:
    if folder_digest() != source:
        return "Its worker has other leaml source than this run. Install the same on every machine."
    return perform(job)


class Cluster:
    """Dask's workers. Jobs carry their data and return their output, so no disk is shared."""

    def __init__(self, address: str) -> None:
        if find_spec("distributed") is None:
            raise InputError('--scheduler needs Dask. Install leaml with its "cluster" extra.')
        from distributed import Client

        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
        self._executor, self._run = self._client.get_executor(pure=False), uuid4().hex

    @property
    def slots(self) -> int:
        """One job is queued behind each running one. Workers may join and leave at any time."""
        with suppress(OSError):
            return max(2, 2 * sum(self._client.nthreads().values()))
        return 2

    def submit(self, slot: int, job: Job) -> Future[Output | str]:
        return self._executor.submit(_on_dask, self._run, job, folder_digest())

    def result(self, future: Future[Output | str]) -> Output | str:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            return "The cluster lost every worker that it gave this cell to."
        except WorkerDiedError:
            raise
        except Exception as error:
            raise ConnectionError(f"The Dask cluster failed: {error!r}") from None

    def close(self) -> None:
        with suppress(OSError):
            self._client.run(_leave_dask, self._run, on_error="ignore")
        self._client.close()


_crews: dict[str, Crew] = {}  # in a Dask worker, by run


def _on_dask(run: str, job: Job, source: str) -> Output | str:
    """Each Dask thread keeps a worker of ours, so that a crash costs Dask nothing."""
    worker = _crews.setdefault(run, Crew()).ready(threading.get_ident(), *job.user_modules)
    return worker.call(_perform_if_same, job, source)


def _leave_dask(run: str) -> None:
    _crews.pop(run, Crew()).close()
