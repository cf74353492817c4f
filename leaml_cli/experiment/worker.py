"""A Python process of its own that calls functions for this one: python -m on this module.

multiprocessing's would import the user's main script again, and could not be told from its crash.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import psutil

_R = TypeVar("_R")
_SECONDS_TO_END = 10
# Linux then keeps freed memory for the next array, and takes large pages. That saves about 5%.
_ALLOCATOR = {
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=33554432:"
    "glibc.malloc.trim_threshold=134217728"
}


class WorkerDiedError(Exception):
    """The process was killed, ran out of memory, or crashed."""


class Worker:
    def __init__(self, must_flush: bool = False) -> None:
        self._scratch, self._busy = TemporaryDirectory(prefix="leaml-"), False
        self._must_flush = must_flush  # whether a user's code may have left files open
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ALLOCATOR
            | os.environ
            | {"PYTHONPATH": os.pathsep.join(sys.path), "LEAML_SCRATCH": self._scratch.name},
            start_new_session=True,  # Ctrl-C is for this process to handle
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Callable[..., _R], *arguments: Any) -> _R:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        self._busy = True
        try:
            pickle.dump((function, arguments), requests, pickle.HIGHEST_PROTOCOL)
            requests.flush()
            result, error = pickle.load(replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.close()
            raise WorkerDiedError(
                "Its process was killed, ran out of memory, or crashed."
            ) from None
        self._busy = False
        if error:
            raise error
        return result

    def close(self) -> None:
        if self._must_flush and not self._busy:
            with suppress(subprocess.TimeoutExpired, OSError, ValueError):
                self._process.communicate(timeout=_SECONDS_TO_END)
        self._process.kill()
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()
        self._scratch.cleanup()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Whatever a method prints goes to standard error, and it finds nothing to read.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=_end_with, args=[psutil.Process().parent()], daemon=True).start()
    import leaml_cli.experiment.jobs  # noqa: F401 (while the parent reads its data)

    while requests.peek(1):
        function, arguments = pickle.load(requests)
        try:
            reply: tuple[Any, Exception | None] = function(*arguments), None
        except Exception as error:
            reply = None, error
        sys.stdout.flush()
        pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()


def _end_with(parent: psutil.Process) -> None:
    with suppress(psutil.Error):
        while parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)


if __name__ == "__main__":
    _serve()
