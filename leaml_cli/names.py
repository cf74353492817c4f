"""Matching the names that users type."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from leaml_cli.errors import InputError

_MOST_LISTED = 20


def fold(name: str) -> str:
    """The form in which names are compared: letter case and - against _ do not count."""
    return name.strip().casefold().replace("-", "_")


def find(name: str, known: Iterable[str]) -> str | None:
    """The known spelling of `name`, if it has one."""
    known = list(known)
    return name if name in known else next((k for k in known if fold(k) == fold(name)), None)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known names, or else lists them."""
    spellings = {fold(k): k for k in known}
    if near := get_close_matches(fold(name), spellings):
        return f"Did you mean {' or '.join(spellings[n] for n in near)}?"
    if not spellings:
        return "There are none to choose from."
    listed = ", ".join(list(spellings.values())[:_MOST_LISTED])
    return f"Choose from {listed}{', ...' if len(spellings) > _MOST_LISTED else '.'}"


def resolve(name: str, known: Iterable[str], kind: str) -> str:
    """The known spelling of `name`. `kind` names it in the error: "method", "metric"."""
    known = list(known)
    if (found := find(name, known)) is None:
        raise InputError(f"Unknown {kind} {name!r}. {suggest(name, known)}")
    return found


def resolve_all(asked: Iterable[str], known: Iterable[str], kind: str) -> list[str]:
    """The known spellings, each once. "LP,ML" is two names, unless it is a known one."""
    known, found = dict.fromkeys(known), []
    for text in asked:
        if text in known or find(text, known):
            found.append(text if text in known else resolve(text, known, kind))
        else:
            parts = re.split(r",(?![^(]*\))", text)  # but not inside "LP (a=1, b=2)"
            found += [resolve(part.strip(), known, kind) for part in parts]
    return list(dict.fromkeys(found))
