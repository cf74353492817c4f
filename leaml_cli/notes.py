"""Remarks that belong with a result: an approximation made, a column left out."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collectors: ContextVar[tuple[list[str], ...]] = ContextVar("collectors", default=())


class Detail(str):
    """A note that a user cannot act on. It is kept with the result, and not printed."""

    __slots__ = ()


def detail(text: str) -> None:
    note(Detail(text))


def for_the_user(notes: list[str]) -> list[str]:
    return [text for text in notes if not isinstance(text, Detail)]


def note(text: str) -> None:
    """Hand a full sentence to everyone who is collecting."""
    for notes in _collectors.get():
        if text not in notes:
            notes.append(text)


@contextmanager
def collect_notes(*, private: bool = False) -> Iterator[list[str]]:
    """Gather the notes made inside the block, each once. Private ones go no further."""
    notes: list[str] = []
    token = _collectors.set((notes,) if private else (*_collectors.get(), notes))
    try:
        yield notes
    finally:
        _collectors.reset(token)
