"""A class that a user names as "module:Name". Only a worker process calls this module."""

import importlib
import os
import site
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import gettempdir, mkdtemp
from types import ModuleType

from leaml_cli.errors import InputError
from leaml_cli.models.source import PACKAGE, folder_digest, imported_files, source_text
from leaml_cli.names import suggest
from leaml_cli.numerics.digests import digest

_INSTALLED = (
    Path(os.__file__).parent,
    *site.getsitepackages(),
    site.getusersitepackages(),
    PACKAGE,
)
_BUILDING_BLOCKS = ("estimator.py", "enhancers", "classifiers", "learners", "numerics")
_unpacked: dict[str, Path] = {}


@dataclass(frozen=True)
class UserCode:
    target: str
    folder: Path
    files: dict[str, bytes]  # the user's own modules, by their path from `folder`
    libraries: str  # a digest of the installed code that the class comes from

    @cached_property
    def digest(self) -> str:
        return digest(self.target, self.files, self.libraries)

    def load(self) -> type:
        """The class, from the source that was digested, even on another machine."""
        paths = {self.folder / name: text for name, text in self.files.items()}
        if self.digest not in _unpacked:
            same = all(path.is_file() and source_text(path) == text for path, text in paths.items())
            _unpacked[self.digest] = self.folder if same else self._unpack()
        module, cls = _import(self.target, _unpacked[self.digest])
        if _libraries(module, self.files) != self.libraries:
            raise InputError(f"The worker has another version of {module.__name__} installed.")
        return cls

    def _unpack(self) -> Path:
        folder = Path(
            mkdtemp(dir=os.environ.get("LEAML_SCRATCH", gettempdir())), *self.folder.parts[1:]
        )
        for name, text in self.files.items():
            (path := (folder / name).resolve()).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def find_user_code(target: str, folder: Path) -> UserCode:
    """Import `target` from `folder` or the installed packages, and see what it is made of."""
    before = set(sys.modules)
    module, _ = _import(target, folder := folder.resolve())
    loaded = {
        name: Path(file)
        for name in sys.modules.keys() - before
        if (file := vars(sys.modules[name]).get("__file__")) and _is_own(Path(file))
    }
    roots = [Path(entry) for entry in sys.path if _is_own(Path(entry))]
    own = imported_files(loaded, roots, lambda name: not name.startswith("leaml_cli")) | loaded
    paths = (path for path in own.values() if path.is_file() and _is_own(path))
    files = {os.path.relpath(path, folder): source_text(path) for path in paths}
    return UserCode(target, folder, files, _libraries(module, files))


def _import(target: str, folder: Path) -> tuple[ModuleType, type]:
    module_name, _, class_name = target.partition(":")
    module_name = module_name.removesuffix(".py")
    if not all(part.isidentifier() for part in (*module_name.split("."), class_name)):
        raise InputError(f'{target!r} does not name a class. Write it as "my_module:MyClass".')
    # Python would take cached bytecode for a file edited within the same second.
    sys.dont_write_bytecode = True
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    try:
        module = importlib.import_module(module_name)
        cls = getattr(module, class_name, None)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Cannot import {module_name}, from {folder} or the installed packages. "
            f"{type(error).__name__}: {error}"
        ) from None
    if not isinstance(cls, type):
        classes = [name for name, value in vars(module).items() if isinstance(value, type)]
        raise InputError(f"{module_name} has no class {class_name}. {suggest(class_name, classes)}")
    return module, cls


def _is_own(path: Path) -> bool:
    return not any(path.absolute().is_relative_to(str(folder)) for folder in _INSTALLED)


def _libraries(module: ModuleType, files: dict[str, bytes]) -> str:
    folders = []
    if any(b"leaml_cli" in text for text in files.values()):
        folders += [PACKAGE / name for name in _BUILDING_BLOCKS]
    top = vars(sys.modules[module.__name__.partition(".")[0]])
    places = [Path(place) for place in top.get("__path__") or [top.get("__file__")] if place]
    return digest([folder_digest(f) for f in (*folders, *(p for p in places if not _is_own(p)))])
