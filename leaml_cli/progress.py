"""Long loops tell how far they are, to whoever is watching."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

_T = TypeVar("_T")
Watcher = Callable[[str, int, int], None]  # what is being done, steps done, steps in all

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(doing: str, done: int, total: int) -> None:
    """`doing` describes the steps to the user: "Growing the forest"."""
    if watcher := _watcher.get():
        watcher(doing, done, total)


def tracked(steps: Iterable[_T], doing: str) -> Iterator[_T]:
    """The steps, each reported as it starts."""
    steps = list(steps)
    for done, step in enumerate(steps):
        report(doing, done, len(steps))
        yield step


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
