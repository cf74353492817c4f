"""Where cells run: in this process, in local worker processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import psutil

from leaml_cli.errors import InputError
from leaml_cli.experiment.fitting import Job, Output, run_job, run_job_quietly


class WorkerDiedError(Exception):
    pass


class Workers:
    """Slots that each run one job at a time. This base has one: the calling process."""

    slots = 1

    def submit(self, slot: int, job: Job) -> Future[Output | str]:
        future: Future[Output | str] = Future()
        future.set_result(run_job_quietly(job))
        return future

    def result(self, slot: int, future: Future[Output | str]) -> Output | str:
        return future.result()

    def close(self) -> None:
        pass


class Processes(Workers):
    """A pool for each slot, so that a worker that dies takes only its own cell with it."""

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._pools = [_start_process() for _ in range(slots)]

    def submit(self, slot: int, job: Job) -> Future[Output | str]:
        try:
            return self._pools[slot][0].submit(run_job_quietly, job)
        except BrokenProcessPool:
            self._pools[slot] = _start_process()
            return self.submit(slot, job)

    def result(self, slot: int, future: Future[Output | str]) -> Output | str:
        try:
            return future.result()
        except BrokenProcessPool:
            raise WorkerDiedError from None

    def close(self) -> None:
        for pool, processes in self._pools:
            for process in processes:
                process.kill()
            pool.shutdown(cancel_futures=True)


def _start_process() -> tuple[ProcessPoolExecutor, set[multiprocessing.process.BaseProcess]]:
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_runner)
    with _ignoring_interrupts():  # the worker inherits this, so Ctrl-C is the runner's alone
        pool.submit(int)  # it starts now, and imports while the runner reads the data
    return pool, set(multiprocessing.active_children()) - others


@contextmanager
def _ignoring_interrupts() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _follow_runner() -> None:
    """End this worker when its runner ends, even by SIGKILL."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Cluster(Workers):
    """Dask's workers. Jobs carry their data and return their output, so no disk is shared."""

    def __init__(self, address: str) -> None:
        if find_spec("distributed") is None:
            raise InputError('--scheduler needs Dask. Install leaml with its "cluster" extra.')
        from distributed import Client

        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)

    @property
    def slots(self) -> int:  # type: ignore[override]
        """One job is queued behind each running one. Workers may join and leave at any time."""
        with suppress(OSError):
            return max(2, 2 * sum(self._client.nthreads().values()))
        return 2

    def submit(self, slot: int, job: Job) -> Future[Output | str]:
        return self._executor.submit(run_job, job)

    def result(self, slot: int, future: Future[Output | str]) -> Output | str:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            raise WorkerDiedError from None
        except Exception as error:
            raise ConnectionError(f"The Dask cluster failed: {error!r}") from None

    def close(self) -> None:
        self._client.close()


def available_memory() -> int:
    """The bytes that cells may use here: what is free, within a container's or a job's limit."""
    limits = [psutil.virtual_memory().available]
    with suppress(OSError):
        group = Path(Path("/proc/self/cgroup").read_text().rpartition(":")[2].strip())
        for level in (group, *group.parents):
            with suppress(OSError, ValueError):
                limits.append(int(Path(f"/sys/fs/cgroup{level}/memory.max").read_text()))
    return min(limits)
