"""The work of one cell, wherever it runs."""

import random
import re
import sys
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from leaml_cli.errors import InputError
from leaml_cli.models.model import Model
from leaml_cli.models.roles import Prediction
from leaml_cli.models.tuning import Tuning, tuned
from leaml_cli.notes import collect_notes, note
from leaml_cli.numerics.economy import thread_pools
from leaml_cli.numerics.sharing import SharedWork
from leaml_cli.progress import watching
from leaml_cli.tasks.base import Given, Task

SHARED_BYTES = 600_000_000
_work = SharedWork(SHARED_BYTES)


class MethodError(Exception):
    """A method raised an error of its own."""


@dataclass(frozen=True)
class Job:
    task: Task
    model: Model
    tuning: Tuning | None
    given: Given
    threads: int

    @property
    def user_modules(self) -> tuple[str, ...]:
        """The top-level modules of others that it imports."""
        models = self.model, self.tuning and self.tuning.learner
        return tuple(re.split("[.:]", model.name)[0] for model in models if model and model.code)


@dataclass(frozen=True)
class Output:
    prediction: Prediction
    seconds: float | None = None
    notes: list[str] = field(default_factory=list)


def perform(job: Job) -> Output | str:
    """A cell's output, or the reason why it failed."""
    model, tuning = job.model, job.tuning
    try:
        with (
            collect_notes(private=True) as notes,
            running(model),
            watching(None),
            thread_pools().limit(limits=job.threads),
            _work.charge() as bill,
        ):
            start = time.perf_counter()
            if tuning:
                model = tuned(model, tuning, lambda trial: job.task.judge(trial, job.given, tuning))
            prediction = job.task.predict(model, job.given)
            seconds = time.perf_counter() - start + bill.reused_seconds
    except (InputError, MethodError) as error:
        return str(error)
    return Output(prediction, seconds, notes)


@contextmanager
def running(model: Model) -> Iterator[None]:
    """The method's warnings become notes, and its errors one line. Others' code is also seeded."""
    with chdir(Path.cwd()), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", DeprecationWarning)
        try:
            _ = model.cls  # imported first, so that the libraries which it loads are seeded
            if model.code:
                random.seed(model.seed)
                np.random.seed(model.seed)  # noqa: NPY002
                if torch := sys.modules.get("torch"):
                    torch.manual_seed(model.seed)
            yield
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise MethodError(_describe(error, model)) from None
    for kind, message in {w.category.__name__: str(w.message) for w in reversed(caught)}.items():
        note(": ".join([kind, *message.splitlines()[:1]]))


def _describe(error: BaseException, model: Model) -> str:
    """The error in a line, with its place in the user's code if it passed through there."""
    text, own = f"{type(error).__name__}: {error}", model.code.files if model.code else ()
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if any(frame.filename.endswith(name.lstrip("./")) for name in own):
            return f"{text} ({Path(frame.filename).name}, line {frame.lineno})"
    return text
