"""The data sets that are known by name."""

import tomllib
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from leaml_cli.shipped_files import DATA


class RemoteFile(NamedTuple):
    name: str
    bytes: int
    sha256: str
    url: str


@dataclass(frozen=True)
class Entry:
    name: str
    holds: Literal["distributions", "labels"]
    credit: str
    rows: int
    features: int
    labels: int
    files: list[RemoteFile] = field(default_factory=list)
    n_train: int | None = None
    ordered: bool = True
    licence: str = ""
    reading: dict[str, Any] = field(default_factory=dict)  # options, as for a file of one's own
    layout: Literal["usual", "raters in columns"] = "usual"
    generated: dict[str, Any] | None = None


def _read() -> dict[str, Entry]:
    content = tomllib.loads((DATA / "datasets.toml").read_text(encoding="utf-8"))
    return {
        name: Entry(name, **entry | {"files": [RemoteFile(**f) for f in entry.get("files", [])]})
        for name, entry in content.items()
    }


REGISTRY = _read()
