"""Long loops tell how far they are, to whoever is watching."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

_T = TypeVar("_T")
Watcher = Callable[[str, int, int], None]  # what is being done, steps done, steps in all

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def tracked(steps: Iterable[_T], doing: str) -> Iterator[_T]:
    """The steps, one by one. `doing` describes them to the user: "Fitting the forest"."""
    steps, watcher = list(steps), _watcher.get() or (lambda *_: None)
    for done, step in enumerate(steps):
        watcher(doing, done, len(steps))
        yield step
    watcher(doing, len(steps), len(steps))


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
