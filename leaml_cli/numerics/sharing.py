"""Reuse of costly results between fits, with each fit still charged for what it uses.

Nothing is kept outside `SharedWork.charge`, so an estimator used from Python has no hidden state.
"""

import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

from leaml_cli.notes import collect_notes, note
from leaml_cli.numerics.digests import digest, read_only

_P = ParamSpec("_P")
_R = TypeVar("_R")


class _Entry(NamedTuple):
    value: Any
    size: int
    notes: list[str]
    # The seconds of this piece and of each piece inside it, so that none is charged twice.
    costs: dict[str, float]


class Bill:
    """The seconds that one fit would have taken alone, beyond those that it did take."""

    def __init__(self) -> None:
        self.reused_seconds = 0.0
        self.paid: set[str] = set()


class SharedWork:
    """The most recently used results of `@shared` functions, up to a size in bytes."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._open: list[dict[str, float]] = []
        self._shared_seconds = 0.0

    @contextmanager
    def charge(self) -> Iterator[Bill]:
        """Share work inside the block, and add up what it reuses from earlier blocks."""
        bill = Bill()
        token = _active.set((self, bill))
        try:
            yield bill
        finally:
            _active.reset(token)

    def get(self, key: str, compute: Callable[[], Any], bill: Bill) -> Any:
        if (entry := self._entries.get(key)) is None:
            entry = self._compute(key, compute)
        else:
            self._entries.move_to_end(key)
            bill.reused_seconds += sum(s for k, s in entry.costs.items() if k not in bill.paid)
            for text in entry.notes:
                note(text)
        bill.paid.update(entry.costs)
        if self._open:
            self._open[-1].update(entry.costs)
        return entry.value

    def _compute(self, key: str, compute: Callable[[], Any]) -> _Entry:
        self._open.append(costs := {})
        before, start = self._shared_seconds, time.perf_counter()
        try:
            with collect_notes() as notes:
                value = compute()
        finally:
            self._open.pop()
        costs[key] = time.perf_counter() - start - (self._shared_seconds - before)
        self._shared_seconds += costs[key]
        size = read_only(value)
        entry = _Entry(value, size, notes, costs)
        if size <= self.capacity:
            self._entries[key] = entry
            while sum(e.size for e in self._entries.values()) > self.capacity:
                self._entries.popitem(last=False)
        return entry


_active: ContextVar[tuple[SharedWork, Bill] | None] = ContextVar("active", default=None)


def shared(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Mark a pure function whose result other fits may reuse. Its arrays are then read-only."""

    @wraps(function)
    def reusing(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        if (active := _active.get()) is None:
            return function(*args, **kwargs)
        work, bill = active
        key = digest(function.__module__, function.__qualname__, args, kwargs)
        return work.get(key, lambda: function(*args, **kwargs), bill)

    return reusing
