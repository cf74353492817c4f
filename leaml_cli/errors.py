"""The one error that a user's mistake raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message says what was found, what was expected and what to do."""


def describe_os_error(error: OSError) -> str:
    if error.strerror is None:
        return str(error)
    return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Say what an error inside the block is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None
