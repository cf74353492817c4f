"""Digests of source code, by which a result is known to come from the code that is there now."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from leaml_cli.numerics.digests import digest

PACKAGE = Path(__file__).parents[1]


def source_digest(modules: Iterable[str], skip: tuple[str, ...] = ()) -> str:
    """Of leaml's `modules` and all of leaml that they import, less the packages in `skip`.

    A package's __init__ only lists what is in it, so adding a method changes no other's digest.
    """

    def wanted(name: str) -> bool:
        return name.startswith("leaml_cli.") and not name.startswith(skip)

    files = imported_files(modules, [PACKAGE.parent], wanted)
    return digest(
        {name: source_text(path) for name, path in files.items() if path.stem != "__init__"}
    )


@cache
def folder_digest(folder: Path = PACKAGE) -> str:
    """Of every Python file in a folder: by default, all of leaml."""
    files = folder.rglob("*.py") if folder.is_dir() else [folder]
    return digest({path.relative_to(folder).as_posix(): source_text(path) for path in files})


def imported_files(
    modules: Iterable[str], roots: list[Path], wanted: Callable[[str], bool]
) -> dict[str, Path]:
    """The files under `roots` of `modules`, and of all that they import, even inside functions."""
    found: dict[str, Path] = {}
    pending = list(modules)
    while pending:
        if (name := pending.pop()) in found or not name or not wanted(name):
            continue
        stems = [root.joinpath(*name.split(".")) for root in roots]
        files = (p for stem in stems for p in (stem / "__init__.py", stem.with_suffix(".py")))
        if path := next(filter(Path.is_file, files), None):
            found[name] = path
            package = name if path.name == "__init__.py" else name.rpartition(".")[0]
            pending += _imports(source_text(path), package)
    return found


def source_text(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")


@cache
def _imports(source: bytes, package: str) -> list[str]:
    """Every name that an import in `source` could take for a module."""
    return list(_imported(ast.parse(source), package))


def _imported(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = package.rsplit(".", node.level - 1)[0] if node.level else ""
        module = ".".join(filter(None, (base, node.module)))
        yield from (module, *(f"{module}.{alias.name}" for alias in node.names))
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _imported(child, package)
