"""Digests of everything that a stored result depends on."""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

_LEAML_ROOT = Path(__file__).parents[2]


def digest(*values: Any) -> str:
    """A digest of plain values, whatever the order of their mappings' keys."""
    text = json.dumps(values, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def source_digest(
    modules: Iterable[str], root: Path | None = None, within: str = "", skip: tuple[str, ...] = ()
) -> str:
    """A digest of the source of `source_files`, less the packages in `skip`."""
    files = {n: p for n, p in source_files(modules, root, within).items() if not n.startswith(skip)}
    return digest({name: hashlib.sha256(_text(path)).hexdigest() for name, path in files.items()})


def source_files(
    modules: Iterable[str], root: Path | None = None, within: str = ""
) -> dict[str, Path]:
    """`modules` and all that they import, as far as these are leaml's or lie under `root`.

    `within` narrows `root` to one of its packages.
    """
    found: dict[str, Path] = {}
    pending = list(modules)
    while pending:
        name = pending.pop()
        searched = root if within in ("", name.partition(".")[0]) else None
        if name not in found and (path := _module_file(name, searched)):
            found[name] = path
            package = name if path.name == "__init__.py" else name.rpartition(".")[0]
            pending += _imports(_text(path), package)
            if not _is_ours(name):  # our packages' __init__ files only list the methods
                pending.append(name.rpartition(".")[0])
    return found


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == "leaml_cli"


def _module_file(module: str, root: Path | None) -> Path | None:
    folder = _LEAML_ROOT if _is_ours(module) else root
    if folder is None or not module:
        return None
    stem = folder.joinpath(*module.split("."))
    return next((p for p in (stem / "__init__.py", stem.with_suffix(".py")) if p.is_file()), None)


def _text(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")


@cache
def _imports(source: bytes, package: str) -> list[str]:
    """Every name that an import in `source` could take for a module."""
    return [name for node in ast.walk(ast.parse(source)) for name in _imported(node, package)]


def _imported(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = package.rsplit(".", node.level - 1)[0] if node.level else ""
        module = ".".join(filter(None, (base, node.module)))
        yield module
        yield from (f"{module}.{alias.name}" for alias in node.names)
